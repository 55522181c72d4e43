import wgsl from '../../../shaders/modifiers/constraints/copy-transform.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { invalidArgument } from '../../common/check.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** All axes, none, or some by letter. A minus sign inverts the axis after it, as in 'x-y-z'. */
export type CopiedAxes = boolean | string;

export interface CopyTransformOptions extends ModifierOptions {
  /** One joint for all of `to`, or one for each. */
  from: string | readonly string[];
  /** The joints that receive the copy, in this order. */
  to: string | readonly string[];
  /** Default false. */
  translation?: CopiedAxes;
  /** One axis copies the twist about that axis. Two copy all but the twist about the third. Default true. */
  rotation?: CopiedAxes;
  /** An inverted axis copies the reciprocal. Default false. */
  scale?: CopiedAxes;
  /** How far the receiver goes toward the copy, from 0 to 1. Default 1. */
  amount?: number;
  /** True, the default, copies the offset from the source's rest onto the receiver's. False copies the value. */
  relative?: boolean;
  /** True adds the copy to the receiver's current transform. Default false. */
  additive?: boolean;
}

/**
 * Copies local transforms from joint to joint. Axes that are left out keep their animation.
 *
 * @example
 * copyTransform({ from: 'LeftUpperArm', to: 'LeftPauldron', amount: 0.5 });
 * copyTransform({ from: 'LeftWing', to: 'RightWing', rotation: 'x-y-z' });
 */
export const copyTransform = /* @__PURE__ */ defineModifier<
  CopyTransformOptions,
  WithVectors<CopyTransformOptions>
>({
  kind: 'copyTransform',
  options: ['from', 'to', 'translation', 'rotation', 'scale', 'amount', 'relative', 'additive'],
  setup(options, rig) {
    const { translation = false, rotation = true, scale = false } = options;
    const receivers = rig.joints([options.to].flat(), 'to');
    const sources = [options.from].flat().map((name) => rig.joint(name, 'from'));
    if (sources.length !== 1 && sources.length !== receivers.length)
      throw invalidArgument(
        rig.operation,
        'from',
        `one joint, or ${receivers.length} like \`to\``,
        options.from,
      );
    return {
      wgsl,
      writes: receivers,
      settings: {
        translation: axisSigns(rig, 'translation', translation),
        rotation: axisSigns(rig, 'rotation', rotation),
        scale: axisSigns(rig, 'scale', scale),
        amount: rig.number('amount', options.amount ?? 1, 0, 1),
        isRelative: rig.flag('relative', options.relative ?? true),
        isAdditive: rig.flag('additive', options.additive ?? false),
      },
      lists: { Pair: receivers.map((receiver, i) => ({ source: sources[i] ?? sources[0], receiver })) },
      boundsMargin: translation || scale ? rig.radius : 0,
    };
  },
});

function axisSigns(rig: ModifierRig, what: string, axes: CopiedAxes): number[] {
  if (typeof axes === 'boolean') return new Array(3).fill(Number(axes));
  const parts = typeof axes === 'string' && axes.match(/^(-?x)?(-?y)?(-?z)?$/);
  if (!parts)
    throw invalidArgument(rig.operation, what, "true, false, or axes in order such as 'x' or 'x-yz'", axes);
  return parts.slice(1).map((part) => (part ? (part.startsWith('-') ? -1 : 1) : 0));
}
