// What a VRM file says beyond its skeleton, as plain data that is the same for VRM 0.x and 1.0.
// Joints go by their names in the character's Skeleton. Lengths are metres and angles radians.

type Vector = readonly [number, number, number];

/** One link of a spring chain. The numbers mean what they do in VRM 1.0's reference solver. */
export interface VrmSpringJoint {
  readonly joint: string;
  /** Pull towards the rest direction, 0 or more. */
  readonly stiffness: number;
  /** Share of the tail's velocity lost in each step, 0 to 1. */
  readonly drag: number;
  /** Strength of the pull along `gravityDirection`. */
  readonly gravity: number;
  /** World space, for a character that faces +Z. */
  readonly gravityDirection: Vector;
  /** Of the sphere at this link's tail, which the colliders push. */
  readonly radius: number;
}

/** An unbranched chain. No joint swings in two chains, and a chain comes after the chains that move its ancestors. */
export interface VrmSpring {
  /** The file's label. May be empty, or shared with other chains. */
  readonly name: string;
  /** Root first. Each joint is a descendant (not always a child) of the previous joint, which points at it. */
  readonly joints: readonly VrmSpringJoint[];
  /** Where the last joint's tail lies, in that joint's space (VRM 0.x). Without it, the last joint is only a tail. */
  readonly tail?: Vector;
  /** The joint in whose space inertia is measured. Default: the world. */
  readonly center?: string;
  /** Indices into `Vrm.colliders`. */
  readonly colliders: readonly number[];
}

/** A shape that moves with a joint. Points and the normal are in that joint's space. */
export type VrmCollider = { readonly joint: string; readonly offset: Vector } & (
  | { readonly shape: 'sphere'; readonly radius: number; readonly inside: boolean }
  | { readonly shape: 'capsule'; readonly tail: Vector; readonly radius: number; readonly inside: boolean }
  | { readonly shape: 'plane'; readonly normal: Vector }
);

/**
 * Rotates `joint` from its rest rotation by `weight`, 0 to 1. 'rotation' copies the source's local rotation from
 * rest; 'roll' copies only that rotation's twist about `axis`; 'aim' points `axis` at the source.
 */
export type VrmConstraint = { readonly joint: string; readonly source: string; readonly weight: number } & (
  | { readonly type: 'rotation' }
  | {
      readonly type: 'roll' | 'aim';
      /** A unit axis in `joint`'s space, such as [0, -1, 0]. */
      readonly axis: Vector;
    }
);

/** A gaze angle from 0 to `input` gives 0 to `output` in proportion; a wider angle gives `output`. */
export interface VrmGazeRange {
  readonly input: number;
  /** The eye's angle for type 'bone'; the expression's weight for type 'expression'. */
  readonly output: number;
}

export interface VrmLookAt {
  /** Whether gaze rotates LeftEye and RightEye, or weights lookLeft, lookRight, lookUp and lookDown. */
  readonly type: 'bone' | 'expression';
  /** The point between the eyes, in the head joint's space. */
  readonly offset: Vector;
  /** For the eye that rotates towards the nose. Expressions do not use it. */
  readonly inner: VrmGazeRange;
  readonly outer: VrmGazeRange;
  readonly up: VrmGazeRange;
  readonly down: VrmGazeRange;
}

/** A file's secondary motion and gaze. Its bones and expressions are in `Skeleton.humanoid` and `.expressions`. */
export interface Vrm {
  /** '1.0' too for a plain glTF file with springs or constraints. */
  readonly version: '0.x' | '1.0';
  readonly springs: readonly VrmSpring[];
  readonly colliders: readonly VrmCollider[];
  /** In the order to apply them: each comes after the constraints that move the joints that it reads. */
  readonly constraints: readonly VrmConstraint[];
  readonly lookAt?: VrmLookAt;
  /** The author, title and terms of use, as written in the file. The keys differ between versions. */
  readonly meta: Readonly<Record<string, unknown>>;
}
