// Shared poses against the CPU's exact pose, which samples the clips' own keys in doubles.
import { add2, blend2, blendSpace2D, clip, createCharacter, locomotion, oneShot } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { bendClip, chain, tipAt } from '../support/long-clips.js';
import { seededRandom } from '../support/random.js';
import * as far from './fixtures.js';

const { COUNT, ONLY_POSES, distance, errorInPixels, every, readDrawn, runner, viewAtSize } = far;
const gpu = useEngine();
const character = runner();
const anywhere = (name) => clip(name, { randomStart: true, speedSpread: 0.1 });

async function farCrowd(options = {}, count = COUNT) {
  const crowd = await gpu.crowd({ character, animationLod: ONLY_POSES, ...options });
  const random = seededRandom(1);
  const ids = far.spawnScattered(crowd, random, count);
  const randoms = (scale = 1, offset = 0) => Array.from(ids, () => random() * scale + offset);
  const update = (dt) => gpu.engine.update(dt, { views: viewAtSize(crowd) });
  return { crowd, ids, randoms, update };
}

async function worstOverFrames({ crowd, ids, update }, steps) {
  let worst = 0;
  for (const dt of steps) {
    update(dt);
    worst = Math.max(worst, await errorInPixels(crowd, every(ids, 23)));
  }
  return worst;
}

test.each(['repeat', 'pingPong', 'none'])(
  'a clip that plays alone is within a third of a pixel: %s',
  async (loop) => {
    const scene = await farCrowd();
    scene.crowd.play(scene.ids, 'run', { loop, randomStart: true });
    scene.crowd.setSpeed(scene.ids, scene.randoms(4, -2));
    const worst = await worstOverFrames(scene, [0, 0.13, 0.9]);
    expect(worst).toBeLessThan(far.CLIP_BOUND);
    expect(worst).toBeGreaterThan(0.02);
  },
);

test.each(['linear', 'inertial'])('a cross-fade is within a pixel: %s', async (curve) => {
  const scene = await farCrowd();
  scene.crowd.play(scene.ids, 'wave', { randomStart: true });
  scene.update(0.1);
  scene.crowd.play(scene.ids, 'run', { randomStart: true, fade: 0.5, curve });
  expect(await worstOverFrames(scene, [0.005, 0.1, 0.15, 0.2, 0.1])).toBeLessThan(1);
});

test('a blend space, a masked one-shot and an additive layer, all at once, are within a pixel', async () => {
  const points = [[0, 0], [1, 0], [0, 1]].map((at, index) => [at, clip(['walk', 'run', 'wave'][index])]); // prettier-ignore
  const body = add2('lean', blendSpace2D(['x', 'y'], points, { randomStart: true }), anywhere('walk'));
  const graph = oneShot('wave', body, clip('wave'), {
    fadeIn: 0.3,
    fadeOut: 0.3,
    mask: { subtrees: ['Arm'] },
  });
  const scene = await farCrowd({ graph });
  for (const name of ['x', 'y']) scene.crowd.parameter(name).set(scene.ids, scene.randoms());
  scene.crowd.parameter('lean').set(scene.ids, scene.randoms(2, -1));
  scene.crowd.oneShot('wave').fire(scene.ids, { randomDelay: 1 });
  expect(await worstOverFrames(scene, [0.3, 0.6, 0.9])).toBeLessThan(1);
});

test('gaits are within a pixel', async () => {
  const gaits = [1.2, 3].map((speed, index) => ({ clip: ['walk', 'run'][index], velocity: [0, 0, speed] }));
  const scene = await farCrowd({ graph: locomotion({ idle: 'wave', gaits, randomStart: true }) });
  scene.crowd.setMotion(scene.ids, { velocity: scene.randoms(3).flatMap((speed) => [speed, 0, 0]) });
  expect(await worstOverFrames(scene, [0.2, 0.2, 0.3])).toBeLessThan(1);
});

test('morphs and curves follow the clip, and end exactly on its last frame', async () => {
  const { crowd, ids, randoms, update } = await farCrowd();
  const times = randoms();
  crowd.play(ids, 'grow', { loop: 'none' });
  crowd.seek(ids, times);
  for (const dt of [0, 1]) {
    update(dt);
    const errors = (await readDrawn(crowd, ids)).flatMap(({ curve, points }, index) => {
      const lift = points[2][1] - crowd.position(ids[index])[1] - 1.8;
      return [curve, lift].map((value) => Math.abs(value - Math.min(times[index] + dt, 1)));
    });
    expect(Math.max(...errors)).toBeLessThan(dt === 0 ? 1 / 240 + 1e-3 : 1e-3);
  }
});

test('a long clip is read from the segments that are loaded, and a slow one moves in every frame', async () => {
  const meshes = [far.probe(chain, 'tip')];
  const long = createCharacter({ skeleton: chain, meshes, clips: [bendClip('bend', 600)] });
  const crowd = await gpu.crowd({ character: long, animationLod: ONLY_POSES });
  const ids = crowd.spawnMany(COUNT);
  // Close together on both sides of a border between segments, far into the clip.
  const border =
    crowd.poser.gpu.rig.streamer.resident.clips[1]?.tables.segments.borders[20] ?? (20 * 512) / 30;
  const times = Array.from(ids, (_, index) => border + index / 4000 - 0.001);
  crowd.play(ids, 'bend');
  crowd.seek(ids, times);
  let last = [];
  for (let frame = 0; frame < 3; frame++) {
    gpu.engine.update(frame && 1 / 60, { views: viewAtSize(crowd) });
    const tips = (await readDrawn(crowd, ids)).map(({ points }) => points[0]);
    expect(Math.max(...tips.map((tip, i) => distance(tip, tipAt(times[i] + frame / 60))))).toBeLessThan(
      0.002,
    );
    expect(last.filter((tip, i) => distance(tip, tips[i]) === 0)).toEqual([]);
    last = tips;
  }
});

test('with more keys than poses the steps lengthen, clips that play alone stay fine, and every frame is the same', async () => {
  const graph = blend2('mix', anywhere('wave'), anywhere('run'));
  const { crowd, ids, randoms, update } = await farCrowd(
    { graph, character: runner({ spareJoints: 500 }) },
    3000,
  );
  crowd.parameter('mix').set(ids, randoms());
  crowd.parameter('mix').set(every(ids, 10), 1);
  update(0.4);
  const first = await readDrawn(crowd, ids);
  const blendError = await errorInPixels(crowd, every(ids, 23));
  expect(blendError).toBeGreaterThan(0.7);
  // A thousand poses hold these at 7.5 steps a second, which is 16 times as long as a single clip's.
  expect(blendError).toBeLessThan(16 * far.CLIP_BOUND);
  expect(await errorInPixels(crowd, every(ids, 30))).toBeLessThan(4 * far.CLIP_BOUND);
  update(0);
  expect(await readDrawn(crowd, ids)).toEqual(first);
});

test('when no steps are long enough, each plays its heaviest clip', async () => {
  const layered = ['walk', 'wave', 'run', 'wave'].reduce(
    (base, name) => add2('add', base, anywhere(name)),
    anywhere('run'),
  );
  const { crowd, ids, update } = await farCrowd({ graph: layered, character: runner({ spareJoints: 1300 }) });
  crowd.parameter('add').set(ids, 0.6);
  update(0.1);
  const drawn = await readDrawn(crowd, ids);
  crowd.parameter('add').set(ids, 0);
  const errors = every(ids, 50).map((id, index) =>
    distance(drawn[index * 50].points[0], crowd.jointMatrix(id, 'Hand').slice(12, 15)),
  );
  expect(far.inPixels(crowd, Math.max(...errors))).toBeLessThan(0.5);
});
