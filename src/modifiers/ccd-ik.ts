import solver from '../../shaders/modifiers/chain-solver.wgsl?raw';
import sweeps from '../../shaders/modifiers/chain-sweeps.wgsl?raw';
import own from '../../shaders/modifiers/ccd-ik.wgsl?raw';
import { chainSetup, SOLVER_OPTIONS, TIP_OPTIONS, type ChainIkOptions } from './chain.js';
import { defineModifier } from './stack/define-modifier.js';

/**
 * Brings the tip of a chain to a target by cyclic coordinate descent. It bends most near the tip, and works with
 * hinges directly: for fingers and machines. Out of reach, the chain points at the target.
 *
 * @example
 * ccdIk({ root: 'Boom', tip: 'Claw', limits: { Stick: { hinge: [1, 0, 0], min: 0, max: 2 } } })
 */
export const ccdIk = /* @__PURE__ */ defineModifier<ChainIkOptions>({
  kind: 'ccdIk',
  options: [...SOLVER_OPTIONS, ...TIP_OPTIONS],
  setup: (options, rig) => ({ wgsl: [solver, sweeps, own], ...chainSetup(rig, options, [options], 1) }),
});
