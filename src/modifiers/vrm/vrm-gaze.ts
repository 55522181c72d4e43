import wgsl from '../../../shaders/modifiers/vrm/vrm-gaze.wgsl?raw';
import type { VrmLookAt } from '../../assets/vrm.js';
import { vec3d } from '../../common/math/index.js';
import { defineModifier, type ModifierOptions, type StructValues } from '../stack/define-modifier.js';

/** Rotates a VRM's eye bones toward the target. Without a target, the eyes are left as animated. */
export const vrmGaze = /* @__PURE__ */ defineModifier<ModifierOptions & { lookAt: VrmLookAt }>({
  kind: 'vrmGaze',
  options: ['lookAt'],
  setup({ lookAt: { offset, inner, outer, up, down } }, rig) {
    const { humanoid, parents } = rig.skeleton;
    // A loaded VRM of either version faces +Z.
    const facingIn = (joint: number): StructValues => ({
      left: vec3d.normalize(rig.toJointSpace(joint, [1, 0, 0])),
      up: vec3d.normalize(rig.toJointSpace(joint, [0, 1, 0])),
    });
    const head = rig.joint('humanoid:Head');
    const eyes = [
      { joint: humanoid.get('LeftEye') ?? -1, left: { ...outer }, right: { ...inner } },
      { joint: humanoid.get('RightEye') ?? -1, left: { ...inner }, right: { ...outer } },
    ].flatMap((eye) => (eye.joint < 0 ? [] : { ...eye, facing: facingIn(parents[eye.joint]) }));
    return {
      wgsl,
      writes: eyes.map(({ joint }) => joint),
      settings: { head, origin: offset, facing: facingIn(head), up: { ...up }, down: { ...down } },
      rotationOnly: true,
      lists: { Eye: eyes },
      targets: [{ name: 'target' }],
    };
  },
});
