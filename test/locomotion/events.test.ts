import { blend2, clip, stateMachine } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';
import { DT, move, oneWalker, walker, withEvents } from './walking.js';

const named = (events, name) => events.filter((event) => event.name === name);
const footsteps = (events) => named(events, 'footstep');

describe('footsteps', () => {
  test.each([1, 3, 5])('fire as each foot lands, at %f m/s', (speed) => {
    const { crowd, id, run } = oneWalker();
    crowd.setMotion(id, { velocity: [0, 0, speed] });
    run(1);
    const dt = 1 / 500;
    const landings = [];
    const heights = { LeftFoot: 0, RightFoot: 0 };
    const watch = () => {
      for (const foot in heights) {
        const height = crowd.jointMatrix(id, foot)[13] - 0.08;
        if (height < 0.01 && heights[foot] >= 0.01) landings.push({ foot, time: crowd.time });
        heights[foot] = height;
      }
    };
    const steps = footsteps(run(3, watch, dt));
    expect(steps.length).toBeGreaterThan(4);
    for (const { time, payload } of steps.slice(1, -1)) {
      const nearest = landings.toSorted((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time))[0];
      expect(nearest.foot).toBe(payload.foot);
      expect(Math.abs(nearest.time - time)).toBeLessThan(0.04);
    }
    expect(Math.abs(steps.length - landings.length)).toBeLessThanOrEqual(1);
  });

  test('alternate between the feet, however the gaits change', () => {
    const random = seededRandom(3);
    const { crowd, id, run } = oneWalker();
    const steps = footsteps(
      run(120, () => {
        if (random() > 0.1) return;
        const velocity = [random() - 0.5, 0, 0.5 + random() * 3];
        crowd.setMotion(id, { velocity, yaw: random() * 7 });
      }),
    );
    const repeats = steps.slice(1).filter((step, i) => step.payload.foot === steps[i].payload.foot);
    expect(steps.length).toBeGreaterThan(200);
    expect(repeats).toEqual([]);
  });

  test('are the same whether the character sleeps, is steered, or takes long steps', () => {
    const timesOf = (dt, isSteered) => {
      const { crowd, id, run } = oneWalker();
      const steer = () => crowd.setMotion(id, { velocity: [0, 0, 2] });
      steer();
      run(1);
      return footsteps(run(40, isSteered ? steer : undefined, dt)).map(({ time }) => time);
    };
    const expected = timesOf(DT, true).map((time) => expect.closeTo(time, 2));
    expect(expected.length).toBeGreaterThan(80);
    expect(timesOf(DT, false)).toEqual(expected);
    expect(timesOf(5, false)).toEqual(expected);
  });

  test('of the last update are there when the events are first read', () => {
    const [early, late] = [oneWalker(), oneWalker()];
    for (const { crowd, id } of [early, late]) crowd.setMotion(id, { velocity: [0, 0, 1] });
    early.run(5);
    for (let frame = 0; frame < 300; frame++) late.crowd.advance(DT);
    const [expected, actual] = [early, late].map(({ run }) =>
      footsteps(run(2, undefined, 2)).map(({ time }) => time),
    );
    expect(expected.length).toBeGreaterThan(2);
    expect(actual).toEqual(expected);
  });

  test('stop when the character does, and can be turned off', () => {
    const { crowd, id, run } = oneWalker();
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(2);
    crowd.setMotion(id, { velocity: [0, 0, 0] });
    expect(footsteps(run(5))).toEqual([]);
    const silent = oneWalker({ graph: move({ footsteps: false }) });
    silent.crowd.setMotion(silent.id, { velocity: [0, 0, 1] });
    expect(footsteps(silent.run(3))).toEqual([]);
  });

  test('come only from a node that is playing', () => {
    const graph = stateMachine({
      states: { move: move(), ride: clip('idle') },
      transitions: [{ from: '*', to: 'ride' }],
    });
    const { crowd, id, run } = oneWalker({ graph });
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    expect(footsteps(run(2)).length).toBeGreaterThan(2);
    crowd.travel(id, 'ride');
    expect(footsteps(run(3))).toEqual([]);
    const outweighed = oneWalker({ graph: blend2(0.8, move(), clip('idle')) });
    outweighed.crowd.setMotion(outweighed.id, { velocity: [0, 0, 1] });
    expect(footsteps(outweighed.run(3))).toEqual([]);
  });
});

describe("the clips' own events", () => {
  const own = { walk: { left: 0.11, right: 0.66 }, idle: { sigh: 1 } };
  const character = walker((each) => (own[each.name] ? withEvents(each, own[each.name]) : each));

  test('take the place of footsteps, at their times in the clip', () => {
    const { crowd, id, run } = oneWalker({ character });
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(1);
    const seen = [];
    run(4.4, () => {
      const { time } = crowd.activeClips(id).find((active) => active.clip === 'walk');
      for (const { name } of crowd.events) seen.push([name, time - own.walk[name]]);
    });
    expect(seen).toHaveLength(8);
    for (const [name, late] of seen) expect(Math.abs(late - DT / 2), name).toBeLessThan(DT);
  });

  test('of the idle fire only while the character stands', () => {
    const { crowd, id, run } = oneWalker({ character });
    expect(named(run(4), 'sigh')).toHaveLength(2);
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    expect(named(run(4), 'sigh')).toHaveLength(0);
    crowd.setMotion(id, { velocity: [0, 0, 0] });
    expect(named(run(4), 'sigh')).toHaveLength(2);
  });

  test('are in order of time with those of other nodes', () => {
    const graph = blend2(0.5, move(), clip('walk', { speed: 1.37 }));
    const { crowd, id, run } = oneWalker({ character, graph, clipEvents: 'all' });
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    const times = run(20, undefined, 4).map(({ time }) => time);
    expect(times.length).toBeGreaterThan(60);
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  });
});
