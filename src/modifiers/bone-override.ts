import { defineBuiltIn, type ModifierOptions, type TargetOption } from './stack/define-modifier.js';

export interface BoneOverrideOptions extends ModifierOptions {
  joint: string;
  /** A position for characters that are given none. Default none. */
  target?: TargetOption;
  /** Model space: the farthest that a position will take the joint, for culling. Default: the skeleton's radius. */
  boundsMargin?: number;
}

/**
 * Lets the game set one joint: `setTarget` its position and `setRotation` its rotation, in 'world', 'model' or
 * 'local' space, until cleared or `once`. The input 'scale' multiplies its scale. Influence is the weight.
 *
 * @example
 * boneOverride({ name: 'jaw', joint: 'Jaw' });
 * crowd.modifier('jaw').setRotation(id, [0.2, 0, 0, 0.98], { space: 'local', once: true });
 */
export const boneOverride = /* @__PURE__ */ defineBuiltIn<BoneOverrideOptions>({
  kind: 'boneOverride',
  options: ['joint', 'target', 'boundsMargin'],
  load: () => import('./bone-override-setup.js'),
});
