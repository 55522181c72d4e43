import own from '../../../shaders/modifiers/ik/ccd-ik.wgsl?raw';
import solver from '../../../shaders/modifiers/ik/chain-solver.wgsl?raw';
import sweeps from '../../../shaders/modifiers/ik/chain-sweeps.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { defineModifier } from '../stack/define-modifier.js';
import { chainSetup, SOLVER_OPTIONS, TIP_OPTIONS, type ChainIkOptions } from './chain.js';

/**
 * Brings the tip of a chain to a target by cyclic coordinate descent. It bends most near the tip, and works with
 * hinges directly: for fingers and machines. Out of reach, the chain points at the target.
 *
 * @example
 * ccdIk({ root: 'Boom', tip: 'Claw', limits: { Stick: { hinge: [1, 0, 0], min: 0, max: 2 } } })
 */
export const ccdIk = /* @__PURE__ */ defineModifier<ChainIkOptions, WithVectors<ChainIkOptions>>({
  kind: 'ccdIk',
  options: /* @__PURE__ */ [SOLVER_OPTIONS, TIP_OPTIONS].flat(),
  setup(options, rig) {
    return { wgsl: [solver, sweeps, own], ...chainSetup(rig, options, [options], 1) };
  },
});
