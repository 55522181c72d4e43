// A leg without a knee swings like a pendulum, and is as low on its way forward as on its way back. So its path gives
// a speed and an axis, but does not say which way along that axis the body goes.
import type { Clip } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { lineage, statureOf } from '../assets/stature.js';
import { isAnimated } from '../assets/track-keys.js';
import { readJointNames } from '../humanoid/joint-names.js';
import { bodyJoint } from './body-joint.js';
import { soleHeight, stanceOf } from './feet.js';
import { lowSamples, type SolePath } from './sole-path.js';
import type { GroundMotion } from './steady-motion.js';

type Direction = readonly [x: number, z: number];

/** A leg that walks swings through at least this share of the hips' height. */
const MIN_SWING = 0.4;
/** Legs that walk take turns. The correlation of some two of them is below this. */
const MAX_CORRELATION = -0.7;

/** Where the body faces, or by the names of its legs, or else where glTF models do. Of any length. */
function forwardOf(skeleton: Skeleton, feet: readonly number[]): Direction {
  const { forward } = stanceOf(skeleton);
  if (forward) return forward;
  const { matrices } = statureOf(skeleton);
  const names = readJointNames(skeleton.names);
  const [left, right] = [0, 1].map((side) => feet.find((foot) => names[foot].side === side));
  if (left === undefined || right === undefined) return [0, 1];
  const across = (axis: number): number => matrices[left * 16 + 12 + axis] - matrices[right * 16 + 12 + axis];
  return [-across(2), across(0)];
}

/** The unit direction along which the samples mostly move, on the side of `forward`. */
function swingAxis(samples: SolePath, forward: Direction): Direction {
  let [xz, difference] = [0, 0];
  for (const { slideX, slideZ } of samples) {
    xz += 2 * slideX * slideZ;
    difference += slideZ ** 2 - slideX ** 2;
  }
  const angle = Math.atan2(xz, difference) / 2;
  const [x, z] = [Math.sin(angle), Math.cos(angle)];
  return x * forward[0] + z * forward[1] < 0 ? [-x, -z] : [x, z];
}

function correlation(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, i) => sum + value * b[i], 0) / (Math.hypot(...a) * Math.hypot(...b));
}

/** Whether the clip moves the leg as one piece, from high up. */
function isStiff({ skeleton, tracks }: Clip, foot: number): boolean {
  const trunk = lineage(skeleton.parents, bodyJoint(skeleton));
  const leg = lineage(skeleton.parents, foot).filter((joint) => !trunk.includes(joint));
  const moving = tracks.filter(
    (track) => track.path !== 'morph' && leg.includes(track.target) && isAnimated(track),
  );
  const [pivot, ...others] = new Set(moving.map(({ target }) => target));
  const height = statureOf(skeleton).matrices[pivot * 16 + 13] - soleHeight(skeleton);
  return others.length === 0 && height > stanceOf(skeleton).hipHeight / 2;
}

/** The motion of a body whose stiff legs swing widely and in turn, taken to be forward. Undefined for any other. */
export function swingingMotion(
  clip: Clip,
  feet: readonly number[],
  soles: readonly SolePath[],
): GroundMotion | undefined {
  const { skeleton } = clip;
  if (feet.length < 2 || !feet.every((foot) => isStiff(clip, foot))) return undefined;
  const { hipHeight } = stanceOf(skeleton);
  const [x, z] = swingAxis(soles.flat(), forwardOf(skeleton, feet));
  const speedsOf = (path: SolePath): number[] => path.map(({ slideX, slideZ }) => slideX * x + slideZ * z);
  const swingsWidely = soles.every((path) => {
    const places = path.map((at) => at.x * x + at.z * z);
    return Math.max(...places) - Math.min(...places) > MIN_SWING * hipHeight;
  });
  const [first, ...others] = soles.map(speedsOf);
  if (!swingsWidely || !others.some((other) => correlation(first, other) < MAX_CORRELATION)) return undefined;
  const backward = speedsOf(soles.flatMap((path) => lowSamples(path, hipHeight))).filter(
    (speed) => speed > 0,
  );
  const speed = backward.sort((a, b) => a - b)[backward.length >> 1] ?? 0;
  return { x: x * speed, z: z * speed, yawRate: 0 };
}
