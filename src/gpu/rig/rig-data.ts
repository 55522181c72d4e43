// In: a character, its masks and the clips in use. Out: the buffer that shaders/rig.wgsl and pose.wgsl read.
import { mat4d } from 'wgpu-matrix';
import { localMatrix } from '../../assets/pose.js';
import { entryCount, type PackedClip } from '../clips/pack-clip.js';
import { CHANNEL, MORPHS_PER_ENTRY } from '../clips/table-layout.js';
import { cutIntoChains } from './chains.js';
import type { CharacterShape } from './character-shape.js';
import { includeExtents, jointReach, restExtents } from './joint-extents.js';
import { RECORD, type PaletteLayout } from './palette-layout.js';

export interface RigSource {
  readonly shape: CharacterShape;
  readonly layout: PaletteLayout;
  readonly masks: readonly Float32Array[];
  readonly hasAdditive: boolean;
  /** Joints whose palette entries a stage writes before the pose kernel runs. */
  readonly stagedJoints: ReadonlySet<number>;
}

export interface RigData {
  readonly words: Uint32Array<ArrayBuffer>;
  /** Fields of the shaders' `Frame`. */
  readonly sections: Readonly<Record<string, number>>;
  /** No blend of the clips puts a vertex or a joint farther from the model's origin. */
  readonly boundsRadius: number;
}

const LARGEST_FLOAT = 3e38;

/** @param clips By clip id, each with its table's address. */
export function buildRig(
  source: RigSource,
  clips: readonly { table: PackedClip; address: number }[],
): RigData {
  const { shape, layout, masks, stagedJoints } = source;
  const { skeleton } = shape;
  const { jointCount, parents, rest } = skeleton;

  const varying = new Uint8Array(entryCount(skeleton));
  const extents = restExtents(skeleton);
  for (const { table } of clips) {
    table.channels.forEach((bits, entry) => (varying[entry] |= bits));
    includeExtents(extents, table.extents);
  }
  if (source.hasAdditive) {
    // An additive layer can put one clip's offset from rest on top of another's.
    const restScales = restExtents(skeleton).scale;
    extents.offset.forEach((_, joint) => {
      extents.offset[joint] += extents.travel[joint];
      extents.scale[joint] += extents.scale[joint] - restScales[joint];
    });
  }
  const { parentScale, reach, radius } = jointReach(
    parents,
    extents,
    (joint, scale) => shape.flesh[joint] * scale,
  );
  const importance = reach.map((length, joint) =>
    Math.min(length + extents.travel[joint] * parentScale[joint], LARGEST_FLOAT),
  );
  const chains = cutIntoChains(parents, importance, stagedJoints);
  const steps = chains.flatMap((chain) => chain.joints);

  const out = new Vec4Writer();
  for (let joint = 0; joint < jointCount; joint++) {
    out.floats(rest.translations.subarray(joint * 3, joint * 3 + 3)).integers([varying[joint]]);
    out.floats(rest.rotations.subarray(joint * 4, joint * 4 + 4));
    out.floats(rest.scales.subarray(joint * 3, joint * 3 + 3)).align();
    out.affine(layout.entries[joint].inverseBind).affine(layout.binds[joint]);
  }

  const chainsAt = out.align();
  let stepEnd = 0;
  for (const { parent, joints, importance } of chains) {
    out.integers([parent, (stepEnd += joints.length)]).floats([Math.min(importance, LARGEST_FLOAT), 0]);
  }
  const stepsAt = out.align();
  out.integers(steps);

  // A follower per step, for when its chain is left at rest; then one per further palette entry.
  const followersAt = out.align();
  const follower = (entry: number, leader: number, toLeader: ArrayLike<number>): void => {
    const offset = mat4d.multiply(toLeader as number[], layout.entries[entry].inverseBind as number[]);
    out.integers([entry, leader, 0, 0]).affine(offset);
  };
  for (const joint of steps) {
    const leader = Math.max(parents[joint], 0);
    follower(joint, leader, mat4d.multiply(layout.binds[leader], localMatrix(rest, joint, mat4d.create())));
  }
  const further = layout.entries.slice(jointCount);
  further.forEach(({ joint }, index) => follower(jointCount + index, joint, layout.binds[joint]));

  // Each as entry, channel, and where in the record the blended value goes.
  const vectorsAt = out.align();
  varying.forEach((bits, entry) => {
    if (entry >= jointCount)
      out.integers([entry, CHANNEL.translation, RECORD.morphs + entry - jointCount, 0]);
    else if (!stagedJoints.has(entry)) {
      for (const channel of [CHANNEL.translation, CHANNEL.scale]) {
        if (bits & (1 << channel)) out.integers([entry, channel, layout.matricesAt + entry * 3 + channel, 0]);
      }
    }
  });

  const masksAt = out.align();
  const maskStride = jointCount + (varying.length - jointCount) * MORPHS_PER_ENTRY;
  for (const mask of masks) out.floats(mask).floats(new Float32Array(maskStride - mask.length));
  const clipsAt = out.align();
  out.integers(clips.map(({ address }) => address)).align();

  return {
    words: Uint32Array.from(out.words),
    boundsRadius: radius,
    sections: {
      jointCount,
      chainsAt,
      chainCount: chains.length,
      stepsAt,
      followersAt,
      followerCount: steps.length + further.length,
      vectorsAt,
      vectorCount: masksAt - vectorsAt,
      masksAt,
      maskStride,
      clipsAt,
    },
  };
}

class Vec4Writer {
  readonly words: number[] = [];

  integers(values: Iterable<number>): this {
    for (const value of values) this.words.push(value);
    return this;
  }

  floats(values: ArrayLike<number>): this {
    return this.integers(new Uint32Array(Float32Array.from(values).buffer));
  }

  /** The top three rows of a column-major 4x4. */
  affine(matrix: ArrayLike<number>): this {
    return this.floats(mat4d.transpose(matrix as number[]).subarray(0, 12));
  }

  /** Pads to a whole vec4, and returns how many there are. */
  align(): number {
    while (this.words.length % 4 !== 0) this.words.push(0);
    return this.words.length / 4;
  }
}
