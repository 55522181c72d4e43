// The feet must cover the true ground speed. They are judged by `jointMatrix` alone.
import { clip, createCharacter } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { describe, expect, test, vi } from 'vitest';
import { disguise, gait, person, randomDisguise } from '../root-motion/walker.js';
import { seededRandom } from '../support/random.js';
import { DT, move, oneWalker, slide, traceFeet, walker } from './walking.js';

/** The slide that is allowed, as a share of the speed. Blending rotations bends a foot's path a little. */
const MAX_SLIDE = 0.02;

function steadySlide(walking, motion, seconds = 3) {
  walking.crowd.setMotion(walking.id, motion);
  walking.run(1.5);
  return slide(traceFeet(walking, seconds));
}

test('the judge sees a walk that is carried along too fast', () => {
  const walking = oneWalker({ graph: clip('walk') });
  expect(steadySlide(walking, { velocity: [0, 0, 1.3] })).toBeCloseTo(0.3, 2);
});

describe('straight on', () => {
  test.each([0.1, 0.5, 1, 1.5, 2.2, 3, 6])('the feet are planted at %f m/s', (speed) => {
    const velocity = [0.6 * speed, 0, -0.8 * speed];
    expect(steadySlide(oneWalker(), { velocity }, speed < 0.5 ? 6 : 3)).toBeLessThan(
      MAX_SLIDE * Math.max(speed, 0.2),
    );
  });

  test("at a gait's own speed, that gait plays alone and at its own pace", () => {
    const { crowd, id, run, weights } = oneWalker();
    for (const [name, speed] of Object.entries({ walk: 1, run: 3 })) {
      crowd.setMotion(id, { velocity: [0, 0, speed] });
      run(2);
      expect(weights()[name]).toBeCloseTo(1, 2);
      expect(crowd.activeClips(id).find((active) => active.clip === name).speed).toBeCloseTo(1, 2);
    }
    crowd.setMotion(id, { velocity: [0, 0, 0] });
    run(2);
    expect(weights()).toEqual({ idle: 1 });
  });

  test('a large character takes long steps, and walks where a small one runs', () => {
    const walking = oneWalker({ transform: { scale: 3 } });
    expect(steadySlide(walking, { velocity: [0, 0, 3] })).toBeLessThan(MAX_SLIDE);
    expect(walking.weights().walk).toBeCloseTo(1, 2);
  });

  test('root motion adds nothing to the velocity', () => {
    vi.spyOn(console, 'warn').mockImplementationOnce(() => {});
    const walking = oneWalker({ rootMotion: true });
    expect(steadySlide(walking, { velocity: [0, 0, 3] })).toBeLessThan(MAX_SLIDE * 3);
    expect(walking.crowd.position(walking.id)[2]).toBeCloseTo(4.5 * 3, 6);
  });

  test.each([1, 2, 3, 4])('a model of any facing, unit and scale walks forward (seed %i)', (seed) => {
    const options = randomDisguise(seededRandom(seed), 1.7);
    const walking = oneWalker({ character: walker((each) => disguise(each, options)) });
    const speed = 2 * options.scale;
    expect(steadySlide(walking, { velocity: [speed, 0, 0] })).toBeLessThan(MAX_SLIDE * speed);
    expect(Object.keys(walking.weights()).sort()).toEqual(['run', 'walk']);
    const [left, right] = ['LeftArm', 'RightArm'].map((arm) => walking.crowd.jointMatrix(walking.id, arm));
    expect((right[14] - left[14]) / options.scale).toBeCloseTo(0.36, 2);
  });

  test('a given velocity stands in for a gait whose feet do not show it', () => {
    const gaits = [{ clip: 'idle', velocity: [0, 0, 4] }];
    const { crowd, id, run } = oneWalker({ graph: move({ idle: 'walk', gaits }) });
    crowd.setMotion(id, { velocity: [8, 0, 0] });
    run(2);
    expect(crowd.activeClips(id)).toMatchObject([{ clip: 'idle', speed: expect.closeTo(2, 4) }]);
  });
});

describe('facing another way', () => {
  test.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11])('the feet are planted toward %i o’clock', (hour) => {
    const [yaw, heading] = [0.4, (hour * Math.PI) / 6];
    const velocity = [0.8 * Math.sin(yaw + heading), 0, 0.8 * Math.cos(yaw + heading)];
    const walking = oneWalker();
    expect(steadySlide(walking, { velocity, yaw })).toBeLessThan(MAX_SLIDE * 0.8);
    expect(walking.crowd.yaw(walking.id)).toBeCloseTo(yaw, 6);
  });

  test('strafes that run at an angle still give a straight step to the side', () => {
    const at = (name, degrees, phase) => {
      const angle = (degrees * Math.PI) / 180;
      return gait({ name, phase, velocity: [0.8 * Math.sin(angle), 0.8 * Math.cos(angle)] });
    };
    const idle = gait({ name: 'idle', velocity: [0, 0], duty: 1 - 1e-9 });
    const clips = [idle, at('walk', 0, 0), at('left', 60, 0.3), at('right', -60, 0.6), at('back', 180, 0.9)];
    const character = createCharacter({ skeleton: person, clips });
    const walking = oneWalker({ character, graph: move({ gaits: ['walk', 'left', 'right', 'back'] }) });
    expect(steadySlide(walking, { velocity: [0.5, 0, 0], yaw: 0 })).toBeLessThan(MAX_SLIDE);
  });
});

describe('changes of velocity', () => {
  test('never make a foot jump: in steps a quarter as long, it moves little more than a quarter as far', () => {
    const longestMove = (dt) => {
      const random = seededRandom(5);
      const { crowd, id, run } = oneWalker({ graph: move({ turns: ['turnLeft', 'turnRight'] }) });
      const foot = () => new Vector3(...crowd.jointMatrix(id, 'LeftFoot').slice(12, 15));
      let [last, longest] = [foot(), 0];
      const watch = () => (longest = Math.max(longest, last.distanceTo((last = foot()))));
      for (let change = 0; change < 12; change++) {
        const speed = Math.max(random() * 3 - 1, 0);
        crowd.setMotion(id, { velocity: new Vector3(random() - 0.5, 0, random() - 0.5).setLength(speed) });
        run(0.4, watch, dt);
      }
      return longest;
    };
    expect(longestMove(DT / 16)).toBeLessThan(longestMove(DT / 4) / 3);
  });

  test('from a stand, the first step is the same wherever the last one ended', () => {
    const firstStepAfter = (seconds) => {
      const walking = oneWalker();
      const { crowd, id, run } = walking;
      crowd.setMotion(id, { velocity: [0, 0, 1] });
      run(seconds);
      crowd.setMotion(id, { velocity: [0, 0, 0] });
      run(2);
      crowd.setMotion(id, { position: [0, 0, 0], velocity: [0, 0, 1], glide: 0 });
      return traceFeet(walking, 0.3);
    };
    const frames = firstStepAfter(1.3);
    expect(firstStepAfter(1.6).flat(2)).toEqual(frames.flat(2).map((value) => expect.closeTo(value, 3)));
    // One foot stays within a few centimetres of where it stood.
    const moves = frames[0].map(([, , z], foot) =>
      Math.max(...frames.map((feet) => Math.abs(feet[foot][2] - z))),
    );
    expect(Math.min(...moves)).toBeLessThan(0.04);
  });

  test.each([1, 8])('fade the idle out over several frames, in a sudden start at %f m/s', (speed) => {
    const { crowd, id, run, weights } = oneWalker();
    const idle = [];
    crowd.setMotion(id, { velocity: [0, 0, speed] });
    run(1, () => idle.push(weights().idle ?? 0));
    expect(Math.max(...idle.slice(1).map((weight, i) => idle[i] - weight))).toBeLessThan(0.2);
    expect(idle[20]).toBeLessThan(0.05);
  });

  test('do not flick through the idle in an about-turn, if all gaits go forward', () => {
    const { crowd, id, run, weights } = oneWalker({ graph: move({ gaits: ['walk', 'run'] }) });
    crowd.setMotion(id, { velocity: [0, 0, 1.5] });
    run(1);
    crowd.setMotion(id, { velocity: [0, 0, -1.5] });
    run(1, () => expect(weights().idle).toBeUndefined());
  });

  test('recover from a speed that overflows', () => {
    const { crowd, id, run } = oneWalker({ transform: { scale: 1e-9 } });
    crowd.setMotion(id, { velocity: [1e38, 0, 1e38] });
    run(0.5);
    crowd.setMotion(id, { velocity: [0, 0, 0] });
    run(10);
    expect(crowd.jointMatrix(id, 'Hips').every(Number.isFinite)).toBe(true);
    expect(crowd.activeClips(id)).toMatchObject([{ clip: 'idle', weight: 1 }]);
  });

  test('evaluate no graph', () => {
    const { crowd, id, run } = oneWalker();
    run(0.1);
    let evaluated = 0;
    run(3, (time) => {
      evaluated += crowd.controller.counts.evaluated;
      crowd.setMotion(id, { velocity: [Math.sin(time), 0, time] });
    });
    expect(evaluated).toBe(0);
  });

  test.each([1 / 20, 1 / 240])('give nearly the same stride in steps of %f s', (dt) => {
    const timeAfter = (step) => {
      const { crowd, id, run } = oneWalker({ graph: move({ gaits: ['walk'] }) });
      crowd.setMotion(id, { velocity: [0, 0, 1] });
      run(2, undefined, step);
      return crowd.activeClips(id).find((active) => active.clip === 'walk').time;
    };
    expect(timeAfter(dt)).toBeCloseTo(timeAfter(DT), 1);
  });
});

describe('turning', () => {
  test.each([0.001, 100])('is as quick for a model whose metre is %f units', (unit) => {
    const options = { ...randomDisguise(seededRandom(1), 1.7), scale: unit };
    const character = walker((each) => disguise(each, options));
    const turns = [1.4, 5e-4].map((speed) => {
      const { crowd, id, run } = oneWalker({ character, transform: { scale: 1 / unit } });
      crowd.setMotion(id, { velocity: [0, 0, 1.4] });
      run(2);
      const before = crowd.yaw(id);
      crowd.setMotion(id, { velocity: [speed, 0, 0] });
      run(0.3);
      return Math.sin(crowd.yaw(id) - before);
    });
    expect(turns).toEqual([expect.closeTo(1, 6), 0]);
  });

  test("is limited to the node's rate", () => {
    const { crowd, id, run } = oneWalker({ graph: move({ turnRate: 2 }) });
    crowd.setMotion(id, { velocity: [1, 0, 0] });
    run(0.5);
    expect(crowd.yaw(id)).toBeCloseTo(1, 6);
    run(0.5);
    expect(crowd.yaw(id)).toBeCloseTo(Math.PI / 2, 6);
  });

  test.each([
    ['turnLeft', 1.5],
    ['turnRight', -1.5],
    ['turnLeft', 0.6],
  ])('on the spot plays %s at %f rad/s, with planted feet', (name, rate) => {
    const slideWith = (turns) => {
      const walking = oneWalker({ graph: move({ turns }) });
      const turn = () =>
        walking.crowd.setMotion(walking.id, { yaw: walking.crowd.yaw(walking.id) + rate * DT });
      walking.run(1, turn);
      return [slide(traceFeet(walking, 4, turn)), walking.weights()];
    };
    const [withClips, weights] = slideWith(['turnRight', 'turnLeft']);
    expect(weights[name]).toBeGreaterThan(0.5);
    expect(withClips).toBeLessThan(slideWith([])[0] / 10);
  });

  test.each([1, -1])('leans toward the centre of a curve (%i)', (side) => {
    const tiltOf = (lean) => {
      const { crowd, id, run } = oneWalker({ graph: move({ lean }) });
      const [speed, rate] = [2, 0.5 * side];
      run(3, (time) =>
        crowd.setMotion(id, { velocity: [speed * Math.sin(rate * time), 0, speed * Math.cos(rate * time)] }),
      );
      const up = new Vector3(...crowd.jointMatrix(id, 'Root').slice(4, 7));
      return up.dot(new Vector3(Math.cos(rate * 3), 0, -Math.sin(rate * 3))) * side;
    };
    // A body is in balance when the tangent of its lean is v × ω / g.
    expect(tiltOf(1)).toBeCloseTo((2 * 0.5) / 9.81, 1.5);
    expect(tiltOf(undefined)).toBeCloseTo(tiltOf(1) / 2, 2);
    expect(tiltOf(0)).toBeCloseTo(0, 6);
  });
});
