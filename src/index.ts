export { PhalanxError, type PhalanxErrorCode } from './common/errors.js';
export type {
  ColorInput,
  ColorLike,
  ListInput,
  MatrixInput,
  MatrixLike,
  MatrixOut,
  QuaternionInput,
  Vector2Input,
  Vector2Like,
  Vector3Input,
  Vector3Like,
  Vector4Like,
  VectorObject,
} from './common/vectors.js';
export * from './assets/index.js';
export * from './import/index.js';
export { loadCharacter, type LoadedCharacter } from './load-character.js';
export { loadClips, type ClipSources, type LoadClipsOptions, type LoadedClips } from './load-clips.js';
export * from './retarget/index.js';
export { measureVelocity, type MeasureVelocityOptions } from './root-motion/measure-velocity.js';
export * from './graph/index.js';
export * from './control/index.js';
export * from './modifiers/index.js';
export * from './crowd/index.js';
export * from './wardrobe/index.js';
export * from './simulation/index.js';
export * from './ragdoll/index.js';
