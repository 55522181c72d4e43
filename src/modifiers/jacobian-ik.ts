import {
  SOLVER_OPTIONS,
  TIP_OPTIONS,
  type ChainSolverOptions,
  type ChainTipOptions,
} from './chain-options.js';
import { defineBuiltIn } from './stack/define-modifier.js';

export interface JacobianTipOptions extends ChainTipOptions {
  /** How much its target counts where not all can be reached. Default 1. */
  weight?: number;
}

export interface JacobianIkOptions extends ChainSolverOptions, Partial<ChainTipOptions> {
  /** Up to 8 tips, in place of `tip`. Each one's target is named after it. */
  tips?: readonly (string | JacobianTipOptions)[];
  /** As a share of the chain's length. More takes smaller steps. It adds to the solver's own. Default 0.01. */
  damping?: number;
}

/**
 * Brings one or several tips to their targets at once, by damped least squares, and spreads the motion over all
 * the joints from the root. Where targets conflict it finds the weighted compromise. Its input is 'weights'.
 *
 * @example
 * jacobianIk({ name: 'carry', root: 'Spine', tips: ['LeftHand', { tip: 'RightHand', weight: 4 }] });
 * crowd.modifier('carry').setTarget(id, [0.2, 1, 0.5], { target: 'LeftHand' });
 */
export const jacobianIk = /* @__PURE__ */ defineBuiltIn<JacobianIkOptions>({
  kind: 'jacobianIk',
  options: [...SOLVER_OPTIONS, ...TIP_OPTIONS, 'tips', 'damping'],
  load: () => import('./jacobian-ik-setup.js'),
});
