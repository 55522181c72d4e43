import wgsl from '../../shaders/modifiers/breathing.wgsl?raw';
import { bodyAxes } from './body-axes.js';
import type { BreathingOptions } from './breathing.js';
import { checkEach } from './stack/check-values.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

const MOST = { rate: 100, depth: 1 };

export function setUp(options: BreathingOptions, rig: ModifierRig): ModifierSetup {
  const { humanoid, parents, name } = rig.skeleton;
  const chest =
    options.chest === undefined
      ? (humanoid.get('Chest') ?? humanoid.get('Spine'))
      : rig.joint(options.chest, 'chest');
  if (chest === undefined) throw rig.error(`${name} is not a humanoid. Give \`chest\`.`);
  let neck = humanoid.get('Neck') ?? humanoid.get('Head') ?? -1;
  if (options.neck !== undefined) rig.chain(chest, (neck = rig.joint(options.neck, 'neck')));
  else if (neck === chest || !rig.isWithin(chest, neck)) neck = -1;
  const right = bodyAxes(rig, options).left.map((part) => -part);
  return {
    wgsl,
    writes: [chest, neck],
    turnsOnly: true,
    state: 1,
    settings: {
      chest,
      neck,
      chestAxis: rig.toJointAxis(parents[chest], right),
      neckAxis: rig.toJointAxis(parents[neck] ?? -1, right),
    },
    inputs: {
      rate: rig.number('rate', options.rate ?? 0.25, 0, MOST.rate),
      depth: rig.number('depth', options.depth ?? 0.02, 0, MOST.depth),
    },
    checkInput: (input, values, operation) =>
      checkEach(operation, input, values, 0, MOST[input as keyof typeof MOST]),
  };
}
