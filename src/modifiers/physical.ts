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
export { createHeightfield, type Heightfield, type HeightfieldOptions } from '../assets/heightfield.js';
export { footPlacement, type FootPlacementOptions } from './ground/foot-placement.js';
export type { Ground, GroundFunction } from './ground/ground.js';
export type { LegOptions } from './ground/legs.js';
export { standOnGround, type StandOnGroundOptions } from './ground/stand-on-ground.js';
export { proportions, type ProportionsOptions } from './proportions.js';
