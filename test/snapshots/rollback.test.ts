// A snapshot changes no future, and a restored one has the same future to the last bit.
import { clip, createCharacter, stateMachine } from 'phalanx-gpu';
import { beforeAll, expect, test, vi } from 'vitest';
import { randomCase } from '../control/random-graph.js';
import { biped, gpuPosition, makeClip, skeleton, solo } from '../control/rig.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';

const SEEDS = 60;
const character = biped();
beforeAll(() => void vi.spyOn(console, 'warn').mockImplementation(() => {}));

/** A seeded game of four characters, near a moving camera and far from it. `play` returns all that can be seen. */
function game(seed) {
  const random = seededRandom(seed);
  const { graph, script } = randomCase(random, seed);
  const takesMotion = seed % 3 === 0;
  const options = {
    character,
    graph,
    rootMotion: { apply: !takesMotion },
    fixedStep: seed % 7 ? undefined : 0.04,
  };
  const frames = Array.from({ length: 24 }, () => ({
    commands: script(3)
      .flat()
      .map((command) => [command, Math.floor(random() * 4)]),
    dt: random() * 0.2,
    camera: new Float64Array([0, 0, random() * 100]),
  }));
  const start = () => {
    const { crowd, id } = solo(options);
    return { crowd, ids: [id, ...crowd.spawnMany(3, { position: [0, 0, 90, 0, 0, 300, 9, 0, 0] })] };
  };
  const play = ({ crowd, ids }, from, to, afterCommand = () => {}) =>
    frames.slice(from, to).map(({ commands, dt, camera }) => {
      crowd.advance(dt);
      const events = [...crowd.events].map((event) => ({ ...event, id: ids.indexOf(event.id) }));
      const motion = takesMotion && dt > 0.15 ? crowd.takeRootMotion(ids) : [];
      const seen = JSON.stringify([events, crowd.position(ids), crowd.rotation(ids), motion]);
      crowd.controller.tickRate.setViewpoints(camera);
      for (const [command, index] of commands) {
        command(crowd, ids[index]);
        afterCommand();
      }
      return seen;
    });
  return { start, play };
}

test('a peer that saves after every command has the same future as one that never does', () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const { start, play } = game(seed + 5000);
    const saver = start();
    const save = () => (saver.crowd.snapshot(), saver.crowd.snapshot(saver.ids[1]));
    expect(play(saver, 0, 12, save), `seed ${seed}`).toEqual(play(start(), 0, 12));
  }
});

test('with commands pending and ticks skipped, a restore repeats the future, and saves the same bytes', () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const { start, play } = game(seed + 6000);
    const original = start();
    const frame = 4 + (seed % 10);
    play(original, 0, frame);
    if (seed % 2) original.crowd.controller.flush();
    const saved = original.crowd.snapshot();
    const expected = play(original, frame, 24);
    for (const crowd of [original.crowd, start().crowd]) {
      crowd.restore(saved);
      expect(Buffer.compare(crowd.snapshot(), saved), `seed ${seed}`).toBe(0);
      expect(play({ crowd, ids: original.ids }, frame, 24), `seed ${seed}`).toEqual(expected);
    }
  }
});

test('a snapshot between two commands does not take the transition that the first made due', () => {
  const graph = stateMachine({
    parameters: { health: 100 },
    states: { alive: clip('idle'), dead: clip('pose') },
    transitions: [{ from: 'alive', to: 'dead', when: 'health <= 0' }],
  });
  const { crowd, id } = solo({ graph });
  crowd.parameter('health').set(id, 0);
  const saved = crowd.snapshot();
  const stateAfter = (health) => {
    crowd.parameter('health').set(id, health);
    crowd.advance(0.01);
    const state = crowd.state(id);
    crowd.restore(saved);
    return state;
  };
  expect([stateAfter(50), stateAfter(50), stateAfter(0)]).toEqual(['alive', 'alive', 'dead']);
});

test.each(['walk', 'curve'])(
  'between the ticks of %s, a restored character is drawn where it was',
  (name) => {
    const { crowd, id, run } = solo({ rootMotion: true });
    crowd.controller.tickRate.setViewpoints(new Float64Array([0, 0, -300]));
    crowd.play(id, name);
    run(2.93, 1 / 60);
    const loaded = solo({ rootMotion: true }).crowd;
    loaded.restore(crowd.snapshot());
    expect(maxDifference(gpuPosition(loaded, id), gpuPosition(crowd, id))).toBeLessThan(1e-5);
  },
);

test('a snapshot from a listener keeps the fixed steps that the update has yet to take', () => {
  const { crowd, id } = solo({ fixedStep: 0.25 });
  crowd.play(id, 'run');
  let saved;
  crowd.on('looped', () => (saved ??= crowd.snapshot()));
  crowd.advance(1);
  crowd.restore(saved);
  const time = crowd.time;
  crowd.advance(0);
  expect([time, crowd.time]).toEqual([0.5, 1]);
});

test("a character whose library lacks its clip's section is restored, and plays it again with the crowd's", () => {
  const { crowd, id } = solo();
  crowd.play(id, 'attack', { section: ['from', 'to'] });
  crowd.setClips(id, createCharacter({ skeleton, clips: [makeClip('attack', 1)] }).clips);
  crowd.advance(0.1);
  expect([crowd.restore(crowd.snapshot()), crowd.playing(id)]).toEqual([[], null]);
  crowd.setClips(id, null);
  expect(crowd.playing(id).clip).toBe('attack');
});
