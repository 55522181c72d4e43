export { addMaterialCurves, type MaterialCurveOptions } from './add-material-curves.js';
export type { Character } from './character.js';
export type { ClipLibrary, Clips } from './clip-library.js';
export type {
  Clip,
  ClipCurve,
  ClipEvent,
  ClipMarker,
  Interpolation,
  LoopMode,
  Track,
  TrackPath,
} from './clip.js';
export { createCharacter, type CharacterOptions } from './create-character.js';
export { createClip, type ClipOptions, type CurveOptions, type TrackOptions } from './create-clip.js';
export {
  createSkeleton,
  type JointOptions,
  type MorphOptions,
  type SkeletonOptions,
} from './create-skeleton.js';
export type { ExpressionOptions, ExpressionOverride } from './expression.js';
export type {
  Material,
  MaterialColor,
  MaterialCurve,
  MaterialProperty,
  MaterialVariants,
  Texture,
} from './material.js';
export type { ExtraInfluences, Mesh, MorphTarget, Skin } from './mesh.js';
export type { Pose } from './pose.js';
export type { Morph, MorphBinding, Skeleton } from './skeleton.js';
export { addCurves, addEvents, addMarkers, retimeClip, splitClip, trimClip } from './edit-clip.js';
export type { ClipTime } from './clip-section.js';
export type * from './vector-inputs.js';
