export { springBones } from './springs/spring-bones.js';
export type {
  SpringBonesOptions,
  SpringChainOptions,
  SpringCollider,
  SpringJointOptions,
  SpringPreset,
  SpringStyle,
  SpringTuning,
} from './springs/spring-options.js';
