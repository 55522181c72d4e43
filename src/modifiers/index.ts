export {
  defineModifier,
  type Modifier,
  type ModifierBuffers,
  type ModifierDefinition,
  type ModifierOptions,
  type ModifierSetup,
  type StructValue,
  type StructValues,
  type TargetDefinition,
  type TargetOption,
} from './stack/define-modifier.js';
export type * from './stack/handle-options.js';
export type { ModifierRig } from './stack/modifier-rig.js';
export type { BodyAxesOptions } from './body-axes.js';
export type { JointShares } from './joint-shares.js';

export { aim, type AimOptions } from './aiming/aim.js';
export { lookAt, type LookAtOptions } from './aiming/look-at.js';

export { breathing, type BreathingOptions } from './body/breathing.js';
export {
  correctiveShapes,
  type CorrectiveShape,
  type CorrectiveShapesOptions,
} from './body/corrective-shapes.js';
export { lean, type LeanOptions } from './body/lean.js';
export { proportions, type ProportionsOptions } from './body/proportions.js';

export { boneOverride, type BoneOverrideOptions } from './constraints/bone-override.js';
export {
  convertTransform,
  type ConvertTransformOptions,
  type TransformScalar,
} from './constraints/convert-transform.js';
export { copyTransform, type CopiedAxes, type CopyTransformOptions } from './constraints/copy-transform.js';
export {
  limitAngularVelocity,
  type LimitAngularVelocityOptions,
} from './constraints/limit-angular-velocity.js';
export { twistDisperser, type TwistDisperserOptions } from './constraints/twist-disperser.js';

export { createHeightfield, type Heightfield, type HeightfieldOptions } from '../assets/heightfield.js';
export { footPlacement, type FootPlacementOptions } from './ground/foot-placement.js';
export type { Ground, GroundFunction } from './ground/ground.js';
export type { LegOptions } from './ground/legs.js';
export { standOnGround, type StandOnGroundOptions } from './ground/stand-on-ground.js';

export { ccdIk } from './ik/ccd-ik.js';
export type { ChainIkOptions, ChainSolverOptions, ChainTipOptions, JointLimit } from './ik/chain.js';
export { fabrikIk } from './ik/fabrik-ik.js';
export { jacobianIk, type JacobianIkOptions, type JacobianTipOptions } from './ik/jacobian-ik.js';
export type { LimbOptions } from './ik/limb.js';
export { splineIk, type SplineIkOptions } from './ik/spline-ik.js';
export { twoBoneIk, type TwoBoneIkOptions } from './ik/two-bone-ik.js';

export { springBones, type SpringBonesOptions } from './springs/spring-bones.js';
export type {
  SpringChainOptions,
  SpringJointOptions,
  SpringPreset,
  SpringStyle,
  SpringTuning,
} from './springs/spring-chains.js';
export type { SpringCollider } from './springs/spring-layout.js';
export { followPose, type FollowPoseOptions } from './retarget/follow-pose.js';
