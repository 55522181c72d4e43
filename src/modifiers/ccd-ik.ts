import { SOLVER_OPTIONS, TIP_OPTIONS, type ChainIkOptions } from './chain-options.js';
import { defineBuiltIn } from './stack/define-modifier.js';

/**
 * Brings the tip of a chain to a target by cyclic coordinate descent. It bends most near the tip, and works with
 * hinges directly: for fingers and machines. Out of reach, the chain points at the target.
 *
 * @example
 * ccdIk({ root: 'Boom', tip: 'Claw', limits: { Stick: { hinge: [1, 0, 0], min: 0, max: 2 } } })
 */
export const ccdIk = /* @__PURE__ */ defineBuiltIn<ChainIkOptions>({
  kind: 'ccdIk',
  options: [...SOLVER_OPTIONS, ...TIP_OPTIONS],
  load: () => import('./ccd-ik-setup.js'),
});
