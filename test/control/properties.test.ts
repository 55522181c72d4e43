import { PhalanxError, retimeClip } from 'phalanx-gpu';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { hashWords } from '../../src/control/snapshot/container.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { randomCase } from './random-graph.js';
import { biped, gpuSamples, runFor, skeleton, solo } from './rig.js';

const character = biped();
const slower = character.clips.clone().replace(
  '',
  [...character.clips].map((clip) => retimeClip(clip, clip.duration + 0.3)),
);
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);
const start = (graph, options) =>
  solo({ character, graph, rootMotion: true, maxBlendEntries: 64, ...options });
const label = ({ type, name }) => `${type} ${name}`;
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

/** All that can be seen of one character while a script runs. */
function observe({ crowd, id }, script, beat, step, others = () => {}) {
  return script.map((commands) => {
    others();
    for (const command of commands) command(crowd, id);
    const events = runFor(crowd, beat, step).filter((event) => event.id === id);
    return {
      events: events.map(label),
      place: [...crowd.position(id), ...crowd.rotation(id)],
      clips: crowd.activeClips(id),
    };
  });
}

describe('random graphs and commands', () => {
  test('steps of 1/240, 1/60, 1/7 and 3 s give the same events, poses and travel', () => {
    for (const seed of seeds(80)) {
      const { graph, script } = randomCase(seededRandom(seed), seed);
      const commands = script(6);
      const [whole, ...others] = [3, 1 / 7, 1 / 60, 1 / 240].map((step) =>
        observe(start(graph), commands, 3, step),
      );
      for (const other of others) {
        expect(
          other.map(({ events }) => events),
          `seed ${seed}`,
        ).toEqual(whole.map(({ events }) => events));
        const [a, b] = [other, whole].map((beats) =>
          beats.flatMap(({ clips }) => clips.map(({ weight }) => weight)),
        );
        expect(maxDifference(a, b), `seed ${seed}`).toBeLessThan(1e-6);
        expect(maxDifference(other.at(-1).place, whole.at(-1).place), `seed ${seed}`).toBeLessThan(0.1);
      }
    }
  });

  test('the weights that the GPU sees are finite, not negative, and sum to 1 on every joint', () => {
    for (const seed of seeds(200)) {
      const random = seededRandom(seed + 1000);
      const { graph, script } = randomCase(random, seed);
      const { crowd, id } = start(graph);
      for (const commands of script(60)) {
        for (const command of commands) command(crowd, id);
        if (seed % 4 === 0 && random() < 0.2)
          crowd.setClips(id, random() < 0.5 ? slower : null, { fade: 0.5 });
        crowd.advance(random() * 0.15);
        const samples = gpuSamples(crowd, id);
        let isSound =
          crowd.position(id).every(Number.isFinite) &&
          samples.every((s) => Number.isFinite(s.time + s.weightOn(3)));
        for (let joint = 0; joint < skeleton.jointCount && crowd.controller.counts.dropped === 0; joint++) {
          const weights = samples.filter(({ layer }) => layer === 0).map((sample) => sample.weightOn(joint));
          isSound &&= Math.min(...weights) > -1e-3 && Math.abs(weights.reduce((a, b) => a + b) - 1) < 1e-4;
        }
        if (!isSound)
          expect.fail(`seed ${seed}: ${samples.map((s) => `${s.clip} ${s.time} ${s.weightOn(3)}`)}`);
      }
    }
  });

  test('characters in different transitions are each as they would be alone', () => {
    for (const seed of seeds(60)) {
      const { graph, script } = randomCase(seededRandom(seed + 2000), seed);
      const commands = script(25);
      const crowded = start(graph);
      const neighbours = [...crowded.crowd.spawnMany(3)];
      const disturb = () => {
        crowded.crowd.despawn(neighbours.shift());
        neighbours.push(crowded.crowd.spawn());
        script(3).forEach((list, i) => list.forEach((command) => command(crowded.crowd, neighbours[i])));
      };
      expect(observe(crowded, commands, 0.17, 0.1, disturb), `seed ${seed}`).toEqual(
        observe(start(graph), commands, 0.17, 0.1),
      );
    }
  });
});

describe('snapshots', () => {
  test('after a restore, here or in a new crowd, the same inputs give exactly the same results', () => {
    for (const seed of seeds(100)) {
      const { graph, script } = randomCase(seededRandom(seed + 3000), seed);
      const played = start(graph);
      const { crowd, id } = played;
      observe(played, script(12), 0.17, 0.1);
      for (const command of script(2).flat()) command(crowd, id);
      const [saved, future] = [crowd.snapshot(), script(12)];
      const go = (target) => [observe({ crowd: target, id }, future, 0.17, 0.1), target.spawn(), target.time];
      const expected = go(crowd);
      crowd.restore(saved);
      expect(go(crowd), `seed ${seed}`).toEqual(expected);
      const fresh = start(graph).crowd;
      fresh.restore(saved.slice().buffer);
      expect(go(fresh), `seed ${seed}`).toEqual(expected);
    }
  });

  test("one character's snapshot can be given to another, later", () => {
    const { crowd, id } = start();
    crowd.play(id, 'walk');
    crowd.play(id, 'curve', { fade: 1 });
    crowd.queue(id, 'attack');
    crowd.advance(0.4);
    const saved = crowd.snapshot(id);
    const [expected] = observe({ crowd, id }, [[]], 2, 0.1);
    const twin = crowd.spawn();
    crowd.restore(saved, twin);
    const [found] = observe({ crowd, id: twin }, [[]], 2, 0.1);
    expect([found.events, maxDifference(found.place, expected.place)]).toEqual([
      expected.events,
      expect.closeTo(0, 9),
    ]);
    expect(() => crowd.restore(saved)).toThrow(/give an id/);
    expect(() => start({ type: 'clip', clip: 'walk' }).crowd.restore(crowd.snapshot())).toThrow(
      /another graph/,
    );
  });

  test('a damaged snapshot is refused and changes nothing; with a forged checksum it is refused or harmless', () => {
    let refused = 0;
    for (const seed of seeds(40)) {
      const random = seededRandom(seed + 4000);
      const { graph, script } = randomCase(random, seed);
      const played = start(graph);
      const { crowd } = played;
      crowd.despawn(crowd.spawnMany(2)[0]);
      observe(played, script(10), 0.05, 0.05);
      const saved = crowd.snapshot();
      for (let trial = 0; trial < 40; trial++) {
        crowd.restore(saved);
        const bytes = saved.slice();
        bytes[Math.floor(random() * bytes.length)] ^= 1 << Math.floor(random() * 8);
        expect(() => crowd.restore(trial % 8 ? bytes : saved.subarray(0, random() * saved.length))).toThrow(
          PhalanxError,
        );
        const numbers = new Float64Array(bytes.buffer);
        if (trial % 2)
          numbers[numbers.length - 1 - Math.floor(random() * 0.7 * numbers.length)] = [
            -1,
            0,
            0.5,
            1,
            2,
            7,
            1e9,
            NaN,
          ][Math.floor(random() * 8)];
        const words = new Uint32Array(bytes.buffer);
        words[2] = hashWords(words.subarray(3));
        try {
          crowd.restore(bytes);
        } catch (error) {
          if (!(error instanceof PhalanxError)) throw error;
          if (refused++ % 10 === 0) expect(crowd.snapshot().length).toBe(saved.length);
        }
        crowd.advance(0.3);
        for (const id of crowd.ids())
          expect(crowd.position(id).every(Number.isFinite), `seed ${seed}`).toBe(true);
      }
    }
    expect(refused).toBeGreaterThan(400);
  });
});
