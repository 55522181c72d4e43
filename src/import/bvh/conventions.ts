// BVH leaves two things unspecified, and exporters differ. These functions infer them from a file's numbers.
import type { BvhJoint, Hierarchy } from './hierarchy.js';
import type { Motion } from './motion.js';

/** With fewer joints or frames, a reference pose cannot be told from a fast move. */
const MIN_JOINTS = 15;
const FRAMES_COMPARED = 10;
/**
 * The first frame's step must be this many times each later step, and at least `MIN_JUMP` degrees over all channels.
 */
const JUMP_RATIO = 5;
const MIN_JUMP = 120;

/**
 * Whether frame 0 is a reference pose, such as the T-pose that converters put before the motion: it is mostly
 * zeros, and far from frame 1.
 */
export function startsWithReferencePose(
  { joints }: Hierarchy,
  { frameCount, columns, values }: Motion,
): boolean {
  if (joints.length < MIN_JOINTS || frameCount < FRAMES_COMPARED + 2) return false;
  const angles = joints.flatMap(({ channels }) => channels.filter(({ kind }) => kind === 'rotation'));
  const stepAfter = (frame: number): number =>
    angles.reduce((sum, { column }) => {
      const change =
        Math.abs(values[(frame + 1) * columns + column] - values[frame * columns + column]) % 360;
      return sum + Math.min(change, 360 - change);
    }, 0);
  const laterSteps = Array.from({ length: FRAMES_COMPARED }, (_, step) => stepAfter(step + 1));
  const zeros = angles.filter(({ column }) => Math.abs(values[column]) < 0.01).length;
  return (
    zeros >= angles.length / 2 && stepAfter(0) > Math.max(MIN_JUMP, JUMP_RATIO * Math.max(...laterSteps))
  );
}

/**
 * Whether position channels already hold the joints' offsets, as Blender and MotionBuilder write them. Other
 * programs write a displacement from the offset. Confusing the two doubles or collapses the bones.
 */
export function positionsIncludeOffsets({ joints }: Hierarchy, { values }: Motion): boolean {
  const positions = (joint: BvhJoint): { value: number; offset: number }[] =>
    joint.channels
      .filter(({ kind }) => kind === 'position')
      .map(({ axis, column }) => ({ value: values[column], offset: joint.offset[axis] }));
  const ofBones = joints.filter(({ parent }) => parent >= 0).flatMap(positions);
  const boneLengths = ofBones.reduce((sum, { offset }) => sum + Math.abs(offset), 0);
  if (boneLengths > 0)
    return ofBones.reduce((sum, { value, offset }) => sum + Math.abs(value - offset), 0) < boneLengths / 4;

  // Only the root moves. If its offset and its channel are both at hip height, the channel includes the offset.
  const reach: number[] = [];
  for (const { parent, offset } of joints) reach.push(parent < 0 ? 0 : reach[parent] + Math.hypot(...offset));
  const longest = reach.reduce((a, b) => Math.max(a, b));
  const [height] = positions(joints[0]).sort((a, b) => Math.abs(b.offset) - Math.abs(a.offset));
  return (
    joints.length >= MIN_JOINTS &&
    height !== undefined &&
    Math.abs(height.offset) > longest / 2 &&
    Math.abs(height.value / height.offset - 1) < 0.5
  );
}
