import { SOLVER_OPTIONS, TIP_OPTIONS, type ChainIkOptions } from './chain-options.js';
import { defineBuiltIn } from './stack/define-modifier.js';

/**
 * Brings the tip of a chain to a target by forward and backward reaching. It needs the fewest rounds, and keeps
 * closest to the animated shape: for tails, tentacles and necks. Out of reach, the chain points at the target.
 *
 * @example
 * fabrikIk({ name: 'tail', root: 'Tail1', tip: 'Tail6' })
 */
export const fabrikIk = /* @__PURE__ */ defineBuiltIn<ChainIkOptions>({
  kind: 'fabrikIk',
  options: [...SOLVER_OPTIONS, ...TIP_OPTIONS],
  load: () => import('./fabrik-ik-setup.js'),
});
