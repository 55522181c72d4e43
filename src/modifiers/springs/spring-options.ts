import type { ModifierOptions } from '../stack/define-modifier.js';

export type SpringPreset = 'longHair' | 'ponytail' | 'cape' | 'antenna' | 'slungWeapon';

/** How a joint swings. The numbers mean what they do in a VRM file. */
export interface SpringTuning<Value = number> {
  /** The pull back toward the pose, 0 or more. Default 1. */
  stiffness?: Value;
  /** The share of its speed through the air that a tail loses in 1/60 s, from 0 to 1. Default 0.4. */
  damping?: Value;
  /** A pull on the same scale as `stiffness`. The Earth's is 0.16. Default 0. */
  gravity?: Value;
  /** World space. Default -Y. */
  gravityDirection?: ArrayLike<number>;
  /** Model space: the size of the sphere at the tail that colliders push. Default 0.02 units; 0 in mode 'vrm'. */
  radius?: Value;
  /** The widest swing away from the pose, from 0 to π. Default π. */
  limit?: Value;
}

export interface SpringJointOptions extends SpringTuning {
  joint: string;
}

/**
 * What chains take, for one or for all. A list of numbers is spread evenly from the root to the farthest tip, so
 * `[2, 0.5]` is a ramp, and a list with one number per joint gives each its own.
 */
export interface SpringStyle extends SpringTuning<number | readonly number[]> {
  /** Values to start from. Any other given beside it wins. */
  preset?: SpringPreset;
  /**
   * Where a last joint's tail lies, in that joint's space. False makes that joint only the tail of the one before.
   * Default: as far again as the bone that leads to it.
   */
  tail?: ArrayLike<number> | false;
  /** A joint whose motion, and so the character's, causes no swing. Default: none. */
  center?: string;
}

/** Give `root`, with or without `tip`, or else `joints`. */
export interface SpringChainOptions extends SpringStyle {
  /** Alone, all that hangs on it swings too, branches included. A fork points at its first child. */
  root?: string;
  tip?: string;
  /** Root first. Each hangs on the one before; joints that are left out between them stay rigid. */
  joints?: readonly (string | SpringJointOptions)[];
  /** The colliders that it meets, by name or by index. Default: all. */
  colliders?: readonly (string | number)[];
}

/** Points and normals are in the joint's space, and radii in model space. With no joint, all is in world space. */
export type SpringCollider = {
  name?: string;
  joint?: string;
  /** A sphere's centre, a capsule's first end, or a point on a plane. Default [0, 0, 0]. */
  offset?: ArrayLike<number>;
} & (
  | { shape: 'sphere'; radius: number; /** Keeps tails within it. Default false. */ inside?: boolean }
  | { shape: 'capsule'; /** Its other end. */ tail: ArrayLike<number>; radius: number; inside?: boolean }
  | { shape: 'plane'; /** Toward the free side. Default +Y. */ normal?: ArrayLike<number> }
);

export interface SpringBonesOptions extends ModifierOptions, SpringStyle {
  /** A name is short for `{ root: name }`. */
  chains: readonly (string | SpringChainOptions)[];
  colliders?: readonly SpringCollider[];
  /** 'animated' pulls toward the pose that comes in. 'vrm' pulls toward rest, as VRM does. Default 'animated'. */
  mode?: 'animated' | 'vrm';
  /** World space: the air's velocity, which acts through `damping`. `configure` changes it. Default none. */
  wind?: ArrayLike<number>;
  /** How much the wind rises and falls, from 0 to 1, differently for each character. Default 0. */
  gusts?: number;
  /**
   * The model-space length that forces take for a metre. Default: the skeleton's size over 1.7, so that a preset
   * suits a model in any units; 1 in mode 'vrm'.
   */
  unit?: number;
  /** The most steps of 1/60 s in one pose. Time beyond that is dropped. Default 6. */
  maxSteps?: number;
  /** Model space: a move of more than this in 1/60 s counts as a teleport. Default: twice the character's size. */
  teleportDistance?: number;
}

export const TUNING = ['stiffness', 'damping', 'gravity', 'gravityDirection', 'radius', 'limit'] as const;
export const STYLE_OPTIONS = [...TUNING, 'preset', 'tail', 'center'] as const;
export const MAX_FORCE = 1e6;
