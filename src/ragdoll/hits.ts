// Checks the arguments that say how characters are hit, and turns them into the solver's impulses.
import { checkNumber, invalidArgument } from '../common/check.js';
import type { ListInput, Vector3Like } from '../common/vectors.js';
import { checkVectors } from '../control/movement/motion-input.js';
import type { Push } from './doll.js';
import type { RagdollSetup } from './setup.js';

/** A blow. Each vector is in world space, and is one for all the characters, or one each. */
export interface Hit {
  /** Metres per second, added to the whole body. */
  velocity?: ListInput<Vector3Like>;
  /** Newton-seconds. A punch is about 30. Without `joint` or `point` it is spread over the whole body. */
  impulse?: ListInput<Vector3Like>;
  /** The joint whose body takes the impulse. */
  joint?: string;
  /** Where the impulse acts. Without `joint`, the nearest body takes it. */
  point?: ListInput<Vector3Like>;
}

export const HIT_OPTIONS = ['velocity', 'impulse', 'joint', 'point'] as const;

/** The body that a joint moves with. For a joint above all bodies, that is the first. */
export function bodyOfJoint({ rig, model }: RagdollSetup, operation: string, name: string): number {
  if (typeof name !== 'string') throw invalidArgument(operation, 'the joint', "a joint's name", name);
  for (let joint = rig.skeleton.joint(name, operation); joint >= 0; joint = rig.skeleton.parents[joint]) {
    const body = model.bodies.findIndex((each) => each.joint === joint);
    if (body >= 0) return body;
  }
  return 0;
}

/** Returns a function that gives the strength for the character at an index. */
export function checkStrengths(
  operation: string,
  strength: number | ArrayLike<number>,
  count: number,
): (index: number) => number {
  if (typeof strength !== 'object') {
    checkNumber(operation, 'strength', strength, 0, 1);
    return () => strength;
  }
  if (strength?.length !== count)
    throw invalidArgument(operation, 'strength', `a number, or a list of ${count}`, strength);
  for (let i = 0; i < count; i++) checkNumber(operation, `strength[${i}]`, strength[i], 0, 1);
  return (index) => strength[index];
}

/** Returns a function that gives the pushes for the character at an index. */
export function checkHit(
  setup: RagdollSetup,
  operation: string,
  hit: Hit,
  count: number,
): (index: number) => Push[] {
  const [velocity, impulse, point] = (['velocity', 'impulse', 'point'] as const).map((name) =>
    checkVectors(operation, name, hit[name], count),
  );
  const body = hit.joint === undefined ? undefined : bodyOfJoint(setup, operation, hit.joint);
  if (!impulse && (point || body !== undefined))
    throw invalidArgument(
      operation,
      'impulse',
      `3 numbers when ${point ? 'point' : 'joint'} is given`,
      impulse,
    );
  return (index) => {
    const at = (numbers: ArrayLike<number>): number[] =>
      [0, 1, 2].map((axis) => numbers[(index * 3 + axis) % numbers.length]);
    const pushes: Push[] = [];
    if (velocity) pushes.push({ kind: 'velocity', velocity: at(velocity) });
    if (impulse) pushes.push({ kind: 'impulse', impulse: at(impulse), body, point: point && at(point) });
    return pushes;
  };
}
