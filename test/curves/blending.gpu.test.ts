// Curves on the CPU and on the GPU, against three.js's mixer and closed forms.
import {
  add2,
  addCurves,
  blend2,
  clip,
  createCharacter,
  createClip,
  createSkeleton,
  retimeClip,
  splitClip,
  trimClip,
} from 'phalanx-gpu';
import * as THREE from 'three';
import { beforeAll, expect, test, vi } from 'vitest';
import { randomCase } from '../control/random-graph.js';
import { biped, gpuSamples } from '../control/rig.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { cpuCurves, drawnCurves } from './drawn-curves.js';

const gpu = useEngine();
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

const skeleton = createSkeleton({ joints: [{ name: 'root' }], morphs: ['smile'] });
const withClips = (curvesByClip) =>
  createCharacter({
    skeleton,
    clips: Object.entries(curvesByClip).map(([name, curves]) =>
      createClip({ name, skeleton, tracks: [], curves }),
    ),
  });
const held = (name, value, rest) => ({ name, rest, times: [0, 1], values: [value, value] });

async function expectCurves(crowd, id, expected, tolerance = 2e-4) {
  for (const found of [cpuCurves(crowd, id), await drawnCurves(crowd, id)])
    for (const [name, value] of Object.entries(expected))
      expect(Math.abs(found[name] - value), `${name} is ${found[name]}, not ${value}`).toBeLessThan(
        tolerance,
      );
}

test("a cross-fade gives what three.js's mixer does with number tracks", async () => {
  const random = seededRandom(1);
  const keys = (name, interpolation, rest) => ({
    ...{ name, interpolation, rest },
    times: [0.1, 0.43, 0.97, 1.51, 2],
    values: Array.from({ length: 5 }, () => random() * 3 - 1),
  });
  const curvesByClip = {
    a: [keys('both', 'linear'), keys('stepped', 'step'), keys('onlyA', 'linear', 0.7)],
    b: [keys('both', 'linear'), keys('stepped', 'step'), keys('onlyB', 'linear', -0.2)],
  };
  const object = Object.assign(new THREE.Object3D(), { both: 0, stepped: 0, onlyA: 0.7, onlyB: -0.2 });
  const mixer = new THREE.AnimationMixer(object);
  const [a, b] = Object.entries(curvesByClip).map(([name, curves]) => {
    const tracks = curves.map(({ name, times, values, interpolation }) => {
      const mode = interpolation === 'step' ? THREE.InterpolateDiscrete : THREE.InterpolateLinear;
      return new THREE.NumberKeyframeTrack(`.${name}`, times, values, mode);
    });
    return mixer.clipAction(new THREE.AnimationClip(name, 2, tracks));
  });
  const crowd = await gpu.crowd({ character: withClips(curvesByClip) });
  const id = crowd.spawn();
  crowd.play(id, 'a');
  a.play();
  for (let frame = 0; frame < 30; frame++) {
    if (frame === 8) {
      crowd.play(id, 'b', { fade: 1.5 });
      a.crossFadeTo(b.play(), 1.5);
    }
    gpu.engine.update(0.137);
    mixer.update(0.137);
    const { both, stepped, onlyA, onlyB } = object;
    await expectCurves(crowd, id, { both, stepped, onlyA, onlyB });
  }
});

test('a spline follows its polynomial, and large values cost their neighbours no precision', async () => {
  const character = withClips({
    move: [
      { name: 'small', times: [0, 1], values: [0, 0.01] },
      { name: 'large', interpolation: 'cubic', times: [0, 1], values: [0, 0, 0, 0, 1e6, 0] },
      { name: 'ease', interpolation: 'cubic', times: [0, 1], values: [0, 0, 0, 0, 1, 0] },
    ],
  });
  const crowd = await gpu.crowd({ character });
  const id = crowd.spawn();
  crowd.play(id, 'move');
  for (let t = 0.11; t < 1; t += 0.11) {
    gpu.engine.update(0.11);
    const ease = t * t * (3 - 2 * t);
    await expectCurves(crowd, id, { small: t * 0.01 }, 6e-5);
    await expectCurves(crowd, id, { ease }, 5e-4);
    await expectCurves(crowd, id, { large: ease * 1e6 }, 150);
  }
});

test('a masked layer has only the curves that its mask names', async () => {
  const character = withClips({
    base: [held('named', 1), held('half', 1), held('other', 1)],
    layer: [held('named', 3), held('half', 3), held('other', 3)],
  });
  const mask = { curves: ['named', ['half', 0.5]] };
  const crowd = await gpu.crowd({ character, graph: blend2(0.5, clip('base'), clip('layer'), { mask }) });
  const id = crowd.spawn();
  gpu.engine.update(0.1);
  await expectCurves(crowd, id, { named: 2, half: 1.5, other: 1 });
  const graph = blend2(0.5, clip('base'), clip('layer'), { mask: { curves: ['nmed'] } });
  await expect(gpu.crowd({ character, graph })).rejects.toThrow(/curves\[0\]: no curve "nmed".*"named"/);
});

test.each([
  ['rest', { x: 1 + 0.5 * (2.5 - 0.25), y: 2 }],
  ['firstFrame', { x: 1 + 0.5 * (2.5 - 2), y: 2 }],
  [{ clip: 'base' }, { x: 1 + 0.5 * (2.5 - 1), y: 2 + 0.5 * (0.5 - 2) }],
])('an additive layer adds its offset from the reference %j', async (reference, expected) => {
  const character = withClips({
    base: [held('x', 1, 0.25), held('y', 2, 0.5)],
    layer: [{ name: 'x', times: [0, 1], values: [2, 3] }],
  });
  const crowd = await gpu.crowd({ character, graph: add2(0.5, clip('base'), clip('layer'), { reference }) });
  const id = crowd.spawn();
  gpu.engine.update(0.5);
  await expectCurves(crowd, id, expected);
});

test('trimming, splitting, retiming, sections and root motion keep a curve in step', async () => {
  const character = biped();
  const square = { name: 'square', interpolation: 'cubic', times: [0, 1], values: [0, 0, 0, 2, 1, 0] };
  const walk = addCurves(character.clips.get('walk'), [square]);
  character.clips
    .set('walk', walk)
    .set('trimmed', trimClip(walk, 0.25, 0.9))
    .set('split', splitClip(walk, { early: [0, 0.5], late: [0.5, 1] })[1])
    .set('slow', retimeClip(walk, 4));
  const crowd = await gpu.crowd({ character, rootMotion: true });
  const timeByPlay = [
    [['walk'], 0.3],
    [['trimmed'], 0.55],
    [['split'], 0.8],
    [['slow'], 0.075],
    [['walk', { section: [0.4, 0.9] }], 0.7],
  ];
  const ids = crowd.spawnMany(timeByPlay.length);
  timeByPlay.forEach(([play], i) => crowd.play(ids[i], ...play));
  gpu.engine.update(0.3);
  for (const [i, [, time]] of timeByPlay.entries())
    await expectCurves(crowd, ids[i], { square: time ** 2 }, 5e-4);
  expect(crowd.position(ids[0])[2]).toBeGreaterThan(0.1);
});

test('with random graphs, commands and overrides, the CPU reads what the GPU draws', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const seen = { blends: 0, masks: 0, layers: 0 };
  for (let seed = 0; seed < 12; seed++) {
    const random = seededRandom(4000 + seed);
    const character = biped();
    for (const [key, source] of character.clips.entries()) {
      // A loop ends as it began, so that it does not matter on which side of the wrap a time is rounded.
      const curves = names.flatMap((name, i) => {
        const [first, ...others] = [random(), random(), random()];
        const times = source.duration > 0 ? [0, 0.3, 0.7, 1].map((share) => share * source.duration) : [0];
        const values = [first, ...others, first].slice(0, times.length);
        return random() < 0.7 || key === 'idle' ? { name, times, values, rest: i / 4 } : [];
      });
      character.clips.set(key, addCurves(source, curves));
    }
    const { graph, script } = randomCase(random, seed);
    const maskCurves = (key, value) =>
      key === 'mask' ? { ...value, curves: [['a', random()], 'd', ['e', random()]] } : value;
    const crowd = await gpu.crowd({ character, graph: graph && JSON.stringify(graph, maskCurves) });
    const ids = [...crowd.spawnMany(6)];
    for (let frame = 0; frame < 8; frame++) {
      for (const id of ids) for (const command of script(2).flat()) command(crowd, id);
      crowd.setCurve(ids[frame % 6], names[frame % 5], random(), random());
      gpu.engine.update(random() * 0.3);
      const drawn = await drawnCurves(crowd, ids);
      for (const name of names) {
        const values = drawn.map((curves) => curves[name]);
        expect(maxDifference(values, crowd.curve(ids, name)), `seed ${seed}, ${name}`).toBeLessThan(3e-4);
      }
      for (const samples of ids.map((id) => gpuSamples(crowd, id))) {
        seen.blends += Number(samples.filter(({ layer }) => layer === 0).length > 2);
        seen.masks += Number(samples.some(({ weightOn }) => weightOn(0) !== weightOn(3)));
        seen.layers += Number(samples.some(({ layer }) => layer > 0));
      }
    }
    crowd.destroy();
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(30);
});
