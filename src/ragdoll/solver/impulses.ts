// In: what strikes the ragdolls in one update. Out: the list that shaders/ragdoll/solver/impulses.wgsl reads.
import { clamp } from '../../common/clamp.js';

/** Vectors and points are in world space. */
export type Impulse = { readonly awakeRow: number } & (
  | {
      /** Added to the velocity of every dynamic body. */
      readonly kind: 'velocity';
      readonly velocity: ArrayLike<number>;
    }
  | {
      /** With neither `body` nor `point`, it is spread over the dynamic bodies. */
      readonly kind: 'impulse';
      /** Newton seconds. */
      readonly impulse: ArrayLike<number>;
      /** Default: the dynamic body nearest to `point`. */
      readonly body?: number;
      /** It acts on the nearest point of the body's capsule. Default: the body's centre. */
      readonly point?: ArrayLike<number>;
    }
  | {
      /** Each body gets a velocity away from the centre, which falls from `speed` there to 0 at the radius. */
      readonly kind: 'explosion';
      readonly center: ArrayLike<number>;
      readonly radius: number;
      readonly speed: number;
    }
);

/** The shader's `Impulse.kind`. */
export const IMPULSE_KIND = { velocity: 0, spread: 1, atCenter: 2, atPoint: 3, explosion: 4 } as const;

const IMPULSE = { vector: 0, awakeRow: 3, point: 4, kind: 7, remainder: 8, body: 11, words: 12 } as const;
const HEADER_WORDS = 4;
const NO_BODY = 0xffffffff;
/** The square of a sum of a few such numbers still fits in a 32-bit float. */
export const MAX_MAGNITUDE = 1e18;

interface PackedImpulse {
  readonly kind: number;
  readonly vector: readonly number[];
  readonly point?: ArrayLike<number>;
  readonly body?: number;
}

function bounded(value: number): number {
  return clamp(value, -MAX_MAGNITUDE, MAX_MAGNITUDE);
}

/** Keeps the direction. */
function boundedVector(vector: ArrayLike<number>, divisor: number): number[] {
  const largest = Math.max(Math.abs(vector[0]), Math.abs(vector[1]), Math.abs(vector[2]));
  return Array.from(vector, (part) => part / Math.max(divisor, largest / MAX_MAGNITUDE));
}

function toPacked(impulse: Impulse, mass: number): PackedImpulse {
  if (impulse.kind === 'velocity')
    return { kind: IMPULSE_KIND.velocity, vector: boundedVector(impulse.velocity, 1) };
  if (impulse.kind === 'explosion') {
    const vector = [bounded(impulse.speed), bounded(impulse.radius), 0];
    return { kind: IMPULSE_KIND.explosion, vector, point: impulse.center };
  }
  const { body, point } = impulse;
  const withoutPoint = body === undefined ? IMPULSE_KIND.spread : IMPULSE_KIND.atCenter;
  const kind = point ? IMPULSE_KIND.atPoint : withoutPoint;
  return { kind, vector: boundedVector(impulse.impulse, mass), point, body };
}

/** @param mass Of a whole ragdoll. */
export function packImpulses(impulses: readonly Impulse[], mass: number): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(HEADER_WORDS + impulses.length * IMPULSE.words);
  const floats = new Float32Array(words.buffer);
  words[0] = impulses.length;
  const byRagdoll = [...impulses].sort((a, b) => a.awakeRow - b.awakeRow);
  byRagdoll.forEach((impulse, index) => {
    const at = HEADER_WORDS + index * IMPULSE.words;
    const { kind, vector, point, body = NO_BODY } = toPacked(impulse, mass);
    floats.set(vector, at + IMPULSE.vector);
    words[at + IMPULSE.awakeRow] = impulse.awakeRow;
    words[at + IMPULSE.kind] = kind;
    words[at + IMPULSE.body] = body;
    for (let axis = 0; point && axis < 3; axis++) {
      const value = bounded(point[axis]);
      floats[at + IMPULSE.point + axis] = value;
      floats[at + IMPULSE.remainder + axis] = value - Math.fround(value);
    }
  });
  return words;
}
