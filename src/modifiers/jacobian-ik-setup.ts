import solver from '../../shaders/modifiers/chain-solver.wgsl?raw';
import own from '../../shaders/modifiers/jacobian-ik.wgsl?raw';
import { checkOptions, invalidArgument } from '../common/check.js';
import { TIP_OPTIONS } from './chain-options.js';
import { chainSetup } from './chain.js';
import type { JacobianTipOptions, JacobianIkOptions } from './jacobian-ik.js';
import { checkEach } from './stack/check-values.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

const MAX_TIPS = 8;

export function setUp(options: JacobianIkOptions, rig: ModifierRig): ModifierSetup {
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
}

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
