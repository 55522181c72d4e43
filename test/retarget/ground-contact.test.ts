import { loadCharacter, retarget } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { jointPosition, ourVertices } from '../import/support/posed.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { bothSides, humanoidRig } from '../support/humanoid-rig.js';
import { loadHumanoid } from './corpus-rigs.js';
import { goingInto, GROUND_POSES, lowestVertex, thickLegged } from './kneeling.js';
import { frameTimes, observer } from './measure.js';

const motionOn = async (source, target, options) =>
  (await retarget(source.character, target, options)).clips.get('motion');

describe.each(Object.entries(GROUND_POSES))('%s', (_, pose) => {
  const source = goingInto(pose);

  test.each([
    ['unreal', false],
    ['unreal', true],
    ['minimal', false],
    ['looseFeet', false],
  ])('thick %s legs end on the ground and never enter it, with pinFeet %s', async (scheme, pinFeet) => {
    const target = thickLegged(scheme);
    const clip = await motionOn(source, target.character, { pinFeet });
    const heights = frameTimes(clip).map((time) => lowestVertex(target, clip, time));
    expect(Math.min(...heights)).toBeGreaterThan(-0.012);
    expect(heights.at(-1)).toBeLessThan(0.02);
  });
});

test('a pinned foot may stand still high in the air', async () => {
  const pose = { ...GROUND_POSES['lying on the back'], LeftUpperLeg: [-1.2, 0, 0] };
  const target = thickLegged('unreal');
  const clip = await motionOn(
    humanoidRig({ motion: (time) => ({ ...pose, Head: [time, 0, 0] }), fps: 4 }),
    target.character,
    { pinFeet: true },
  );
  expect(Math.abs(lowestVertex(target, clip, 1))).toBeLessThan(0.02);
});

test('the knees of a bare skeleton with long thighs stay over the ground', async () => {
  const { character } = humanoidRig({ scheme: 'unreal', duration: 0, proportions: { leg: 1.2, shin: 0.5 } });
  const feetUp = { ...GROUND_POSES.kneeling, ...bothSides({ LowerLeg: [2.3, 0, 0] }) };
  const clip = await motionOn(goingInto(feetUp), character.skeleton);
  expect(jointPosition(character, 'RightLowerLeg', clip, 1)[1]).toBeCloseTo(0.03, 2);
});

test.each([
  ['steps down from a kerb', { travel: [0, -0.1, 0] }],
  ['treads water', { travel: [0, -1.3, 0] }],
  ['swims', { travel: [0, -1.3, 0], Hips: [1.3, 0, 0] }],
])('a source that %s takes the target under the origin with it', async (_, pose) => {
  const [source, target] = [goingInto(pose), thickLegged('unreal')];
  const [clothed, bare] = [
    await motionOn(source, target.character),
    await motionOn(source, target.character.skeleton),
  ];
  const watcher = observer(target.character.skeleton, target.bones, target.toMetres);
  expect(lowestVertex(target, clothed, 1)).toBeLessThan(-0.07);
  expect(watcher.pose(clothed, 1).hips.distanceTo(watcher.pose(bare, 1).hips)).toBeLessThan(0.005);
});

const [QUATERNIUS, KNIGHT] = ['quaternius/AnimationLibrary_Godot_Standard.gltf', 'kaykit/Knight.glb'];

describeCorpus('a source that crouches on its feet', () => {
  test("leaves the robot's feet down, though its thick shins come low", async () => {
    const [source, target] = await Promise.all([KNIGHT, 'threejs/RobotExpressive.glb'].map(loadHumanoid));
    const { clips } = await retarget(source.character, target.character, { clips: ['PickUp'] });
    const clip = clips.get('PickUp');
    for (const time of frameTimes(clip, 16)) expect(target.soleHeight(clip, time)).toBeLessThan(0.005);
  });
});

describeCorpus('the skinned vertices of shins and feet', () => {
  test.each([
    [QUATERNIUS, ['Fixing_Kneeling', 'Roll', 'Death01', 'Walk_Loop'], KNIGHT, 0.025],
    [QUATERNIUS, ['Fixing_Kneeling', 'Roll', 'Death01'], 'godot-vrm/Godette_vrm_v4.vrm', 0.02],
    [KNIGHT, ['Sit_Floor_Down', 'Lie_Down', 'Death_A'], 'polygonal-mind/cool_loops.vrm', 0.01],
  ])('of %s in %j, on %s, are at most %f leg lengths deep', async (from, names, to, allowed) => {
    const [source, target] = await Promise.all([from, to].map((file) => loadCharacter(corpusSource(file))));
    const { clips, boneMap } = await retarget(source, target, { clips: names });
    const { skeleton } = target;
    const knees = ['Left', 'Right'].map((side) => skeleton.joint(`humanoid:${side}LowerLeg`));
    const isBelowKnee = (joint) =>
      knees.includes(joint) || (joint >= 0 && isBelowKnee(skeleton.parents[joint]));
    const ownersOf = ({ skin, joints }) =>
      Array.from({ length: joints.length / 4 }, (_, vertex) => isBelowKnee(skin.joints[joints[vertex * 4]]));
    const meshes = target.meshes.filter((mesh) => ownersOf(mesh).includes(true));
    const counts = meshes.flatMap(ownersOf);
    const { legLength } = observer(skeleton, boneMap.target);
    for (const clip of clips) {
      for (const time of frameTimes(clip, 8)) {
        const heights = ourVertices({ ...target, meshes }, clip, time).flatMap(({ y }, i) =>
          counts[i] ? y : [],
        );
        expect(Math.min(...heights) / legLength, `${clip.name} at ${time} s`).toBeGreaterThan(-allowed);
      }
    }
  });
});
