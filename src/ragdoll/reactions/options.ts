// Checks the arguments of `flinch`, `goLimp` and `recover`.
import { checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { ListInput, Vector3Like } from '../../common/vectors.js';
import type { Push } from '../doll.js';
import { bodyOfJoint, checkHit, checkStrengths } from '../hits.js';
import type { RagdollSetup } from '../setup.js';

/** Each vector is in world space. It and `strength` are one for all the characters, or one each. */
export interface FlinchOptions {
  /** Newton-seconds. A punch is about 30. */
  impulse: ListInput<Vector3Like>;
  /** The joint whose body takes the impulse. Default: the body nearest to `point`, or else the chest. */
  joint?: string;
  /** Where the impulse acts. Default: the middle of the body. */
  point?: ListInput<Vector3Like>;
  /** From 0, a wide flinch of 1.5 s, to 1, a stiff one of 0.5 s. Default 0.5. */
  strength?: number | ArrayLike<number>;
}

export interface RecoverOptions {
  /** Seconds, at most 60. Default 0.3. */
  fade?: number;
}

export type Blow = Extract<Push, { kind: 'impulse' }>;

const DEFAULT_STRENGTH = 0.5;
const DEFAULT_FADE = 0.3;
const MAX_FADE = 60;

/** The functions take a character's index. */
export function checkFlinch(
  setup: RagdollSetup,
  options: FlinchOptions,
  count: number,
): { pushOf: (index: number) => Blow; strengthOf: (index: number) => number } {
  checkOptions('flinch', options, ['impulse', 'joint', 'point', 'strength']);
  if (options?.impulse === undefined) throw invalidArgument('flinch', 'impulse', '3 numbers', undefined);
  const pushesOf = checkHit(setup, 'flinch', options, count);
  return {
    pushOf: (index) => pushesOf(index)[0] as Blow,
    strengthOf: checkStrengths('flinch', options.strength ?? DEFAULT_STRENGTH, count),
  };
}

/** Returns the joint's body. */
export function checkLimb(setup: RagdollSetup, joint: string): number {
  const body = bodyOfJoint(setup, 'goLimp', joint);
  if (body > 0) return body;
  throw new PhalanxError(
    'invalid-argument',
    `goLimp: "${joint}" moves with "${setup.model.bodies[0].name}", which carries the whole character. To let it fall, call start.`,
  );
}

export function checkRecovery(
  setup: RagdollSetup,
  joint: string | undefined,
  options: RecoverOptions,
): { body: number; fade: number } {
  checkOptions('recover', options, ['fade']);
  return {
    body: joint === undefined ? 0 : bodyOfJoint(setup, 'recover', joint),
    fade: checkNumber('recover', 'fade', options.fade ?? DEFAULT_FADE, 0, MAX_FADE),
  };
}
