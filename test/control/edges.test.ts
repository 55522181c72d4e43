// What happens just on a border: of a clip, of a fade, or of an update.
import { blendSpace1D, clip, stateMachine } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { gpuSamples, solo } from './rig.js';

describe("a clip's edges", () => {
  test('a loop played backward starts on its last frame', () => {
    const { crowd, id } = solo();
    crowd.play(id, 'attack', { speed: -1 });
    expect([crowd.playing(id).time, gpuSamples(crowd, id)[0].time]).toEqual([0.75, expect.closeTo(0.75, 5)]);
  });

  test.each([
    [1, 0, 'swing'],
    [1, 0.7499999, 'swing'],
    [1, 0.75, 'swing'],
    [-1, 0, 'done'],
    [-1, 0.75, 'done'],
  ])(
    "at speed %d, a seek to a loop's border at %d fires the side that it goes on to play",
    (speed, time, event) => {
      const { crowd, id, run } = solo();
      crowd.play(id, 'attack', { speed });
      run(0.1);
      crowd.seek(id, time);
      expect(run(0.5)).toEqual([event, 'hit']);
    },
  );

  test('a clip that has just been started backward can be put at 0', () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'attack', { speed: -1, loop: 'none' });
    crowd.seek(id, 0);
    expect(run(0.1)).toEqual(['started attack', 'swing', 'finished attack']);
  });

  test.each([
    [1, clip('walk')],
    [-1, clip('walk')],
    [1, blendSpace1D('speed', [[0, clip('walk')]])],
    [-1, blendSpace1D('speed', [[0, clip('walk')]])],
  ])('a loop that turns round from speed %d is left at the next end of a cycle (%#)', (speed, walk) => {
    const transitions = [{ from: 'walk', to: 'idle', switch: 'atEnd' }];
    const { crowd, id, run } = solo({
      graph: stateMachine({ states: { walk, idle: clip('idle') }, transitions }),
    });
    crowd.setSpeed(id, speed);
    run(1.25);
    crowd.setSpeed(id, -speed);
    crowd.travel(id, 'idle');
    run(0.24);
    expect(crowd.state(id)).toBe('walk');
    run(0.02);
    expect(crowd.state(id)).toBe('idle');
  });

  test('a clip that is removed while it plays was interrupted, and did not finish', async () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'attack', { loop: 'none' });
    const end = crowd.finished(id);
    crowd.clips.remove('attack');
    run(0.1);
    expect(await end).toBe('interrupted');
  });

  test('ping-pong keeps its direction when it is played again with other options', () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'walk', { loop: 'pingPong' });
    run(1.25);
    crowd.play(id, 'walk', { loop: 'pingPong', rootMotion: false });
    run(0.25);
    expect(crowd.playing(id).time).toBeCloseTo(0.5, 9);
  });
});

describe('interrupted fades', () => {
  test('interrupted in every frame, the first clip still fades away, and no clip loses weight to another', () => {
    const { crowd, id, weights } = solo();
    crowd.play(id, 'idle');
    for (let frame = 0; frame < 60; frame++) {
      const before = Object.entries(weights());
      crowd.play(id, frame % 2 ? 'walk' : 'run', { fade: 0.3 });
      for (const [name, weight] of before) expect(weights()[name]).toBeCloseTo(weight, 2);
      crowd.advance(0.01);
    }
    expect(weights().idle).toBeCloseTo((29 / 30) ** 60, 3);
  });

  test('the default fade applies to a character that is still fading to rest', () => {
    const { crowd, id, run, weights } = solo();
    crowd.setFade('*', '*', 0.4);
    crowd.play(id, 'walk');
    crowd.stop(id);
    run(0.1);
    crowd.play(id, 'idle');
    expect(weights()).toEqual({ walk: 0.75 });
  });
});

describe('updates', () => {
  const graph = stateMachine({
    parameters: { grounded: false },
    states: { idle: clip('idle'), jump: clip('attack') },
    transitions: [{ from: 'idle', to: 'jump', trigger: 'jump', when: 'grounded' }],
  });

  test.each([
    ['a reading', (crowd, id) => crowd.state(id), 'jump'],
    ['a pose', (crowd) => crowd.controller.flush(), 'jump'],
    ['a restore', (crowd) => crowd.restore(crowd.snapshot()), 'jump'],
    ['a step', (crowd) => crowd.advance(0.01), 'idle'],
  ])('a trigger lapses with time alone: with %s before its condition holds', (_, between, state) => {
    const { crowd, id } = solo({ graph });
    crowd.parameter('jump').fire(id);
    between(crowd, id);
    expect(crowd.parameter('jump').get(id)).toBe(Number(state === 'jump'));
    crowd.parameter('grounded').set(id, true);
    crowd.advance(0.01);
    expect([crowd.state(id), crowd.parameter('jump').get(id)]).toEqual([state, 0]);
  });

  test('a restore keeps the events of what follows at the same instant', () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'walk', { loop: 'none' });
    crowd.queue(id, 'pose');
    crowd.queue(id, 'idle');
    crowd.seek(id, 1);
    const saved = crowd.snapshot();
    const expected = run(0.1);
    crowd.restore(saved);
    expect([run(0.1), expected.at(-1)]).toEqual([expected, 'started idle']);
  });

  test('a listener that throws loses none of the fixed steps', () => {
    const { crowd, id } = solo({ fixedStep: 0.1 });
    crowd.play(id, 'walk');
    crowd.on('started', () => expect.fail('mine'));
    expect(() => crowd.advance(1)).toThrow('mine');
    crowd.advance(0);
    expect(crowd.time).toBeCloseTo(1, 9);
  });

  test('a listener for a state that the graph lacks is refused', () => {
    expect(() => solo({ graph }).crowd.on('entered', 'jmup', () => {})).toThrow(/Did you mean "jump"/);
  });
});
