// In: the user's colliders. Out: the list that shaders/ragdoll/solver/collider-contacts.wgsl reads.
import { checkList, checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { quatd, vec3d } from '../../common/math/index.js';
import { readVector, type QuaternionInput, type Vector3Input } from '../../common/vectors.js';

/** A box that ragdolls collide with, in world space. */
export interface RagdollBox {
  center: Vector3Input;
  /** Its whole width, height and depth, along its own x, y and z. */
  size: Vector3Input;
  /** Radians about +Y. Default 0. */
  yaw?: number;
  /** Any rotation, in place of `yaw`. */
  rotation?: QuaternionInput;
}

/** A sphere that ragdolls collide with, in world space. */
export interface RagdollSphere {
  center: Vector3Input;
  radius: number;
}

/** A capsule that ragdolls collide with, in world space. */
export interface RagdollCapsule {
  /** The centres of its caps. */
  start: Vector3Input;
  end: Vector3Input;
  radius: number;
}

export type RagdollCollider = RagdollBox | RagdollSphere | RagdollCapsule;

export const MAX_COLLIDERS = 1024;
const COLLIDER_WORDS = 16;
/** Both are far more than any level needs, and keep the shader's squares finite. */
const MAX_SIZE = 1e7;
const MAX_COORDINATE = 1e12;

/** All three shapes are a box with rounded edges. */
interface RoundedBox {
  readonly center: ArrayLike<number>;
  readonly rotation: ArrayLike<number>;
  readonly halfSize: readonly number[];
  readonly radius: number;
}

function readTriple(
  operation: string,
  what: string,
  value: Vector3Input,
  min: number,
  max: number,
): number[] {
  return Array.from(readVector(operation, what, value, 'vector3'), (part, axis) =>
    checkNumber(operation, `${what}[${axis}]`, part, min, max),
  );
}

function readPoint(operation: string, what: string, value: Vector3Input): number[] {
  return readTriple(operation, what, value, -MAX_COORDINATE, MAX_COORDINATE);
}

function readRotation(operation: string, { yaw, rotation }: RagdollBox): Float64Array {
  if (rotation === undefined) return quatd.fromAxisAngle([0, 1, 0], checkNumber(operation, 'yaw', yaw ?? 0));
  if (yaw !== undefined)
    throw new PhalanxError('invalid-argument', `${operation}: give either yaw or rotation, not both.`);
  const parts = Array.from(readVector(operation, 'rotation', rotation, 'quaternion'));
  const length = Math.hypot(...parts);
  if (length === 0) throw invalidArgument(operation, 'rotation', 'a quaternion other than zero', rotation);
  return Float64Array.from(parts, (part) => part / length);
}

function readBox(operation: string, box: RagdollBox): RoundedBox {
  checkOptions(operation, box, ['center', 'size', 'yaw', 'rotation']);
  return {
    center: readPoint(operation, 'center', box.center),
    rotation: readRotation(operation, box),
    halfSize: readTriple(operation, 'size', box.size, 0, MAX_SIZE).map((size) => size / 2),
    radius: 0,
  };
}

function readSphere(operation: string, sphere: RagdollSphere): RoundedBox {
  checkOptions(operation, sphere, ['center', 'radius']);
  return {
    center: readPoint(operation, 'center', sphere.center),
    rotation: quatd.identity(),
    halfSize: [0, 0, 0],
    radius: checkNumber(operation, 'radius', sphere.radius, 0, MAX_SIZE),
  };
}

function readCapsule(operation: string, capsule: RagdollCapsule): RoundedBox {
  checkOptions(operation, capsule, ['start', 'end', 'radius']);
  const start = readPoint(operation, 'start', capsule.start);
  const end = readPoint(operation, 'end', capsule.end);
  const length = checkNumber(operation, 'the length', vec3d.distance(start, end), 0, MAX_SIZE);
  const direction = length > 0 ? vec3d.divScalar(vec3d.subtract(end, start), length) : [0, 1, 0];
  return {
    center: vec3d.lerp(start, end, 0.5),
    rotation: quatd.rotationTo([0, 1, 0], direction),
    halfSize: [0, length / 2, 0],
    radius: checkNumber(operation, 'radius', capsule.radius, 0, MAX_SIZE),
  };
}

function readCollider(operation: string, collider: RagdollCollider): RoundedBox {
  if (typeof collider === 'object' && collider !== null) {
    if ('size' in collider) return readBox(operation, collider);
    if ('start' in collider) return readCapsule(operation, collider);
    if ('radius' in collider) return readSphere(operation, collider);
  }
  throw new PhalanxError(
    'invalid-argument',
    `${operation} must be a box { center, size }, a sphere { center, radius } or a capsule { start, end, radius }.`,
  );
}

export function packColliders(
  operation: string,
  colliders: readonly RagdollCollider[],
): Float32Array<ArrayBuffer> {
  if (checkList(operation, 'colliders', colliders).length > MAX_COLLIDERS) {
    throw new PhalanxError(
      'limit-exceeded',
      `${operation}: ${colliders.length} colliders are more than the limit of ${MAX_COLLIDERS}. Give only those near the ragdolls.`,
    );
  }
  const floats = new Float32Array(colliders.length * COLLIDER_WORDS);
  for (const [index, collider] of colliders.entries()) {
    const { center, rotation, halfSize, radius } = readCollider(
      `${operation}: colliders[${index}]`,
      collider,
    );
    const remainder = Array.from(center, (part) => part - Math.fround(part));
    const reach = Math.hypot(...halfSize) + radius;
    floats.set(
      [...Array.from(center), reach, ...remainder, radius, ...Array.from(rotation), ...halfSize],
      index * COLLIDER_WORDS,
    );
  }
  return floats;
}
