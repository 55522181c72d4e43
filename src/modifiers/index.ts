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
export { aim, type AimOptions } from './aim.js';
export type { BodyAxesOptions } from './body-axes.js';
export { boneOverride, type BoneOverrideOptions } from './bone-override.js';
export { breathing, type BreathingOptions } from './breathing.js';
export { ccdIk } from './ccd-ik.js';
export type { ChainIkOptions, ChainSolverOptions, ChainTipOptions, JointLimit } from './chain-options.js';
export { convertTransform, type ConvertTransformOptions, type TransformScalar } from './convert-transform.js';
export { copyTransform, type CopiedAxes, type CopyTransformOptions } from './copy-transform.js';
export { fabrikIk } from './fabrik-ik.js';
export { jacobianIk, type JacobianIkOptions, type JacobianTipOptions } from './jacobian-ik.js';
export { lean, type LeanOptions } from './lean.js';
export { limitAngularVelocity, type LimitAngularVelocityOptions } from './limit-angular-velocity.js';
export { lookAt, type LookAtOptions } from './look-at.js';
export type { JointShares } from './shares.js';
export { splineIk, type SplineIkOptions } from './spline-ik.js';
export { twistDisperser, type TwistDisperserOptions } from './twist-disperser.js';
export type { LimbOptions } from './limb-options.js';
export { twoBoneIk, type TwoBoneIkOptions } from './two-bone-ik.js';
export * from './physical.js';
