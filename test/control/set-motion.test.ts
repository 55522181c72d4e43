// `setMotion` and `alignTo`, against closed forms and invariants. No locomotion node is involved.
import { clip, stateMachine } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../support/random.js';
import { biped, gpuPosition, headlessCrowd, makeClip, solo } from './rig.js';

const DT = 1 / 60;
const near = (values, digits = 9) => values.map((value) => expect.closeTo(value, digits));
const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

function frames(crowd, count, each = () => {}) {
  for (let frame = 0; frame < count; frame++) {
    each(frame);
    crowd.advance(DT);
  }
}

/** Metres per second in each frame. */
function speeds(crowd, id, count, each) {
  let last = crowd.position(id);
  return Array.from({ length: count }, (_, frame) => {
    each(frame);
    crowd.advance(DT);
    const before = last;
    last = crowd.position(id);
    return distance(before, last) / DT;
  });
}

describe('a velocity', () => {
  test.each([DT, 0.37, 100])('is kept until the next call, in steps of %f s', (step) => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { position: [1, 2, 3], velocity: [0.5, 0.25, -1] });
    expect(crowd.position(id)).toEqual([1, 2, 3]);
    run(100, step);
    expect(crowd.position(id)).toEqual(near([51, 27, -97]));
    expect(gpuPosition(crowd, id)).toEqual(near([51, 27, -97], 4));
    expect(crowd.velocity(id)).toEqual([0.5, 0.25, -1]);
    crowd.setMotion(id, { velocity: [0, 0, 0] });
    run(5, step);
    expect(gpuPosition(crowd, id)).toEqual(near([51, 27, -97], 4));
  });

  test('costs no time and no upload while it stays the same', () => {
    const crowd = headlessCrowd({ character: biped() });
    crowd.setMotion(crowd.spawnMany(100), { velocity: [1, 0, 1] });
    frames(crowd, 60);
    const { transforms, blendLists } = crowd.controller.source;
    for (const table of [transforms, blendLists]) table.markClean();
    frames(crowd, 60, () => expect(crowd.controller.counts.ticked).toBe(0));
    for (const table of [transforms, blendLists]) expect(table.changedCount + table.changedBelow).toBe(0);
  });

  test('evaluates no graph', () => {
    const { crowd, id } = solo({ graph: stateMachine({ states: { idle: clip('idle') } }) });
    crowd.advance(DT);
    for (let frame = 0; frame < 20; frame++) {
      crowd.setMotion(id, { position: [frame, 0, 0], velocity: [frame, 0, 1] });
      crowd.advance(DT);
      expect(crowd.controller.counts.evaluated).toBe(0);
    }
  });

  test('adds to root motion, and survives a teleport but not a despawn', () => {
    const { crowd, id, run } = solo({ rootMotion: true });
    crowd.play(id, 'walk');
    crowd.setMotion(id, { velocity: [1, 0, 0], yaw: 0 });
    run(3, DT);
    expect(crowd.position(id)).toEqual(near([3, 0, 3.6], 5));
    expect(gpuPosition(crowd, id)).toEqual(near([3, 0, 3.6], 4));
    crowd.teleport(id, { position: [0, 0, 0] });
    run(1, DT);
    expect(crowd.position(id)).toEqual(near([1, 0, 1.2], 5));
    crowd.despawn(id);
    const next = crowd.spawn();
    run(1, DT);
    expect(gpuPosition(crowd, next)).toEqual([0, 0, 0]);
  });

  test('takes lists and vectors', () => {
    const crowd = headlessCrowd({ character: biped() });
    const ids = crowd.spawnMany(2);
    crowd.setMotion(ids, { velocity: [new Vector3(1, 0, 0), new Vector3(0, 0, 2)], yaw: [1, -1] });
    frames(crowd, 60);
    expect(crowd.position(ids)).toEqual(near([1, 0, 0, 0, 0, 2]));
    expect(crowd.yaw(ids)).toEqual(near([1, -1]));
    expect(crowd.velocity(ids[1], new Vector3())).toEqual(new Vector3(0, 0, 2));
  });
});

describe('turning', () => {
  test.each([0.3, 2, -3, Math.PI])('goes to a heading of %f the shorter way, at the turn rate', (heading) => {
    const { crowd, id } = solo();
    crowd.setMotion(id, { velocity: [Math.sin(heading), 0, Math.cos(heading)], turnRate: 2 });
    frames(crowd, 120, (frame) => {
      const expected = Math.sign(heading) * Math.min(2 * frame * DT, Math.abs(heading));
      expect(Math.cos(crowd.yaw(id) - expected)).toBeCloseTo(1, 12);
    });
  });

  test('turns round for a velocity that is exactly backward', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { velocity: [0, 0, -1] });
    run(0.6, DT);
    expect(Math.abs(crowd.yaw(id))).toBeCloseTo(Math.PI, 8);
  });

  test('holds a yaw until a velocity comes without one', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { velocity: [1, 0, 0], yaw: -1, turnRate: Infinity });
    run(DT);
    crowd.setMotion(id, { position: [0, 0, 0] });
    run(2, DT);
    expect(crowd.yaw(id)).toBeCloseTo(-1, 9);
    crowd.setMotion(id, { velocity: [1, 0, 0] });
    run(DT);
    expect(crowd.yaw(id)).toBeCloseTo(Math.PI / 2, 9);
  });

  test('holds a yaw through a long stand', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { position: [0, 0, 0], yaw: 1 });
    run(2, DT);
    frames(crowd, 60, (frame) => crowd.setMotion(id, { position: [0, 0, -frame * DT] }));
    expect(crowd.yaw(id)).toBeCloseTo(1, 9);
  });

  test('leaves a character that has reached its yaw to the turns of its root motion', () => {
    const { crowd, id, run } = solo({ rootMotion: true });
    crowd.setMotion(id, { yaw: 0.2 });
    run(3 * DT, DT);
    crowd.play(id, 'curve');
    run(1, DT);
    expect(crowd.yaw(id)).toBeCloseTo(0.9, 5);
  });

  test('keeps a tilt', () => {
    const { crowd, id, run } = solo();
    const tilt = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), 0.4);
    crowd.setTransform(id, { rotation: tilt });
    crowd.setMotion(id, { velocity: [1, 0, 0] });
    run(1, DT);
    const expected = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), Math.PI / 2).multiply(tilt);
    expect(crowd.rotation(id)).toEqual(near(expected.toArray()));
  });

  test('ignores the noise in a velocity that has died away', () => {
    const { crowd, id } = solo();
    const random = seededRandom(1);
    frames(crowd, 120, () => crowd.setMotion(id, { velocity: [random() * 5e-4, 0, -random() * 5e-4] }));
    expect(crowd.yaw(id)).toBe(0);
  });

  test('does not undo setTransform', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { yaw: 3 });
    run(0.1, DT);
    crowd.setTransform(id, { yaw: -1 });
    run(1, DT);
    expect(crowd.yaw(id)).toBeCloseTo(-1, 9);
  });
});

describe('positions', () => {
  /** On a circle of 5 m, at 1.5 m/s. */
  const circle = (time) => ({
    position: [5 * Math.sin(0.3 * time), 0, 5 * Math.cos(0.3 * time)],
    velocity: [1.5 * Math.cos(0.3 * time), 0, -1.5 * Math.sin(0.3 * time)],
  });

  test('that come in every frame are exact, even after a slow frame', () => {
    const { crowd, id } = solo();
    for (const dt of [DT, DT, 0.2, DT, 0, DT / 4, DT]) {
      const { position } = circle(crowd.time);
      crowd.setMotion(id, { position });
      expect(crowd.position(id)).toEqual(position);
      expect(gpuPosition(crowd, id)).toEqual(near(position, 6));
      crowd.advance(dt);
      expect(crowd.position(id)).toEqual(position);
    }
  });

  test('that come in every frame imply a velocity, until they stop', () => {
    const { crowd, id } = solo({ fixedStep: DT / 12 });
    frames(crowd, 60, (frame) => crowd.setMotion(id, { position: [frame * 0.02, 0, 0] }));
    expect(crowd.velocity(id)).toEqual(near([1.2, 0, 0]));
    expect(crowd.yaw(id)).toBeCloseTo(Math.PI / 2, 9);
    frames(crowd, 2);
    expect(crowd.velocity(id)).toEqual([0, 0, 0]);
  });

  test('that come in every frame imply the speed at which they are drawn, even in a slow frame', () => {
    const { crowd, id } = solo();
    crowd.setMotion(id, { position: [0, 0, 0] });
    crowd.advance(DT);
    for (const dt of [DT, 0.1, DT, DT / 2, DT]) {
      crowd.setMotion(id, { position: [crowd.time + dt - DT, 0, 0] });
      crowd.advance(dt);
      expect(crowd.velocity(id)).toEqual(near([1, 0, 0]));
    }
  });

  test('that come several times in a fixed step add up', () => {
    const { crowd, id } = solo({ fixedStep: 4 * DT });
    frames(crowd, 60, (frame) => crowd.setMotion(id, { position: [frame * DT, 0, 0] }));
    expect(crowd.velocity(id)).toEqual(near([1, 0, 0]));
  });

  test('imply no velocity by a jump', () => {
    const { crowd, id } = solo();
    frames(crowd, 10, (frame) => crowd.setMotion(id, { position: [0, 0, frame * DT] }));
    frames(crowd, 1, () => crowd.setMotion(id, { position: [50, 0, 0], glide: 0 }));
    expect([...crowd.velocity(id), crowd.yaw(id)]).toEqual([0, 0, 0, 0]);
  });

  test.each([0.3, 3])(
    'that come in every frame again after a pause of %f s are exact from the second',
    (pause) => {
      const { crowd, id, run } = solo();
      frames(crowd, 10, () => crowd.setMotion(id, { position: [0, 0, 0] }));
      run(pause, DT);
      frames(crowd, 10, (frame) => {
        crowd.setMotion(id, { position: [frame * DT, 0, 0] });
        if (frame > 0) expect(crowd.position(id)).toEqual([frame * DT, 0, 0]);
      });
    },
  );

  test.each([40, 50])(
    'that come in most frames, %i times a second, never leave a character standing',
    (rate) => {
      const { crowd, id } = solo();
      const packetAt = (frame) => Math.floor((frame * rate) / 60);
      const all = speeds(crowd, id, 120, (frame) => {
        if (packetAt(frame) > packetAt(frame - 1))
          crowd.setMotion(id, { position: [packetAt(frame) / rate, 0, 0] });
      });
      for (const speed of all.slice(30)) expect(Math.abs(speed - 1)).toBeLessThan(0.5);
    },
  );

  test.each([
    ['with velocities', true, 0.05],
    ['alone', false, 0.3],
  ])('that come ten times a second, %s and unevenly, give an even speed', (_, hasVelocity, maxLag) => {
    const { crowd, id } = solo();
    const random = seededRandom(2);
    const arrivals = Array.from({ length: 100 }, (_, packet) => packet * 6 + Math.floor(random() * 3));
    const all = speeds(crowd, id, 590, (frame) => {
      if (!arrivals.includes(frame)) return;
      const { position, velocity } = circle(arrivals.indexOf(frame) * 0.1);
      crowd.setMotion(id, hasVelocity ? { position, velocity } : { position });
    });
    for (const speed of all.slice(30)) expect(Math.abs(speed - 1.5)).toBeLessThan(0.5);
    const { position, velocity } = circle(crowd.time);
    expect(distance(crowd.position(id), position)).toBeLessThan(maxLag);
    expect(Math.cos(crowd.yaw(id) - Math.atan2(velocity[0], velocity[2]))).toBeGreaterThan(0.995);
  });

  test.each([
    ['alone', ({ position }) => ({ position })],
    ['with velocities', (motion) => motion],
    ['with yaws', (motion, time) => ({ ...motion, yaw: Math.PI / 2 + 0.3 * time })],
  ])('that come ten times a second, %s, give an even turn', (_, packetOf) => {
    const { crowd, id } = solo();
    const yaws = [];
    frames(crowd, 240, (frame) => {
      if (frame % 6 === 0) crowd.setMotion(id, packetOf(circle(crowd.time), crowd.time));
      yaws.push(crowd.yaw(id));
    });
    for (let frame = 120; frame < yaws.length; frame++)
      expect((yaws[frame] - yaws[frame - 1]) / DT).toBeCloseTo(0.3, 2);
  });

  test('with a long glide are soon faced, and at once at an infinite turn rate', () => {
    const { crowd, id } = solo();
    crowd.setMotion(id, { position: [10, 0, 0], glide: 10 });
    frames(crowd, 60);
    expect(crowd.yaw(id)).toBeCloseTo(Math.PI / 2, 1);
    crowd.setMotion(id, { yaw: -1, turnRate: Infinity });
    frames(crowd, 1);
    expect(crowd.yaw(id)).toBeCloseTo(-1, 9);
  });

  test('that begin after a pause of a second soon lag no more than usual', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { position: [0, 0, 0] });
    run(1, DT);
    frames(crowd, 30, (frame) => frame % 6 === 0 && crowd.setMotion(id, { position: [frame * DT, 0, 0] }));
    expect(distance(crowd.position(id), [0.5, 0, 0])).toBeLessThan(0.17);
  });

  test('that come in a burst do not jump', () => {
    const { crowd, id } = solo();
    const packetsAt = { 60: [], 66: [], 70: [1], 71: [1.1], 78: [1.2, 1.3] };
    const all = speeds(crowd, id, 120, (frame) => {
      for (const x of packetsAt[frame] ?? (frame % 6 === 0 ? [frame * DT] : []))
        crowd.setMotion(id, { position: [x, 0, 0] });
    });
    expect(Math.max(...all)).toBeLessThan(2.5);
  });

  test('are corrected smoothly, without turning the character', () => {
    const { crowd, id } = solo();
    const all = speeds(crowd, id, 120, (frame) => {
      if (frame % 6 === 0)
        crowd.setMotion(id, { position: [frame < 60 ? 0 : 0.3, 0, frame * DT], velocity: [0, 0, 1] });
    });
    expect(Math.max(...all) * DT).toBeLessThan(0.04);
    expect(crowd.position(id)).toEqual(near([0.3, 0, 2], 4));
    expect(crowd.yaw(id)).toBe(0);
  });

  test('take the time that `glide` gives', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { position: [4, 0, 0], glide: 2 });
    run(0.5, DT);
    expect(crowd.position(id)).toEqual(near([1, 0, 0]));
    run(3, 0.7);
    expect(crowd.position(id)).toEqual(near([4, 0, 0]));
    crowd.setMotion(id, { position: [9, 0, 0], glide: 0 });
    expect(crowd.position(id)).toEqual([9, 0, 0]);
  });
});

describe('alignTo', () => {
  test('starts at the velocity that the character has, and comes to rest on the target', () => {
    const { crowd, id, run } = solo();
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(1, DT);
    crowd.alignTo(id, { position: [0.3, 0, 1.6], yaw: -2, duration: 1 });
    const all = speeds(crowd, id, 60, () => {});
    expect(all[0]).toBeCloseTo(1, 1);
    expect(all[59]).toBeLessThan(0.03);
    for (let i = 1; i < 60; i++) expect(Math.abs(all[i] - all[i - 1])).toBeLessThan(0.05);
    run(1, DT);
    expect(crowd.position(id)).toEqual([0.3, 0, 1.6]);
    expect(crowd.yaw(id)).toBeCloseTo(-2, 12);
  });

  test.each([DT, 0.3, 5])('lands with the end of a clip that has root motion, in steps of %f s', (step) => {
    const character = biped(makeClip('sit', 1.5, { travel: [0, 0, -0.5], turn: 1 }));
    const { crowd, id, run } = solo({ character, rootMotion: true });
    crowd.play(id, 'idle');
    crowd.play(id, 'sit', { loop: 'none', fade: 0.2 });
    crowd.alignTo(id, { position: [0.2, 0, -0.7], yaw: 1.3 });
    if (step < 1) {
      run(1.2, step);
      expect(distance(crowd.position(id), [0.2, 0, -0.7])).toBeGreaterThan(0.03);
    }
    run(step < 1 ? 0.3 : step, step);
    expect(crowd.position(id)).toEqual(near([0.2, 0, -0.7]));
    expect(crowd.yaw(id)).toBeCloseTo(1.3, 9);
  });

  test('adds nothing to a clip that already leads to the target', () => {
    const [free, aligned] = [0, 1].map(() => solo({ rootMotion: true }));
    for (const { crowd, id } of [free, aligned]) crowd.play(id, 'walk', { loop: 'none' });
    aligned.crowd.alignTo(aligned.id, { position: [0, 0, 1.2], yaw: 0 });
    frames(free.crowd, 60, () => {
      expect(aligned.crowd.position(aligned.id)).toEqual(near(free.crowd.position(free.id), 6));
      aligned.crowd.advance(DT);
    });
  });

  test('with only a yaw, slows down evenly', () => {
    const { crowd, id } = solo();
    crowd.setMotion(id, { velocity: [0, 0, 2] });
    crowd.alignTo(id, { yaw: 1, duration: 1 });
    const expected = Array.from({ length: 70 }, (_, frame) => Math.max(2 - 2 * (frame + 0.5) * DT, 0));
    expect(speeds(crowd, id, 70, () => {})).toEqual(near(expected));
    expect(crowd.yaw(id)).toBeCloseTo(1, 12);
  });

  test('with a duration of 0, jumps at once', () => {
    const { crowd, id } = solo();
    crowd.setMotion(id, { velocity: [0, 0, 2] });
    crowd.alignTo(id, { position: [3, 0, 0], yaw: 1, duration: 0 });
    expect([...gpuPosition(crowd, id), crowd.yaw(id), ...crowd.velocity(id)]).toEqual(
      near([3, 0, 0, 1, 0, 0, 0]),
    );
  });

  test('gives way to a later setMotion', () => {
    const { crowd, id, run } = solo();
    crowd.alignTo(id, { position: [5, 0, 0], yaw: 2 });
    crowd.setMotion(id, { velocity: [0, 0, 1] });
    run(1, DT);
    expect([...crowd.position(id), crowd.yaw(id)]).toEqual(near([0, 0, 1, 0]));
  });
});

test.each([false, true])(
  'a snapshot has the same future to the last bit, with root motion %s',
  (rootMotion) => {
    const make = () => headlessCrowd({ character: biped(), rootMotion });
    const play = (crowd, ids, seed, count) => {
      const random = seededRandom(seed);
      const vector = () => [random() * 4 - 2, 0, random() * 4 - 2];
      const commands = [
        (id) => crowd.setMotion(id, { velocity: vector() }),
        (id) => crowd.setMotion(id, { position: vector() }),
        (id) => crowd.setMotion(id, { position: vector(), velocity: vector(), yaw: random() * 6 }),
        (id) => crowd.setMotion(id, { velocity: [0, 0, 0], turnRate: 1 + random() }),
        (id) => crowd.alignTo(id, { position: vector(), yaw: random() }),
        (id) => crowd.play(id, 'curve', { fade: 0.1 }),
      ];
      return Array.from({ length: count }, () => {
        crowd.advance(random() * 0.1);
        if (random() < 0.5) commands[Math.floor(random() * 6)](ids[Math.floor(random() * ids.length)]);
        return [crowd.position(ids), crowd.rotation(ids)];
      });
    };
    for (let seed = 0; seed < 8; seed++) {
      const [crowd, copy] = [make(), make()];
      const ids = crowd.spawnMany(10);
      play(crowd, ids, seed, 150);
      const saved = crowd.snapshot();
      const future = play(crowd, ids, seed + 100, 150);
      for (const restored of [crowd, copy]) {
        restored.restore(saved);
        for (const id of ids) expect(gpuPosition(restored, id)).toEqual(near(restored.position(id), 3));
        expect(play(restored, ids, seed + 100, 150)).toEqual(future);
      }
    }
  },
);

test("one character's snapshot goes on moving at another time", () => {
  const { crowd, id, run } = solo();
  crowd.setMotion(id, { velocity: [0, 0, 2] });
  run(1, DT);
  const saved = crowd.snapshot(id);
  run(50, 1);
  const other = crowd.spawn();
  crowd.restore(saved, other);
  run(1, DT);
  expect(crowd.position(other)).toEqual(near([0, 0, 4]));
});

test.each([
  ['setMotion', { velocity: [0, NaN, 0] }, /velocity\[1\] must be a finite number, not NaN/],
  ['setMotion', { velocity: [1, 0, 0], position: [0, 0, 0, 0] }, /position must be 6 numbers/],
  ['setMotion', { velocity: [1, 0, 0], yaw: [1, 2, 3] }, /yaw must be 2 numbers/],
  ['setMotion', { velocity: null }, /velocity must be 6 numbers, not null/],
  ['setMotion', { velocty: [1, 0, 0] }, /Did you mean "velocity"/],
  ['setMotion', { yaw: 1, turnRate: 0 }, /turnRate must be a number above 0/],
  ['setMotion', { position: [1, 0, 0], glide: -1 }, /glide must be/],
  ['alignTo', { position: [1, 0, 0], yaw: Infinity }, /alignTo: yaw must be a finite number/],
  ['alignTo', { position: [1, 0, 0], duration: NaN }, /duration must be/],
])('%s refuses %j, and changes nothing', (method, input, message) => {
  const crowd = headlessCrowd({ character: biped() });
  const ids = crowd.spawnMany(2);
  const before = crowd.snapshot();
  expect(() => crowd[method](ids, input)).toThrow(message);
  expect(crowd.snapshot()).toEqual(before);
});
