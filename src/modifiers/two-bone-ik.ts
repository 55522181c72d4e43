import { LIMB_OPTIONS, type LimbOptions } from './limb-options.js';
import { defineBuiltIn, type ModifierOptions, type TargetOption } from './stack/define-modifier.js';

export interface TwoBoneIkOptions extends ModifierOptions, LimbOptions {
  /** For characters that are given none. Default: none, and the limb is left as animated. */
  target?: TargetOption;
  /** A point that the middle joint points toward. Default: none, which keeps the animated bend. */
  pole?: TargetOption;
  /** The share of its length, from 0 to 1, over which the limb eases into full stretch, and falls short. Default 0. */
  softness?: number;
  /** True keeps the tip's animated rotation in model space, as for a foot. Default false: it turns with the limb. */
  keepTipRotation?: boolean;
}

/**
 * Bends an arm or a leg so that its tip lies on a target, in closed form. Out of reach, it points straight at it.
 * Its targets are 'target', 'pole' and the tip's 'rotation'. Only rotations change.
 *
 * @example
 * const crowd = await engine.createCrowd({ character, modifiers: [twoBoneIk({ name: 'reach', tip: 'RightHand' })] });
 * crowd.modifier('reach').setTarget(id, [0.3, 1, 0.4]);
 */
export const twoBoneIk = /* @__PURE__ */ defineBuiltIn<TwoBoneIkOptions>({
  kind: 'twoBoneIk',
  options: [...LIMB_OPTIONS, 'target', 'pole', 'softness', 'keepTipRotation'],
  load: () => import('./two-bone-ik-setup.js'),
});
