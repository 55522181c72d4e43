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
export type { LimbOptions } from './limb.js';
export { twoBoneIk, type TwoBoneIkOptions } from './two-bone-ik.js';
export * from './physical.js';
