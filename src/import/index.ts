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
