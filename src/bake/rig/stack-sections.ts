// The sections of a rig buffer that only the modifier stack's kernels read.
import { CHANNEL } from '../clips/table-layout.js';
import { JOINT_FLAG } from './rig-data.js';
import type { Vec4Writer } from './vec4-writer.js';

/**
 * Returns fields of the shaders' `Frame`.
 *
 * @param varying By joint: a bit for each channel that some clip moves.
 */
export function writeStackSections(
  out: Vec4Writer,
  parents: Int32Array,
  varying: Uint8Array,
  stackJoints: readonly number[],
  masks: readonly Float32Array[],
): Record<string, number> {
  const stackJointsAt = out.align();
  writeStackJoints(out, parents, stackJoints, masks);
  const stackVectorsAt = out.align();
  writeStackVectors(out, varying, stackJoints);
  return { stackJointsAt, stackVectorsAt, stackVectorCount: out.align() - stackVectorsAt };
}

/** Each as: the joint, flagged as in a step; its parent; and the index of the next joint with other weights in the masks. */
function writeStackJoints(
  out: Vec4Writer,
  parents: Int32Array,
  stackJoints: readonly number[],
  masks: readonly Float32Array[],
): void {
  let runEnd = 0;
  stackJoints.forEach((joint, index) => {
    const agrees = (other: number): boolean => masks.every((mask) => mask[other] === mask[joint]);
    if (runEnd === index) runEnd++;
    while (runEnd < stackJoints.length && agrees(stackJoints[runEnd])) runEnd++;
    const flags = parents[stackJoints[index + 1]] === joint ? 0 : JOINT_FLAG.endsChain;
    out.integers([joint | flags, parents[joint], runEnd, 0]);
  });
}

/** The translations and scales that move, among the joints of the stack. Each is: joint, channel, index in the stack. */
function writeStackVectors(out: Vec4Writer, varying: Uint8Array, stackJoints: readonly number[]): void {
  stackJoints.forEach((joint, index) => {
    for (const channel of [CHANNEL.translation, CHANNEL.scale])
      if (varying[joint] & (1 << channel)) out.integers([joint, channel, index, 0]);
  });
}
