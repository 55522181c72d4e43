import solver from '../../shaders/modifiers/chain-solver.wgsl?raw';
import sweeps from '../../shaders/modifiers/chain-sweeps.wgsl?raw';
import own from '../../shaders/modifiers/fabrik-ik.wgsl?raw';
import { chainSetup, SOLVER_OPTIONS, TIP_OPTIONS, type ChainIkOptions } from './chain.js';
import { defineModifier } from './stack/define-modifier.js';

/**
 * Brings the tip of a chain to a target by forward and backward reaching. It needs the fewest rounds, and keeps
 * closest to the animated shape: for tails, tentacles and necks. Out of reach, the chain points at the target.
 *
 * @example
 * fabrikIk({ name: 'tail', root: 'Tail1', tip: 'Tail6' })
 */
export const fabrikIk = /* @__PURE__ */ defineModifier<ChainIkOptions>({
  kind: 'fabrikIk',
  options: [...SOLVER_OPTIONS, ...TIP_OPTIONS],
  setup: (options, rig) => ({ wgsl: [solver, sweeps, own], ...chainSetup(rig, options, [options], 1) }),
});
