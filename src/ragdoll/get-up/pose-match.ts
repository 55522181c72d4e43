import { clamp } from '../../common/clamp.js';
import type { RagdollBody } from '../model.js';
import { capsOf, centerIn, type BodyFrames, type Cap } from './body-pose.js';
import { dot, inverse, minus, product, rotated, UP } from './frames.js';

/** The limbs count for this share of their mass. They decide only where the trunk cannot, as for one who sits. */
const LIMB_SHARE = 0.03;

/** Compares two poses of a ragdoll, mostly by the trunk. Both must have +Y as the normal of the ground. */
export class PoseMatch {
  private readonly weights: readonly number[];
  private readonly caps: readonly Cap[];

  constructor(bodies: readonly RagdollBody[]) {
    this.caps = capsOf(bodies);
    const trunk = findTrunk(bodies);
    this.weights = bodies.map(({ mass }, body) => mass * (trunk.includes(body) ? 1 : LIMB_SHARE));
  }

  /** Radians, from 0 to π: how far one must roll to lie as the other does, whichever way the two are headed. */
  rollBetween(a: BodyFrames, b: BodyFrames): number {
    let [sum, total] = [0, 0];
    this.weights.forEach((weight, body) => {
      const upOfA = rotated(inverse(a[body].rotation), UP);
      const upOfB = rotated(inverse(b[body].rotation), UP);
      sum += weight * Math.acos(clamp(dot(upOfA, upOfB), -1, 1));
      total += weight;
    });
    return sum / total;
  }

  /** The yaw about the first body that brings the capsules of `from` nearest to those of `to`, by least squares. */
  yawBetween(from: BodyFrames, to: BodyFrames): number {
    let [sine, cosine] = [0, 0];
    for (const cap of this.caps) {
      const a = minus(centerIn(from, cap), from[0].position);
      const b = minus(centerIn(to, cap), to[0].position);
      sine += this.weights[cap.body] * (a.z * b.x - a.x * b.z);
      cosine += this.weights[cap.body] * (a.x * b.x + a.z * b.z);
    }
    return Math.atan2(sine, cosine);
  }
}

/** The yaw of `from` that leaves its first body the least to turn, for poses that do not both lie. */
export function twistBetween(from: BodyFrames, to: BodyFrames): number {
  const { y, w } = product(to[0].rotation, inverse(from[0].rotation));
  return 2 * Math.atan2(y, w);
}

/** From the first body on, the child that carries the most mass. Limbs come in pairs of like mass, and are left out. */
export function findTrunk(bodies: readonly RagdollBody[]): number[] {
  const carried = bodies.map(({ mass }) => mass);
  for (let body = bodies.length - 1; body > 0; body--) carried[bodies[body].parent] += carried[body];
  const trunk = [0];
  for (;;) {
    const children = [...bodies.keys()].filter((body) => bodies[body].parent === trunk.at(-1));
    const isPaired = (body: number): boolean =>
      children.some((other) => other !== body && Math.abs(carried[other] / carried[body] - 1) < 0.05);
    const [next] = children.filter((body) => !isPaired(body)).sort((a, b) => carried[b] - carried[a]);
    if (next === undefined) return trunk;
    trunk.push(next);
  }
}
