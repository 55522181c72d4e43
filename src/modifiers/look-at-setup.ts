import { vec3d } from 'wgpu-matrix';
import wgsl from '../../shaders/modifiers/look-at.wgsl?raw';
import { checkNumbers } from '../common/check.js';
import { bodyAxes, unit } from './body-axes.js';
import type { LookAtOptions } from './look-at.js';
import { humanoidShares, sharesAlongChain } from './shares.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

const EYE_ROUNDS = 5;

export function setUp(options: LookAtOptions, rig: ModifierRig): ModifierSetup {
  const { joints = humanoidShares(rig, 'joints', { Neck: 0.4, Head: 0.6 }), eyeOffset = [0, 0, 0] } = options;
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
    turnsOnly: true,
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
}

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
