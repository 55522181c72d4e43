import wgsl from '../../../shaders/modifiers/aiming/aim.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { sharesAlongChain, type JointShares } from '../joint-shares.js';
import { defineModifier, type ModifierOptions, type TargetOption } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

export interface AimOptions extends ModifierOptions {
  /** The joint that carries the ray. */
  joint: string;
  /** The ray's direction, in that joint's own space. Default: toward its first child, or else +Y. */
  axis?: ArrayLike<number>;
  /** Where the ray starts in that space, such as a muzzle. Default: at the joint. */
  origin?: ArrayLike<number>;
  /** The joints that rotate, and their shares: the joint itself or its ancestors. Default: the joint alone. */
  chain?: JointShares;
  /** An axis in the joint's own space that is rolled toward the pole, or upright without a pole. Default: no roll. */
  upAxis?: ArrayLike<number>;
  /** The maximum total swing of the chain from the animated pose, in radians. Default π. */
  maxAngle?: number;
  /** The target for characters that have none of their own. Default: none, and the joints are left as animated. */
  target?: TargetOption;
  pole?: TargetOption;
}

/**
 * Rotates one joint, or a chain, by the shortest arc so that a ray on a joint passes through a target: a turret,
 * a piston, or a weapon aimed from the spine. Its targets are 'target' and 'pole'.
 *
 * @example
 * aim({ joint: 'RightHand', axis: [0, 1, 0], origin: [0, 0.3, 0.05], chain: { Spine: 1, Chest: 2 } });
 */
export const aim = /* @__PURE__ */ defineModifier<AimOptions, WithVectors<AimOptions>>({
  kind: 'aim',
  options: ['joint', 'axis', 'origin', 'chain', 'upAxis', 'maxAngle', 'target', 'pole'],
  setup(options, rig) {
    const joint = rig.joint(options.joint, 'joint');
    const { axis = boneAxis(rig, joint), origin = [0, 0, 0], upAxis, maxAngle = Math.PI } = options;
    const shares = sharesAlongChain(rig, 'chain', options.chain ?? [options.joint]);
    rig.chain(shares[shares.length - 1].joint, joint);
    const rotating = shares.filter(({ share }) => share > 0);
    const pivots = rotating.map((pivot, index) => ({
      joint: pivot.joint,
      rayJoint: joint,
      share: pivot.share / rotating.slice(index).reduce((sum, { share }) => sum + share, 0),
    }));
    if (options.pole !== undefined && upAxis === undefined)
      throw rig.error('it has a pole but no axis to roll toward it. Give `upAxis`.');
    return {
      wgsl,
      writes: pivots.map((pivot) => pivot.joint),
      rotationOnly: true,
      settings: {
        origin: rig.vector('origin', origin),
        axis: rig.direction('axis', axis),
        upAxis: upAxis === undefined ? undefined : rig.direction('upAxis', upAxis),
        up: rig.up,
        // Pivots rotate about different points, so their angles can add up to more than π.
        maxAngle:
          rig.number('maxAngle', maxAngle, 0, Math.PI) === Math.PI ? Math.PI * pivots.length : maxAngle,
      },
      lists: { Pivot: pivots },
      targets: [
        { name: 'target', default: options.target },
        { name: 'pole', default: options.pole },
      ],
    };
  },
});

function boneAxis({ skeleton }: ModifierRig, joint: number): ArrayLike<number> {
  const child = skeleton.parents.indexOf(joint);
  const offset = skeleton.rest.translations.subarray(child * 3, child * 3 + 3);
  return child >= 0 && offset.some(Boolean) ? offset : [0, 1, 0];
}
