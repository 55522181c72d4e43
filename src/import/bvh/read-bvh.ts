// BVH to a skeleton and one clip, in the file's own units and axes.
import { TRACK_WIDTH, type Track } from '../../assets/clip.js';
import { buildSkeleton } from '../../assets/build-skeleton.js';
import { uniqueNames } from '../../common/unique-names.js';
import type { FileContents } from '../file-contents.js';
import type { LoadJob } from '../load-job.js';
import type { LoadOptions } from '../load-options.js';
import { BvhText } from './bvh-text.js';
import { positionsIncludeOffsets, startsWithReferencePose } from './conventions.js';
import { readHierarchy, type BvhChannel, type BvhJoint } from './hierarchy.js';
import { readMotion, type Motion } from './motion.js';

const PATHS = [
  ['position', 'translation'],
  ['rotation', 'rotation'],
  ['scale', 'scale'],
] as const;
const FRAMES_PER_RANGE = 2048;

export async function readBvh(job: LoadJob, bytes: Uint8Array, options: LoadOptions): Promise<FileContents> {
  const text = new BvhText(job, bytes);
  await job.pause();
  const hierarchy = await readHierarchy(text);
  const motion = await readMotion(text, hierarchy);
  const { joints } = hierarchy;
  const { frameCount, frameTime } = motion;

  const firstFrame = !options.keepFirstFrame && startsWithReferencePose(hierarchy, motion) ? 1 : 0;
  if (firstFrame > 0) {
    job.warn(
      'The first frame is a reference pose. It became the rest pose, and the clip holds the second in its place.',
    );
  }
  const addsOffsets = !positionsIncludeOffsets(hierarchy, motion);
  const names = nameJoints(joints);
  const skeleton = buildSkeleton({
    name: job.name,
    joints: joints.map(({ parent, offset, channels }, joint) => {
      const rotation = Float32Array.of(0, 0, 0, 1);
      if (firstFrame > 0) writeRotation(ofKind(channels, 'rotation'), motion, 0, rotation, 0);
      return { name: names[joint], parent, translation: offset, rotation };
    }),
  });

  const times = new Float32Array(frameCount - firstFrame);
  for (let key = 0; key < times.length; key++)
    times[key] = key + firstFrame === 0 ? 0 : (key + firstFrame) * frameTime;
  const tracks: Track[] = [];
  for (const [target, joint] of joints.entries()) {
    for (const [kind, path] of PATHS) {
      const channels = ofKind(joint.channels, kind);
      if (channels.length === 0 || frameCount === 0) continue;
      job.spend('keys', times.length);
      const values = new Float32Array(times.length * TRACK_WIDTH[path]);
      const base = kind === 'scale' ? [1, 1, 1] : joint.offset;
      const isAdded = kind === 'position' && addsOffsets;
      await job.inRanges(times.length, FRAMES_PER_RANGE, (start, end) => {
        for (let key = start; key < end; key++) {
          const frame = key + firstFrame;
          if (kind === 'rotation') {
            writeRotation(channels, motion, frame, values, key * 4);
            continue;
          }
          values.set(base, key * 3);
          for (const { axis, column } of channels) {
            values[key * 3 + axis] =
              motion.values[frame * motion.columns + column] + (isAdded ? base[axis] : 0);
          }
        }
      });
      tracks.push({ path, target, interpolation: 'linear', times, values });
    }
    job.report('parsing', 0.7 + (0.29 * target) / joints.length);
  }
  const name = job.name.replace(/(.)\.bvh$/i, '$1');
  const clip = { name, skeleton, duration: times.at(-1) ?? 0, tracks, events: [], markers: [] };
  return { skeleton, meshes: [], clips: [clip] };
}

function ofKind(channels: readonly BvhChannel[], kind: BvhChannel['kind']): BvhChannel[] {
  return channels.filter((channel) => channel.kind === kind);
}

/** The file's own names come first, so that a generated name never displaces them. */
function nameJoints(joints: readonly BvhJoint[]): string[] {
  const order = [...joints.keys()].sort((a, b) => Number(!joints[a].name) - Number(!joints[b].name));
  const wanted = order.map((joint) => {
    const { name, parent, isEndSite } = joints[joint];
    return name || (isEndSite && joints[parent].name ? `${joints[parent].name}_End` : `joint_${joint}`);
  });
  const names = new Array<string>(joints.length);
  uniqueNames(wanted).forEach((name, index) => (names[order[index]] = name));
  return names;
}

/** The product of the channels' rotations, the first outermost. Its sign puts it in the previous key's hemisphere. */
function writeRotation(
  channels: readonly BvhChannel[],
  motion: Motion,
  frame: number,
  out: Float32Array,
  at: number,
): void {
  const q = [0, 0, 0, 1];
  for (const { axis, column } of channels) {
    const half = (motion.values[frame * motion.columns + column] * Math.PI) / 360;
    const sin = Math.sin(half);
    const cos = Math.cos(half);
    const next = (axis + 1) % 3;
    const last = (axis + 2) % 3;
    const along = q[axis];
    const across = q[next];
    q[axis] = along * cos + q[3] * sin;
    q[3] = q[3] * cos - along * sin;
    q[next] = across * cos + q[last] * sin;
    q[last] = q[last] * cos - across * sin;
  }
  let dot = 0;
  if (at > 0) for (let i = 0; i < 4; i++) dot += q[i] * out[at - 4 + i];
  for (let i = 0; i < 4; i++) out[at + i] = dot < 0 ? -q[i] : q[i];
}
