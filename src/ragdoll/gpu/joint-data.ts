// In: a ragdoll's driven joints. Out: the buffers that shaders/ragdoll/driven-joints.wgsl and the overlay declare.
import type { PaletteLayout } from '../../bake/rig/palette-layout.js';
import { Vec4Writer } from '../../bake/rig/vec4-writer.js';
import { mat4d } from '../../common/math/index.js';
import { NO_JOINT, type JointCoder } from '../../modifiers/stack/pack-values.js';
import { nearestDriven } from '../driven-joints.js';
import type { RagdollSetup } from '../setup.js';

const DRIVEN_JOINT_WORDS = 36;

export interface JointData {
  readonly drivenJoints: Uint32Array<ArrayBuffer>;
  /** The palette entries that move with each driven joint, its own among them. */
  readonly followers: Uint32Array<ArrayBuffer>;
}

/** The length of the shaders' arrays of driven joints. Few lengths mean that few skeletons need pipelines of their own. */
export function drivenCapacity({ driven }: RagdollSetup): number {
  return Math.ceil(driven.length / 8) * 8;
}

/** @param liveJointOf A joint's index in the modifier stack if the ragdoll poses it there, and otherwise `NO_JOINT`. */
export function packJoints(setup: RagdollSetup, layout: PaletteLayout, liveJointOf: JointCoder): JointData {
  const { rig, driven } = setup;
  const nearest = nearestDriven(
    rig.skeleton,
    driven.map(({ joint }) => joint),
  );
  const root = nearest[setup.model.bodies[0].joint];
  const followers: number[] = [];
  const out = new Vec4Writer().integers([driven.length, root, 0, 0]);
  driven.forEach(({ joint, parent, body, isBetween, isFree }, index) => {
    const firstFollower = followers.length;
    // The pose kernel builds on what the stack has posed, so a joint of the stack has no followers.
    if (liveJointOf(joint) === NO_JOINT)
      layout.entries.forEach((entry, at) => nearest[entry.joint] === index && followers.push(at));
    const inverseRest = mat4d.inverse(rig.restMatrix(joint));
    out.integers([joint, parent, body, Number(isBetween)]);
    out.integers([Number(isFree), liveJointOf(joint), firstFollower, followers.length]);
    out.floats([...rig.restPosition(joint), 0]);
    out.affine(inverseRest).affine(mat4d.multiply(layout.frames[joint].bind, inverseRest));
  });
  const drivenJoints = new Uint32Array(4 + drivenCapacity(setup) * DRIVEN_JOINT_WORDS);
  drivenJoints.set(out.words);
  return { drivenJoints, followers: Uint32Array.from([...followers, 0]) };
}
