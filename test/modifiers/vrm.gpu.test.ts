import {
  VRMLoaderPlugin,
  VRMNodeConstraintLoaderPlugin,
  VRMSpringBoneLoaderPlugin,
  VRMUtils,
} from '@pixiv/three-vrm';
import { createClip, loadCharacter } from 'phalanx-gpu';
import { Group, Quaternion, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { beforeAll, expect, test, vi } from 'vitest';
import { arm, turn as degrees } from '../import/support/gltf-builder.js';
import { vrm0, vrm1 } from '../import/support/vrm-builder.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { isFinitePose, pose, randomDirection, read, turn } from './posing.js';

const gpu = useEngine();
// three's loaders have much to say about these small files.
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

/** One file as a crowd of one, and in three-vrm. `nodes` pairs our joints' names with three's objects. */
async function openBoth(source) {
  const character = await loadCharacter(source);
  const crowd = await gpu.crowd({ character, modifiers: character.modifiers });
  const isAvatar = character.skeleton.humanoid.size > 0;
  const loader = new GLTFLoader();
  if (isAvatar) loader.register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
  else {
    loader.register((parser) => new VRMSpringBoneLoaderPlugin(parser));
    loader.register((parser) => new VRMNodeConstraintLoaderPlugin(parser));
  }
  const file = await (typeof source === 'string'
    ? loader.loadAsync(source)
    : loader.parseAsync(source.buffer, ''));
  const { vrm, vrmSpringBoneManager, vrmNodeConstraintManager } = file.userData;
  if (vrm) VRMUtils.rotateVRM0(vrm);
  const world = new Group().add(file.scene);
  const springs = vrm?.springBoneManager ?? vrmSpringBoneManager;
  world.updateMatrixWorld();
  springs?.reset();
  const nodes = new Map();
  for (const [object, source] of file.parser.associations) {
    const name = file.parser.json.nodes[source?.nodes]?.name;
    if (character.skeleton.names.includes(name)) nodes.set(name, object);
  }
  const constraints = vrm?.nodeConstraintManager ?? vrmNodeConstraintManager;
  return { character, crowd, id: crowd.spawn({}), world, nodes, vrm, springs, constraints };
}

/** Turns joints from rest, in both. */
function bend({ character, crowd, id, nodes, world }, names, random, most) {
  const tracks = names.map((joint) => {
    const { quaternion } = nodes.get(joint);
    quaternion.multiply(turn(randomDirection(random).toArray(), most * (0.5 + random() / 2)));
    return { joint, path: 'rotation', times: [0], values: quaternion.toArray() };
  });
  character.clips.add('', [createClip({ name: 'bent', skeleton: character.skeleton, tracks })]);
  crowd.play(id, 'bent', { fade: 0 });
  world.updateMatrixWorld();
}

const angleFrom = (posed, nodes, name) =>
  posed.rotation(name).angleTo(nodes.get(name).getWorldQuaternion(new Quaternion()).normalize());

async function expectSameConstraints(source) {
  const both = await openBoth(source);
  const { constraints } = both.character.vrm;
  const driven = constraints.map(({ joint }) => joint);
  const rest = await pose(both.crowd, both.id);
  bend(
    both,
    [...both.nodes.keys()].filter((name) => !driven.includes(name)),
    seededRandom(4),
    1.5,
  );
  both.constraints.update();
  const posed = await pose(both.crowd, both.id);
  for (const joint of driven) {
    expect(angleFrom(posed, both.nodes, joint)).toBeLessThan(2e-3);
    expect(posed.local(joint).equals(rest.local(joint))).toBe(false);
  }
}

/** Sways and turns the character for a second. Every tail must stay within 1% of its chain's length. */
async function expectSameSprings(source) {
  const { character, crowd, id, world, nodes, springs } = await openBoth(source);
  const rest = await pose(crowd, id);
  let [worst, swing] = [0, 0];
  for (let frame = 1; frame <= 60; frame++) {
    const sway = 1 - Math.cos(frame / 8);
    world.position.set(0.3 * sway, 0.05 * sway, (frame / 60) ** 2);
    world.quaternion.copy(turn([0.2, 1, 0], sway / 2));
    crowd.setTransform(id, { position: world.position.toArray(), rotation: world.quaternion.toArray() });
    world.updateMatrixWorld();
    springs.update(1 / 60);
    gpu.engine.update(1 / 60);
    if (frame % 10 !== 0) continue;
    const posed = await read(crowd, id);
    for (const { joints, tail } of character.vrm.springs) {
      const points = joints.map(({ joint }) => [joint, [0, 0, 0]]);
      if (tail) points.push([joints.at(-1).joint, tail]);
      const on = (matrixOf) => points.map(([joint, at]) => new Vector3(...at).applyMatrix4(matrixOf(joint)));
      const [still, ours] = [rest, posed].map((from) => on((joint) => from.matrix(joint)));
      world.updateMatrixWorld();
      const theirs = on((joint) => nodes.get(joint).matrixWorld);
      const length = still.reduce((sum, point, at) => sum + point.distanceTo(still[at - 1] ?? point), 0);
      worst = Math.max(worst, ...ours.map((point, at) => point.distanceTo(theirs[at]) / length));
      swing = Math.max(swing, world.worldToLocal(ours.at(-1)).distanceTo(still.at(-1)) / length);
    }
  }
  expect(swing).toBeGreaterThan(0.05);
  expect(worst).toBeLessThan(0.01);
}

/** Adds eyes, and turns every joint's axes, so that nothing is right by luck. */
function withEyes(gltf, facing) {
  const { nodes, extensions } = gltf.json;
  const head = nodes.find(({ name }) => name === 'n_head');
  head.rotation = degrees([0.6, 0, 0.8], 40);
  for (const [bone, x] of Object.entries({ leftEye: 0.03 * facing, rightEye: -0.03 * facing })) {
    const node = gltf.add('nodes', {
      name: bone,
      translation: [x, 0.1, 0],
      rotation: degrees([0, 1, 0], 1e3 * x),
    });
    head.children.push(node);
    const { humanBones } = (extensions.VRM ?? extensions.VRMC_vrm).humanoid;
    if (extensions.VRM) humanBones.push({ bone, node });
    else humanBones[bone] = { node };
  }
  return gltf;
}

function gazer0() {
  const gltf = withEyes(vrm0(), -1);
  gltf.json.extensions.VRM.firstPerson.lookAtHorizontalInner = { xRange: 60, yRange: 20 };
  return gltf;
}

function gazer1() {
  const gltf = withEyes(vrm1(), 1);
  Object.assign(gltf.json.extensions.VRMC_vrm.lookAt, {
    type: 'bone',
    rangeMapVerticalUp: { inputMaxValue: 45, outputScale: 25 },
    rangeMapHorizontalOuter: { inputMaxValue: 70, outputScale: 30 },
  });
  for (const name of ['VRMC_vrm', 'VRMC_springBone']) gltf.json.extensions[name].specVersion = '1.0';
  gltf.json.extensions.VRMC_vrm.meta = { licenseUrl: 'https://vrm.dev/licenses/1.0/' };
  // three-vrm sees a circle where a source hangs on the joint that it drives, so the roll moves to another joint.
  const [thumb, hand] = ['n_thumb1', 'n_rightHand'].map((name) =>
    gltf.json.nodes.find((node) => node.name === name),
  );
  [hand.extensions, thumb.extensions] = [thumb.extensions, undefined];
  for (const { extensions } of gltf.json.nodes)
    if (extensions) extensions.VRMC_node_constraint.specVersion = '1.0';
  gltf.json.extensionsUsed.push('VRMC_node_constraint');
  // three-vrm takes these for granted, and gives up on a collider with no node.
  const { colliders, springs } = gltf.json.extensions.VRMC_springBone;
  colliders[0].node = 0;
  for (const { extensions } of colliders)
    if (extensions) extensions.VRMC_springBone_extended_collider.specVersion = '1.0';
  delete springs[0].center;
  return gltf;
}

test("a file's modifiers come in VRM's order, and other files have none", async () => {
  const names = async (gltf) => (await loadCharacter(gltf.glb())).modifiers.map(({ name }) => name);
  expect(await names(gazer1())).toEqual(['gaze', 'constraints', 'springs']);
  expect(await names(vrm0())).toEqual(['springs']);
  expect(await names(arm())).toEqual([]);
});

test.each([
  ['0.x', gazer0],
  ['1.0', gazer1],
])('gaze agrees with three-vrm (VRM %s)', async (_, build) => {
  const both = await openBoth(build().glb());
  const { crowd, id, nodes, vrm } = both;
  // three-vrm reads the range for looking up when the gaze is down, and the reverse. We keep to the specification.
  const { applier } = vrm.lookAt;
  [applier.rangeMapVerticalUp, applier.rangeMapVerticalDown] = [
    applier.rangeMapVerticalDown,
    applier.rangeMapVerticalUp,
  ];
  const random = seededRandom(2);
  bend(both, ['n_spine', 'n_head'], random, 0.8);
  expect(angleFrom(await pose(crowd, id), nodes, 'leftEye')).toBeLessThan(2e-3);
  for (let trial = 0; trial < 12; trial++) {
    const target = randomDirection(random).add(new Vector3(0, 1.5, 0.7));
    vrm.lookAt.lookAt(target);
    vrm.lookAt.update(0);
    crowd.modifier('gaze').setTarget(id, target.toArray());
    const posed = await pose(crowd, id);
    for (const eye of ['leftEye', 'rightEye']) expect(angleFrom(posed, nodes, eye)).toBeLessThan(2e-3);
  }
});

test('roll, aim and rotation constraints that feed each other agree with three-vrm', async () => {
  const gltf = gazer1();
  const random = seededRandom(8);
  for (const node of gltf.json.nodes) node.rotation = degrees(randomDirection(random).toArray(), 50);
  gltf.json.extensions.VRMC_springBone.springs = [];
  await expectSameConstraints(gltf.glb());
});

test('a forked VRM 0.x spring agrees with three-vrm', async () => {
  const gltf = vrm0();
  const { boneGroups } = gltf.json.extensions.VRM.secondaryAnimation;
  Object.assign(boneGroups[0], {
    bones: boneGroups[0].bones.slice(0, 1),
    gravityDir: { x: 0, y: -0.5, z: 0 },
  });
  await expectSameSprings(gltf.glb());
});

test('wild numbers in a file still give a crowd, and finite poses', async () => {
  const gltf = gazer1();
  const [spring] = gltf.json.extensions.VRMC_springBone.springs;
  Object.assign(spring.joints[0], {
    stiffness: 1e30,
    hitRadius: 1e30,
    gravityPower: -1e30,
    gravityDir: [0, 0, 0],
  });
  spring.center = spring.joints[1].node;
  const character = await loadCharacter(gltf.glb());
  const crowd = await gpu.crowd({ character, modifiers: character.modifiers });
  expect(isFinitePose(await pose(crowd, crowd.spawn({}), 0.05))).toBe(true);
});

describeCorpus('real files agree with three-vrm', () => {
  test.each([
    'godot-vrm/Godette_vrm_v4.vrm',
    'three-vrm/inside-collider.gltf',
    'three-vrm/plane-collider.gltf',
  ])('the springs of %s', (file) => expectSameSprings(corpusSource(file)));
  test('the constraints of cubes.gltf', () => expectSameConstraints(corpusSource('three-vrm/cubes.gltf')));
});
