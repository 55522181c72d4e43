import wgsl from '../../shaders/modifiers/aim.wgsl?raw';
import type { AimOptions } from './aim.js';
import { sharesAlongChain } from './shares.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

export function setUp(options: AimOptions, rig: ModifierRig): ModifierSetup {
  const joint = rig.joint(options.joint, 'joint');
  const { axis = boneAxis(rig, joint), origin = [0, 0, 0], upAxis, maxAngle = Math.PI } = options;
  const shares = sharesAlongChain(rig, 'chain', options.chain ?? [options.joint]);
  rig.chain(shares[shares.length - 1].joint, joint);
  const turning = shares.filter(({ share }) => share > 0);
  const pivots = turning.map((pivot, index) => ({
    joint: pivot.joint,
    aimer: joint,
    share: pivot.share / turning.slice(index).reduce((sum, { share }) => sum + share, 0),
  }));
  if (options.pole !== undefined && upAxis === undefined)
    throw rig.error('it has a pole but no axis to roll toward it. Give `upAxis`.');
  return {
    wgsl,
    writes: pivots.map((pivot) => pivot.joint),
    turnsOnly: true,
    settings: {
      origin: rig.vector('origin', origin),
      axis: rig.direction('axis', axis),
      upAxis: upAxis === undefined ? undefined : rig.direction('upAxis', upAxis),
      up: rig.up,
      // Pivots turn about different points, so their angles can add up to more than a half turn.
      mostAngle:
        rig.number('maxAngle', maxAngle, 0, Math.PI) === Math.PI ? Math.PI * pivots.length : maxAngle,
    },
    lists: { Pivot: pivots },
    targets: [
      { name: 'target', default: options.target },
      { name: 'pole', default: options.pole },
    ],
  };
}

function boneAxis({ skeleton }: ModifierRig, joint: number): ArrayLike<number> {
  const child = skeleton.parents.indexOf(joint);
  const offset = skeleton.rest.translations.subarray(child * 3, child * 3 + 3);
  return child >= 0 && offset.some(Boolean) ? offset : [0, 1, 0];
}
