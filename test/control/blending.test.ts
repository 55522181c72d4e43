import {
  add2,
  add3,
  blend2,
  blend3,
  blendSpace1D,
  blendSpace2D,
  clip,
  oneShot,
  timeScale,
  timeSeek,
  transition,
} from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';
import { biped, gpuSamples, makeClip, round, skeleton, solo } from './rig.js';

const [idle, walk, run] = ['idle', 'walk', 'run'].map((name) => clip(name));
const UPPER = { subtrees: ['chest'], joints: [['hips', 0.5]] };

function weightsAt(graph, parameters) {
  const { crowd, id, weights } = solo({ graph });
  for (const [name, value] of Object.entries(parameters)) crowd.parameter(name).set(id, value);
  return weights();
}

describe('weights', () => {
  const line = blendSpace1D('x', [
    [4, run],
    [0, idle],
    [1, walk],
  ]);
  const plane = (points, options) =>
    blendSpace2D(
      ['x', 'y'],
      points.map((point, i) => [point, [idle, walk, run, clip('curve')][i]]),
      options,
    );
  const square = [
    [0, 0],
    [1, 0],
    [0, 1],
    [1, 1],
  ];
  test.each([
    ['blend2', blend2('x', idle, walk), { x: 0.25 }, { idle: 0.75, walk: 0.25 }],
    ['blend2 past its end', blend2('x', idle, walk), { x: 3 }, { walk: 1 }],
    ['blend3', blend3('x', idle, walk, run), { x: -0.25 }, { idle: 0.25, walk: 0.75 }],
    ['add3', add3('x', idle, walk, run), { x: -0.25 }, { walk: 1, idle: 0.25 }],
    ['1D, in any order', line, { x: 2.5 }, { walk: 0.5, run: 0.5 }],
    ['1D, beyond the end', line, { x: -1 }, { idle: 1 }],
    ['a triangle', plane(square.slice(0, 3)), { x: 0.5, y: 0.1 }, { idle: 0.4, walk: 0.5, run: 0.1 }],
    ['outside the hull', plane(square), { x: 0.25, y: -7 }, { idle: 0.75, walk: 0.25 }],
    [
      'manual triangles',
      plane(square, {
        triangles: [
          [0, 1, 3],
          [0, 2, 3],
        ],
      }),
      { x: 0.5, y: 0.5 },
      { idle: 0.5, curve: 0.5 },
    ],
    [
      'collinear points',
      plane([
        [0, 0],
        [2, 2],
        [1, 1],
      ]),
      { x: 1, y: 2 },
      { run: 0.5, walk: 0.5 },
    ],
    ['one point', plane([[3, 3]]), { x: 0 }, { idle: 1 }],
    ['discrete', plane(square, { mode: 'discrete' }), { x: 0.7, y: 0.2 }, { walk: 1 }],
  ])('%s', (_, graph, parameters, expected) => expect(weightsAt(graph, parameters)).toEqual(expected));

  test("2D weights give back the position, and do not jump across a triangle's edge", () => {
    const random = seededRandom(3);
    const points = [...square, ...Array.from({ length: 8 }, () => [random(), random()])];
    const character = biped(...points.map((_, i) => makeClip(`p${i}`, 1)));
    const { crowd, id } = solo({
      character,
      graph: blendSpace2D(
        ['x', 'y'],
        points.map((point, i) => [point, clip(`p${i}`)]),
      ),
    });
    let last;
    for (let x = 0; x <= 1; x += 0.001) {
      crowd.parameter('x').set(id, x);
      crowd.parameter('y').set(id, 0.2 + x / 2);
      const weights = points.map(
        (_, i) => crowd.activeClips(id).find((active) => active.clip === `p${i}`)?.weight ?? 0,
      );
      expect(weights.reduce((sum, weight, i) => sum + weight * points[i][0], 0)).toBeCloseTo(x, 7);
      expect(Math.max(...weights.map((weight, i) => Math.abs(weight - (last?.[i] ?? weight))))).toBeLessThan(
        0.08,
      );
      last = weights;
    }
  });

  test('masks inside fades inside masks multiply out, joint by joint', () => {
    const inner = transition(
      't',
      { a: blend2(0.5, walk, run, { mask: { joints: ['arm'] } }), b: clip('curve') },
      { fade: 1 },
    );
    const { crowd, id } = solo({ graph: blend2(0.8, idle, inner, { mask: UPPER }) });
    crowd.transition('t').select(id, 'b');
    crowd.advance(0.25);
    const on = (joint) =>
      Object.fromEntries(
        gpuSamples(crowd, id).map((s) => [s.clip, round(s.weightOn(skeleton.joint(joint)))]),
      );
    expect(on('arm')).toEqual({ idle: 0.2, walk: 0.3, run: 0.3, curve: 0.2 });
    expect(on('hips')).toEqual({ idle: 0.6, walk: 0.3, run: 0, curve: 0.1 });
    expect(on('left').idle).toBe(1);
  });

  test('a smoothed parameter starts on its value, and then follows exponentially at any step', () => {
    for (const step of [1 / 240, 0.2]) {
      const {
        crowd,
        id,
        run: advance,
        weights,
      } = solo({ graph: blend2('x', idle, walk, { smoothing: 0.2 }) });
      crowd.parameter('x').set(id, 1);
      expect(weights()).toEqual({ walk: 1 });
      crowd.parameter('x').set(id, 0);
      advance(0.2, step);
      expect(weights().walk).toBeCloseTo(Math.exp(-1), 3);
      advance(3, step);
      crowd.advance(0.1);
      expect([weights(), crowd.controller.counts.evaluated]).toEqual([{ idle: 1 }, 0]);
    }
  });
});

describe('time', () => {
  const gaits = (options) =>
    blendSpace1D(
      'x',
      [
        [0, walk],
        [1, run],
      ],
      options,
    );

  test('walk and run of different lengths at 0.5 share one phase, of the weighted duration', () => {
    const { crowd, id, run: advance, timeOf } = solo({ graph: gaits() });
    crowd.parameter('x').set(id, 0.5);
    advance(0.75 * 3.2, 1 / 60);
    expect([timeOf('walk'), timeOf('run')].map(round)).toEqual([0.2, 0.1]);
  });

  test('markers line the gaits up, and one clip alone keeps its own pace', () => {
    const { crowd, id, run: advance, timeOf } = solo({ graph: gaits({ sync: 'markers' }) });
    crowd.parameter('x').set(id, 0.5);
    expect([timeOf('walk'), timeOf('run')].map(round)).toEqual([0, 0.3]);
    advance(0.4 + 0.175, 0.05);
    expect(gpuSamples(crowd, id).map(({ time }) => round(time))).toEqual([0.75, 0.2]);
    crowd.parameter('x').set(id, 1);
    advance(1.2, 0.3);
    expect(round(timeOf('run'))).toBe(0.4);
  });

  test('only the dominant clip fires its footsteps, unless all are asked for; events carry the weight', () => {
    const steps = (clipEvents) => {
      const { crowd, id } = solo({ graph: gaits(), clipEvents });
      crowd.parameter('x').set(id, 0.75);
      crowd.advance(0.6);
      return [...crowd.events]
        .filter(({ type }) => type === 'event')
        .map((event) => `${event.clip} ${event.weight}`);
    };
    expect(steps()).toEqual(['run 0.75', 'run 0.75']);
    expect(steps('all')).toEqual(['walk 0.25', 'run 0.75', 'walk 0.25', 'run 0.75']);
    expect(steps('none')).toEqual([]);
  });

  test.each([
    ['none', 0],
    ['time', 0.3],
  ])("at weight 0, sync '%s' leaves a clip at %d", (sync, time) => {
    const { crowd, id, timeOf } = solo({ graph: blend2('x', idle, walk, { sync }) });
    crowd.advance(0.3);
    crowd.parameter('x').set(id, 1);
    expect(round(timeOf('walk'))).toBe(time);
  });

  test.each([
    ['discrete', 0],
    ['carry', 0.3],
  ])("mode '%s' starts the new point at %d", (mode, time) => {
    const { crowd, id, timeOf } = solo({ graph: gaits({ mode }) });
    crowd.advance(0.3);
    crowd.parameter('x').set(id, 1);
    expect([timeOf('walk'), round(timeOf('run'))]).toEqual([undefined, time]);
  });

  test('timeScale and timeSeek act on their own input alone', () => {
    const { crowd, id, timeOf } = solo({ graph: add2(1, idle, timeSeek('s', timeScale('rate', walk))) });
    crowd.advance(0.1);
    crowd.timeSeek('s').seek(id, 0.9);
    crowd.parameter('rate').set(id, -2);
    crowd.advance(0.1);
    expect([timeOf('idle'), timeOf('walk')].map(round)).toEqual([0.2, 0.7]);
  });
});

describe('one-shots', () => {
  const start = (options) => {
    const played = solo({
      graph: oneShot('shot', idle, clip('attack'), { fadeIn: 0.1, fadeOut: 0.2, ...options }),
    });
    const shot = played.crowd.oneShot('shot');
    played.run(0);
    shot.fire(played.id);
    return { ...played, shot };
  };

  test('it fades in, fires all its events, and has faded out as it ends', () => {
    const { id, shot, run, weights } = start();
    expect([run(0.05), weights()]).toEqual([['started attack', 'swing'], { idle: 0.5, attack: 0.5 }]);
    expect([run(0.65), weights()]).toEqual([['hit'], { idle: 0.75, attack: 0.25 }]);
    expect([run(0.05), weights(), shot.isActive(id)]).toEqual([
      ['done', 'finished attack'],
      { idle: 1 },
      false,
    ]);
  });

  test('firing again, or fading out early, does not pop; abort does cut', () => {
    const { crowd, id, shot, run, weights } = start({ curve: 'smooth' });
    run(0.3);
    shot.fire(id);
    expect(crowd.activeClips(id)[0]).toMatchObject({
      clip: 'attack',
      time: expect.closeTo(0.3, 9),
      weight: 1,
    });
    run(0.1);
    shot.fadeOut(id);
    run(0.05);
    expect(weights().attack).toBeCloseTo(0.75 ** 2 * (3 - 1.5), 3);
    shot.abort(id);
    expect([weights(), run(1)]).toEqual([{ idle: 1 }, []]);
  });

  test('it restarts by itself after a delay, until called off', () => {
    const { id, shot, run } = start({ autoRestart: { delay: 0.25, randomDelay: 0.01 }, mode: 'add' });
    expect(run(3.9).filter((name) => name === 'hit')).toHaveLength(4);
    shot.fadeOut(id);
    expect(run(3)).not.toContain('hit');
  });

  test('pauseBase holds a hidden base still', () => {
    const { run, timeOf } = start({ pauseBase: true });
    run(0.75);
    expect(round(timeOf('idle'))).toBe(0.3);
  });
});
