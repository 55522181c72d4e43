import solver from '../../../shaders/modifiers/ik/chain-solver.wgsl?raw';
import sweeps from '../../../shaders/modifiers/ik/chain-sweeps.wgsl?raw';
import own from '../../../shaders/modifiers/ik/fabrik-ik.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { defineModifier } from '../stack/define-modifier.js';
import { chainSetup, SOLVER_OPTIONS, TIP_OPTIONS, type ChainIkOptions } from './chain.js';

/**
 * Brings the tip of a chain to a target by forward and backward reaching. It needs the fewest iterations, and keeps
 * closest to the animated shape: for tails, tentacles and necks. Out of reach, the chain points at the target.
 *
 * @example
 * fabrikIk({ name: 'tail', root: 'Tail1', tip: 'Tail6' })
 */
export const fabrikIk = /* @__PURE__ */ defineModifier<ChainIkOptions, WithVectors<ChainIkOptions>>({
  kind: 'fabrikIk',
  options: /* @__PURE__ */ [SOLVER_OPTIONS, TIP_OPTIONS].flat(),
  setup(options, rig) {
    return { wgsl: [solver, sweeps, own], ...chainSetup(rig, options, [options], 1) };
  },
});
