import wgsl from '../../shaders/modifiers/copy-transform.wgsl?raw';
import { invalidArgument } from '../common/check.js';
import type { CopiedAxes, CopyTransformOptions } from './copy-transform.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

export function setUp(options: CopyTransformOptions, rig: ModifierRig): ModifierSetup {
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
}

function axisSigns(rig: ModifierRig, what: string, axes: CopiedAxes): number[] {
  if (typeof axes === 'boolean') return new Array(3).fill(Number(axes));
  const parts = typeof axes === 'string' && axes.match(/^(-?x)?(-?y)?(-?z)?$/);
  if (!parts)
    throw invalidArgument(rig.operation, what, "true, false, or axes in order such as 'x' or 'x-yz'", axes);
  return parts.slice(1).map((part) => (part ? (part.startsWith('-') ? -1 : 1) : 0));
}
