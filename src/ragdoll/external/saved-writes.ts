// Written joints in snapshots. The names of the value and of its fields are stored. All are in world space.
//
//   JOINT.state              `STATE` bits.
//   JOINT.qx, qy, qz, qw     The body's rotation from the rest pose.
//   JOINT.x, y, z            The joint's position.
//   JOINT.vx, vy, vz         The body's velocity.
//   age, interval            Seconds since the last write, and between the last two.
//   fadeAge, fadeSeconds     Seconds since some bodies were released, and the length of their fade.
import { clamp } from '../../common/clamp.js';
import type { SavedValue } from '../../common/saved-values.js';
import type { Dolls } from '../dolls.js';
import { WrittenPose } from './written-dolls.js';

/** Bits of a body's `state`. */
const STATE = { hasRotation: 1, hasPosition: 2, hasVelocity: 4, isFading: 8 } as const;
const TIME_FIELDS = ['age', 'interval', 'fadeAge', 'fadeSeconds'];
const BODY_FIELDS = ['state', 'qx', 'qy', 'qz', 'qw', 'x', 'y', 'z', 'vx', 'vy', 'vz'];
/** It keeps the numbers of a damaged snapshot from overflowing. */
const MAX_NUMBER = 1e12;
/** A rotation whose length is this near to 1 is restored bit for bit. */
const LENGTH_TOLERANCE = 1e-6;

export function savedWrites(dolls: Dolls): SavedValue {
  const { bodies } = dolls.setup.model;
  // Names keep their order when a skeleton is exported again.
  const order = [...bodies.keys()].sort((a, b) => (bodies[a].name < bodies[b].name ? -1 : 1));
  const startOf = (index: number): number => TIME_FIELDS.length + index * BODY_FIELDS.length;
  return {
    kind: 'modifier',
    name: 'ragdoll writes',
    fields: [
      ...TIME_FIELDS,
      ...order.flatMap((body) => BODY_FIELDS.map((field) => `${bodies[body].name}.${field}`)),
    ],
    read(slot, out, at) {
      const doll = dolls.get(slot);
      const pose = doll && dolls.written.poses.get(doll);
      if (!pose) return false;
      const { time } = dolls.crowd;
      out.set([time - pose.writtenAt, pose.interval, time - pose.fadeStart, pose.fadeSeconds], at);
      order.forEach((body, index) => {
        const { rotation, pivot } = pose.overrides[body] ?? {};
        const velocity = pose.velocities.at(body);
        const state =
          (rotation ? STATE.hasRotation : 0) |
          (pivot ? STATE.hasPosition : 0) |
          (velocity ? STATE.hasVelocity : 0) |
          (pose.fadingBodies & (1 << body) ? STATE.isFading : 0);
        const numbers = [
          state,
          ...(rotation ?? [0, 0, 0, 1]),
          ...(pivot ?? [0, 0, 0]),
          ...(velocity ?? [0, 0, 0]),
        ];
        out.set(numbers, at + startOf(index));
      });
      return true;
    },
    write(slot, saved) {
      if (!dolls.hasRoomFor(slot)) return;
      const numbers = Array.from(saved, (number) => clamp(number, -MAX_NUMBER, MAX_NUMBER));
      const [age, interval, fadeAge, fadeSeconds] = numbers.map((seconds) => Math.max(seconds, 0));
      const { time } = dolls.crowd;
      const pose = Object.assign(new WrittenPose(), {
        writtenAt: time - age,
        interval,
        fadeStart: time - fadeAge,
        fadeSeconds,
      });
      const velocities: number[][] = [];
      let isMoving = false;
      for (const [index, body] of order.entries()) {
        const [state, ...fields] = numbers.slice(startOf(index), startOf(index + 1));
        const length = Math.hypot(...fields.slice(0, 4));
        const divisor = Math.abs(length - 1) < LENGTH_TOLERANCE ? 1 : length;
        velocities[body] = fields.slice(7);
        isMoving ||= (state & STATE.hasVelocity) !== 0;
        if (!(state & STATE.hasRotation) || length < LENGTH_TOLERANCE) continue;
        pose.overrides[body] = {
          rotation: fields.slice(0, 4).map((part) => part / divisor),
          pivot: state & STATE.hasPosition || body === 0 ? fields.slice(4, 7) : undefined,
        };
        if (state & STATE.isFading) pose.fadingBodies |= 1 << body;
      }
      if (isMoving) pose.velocities = velocities;
      dolls.written.show(slot, pose);
    },
  };
}
