import solver from '../../../shaders/modifiers/ik/chain-solver.wgsl?raw';
import own from '../../../shaders/modifiers/ik/jacobian-ik.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkOptions, invalidArgument } from '../../common/check.js';
import { checkEach } from '../stack/check-values.js';
import { defineModifier } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import {
  chainSetup,
  SOLVER_OPTIONS,
  TIP_OPTIONS,
  type ChainSolverOptions,
  type ChainTipOptions,
} from './chain.js';

export interface JacobianTipOptions extends ChainTipOptions {
  /** How much this tip's target counts where not all targets can be reached. Default 1. */
  weight?: number;
}

export interface JacobianIkOptions extends ChainSolverOptions, Partial<ChainTipOptions> {
  /** Up to 8 tips, in place of `tip`. Each tip's target has the tip's name. */
  tips?: readonly (string | JacobianTipOptions)[];
  /** A fraction of the chain's length, added to the solver's own damping. More takes smaller steps. Default 0.01. */
  damping?: number;
}

const MAX_TIPS = 8;

/**
 * Brings one or several tips to their targets at once, by damped least squares, and spreads the motion over all
 * the joints from the root. Where targets conflict it finds the weighted compromise. Its input is 'weights'.
 *
 * @example
 * jacobianIk({ name: 'carry', root: 'Spine', tips: ['LeftHand', { tip: 'RightHand', weight: 4 }] });
 * crowd.modifier('carry').setTarget(id, [0.2, 1, 0.5], { target: 'LeftHand' });
 */
export const jacobianIk = /* @__PURE__ */ defineModifier<JacobianIkOptions, WithVectors<JacobianIkOptions>>({
  kind: 'jacobianIk',
  options: /* @__PURE__ */ [SOLVER_OPTIONS, TIP_OPTIONS, ['tips', 'damping'] as const].flat(),
  setup(options, rig) {
    const tips = readTips(rig, options);
    const chain = chainSetup(rig, options, tips, 4);
    return {
      ...chain,
      wgsl: [solver, own],
      constants: { ...chain.constants, tipCount: tips.length },
      settings: { ...chain.settings, damping: rig.number('damping', options.damping ?? 0.01, 0, 100) },
      inputs: { weights: tips.map(({ weight = 1 }) => rig.number('weight', weight, 0)) },
      targets: options.tips ? tips.map(({ tip, target }) => ({ name: tip, default: target })) : chain.targets,
      checkInput: (name, values, operation) => checkEach(operation, name, values, 0),
    };
  },
});

function readTips(
  rig: ModifierRig,
  { tips, tip, tipOffset, target }: JacobianIkOptions,
): JacobianTipOptions[] {
  if (tips === undefined) return [{ tip: tip as string, tipOffset, target }];
  if ((tip ?? tipOffset ?? target) !== undefined)
    throw rig.error('it has both `tips` and the options of a single tip. Move those into `tips`.');
  if (!Array.isArray(tips) || tips.length === 0 || tips.length > MAX_TIPS)
    throw invalidArgument(rig.operation, 'tips', `a list of 1 to ${MAX_TIPS} tips`, tips);
  const all = tips.map((each) => (typeof each === 'string' ? { tip: each } : each));
  for (const each of all) checkOptions(`${rig.operation}: tips`, each, [...TIP_OPTIONS, 'weight']);
  rig.joints(
    all.map((each) => each.tip),
    'tips',
  );
  return all;
}
