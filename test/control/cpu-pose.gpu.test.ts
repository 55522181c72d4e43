// `jointMatrix` works a pose out on the CPU. It must be the pose that the shaders draw, whatever is blended.
import { createCharacter, createSkeleton, createClip } from 'phalanx-gpu';
import { beforeAll, expect, test, vi } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { randomRotation } from '../support/random-rig.js';
import { seededRandom } from '../support/random.js';
import { randomCase } from './random-graph.js';
import { biped, gpuSamples, JOINTS } from './rig.js';

const SEEDS = 20;
const CHARACTERS = 6;
/** Metres, or about radians. It allows for the packing of clips, which additive layers scale up. */
const TOLERANCE = 3e-3;

const gpu = useEngine();
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

/** The biped's clips on a skeleton that rests askew, with random keys up to `swing` radians on all joints but the root. */
function dancer(random, swing) {
  const joints = JOINTS.map((joint, index) => ({
    ...joint,
    rotation: randomRotation(random, Math.min(index, 1)),
  }));
  const skeleton = createSkeleton({ joints });
  const near = (centre) => centre.map((value) => value + (random() - 0.5) * 0.2);
  const clips = [...biped().clips].map(({ name, duration, markers, tracks: [travel] }) => {
    const shares = duration > 0 ? [0, 0.3, 0.7] : [];
    // A loop ends as it began, so that it does not matter on which side of the wrap a time is rounded.
    const track = (joint, path, key) => {
      const keys = [key(), ...shares.slice(1).map(key)];
      const values = [...keys.slice(0, shares.length), keys[0]].flat();
      return { joint, path, times: [...shares.map((share) => share * duration), duration], values };
    };
    const tracks = joints
      .slice(1)
      .flatMap(({ name: joint, translation }) => [
        track(joint, 'rotation', () => randomRotation(random, swing)),
        track(joint, 'translation', () => near(translation)),
        track(joint, 'scale', () => near([1, 1, 1])),
      ])
      .filter(({ path }) => random() < (path === 'rotation' ? 0.85 : 0.25));
    if (travel)
      tracks.push({ joint: 'root', path: 'translation', times: travel.times, values: travel.values });
    return createClip({ name, skeleton, duration, markers, tracks });
  });
  return createCharacter({ skeleton, clips });
}

test('with random graphs and commands, jointMatrix is what readJoints gives', async () => {
  const seen = { blends: 0, masks: 0, layers: 0 };
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = seededRandom(9000 + seed);
    const character = dancer(random, seed % 2 ? 1 : 2.5);
    const { graph, script } = randomCase(random, seed);
    const crowd = await gpu.crowd({ character, graph, rootMotion: true });
    const ids = [...crowd.spawnMany(CHARACTERS, { rotation: randomRotation(random), scale: 0.8 })];
    for (let frame = 0; frame < 8; frame++) {
      for (const id of ids) for (const command of script(2).flat()) command(crowd, id);
      gpu.engine.update(random() * 0.3);
      const drawn = await crowd.readJoints(ids);
      const expected = ids.flatMap((id) => JOINTS.flatMap(({ name }) => crowd.jointMatrix(id, name)));
      expect(maxDifference(drawn, expected), `seed ${seed}, frame ${frame}`).toBeLessThan(TOLERANCE);
      for (const samples of ids.map((id) => gpuSamples(crowd, id))) {
        seen.blends += Number(samples.filter(({ layer }) => layer === 0).length > 2);
        seen.masks += Number(samples.some(({ weightOn }) => weightOn(0) !== weightOn(3)));
        seen.layers += Number(samples.some(({ layer }) => layer > 0));
      }
    }
    crowd.destroy();
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(100);
});
