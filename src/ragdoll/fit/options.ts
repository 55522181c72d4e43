import type { Vector3Input } from '../../common/vectors.js';

/** How far a body may rotate from the rest pose, in radians. */
export type RagdollLimitOptions =
  | {
      /** The only axis that the body rotates about, in model space at rest. Angles follow the right-hand rule. */
      hinge: Vector3Input;
      /** Default 0. */
      min?: number;
      /** Default 2.4. */
      max?: number;
    }
  | {
      /** The maximum swing of the bone, to any side. At most 2.1. */
      cone: number;
      /** The maximum twist about the bone, either way. Default 0.25. */
      twist?: number;
    };

/** Whatever is left out is fitted. Lengths and positions are in model space, at rest. */
export interface RagdollBodyOptions {
  /** The joint of the body that this body is tied to. Default: the nearest ancestor that is a body. */
  parent?: string;
  radius?: number;
  /** The centres of the capsule's caps. */
  ends?: readonly [Vector3Input, Vector3Input];
  /** Kilograms. */
  mass?: number;
  /**
   * 'hinge' bends farther the way that the joint is bent at rest, and back until it is straight.
   * Default: a human's range for a humanoid bone, or else a cone of 0.5.
   */
  limit?: RagdollLimitOptions | 'hinge';
}

export interface RagdollFitOptions {
  /**
   * A list names every body, and a creature that is not a humanoid needs one. An object changes a humanoid's bodies,
   * by joint: it adds a joint that is not yet a body, and `false` removes a body. Default: a humanoid's 13 or 15.
   */
  bodies?:
    | readonly (string | (RagdollBodyOptions & { joint: string }))[]
    | Readonly<Record<string, RagdollBodyOptions | false>>;
  /** Kilograms, of all bodies together. Default 70. */
  mass?: number;
}
