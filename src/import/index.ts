export {
  createMesh,
  type MeshOptions,
  type MorphTargetOptions,
  type SkinOptions,
} from '../assets/create-mesh.js';
export type {
  Vrm,
  VrmCollider,
  VrmConstraint,
  VrmGazeRange,
  VrmLookAt,
  VrmSpring,
  VrmSpringJoint,
} from '../assets/vrm.js';
export { clearCharacterCache } from './load-character.js';
export { loadTexture } from './load-texture.js';
export type { LoadProgress } from './load-job.js';
export type { CharacterSource, FileData, LoadOptions } from './load-options.js';
