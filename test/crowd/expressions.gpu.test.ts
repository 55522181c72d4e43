import { VRMLoaderPlugin, VRMUtils } from '@pixiv/three-vrm';
import {
  blend2,
  clip,
  createCharacter,
  createClip,
  createSkeleton,
  loadCharacter,
  retarget,
} from 'phalanx-gpu';
import { Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { primitiveOf } from '../import/support/gltf-builder.js';
import { vrm0, vrm1, vrma } from '../import/support/vrm-builder.js';
import { cpuCurves, drawnCurves } from '../curves/drawn-curves.js';
import { randomDirection } from '../modifiers/posing.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';

const gpu = useEngine();
// three's loaders have much to say about these small files.
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

const MORPH_COUNT = 6;
/** `binds` is morph index to weight. */
const EXPRESSIONS = {
  happy: { binds: { 0: 1, 1: 0.5 }, overrideBlink: 'blend', overrideMouth: 'blend' },
  angry: { binds: { 0: 0.5, 2: 0.25 }, overrideBlink: 'block', overrideLookAt: 'blend' },
  sad: { binds: { 1: 1 }, isBinary: true, overrideMouth: 'blend', overrideLookAt: 'block' },
  relaxed: { binds: {}, overrideBlink: 'blend' },
  blink: { binds: { 2: 1, 3: 1 } },
  blinkLeft: { binds: { 3: 1 }, isBinary: true },
  aa: { binds: { 1: 0.75, 4: 1 } },
  lookUp: { binds: { 4: 0.5 } },
};
const NAMES = Object.keys(EXPRESSIONS);
const PRESETS_0 = { happy: 'joy', sad: 'sorrow', relaxed: 'fun', blinkLeft: 'blink_l', aa: 'a' };

/** Morph i adds its weight to coordinate i of the face's vertices. No expression binds the last. */
function avatar(version, expressions = EXPRESSIONS, edit = () => {}) {
  const gltf = version === '0.x' ? vrm0() : vrm1();
  const node = gltf.json.nodes.findIndex(({ name }) => name === 'n_face');
  primitiveOf(gltf).targets = Array.from({ length: MORPH_COUNT }, (_, morph) => ({
    POSITION: gltf.accessor('VEC3', Array(9).fill(0).with(morph, 1)),
  }));
  delete primitiveOf(gltf).extras;
  const list = Object.entries(expressions).map(([name, { binds, ...rules }]) => ({
    name,
    rules,
    binds: Object.entries(binds).map(([index, weight]) => ({ index: Number(index), weight })),
  }));
  const { VRM, VRMC_vrm } = gltf.json.extensions;
  if (VRM) {
    VRM.blendShapeMaster.blendShapeGroups = list.map(({ name, rules, binds }) => ({
      name: name.toUpperCase(),
      presetName: PRESETS_0[name] ?? name.toLowerCase(),
      isBinary: rules.isBinary,
      binds: binds.map(({ index, weight }) => ({ mesh: 0, index, weight: weight * 100 })),
    }));
  } else {
    const preset = list.map(({ name, rules, binds }) => [
      name,
      { ...rules, morphTargetBinds: binds.map((bind) => ({ node, ...bind })) },
    ]);
    VRMC_vrm.expressions = { preset: Object.fromEntries(preset) };
    VRMC_vrm.specVersion = '1.0';
    VRMC_vrm.meta = { licenseUrl: 'https://vrm.dev/licenses/1.0/' };
    delete VRMC_vrm.lookAt;
  }
  edit(gltf.json.extensions);
  return gltf.glb();
}

/** A function from expression values to three-vrm's morph weights. Its `finalWeights` are those of the last call's binds. */
async function oracle(file) {
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const { scene, userData } = await loader.parseAsync(file.buffer, '');
  const manager = userData.vrm.expressionManager;
  const finalWeights = {};
  for (const name of NAMES) {
    const bind = {
      clearAppliedWeight() {},
      applyWeight: (weight) => (finalWeights[name] = expect.closeTo(weight, 2)),
    };
    manager.getExpression(name).addBind(bind);
  }
  const morphs = (values) => {
    for (const name of NAMES) manager.setValue(name, values[name] ?? 0);
    manager.update();
    return [...scene.getObjectByName('n_face').morphTargetInfluences];
  };
  return Object.assign(morphs, { finalWeights });
}

/** A crowd of one. `weights` reads the morph weights back from its vertices. */
async function face(file = avatar('1.0'), modifierNames = []) {
  const character = await loadCharacter(file);
  const modifiers = character.modifiers.filter(({ name }) => modifierNames.includes(name));
  const crowd = await gpu.crowd({ character, modifiers });
  const id = crowd.spawn();
  const vertices = (of) => (gpu.engine.update(0), crowd.readVertices(of));
  const rest = await vertices(id);
  const weights = async (of = id) =>
    Array.from((await vertices(of)).subarray(0, MORPH_COUNT), (value, i) => Math.abs(value - rest[i]));
  const play = (values) => {
    const tracks = Object.entries(values).map(([morph, value]) => ({ morph, times: [0], values: [value] }));
    character.clips.set('held', createClip({ name: 'held', skeleton: character.skeleton, tracks }));
    crowd.play(id, 'held', { fade: 0 });
  };
  return { crowd, id, weights, play };
}

const near = (values, digits = 3) => values.map((value) => expect.closeTo(value, digits));

describe.each(['0.x', '1.0'])('VRM %s', (version) => {
  test("any order of setMorph and clearMorph gives three-vrm's face", async () => {
    const file = avatar(version);
    const [expected, { crowd, id, weights }] = [await oracle(file), await face(file)];
    const random = seededRandom(7);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const values = {};
    for (let step = 0; step < 120; step++) {
      const name = pick(NAMES);
      const alias = version === '0.x' && name !== 'relaxed' ? pick([name, name.toUpperCase()]) : name;
      values[name] = pick([undefined, undefined, 0, -1, 0.5, 1.5, random(), random() / 2]);
      if (values[name] === undefined) crowd.clearMorph(id, alias);
      else crowd.setMorph(id, alias, values[name]);
      expect(await weights(), JSON.stringify(values)).toEqual(near(expected(values)));
      expect(cpuCurves(crowd, id)).toMatchObject(expected.finalWeights);
      if (step % 10 === 0) expect(await drawnCurves(crowd, id)).toMatchObject(expected.finalWeights);
    }
  });

  test.each(['createClip', 'retarget', 'clips.add'])("%s gives three-vrm's face over time", async (way) => {
    const file = avatar(version);
    const [expected, character] = [await oracle(file), await loadCharacter(file)];
    const random = seededRandom(3);
    const tracks = NAMES.map((morph, place) => {
      const interpolation = ['linear', 'cubic', 'step'][place % 3];
      const times = [0, 1, 2, 3, 4, 5].map((time) => time + random() * 0.9);
      const values = Array.from({ length: interpolation === 'cubic' ? 18 : 6 }, () => random() * 2.2 - 0.9);
      return { morph, times, values, interpolation };
    });
    // Like a VRMA, the source has one morph per expression.
    const { names, parents, rest, humanoid } = (await loadCharacter(vrma().glb())).skeleton;
    const skeleton = createSkeleton({
      joints: names.map((name, joint) => ({
        name,
        parent: parents[joint],
        translation: rest.translations.subarray(joint * 3, joint * 3 + 3),
      })),
      humanoid: Object.fromEntries([...humanoid].map(([bone, joint]) => [bone, names[joint]])),
      morphs: NAMES,
    });
    const source = createClip({ name: 'act', skeleton, tracks });
    const ways = {
      createClip: () => createClip({ name: 'act', skeleton: character.skeleton, tracks }),
      retarget: async () =>
        (await retarget(createCharacter({ skeleton, clips: [source] }), character)).clips.get('act'),
      'clips.add': () => character.clips.add('', [source]).get('act'),
    };
    const clip = await ways[way]();
    const crowd = await gpu.crowd({ character, clips: character.clips.clone().set('act', clip) });
    const id = crowd.spawn();
    crowd.play(id, 'act', { loop: 'none' });
    for (let time = 0.0037; time < 6; time += 0.01) {
      const { morphs } = sampleClip(source, time);
      const values = Object.fromEntries(NAMES.map((name, morph) => [name, morphs[morph]]));
      expect([...sampleClip(clip, time).morphs], `at ${time}`).toEqual(near(expected(values), 2));
      crowd.seek(id, time);
      expect(cpuCurves(crowd, id), `at ${time}`).toMatchObject(expected.finalWeights);
    }
    expect(Math.max(...clip.tracks.map(({ times }) => times.length))).toBeLessThan(250);
  });
});

test('expressions add to a morph that is set itself, in either order', async () => {
  const { crowd, id, weights } = await face();
  crowd.setMorph(id, '0', 1.5);
  crowd.setMorph(id, '5', 2);
  crowd.setMorph(id, 'happy', 0.5);
  crowd.setMorph(id, '1', 0.1);
  expect(await weights()).toEqual(near([2, 0.35, 0, 0, 0, 2]));
  crowd.clearMorph(id, '0');
  expect(await weights()).toEqual(near([0.5, 0.35, 0, 0, 0, 2]));
  crowd.clearMorph(id, 'happy');
  expect(await weights()).toEqual(near([0, 0.1, 0, 0, 0, 2]));
});

test("amount fades from the clip's weight, and clearMorph gives it back", async () => {
  const { crowd, id, weights, play } = await face();
  play({ aa: 0.8 });
  crowd.setMorph(id, 'aa', 0.4, 0.25);
  expect(await weights()).toEqual(near([0, 0.7 * 0.75, 0, 0, 0.7, 0]));
  crowd.clearMorph(id, 'aa');
  expect(await weights()).toEqual(near([0, 0.6, 0, 0, 0.8, 0]));
});

test("an expression that is set overrides a clip's blink", async () => {
  const { crowd, id, weights, play } = await face();
  play({ blink: 0.8 });
  crowd.setMorph(id, 'relaxed', 0.25);
  expect((await weights())[3]).toBeCloseTo(0.6, 3);
  crowd.setMorph(id, 'angry', 0.1);
  expect(await weights()).toEqual(near([0.05, 0, 0.025, 0, 0, 0]));
});

test('setCurve on an expression sets its morphs too, and a mask takes its curve along', async () => {
  const { crowd, id, weights, play } = await face();
  crowd.setCurve(id, 'happy', 0.5);
  expect(await weights()).toEqual(near([0.5, 0.25, 0, 0, 0, 0]));
  play({ relaxed: 0.8, aa: 1 });
  crowd.clips.set('none', createClip({ name: 'none', skeleton: crowd.character.skeleton, tracks: [] }));
  const graph = blend2(0.5, clip('none'), clip('held'), { mask: { morphs: ['relaxed'] } });
  const masked = await gpu.crowd({ character: crowd.character, graph });
  expect(cpuCurves(masked, masked.spawn())).toMatchObject({ relaxed: expect.closeTo(0.4), aa: 0 });
});

test.each(['0.x', '1.0'])("expression gaze gives three-vrm's face (VRM %s)", async (version) => {
  const looks = {
    lookLeft: { binds: { 0: 1 } },
    lookRight: { binds: { 1: 1, 4: 0.5 } },
    lookUp: { binds: { 2: 0.5 } },
    lookDown: { binds: { 3: 1 }, isBinary: true },
    happy: { binds: { 0: 0.5, 5: 1 }, overrideLookAt: 'blend' },
    sad: { binds: {}, overrideLookAt: 'block' },
  };
  const file = avatar(version, looks, ({ VRM, VRMC_vrm }) => {
    const [outer, up] = [[50, 1.5], [70, 0.8]]; // prettier-ignore
    if (VRM) {
      const range = ([xRange, yRange]) => ({ xRange, yRange });
      const ranges = { lookAtHorizontalOuter: range(outer), lookAtVerticalUp: range(up) };
      Object.assign(VRM.firstPerson, { lookAtTypeName: 'BlendShape', ...ranges });
    } else {
      const range = ([inputMaxValue, outputScale]) => ({ inputMaxValue, outputScale });
      const ranges = { rangeMapHorizontalOuter: range(outer), rangeMapVerticalUp: range(up) };
      VRMC_vrm.lookAt = { type: 'expression', offsetFromHeadBone: [0, 0.1, 0.05], ...ranges };
    }
  });
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const {
    scene,
    userData: { vrm },
  } = await loader.parseAsync(file.buffer, '');
  VRMUtils.rotateVRM0(vrm);
  scene.updateMatrixWorld();
  const { crowd, id, weights, play } = await face(file, ['gaze']);
  // The gaze replaces a clip's.
  play({ lookLeft: 0.3 });
  expect(await weights()).toEqual(near([0.3, 0, 0, 0, 0, 0]));
  const random = seededRandom(5);
  const greatest = Array(MORPH_COUNT).fill(0);
  for (let trial = 0; trial < 24; trial++) {
    // Setting an expression takes its morphs from the clip.
    if (trial === 12) play({});
    const target = randomDirection(random).add(new Vector3(0, 1.5, 0.7));
    if (trial >= 12) {
      for (const [name, value] of Object.entries({ happy: random(), sad: trial % 4 ? 0 : 0.1 })) {
        vrm.expressionManager.setValue(name, value);
        crowd.setMorph(id, name, value);
      }
    }
    vrm.lookAt.lookAt(target);
    vrm.lookAt.update(0);
    vrm.expressionManager.update();
    crowd.modifier('gaze').setTarget(id, target.toArray());
    const expected = scene.getObjectByName('n_face').morphTargetInfluences;
    expect(await weights(), `trial ${trial}`).toEqual(near(expected, 2));
    expect((await drawnCurves(crowd, id)).lookRight).toBeCloseTo(expected[1], 2);
    expected.forEach((weight, morph) => (greatest[morph] = Math.max(greatest[morph], weight)));
  }
  expect(Math.min(...greatest)).toBeGreaterThan(0.1);
  expect(crowd.curve(id, 'lookRight')).toBe(0);
});

test("an override of an expression's own group is void", async () => {
  const { crowd, id, weights } = await face(
    avatar('1.0', { aa: { binds: { 0: 1 }, overrideMouth: 'block' } }),
  );
  crowd.setMorph(id, 'aa', 0.5);
  expect((await weights())[0]).toBeCloseTo(0.5, 3);
});

test('values are per character, are saved, and do not pass to the next in a slot', async () => {
  const { crowd, id, weights } = await face();
  const other = crowd.spawn();
  crowd.setMorph([id, other], 'happy', [0.5, 1]);
  const saved = crowd.snapshot();
  crowd.clearMorph(id, 'happy');
  crowd.restore(saved);
  crowd.setMorph([id, other], 'blink', 1);
  expect(await weights()).toEqual(near([0.5, 0.25, 0.5, 0.5, 0, 0]));
  expect(await weights(other)).toEqual(near([1, 0.5, 0, 0, 0, 0]));
  expect(crowd.curve([id, other], 'happy')).toEqual([0.5, 1]);
  crowd.despawn(other);
  const next = crowd.spawn();
  crowd.setMorph(next, 'blink', 1);
  expect(await weights(next)).toEqual(near([0, 0, 1, 1, 0, 0]));
});

test('a face saved without its expression values stays until its own morphs are set', async () => {
  const { crowd, id, weights } = await face();
  crowd.setMorph(id, 'blink', 1);
  // As in a version 1 snapshot.
  crowd.appearance.morphs.inputs.u32.fill(0);
  crowd.setMorph(id, 'happy', 0);
  crowd.setMorph(id, 'aa', 1);
  expect(await weights()).toEqual(near([0, 0.75, 1, 1, 1, 0]));
  crowd.clearMorph(id, 'blink');
  expect(await weights()).toEqual(near([0, 0.75, 0, 0, 1, 0]));
});
