// The argument types of builders, modifiers and scenery. Each is an options type in which the vectors, colours and
// matrices of three.js and Babylon.js may replace numbers. The options types themselves hold only numbers, since
// programs read them as data.
import type {
  ColorInput,
  ColorLike,
  ListInput,
  MatrixLike,
  QuaternionInput,
  Vector2Input,
  Vector2Like,
  Vector3Input,
  Vector3Like,
  Vector4Like,
} from '../common/vectors.js';
import type { ClipOptions, TrackOptions } from './create-clip.js';
import type { MeshOptions, MorphTargetOptions, SkinOptions } from './create-mesh.js';
import type { JointOptions, SkeletonOptions } from './create-skeleton.js';
import type { HeightfieldOptions } from './heightfield.js';
import type { Material } from './material.js';

/** `JointOptions`, which may hold vectors and a quaternion. */
export interface JointInput extends Omit<JointOptions, 'translation' | 'rotation' | 'scale'> {
  translation?: Vector3Input;
  rotation?: QuaternionInput;
  scale?: Vector3Input;
}

/** `SkeletonOptions`, whose joints may hold vectors and quaternions. */
export interface SkeletonInput extends Omit<SkeletonOptions, 'joints'> {
  joints: readonly JointInput[];
}

/** `TrackOptions`, whose values may be a list of vectors or of quaternions. */
export type TrackInput =
  | TrackOptions
  | (Omit<Extract<TrackOptions, { path: unknown }>, 'values'> & {
      values: ListInput<Vector3Like | Vector4Like>;
    });

/** `ClipOptions`, whose tracks may hold vectors and quaternions. */
export interface ClipInput extends Omit<ClipOptions, 'tracks'> {
  tracks: readonly TrackInput[];
}

/** `MorphTargetOptions`, which may hold a vector per vertex. */
export interface MorphTargetInput extends Omit<MorphTargetOptions, 'positions' | 'normals'> {
  positions: ListInput<Vector3Like>;
  normals?: ListInput<Vector3Like>;
}

/** `SkinOptions`, which may hold a matrix per joint. */
export interface SkinInput extends Omit<SkinOptions, 'inverseBinds'> {
  inverseBinds?: ListInput<MatrixLike>;
}

/** Part of a `Material`, which may hold colour objects. */
export interface MaterialInput extends Omit<Partial<Material>, 'baseColor' | 'emissive'> {
  baseColor?: ColorInput;
  emissive?: ColorInput;
}

/** `MeshOptions`, which may hold a vector or a colour per vertex. */
export interface MeshInput extends Omit<
  MeshOptions,
  'positions' | 'normals' | 'uvs' | 'colors' | 'material' | 'morphTargets' | 'skin'
> {
  positions: ListInput<Vector3Like>;
  normals?: ListInput<Vector3Like>;
  uvs?: ListInput<Vector2Like>;
  colors?: ListInput<ColorLike>;
  material?: MaterialInput;
  morphTargets?: readonly MorphTargetInput[];
  skin?: SkinInput;
}

/** `HeightfieldOptions`, whose origin may be a `Vector2`. Its y is then the world's z. */
export interface HeightfieldInput extends Omit<HeightfieldOptions, 'origin'> {
  origin?: Vector2Input;
}

/**
 * The options `T`, in which an `Item` can stand for any list of numbers, at any depth. Functions, and classes with
 * private members such as `Crowd`, stay as they are.
 */
export type WithVectors<T, Item = Vector3Like> = T extends HeightfieldOptions
  ? HeightfieldInput
  : T extends ArrayLike<number>
    ? ArrayLike<number> extends T
      ? T | Item
      : T
    : T extends (...args: never[]) => unknown
      ? T
      : { [Key in keyof T]: T[Key] } extends T
        ? { [Key in keyof T]: WithVectors<T[Key], Item> }
        : T;
