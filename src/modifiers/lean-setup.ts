import wgsl from '../../shaders/modifiers/lean.wgsl?raw';
import { bodyAxes } from './body-axes.js';
import type { LeanOptions } from './lean.js';
import { humanoidShares, sharesAlongChain } from './shares.js';
import { checkEach } from './stack/check-values.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

export function setUp(options: LeanOptions, rig: ModifierRig): ModifierSetup {
  const { joints = humanoidShares(rig, 'joints', { Spine: 1, Chest: 1, UpperChest: 1 }) } = options;
  const bends = sharesAlongChain(rig, 'joints', joints);
  const { forward, up } = bodyAxes(rig, options);
  return {
    wgsl,
    writes: bends.map(({ joint }) => joint),
    turnsOnly: true,
    settings: { forward, up },
    lists: { Bend: bends },
    checkInput: (name, values, operation) => checkEach(operation, name, values, -Math.PI, Math.PI),
  };
}
