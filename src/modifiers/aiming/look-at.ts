import { vec3d } from 'wgpu-matrix';
import wgsl from '../../../shaders/modifiers/aiming/look-at.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkNumbers } from '../../common/check.js';
import { bodyAxes, unit, type BodyAxesOptions } from '../body-axes.js';
import { humanoidShares, sharesAlongChain, type JointShares } from '../joint-shares.js';
import { defineModifier, type ModifierOptions, type TargetOption } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

export interface LookAtOptions extends ModifierOptions, BodyAxesOptions {
  /** The joints that turn, and their shares. The one farthest out looks. Default `{ Neck: 0.4, Head: 0.6 }`. */
  joints?: JointShares;
  /** For characters that are given none. Default: none, and the head is left as animated. */
  target?: TargetOption;
  /** From the head's joint to between its eyes, in model space at rest. Default none. */
  eyeOffset?: ArrayLike<number>;
  /** Radians to either side, or `[least, most]` with left positive, from the first joint's parent. Default π/2. */
  yaw?: number | readonly [number, number];
  /** The same, with up positive. Default π/3. */
  pitch?: number | readonly [number, number];
  /** Seconds to go half the way: after a target that moves, and when one is set or cleared. Default 0. */
  smoothing?: number;
}

const EYE_ROUNDS = 5;

/**
 * Turns a head toward a target, within limits and without tipping it sideways. The neck and spine can take a share.
 *
 * @example
 * lookAt({ joints: { Chest: 1, Neck: 2, Head: 3 }, yaw: 1.2, smoothing: 0.1 });
 * crowd.modifier('lookAt').setTarget(crowd.ids(), cameraPosition);
 */
export const lookAt = /* @__PURE__ */ defineModifier<LookAtOptions, WithVectors<LookAtOptions>>({
  kind: 'lookAt',
  options: ['joints', 'target', 'eyeOffset', 'forward', 'up', 'yaw', 'pitch', 'smoothing'],
  setup(options, rig) {
    const { joints = humanoidShares(rig, 'joints', { Neck: 0.4, Head: 0.6 }), eyeOffset = [0, 0, 0] } =
      options;
    const shares = sharesAlongChain(rig, 'joints', joints);
    const head = shares[shares.length - 1].joint;
    const base = rig.skeleton.parents[shares[0].joint];
    const axes = bodyAxes(rig, options);
    const yaw = angleRange(rig, 'yaw', options.yaw ?? Math.PI / 2, Math.PI);
    const pitch = angleRange(rig, 'pitch', options.pitch ?? Math.PI / 3, Math.PI / 2);
    const eye = rig.toJointSpace(head, rig.vector('eyeOffset', eyeOffset));
    const smoothing = rig.number('smoothing', options.smoothing ?? 0, 0);

    // A base with non-uniform scale skews the axes, so they are set square again.
    const forward = unit(rig.toJointSpace(base, axes.forward));
    const across = unit(vec3d.cross(rig.toJointSpace(base, axes.up), forward));
    const side = Math.sign(vec3d.dot(across, rig.toJointSpace(base, axes.left)));
    let turned = 0;
    return {
      wgsl,
      writes: shares.map(({ joint }) => joint),
      rotationOnly: true,
      state: smoothing > 0 ? 1 : 0,
      settings: {
        base,
        head,
        forward,
        left: vec3d.scale(across, side),
        up: vec3d.cross(forward, across),
        gaze: rig.toJointSpace(head, axes.forward),
        eye,
        least: [yaw[0], pitch[0]],
        most: [yaw[1], pitch[1]],
        smoothing,
        eyeRounds: eye.some(Boolean) ? EYE_ROUNDS : 1,
      },
      constants: { hasRigidJoints: rig.chain(shares[0].joint, head).length > shares.length },
      lists: { Bend: shares.slice(0, -1).map(({ joint, share }) => ({ joint, share: (turned += share) })) },
      targets: [{ name: 'target', default: options.target }],
    };
  },
});

function angleRange(
  rig: ModifierRig,
  what: string,
  given: number | readonly number[],
  most: number,
): number[] {
  if (typeof given === 'number') return [-rig.number(what, given, 0, most), given];
  checkNumbers(rig.operation, what, given, 2);
  return [
    rig.number(`${what}[0]`, given[0], -most, most),
    rig.number(`${what}[1]`, given[1], given[0], most),
  ];
}
