import wgsl from '../../shaders/modifiers/bone-override.wgsl?raw';
import type { BoneOverrideOptions } from './bone-override.js';
import { checkEach } from './stack/check-values.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

const MAX_SCALE = 1e4;

export function setUp(options: BoneOverrideOptions, rig: ModifierRig): ModifierSetup {
  const joint = rig.joint(options.joint, 'joint');
  const { radius } = rig;
  const margin = rig.number('boundsMargin', options.boundsMargin ?? radius, 0);
  let largestScale = 1;
  return {
    wgsl,
    writes: [joint],
    settings: { joint },
    inputs: { scale: [1, 1, 1] },
    targets: [
      { name: 'target', default: options.target, canBeLocal: true },
      { name: 'rotation', kind: 'rotation', canBeLocal: true },
    ],
    boundsMargin: () => margin + (largestScale - 1) * radius,
    checkInput(name, values, operation) {
      checkEach(operation, name, values, -MAX_SCALE, MAX_SCALE);
      for (let i = 0; i < values.length; i++) largestScale = Math.max(largestScale, Math.abs(values[i]));
    },
  };
}
