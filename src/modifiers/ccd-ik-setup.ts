import own from '../../shaders/modifiers/ccd-ik.wgsl?raw';
import solver from '../../shaders/modifiers/chain-solver.wgsl?raw';
import sweeps from '../../shaders/modifiers/chain-sweeps.wgsl?raw';
import type { ChainIkOptions } from './chain-options.js';
import { chainSetup } from './chain.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

export function setUp(options: ChainIkOptions, rig: ModifierRig): ModifierSetup {
  return { wgsl: [solver, sweeps, own], ...chainSetup(rig, options, [options], 1) };
}
