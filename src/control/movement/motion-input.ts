// What `setMotion` and `alignTo` take, and its checks.
import { checkNumber, checkNumbers, checkOptions, invalidArgument } from '../../common/check.js';
import { toNumbers, type ListInput, type Vector3Like } from '../../common/vectors.js';
import { checkSeconds } from '../commands/checks.js';

/** Each of `position`, `velocity` and `yaw` is optional, and is one value for all characters or one per id. */
export interface MotionInput {
  /**
   * World xyz. It is taken at once in a character's first call, and while one comes in every update. Otherwise the
   * character glides there, over one and a half times the mean time between calls.
   */
  position?: ListInput<Vector3Like>;
  /** World xyz, metres per second. The character keeps it until it is given another. */
  velocity?: ListInput<Vector3Like>;
  /** Radians about world +Y to turn to. It holds until a call gives a velocity and no yaw. */
  yaw?: number | ArrayLike<number>;
  /** Seconds of the glide to `position`, in place of the time between calls. 0 jumps. */
  glide?: number;
  /** Radians per second, above 0, from now on. Infinity turns at once. Default: the `locomotion` node's, or 2π. */
  turnRate?: number;
}

/** Each of `position` and `yaw` is optional, and is one value for all characters or one per id. */
export interface AlignInput {
  /** World xyz. */
  position?: ListInput<Vector3Like>;
  /** Radians about world +Y. */
  yaw?: number | ArrayLike<number>;
  /** Seconds. Default: until the present clip ends, or 0.5 if it loops. */
  duration?: number;
}

/** Checked input. Each list has one value, or one per character. */
export interface CheckedMotion {
  readonly position: ArrayLike<number> | undefined;
  readonly velocity?: ArrayLike<number>;
  readonly yaw: ArrayLike<number> | undefined;
  readonly seconds: number | undefined;
  readonly turnRate?: number;
}

/** Radians per second. No step is short enough to tell this from infinity, and a snapshot can hold it. */
export const MAX_TURN_RATE = 1e12;

/** Flat xyz: 3 numbers, or 3 for each of `count`. */
export function checkVectors(
  operation: string,
  what: string,
  input: ListInput<Vector3Like> | undefined,
  count: number,
): ArrayLike<number> | undefined {
  if (input === undefined) return undefined;
  const numbers = toNumbers(operation, what, input, 'vector3', count);
  checkNumbers(operation, what, numbers, numbers?.length === 3 ? 3 : count * 3);
  return numbers;
}

function checkYaws(operation: string, yaw: MotionInput['yaw'], count: number): ArrayLike<number> | undefined {
  if (yaw === undefined) return undefined;
  if (typeof yaw !== 'object') return [checkNumber(operation, 'yaw', yaw)];
  checkNumbers(operation, 'yaw', yaw, yaw?.length === 1 ? 1 : count);
  return yaw;
}

export function checkMotion(input: MotionInput, count: number): CheckedMotion {
  checkOptions('setMotion', input, ['position', 'velocity', 'yaw', 'glide', 'turnRate']);
  const { glide, turnRate } = input;
  if (turnRate !== undefined && !(typeof turnRate === 'number' && turnRate > 0))
    throw invalidArgument('setMotion', 'turnRate', 'a number above 0', turnRate);
  return {
    position: checkVectors('setMotion', 'position', input.position, count),
    velocity: checkVectors('setMotion', 'velocity', input.velocity, count),
    yaw: checkYaws('setMotion', input.yaw, count),
    seconds: glide === undefined ? glide : checkSeconds('setMotion', 'glide', glide),
    turnRate: turnRate && Math.min(turnRate, MAX_TURN_RATE),
  };
}

export function checkAlignment(input: AlignInput, count: number): CheckedMotion {
  checkOptions('alignTo', input, ['position', 'yaw', 'duration']);
  const { duration } = input;
  return {
    position: checkVectors('alignTo', 'position', input.position, count),
    yaw: checkYaws('alignTo', input.yaw, count),
    seconds: duration === undefined ? duration : checkSeconds('alignTo', 'duration', duration),
  };
}
