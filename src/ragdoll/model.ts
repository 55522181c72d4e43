// A ragdoll's bodies and joint limits, as plain data. Everything is in model space, in the rest pose.

export type Point = readonly [x: number, y: number, z: number];
export type Rotation = readonly [x: number, y: number, z: number, w: number];

/**
 * How far a body may rotate against its parent. A frame is fixed to each of the two, at the pivot. The frames coincide
 * in the middle of the joint's range. The rotation between them is a twist about the body frame's X, and then a swing.
 * A hinge, such as a knee, has its axis along X, and no swing.
 */
export interface RagdollLimit {
  readonly parentFrame: Rotation;
  readonly bodyFrame: Rotation;
  /** Radians, to either side. */
  readonly twist: number;
  /** Radians about the parent frame's Y and Z, to either side. They are the radii of an ellipse. */
  readonly swing: readonly [y: number, z: number];
}

/** One rigid capsule, which moves a joint and everything below it down to the next body. */
export interface RagdollBody {
  /** The joint's name. */
  readonly name: string;
  /** The joint's index in the skeleton. */
  readonly joint: number;
  /**
   * An index among the bodies, always lower than this body's own, or -1 for the first body. The parent's joint need not
   * be an ancestor in the skeleton: some rigs' feet are not children of their legs.
   */
  readonly parent: number;
  /** The joint's position, where the body is tied to its parent. */
  readonly pivot: Point;
  /** The centres of the capsule's caps. The centre of mass lies halfway between them. */
  readonly start: Point;
  readonly end: Point;
  readonly radius: number;
  /** Kilograms, whatever the character's scale. */
  readonly mass: number;
  /** Undefined for the first body. */
  readonly limit: RagdollLimit | undefined;
}

export interface RagdollModel {
  /** Parents first. */
  readonly bodies: readonly RagdollBody[];
  /**
   * Two indexes among the bodies, and the distance to keep between their capsules' axes. It is less than the sum of
   * the radii, since ordinary poses press an arm against the ribs, or one thigh against the other.
   */
  readonly collidingPairs: readonly (readonly [a: number, b: number, distance: number])[];
}

/** A set of bodies is one bit each in a word. */
export const MAX_BODIES = 32;
