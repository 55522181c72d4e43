import wgsl from '../../../shaders/modifiers/aiming/look-at.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkNumbers } from '../../common/check.js';
import { vec3d } from '../../common/math/index.js';
import { givenName } from '../../common/renamed-option.js';
import { bodyAxes, type BodyAxesOptions } from '../body-axes.js';
import { humanoidShares, sharesAlongChain, type JointShares } from '../joint-shares.js';
import { defineModifier, type ModifierOptions, type TargetOption } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

export interface LookAtOptions extends ModifierOptions, BodyAxesOptions {
  /** The joints that rotate, and their shares. The outermost joint is the head. Default `{ Neck: 0.4, Head: 0.6 }`. */
  joints?: JointShares;
  /** The target for characters that have none of their own. Default: none, and the head is left as animated. */
  target?: TargetOption;
  /** From the head's joint to between its eyes, in model space at rest. Default none. */
  eyeOffset?: ArrayLike<number>;
  /** Radians to either side, or `[min, max]` with left positive, from the first joint's parent. Default π/2. */
  yaw?: number | readonly [number, number];
  /** Like `yaw`, with up positive. Default π/3. */
  pitch?: number | readonly [number, number];
  /** Seconds in which the gaze closes half of the gap when its target moves, is set or is cleared. Default 0. */
  halfLife?: number;
  /** @deprecated Use `halfLife`, which means the same. */
  smoothing?: number;
}

const EYE_ITERATIONS = 5;

/**
 * Rotates a head toward a target, within limits and without tipping it sideways. The neck and spine can take a share.
 *
 * @example
 * lookAt({ joints: { Chest: 1, Neck: 2, Head: 3 }, yaw: 1.2, halfLife: 0.1 });
 * crowd.modifier('lookAt').setTarget(crowd.ids(), cameraPosition);
 */
export const lookAt = /* @__PURE__ */ defineModifier<LookAtOptions, WithVectors<LookAtOptions>>({
  kind: 'lookAt',
  options: ['joints', 'target', 'eyeOffset', 'forward', 'up', 'yaw', 'pitch', 'halfLife', 'smoothing'],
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
    const halfLifeName = givenName(rig.operation, options, 'halfLife', 'smoothing');
    const halfLife = rig.number(halfLifeName, options[halfLifeName] ?? 0, 0);

    // A base with non-uniform scale skews the axes, so they are made orthogonal again.
    const forward = vec3d.normalize(rig.toJointSpace(base, axes.forward));
    const across = vec3d.normalize(vec3d.cross(rig.toJointSpace(base, axes.up), forward));
    const side = Math.sign(vec3d.dot(across, rig.toJointSpace(base, axes.left)));
    let total = 0;
    return {
      wgsl,
      writes: shares.map(({ joint }) => joint),
      rotationOnly: true,
      state: halfLife > 0 ? 1 : 0,
      settings: {
        base,
        head,
        forward,
        left: vec3d.scale(across, side),
        up: vec3d.cross(forward, across),
        gaze: rig.toJointSpace(head, axes.forward),
        eye,
        minAngles: [yaw[0], pitch[0]],
        maxAngles: [yaw[1], pitch[1]],
        halfLife,
        eyeIterations: eye.some(Boolean) ? EYE_ITERATIONS : 1,
      },
      constants: { hasRigidJoints: rig.chain(shares[0].joint, head).length > shares.length },
      lists: { Bend: shares.slice(0, -1).map(({ joint, share }) => ({ joint, share: (total += share) })) },
      targets: [{ name: 'target', default: options.target }],
    };
  },
});

function angleRange(
  rig: ModifierRig,
  what: string,
  given: number | readonly number[],
  limit: number,
): number[] {
  if (typeof given === 'number') return [-rig.number(what, given, 0, limit), given];
  checkNumbers(rig.operation, what, given, 2);
  return [
    rig.number(`${what}[0]`, given[0], -limit, limit),
    rig.number(`${what}[1]`, given[1], given[0], limit),
  ];
}
