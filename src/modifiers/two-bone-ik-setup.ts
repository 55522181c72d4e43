import own from '../../shaders/modifiers/two-bone-ik.wgsl?raw';
import solver from '../../shaders/modifiers/two-bone-solver.wgsl?raw';
import { findLimb, hasRigidJoints } from './limb.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';
import type { TwoBoneIkOptions } from './two-bone-ik.js';

export function setUp(options: TwoBoneIkOptions, rig: ModifierRig): ModifierSetup {
  const { target, pole, softness = 0, keepTipRotation = false } = options;
  const limb = findLimb(rig, options);
  return {
    wgsl: [solver, own],
    writes: [limb.root, limb.middle, limb.tip],
    turnsOnly: true,
    settings: { limb, softness: rig.number('softness', softness, 0, 1) },
    constants: {
      keepsTipRotation: rig.flag('keepTipRotation', keepTipRotation),
      hasRigidJoints: hasRigidJoints(rig, limb),
    },
    targets: [
      { name: 'target', default: target },
      { name: 'pole', default: pole },
      { name: 'rotation', kind: 'rotation' },
    ],
  };
}
