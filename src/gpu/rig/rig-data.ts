// In: a character, its masks and the clips in use. Out: the buffer that shaders/rig.wgsl and pose.wgsl read.
import { mat4d, quatd, vec3d } from 'wgpu-matrix';
import { localMatrix } from '../../assets/pose.js';
import { entryCount, type PackedClip } from '../clips/pack-clip.js';
import { CHANNEL, MORPHS_PER_ENTRY } from '../clips/table-layout.js';
import { bindRotation, NO_BIND, type BindFrame } from './bind-frame.js';
import { cutIntoChains, type Chain } from './chains.js';
import type { CharacterShape } from './character-shape.js';
import { includeExtents, jointReach, restExtents, type JointExtents } from './joint-extents.js';
import { RECORD, type PaletteLayout } from './palette-layout.js';
import { Vec4Writer } from './vec4-writer.js';

export interface RigSource {
  readonly shape: CharacterShape;
  readonly layout: PaletteLayout;
  readonly masks: readonly Float32Array[];
  readonly hasAdditive: boolean;
  /** Joints whose palette entries a stage writes before the pose kernel runs. */
  readonly stagedJoints: ReadonlySet<number>;
  /** Joints that animation LOD must never leave at rest, because something hangs on them. */
  readonly pinnedJoints: ReadonlySet<number>;
}

export interface RigData {
  readonly words: Uint32Array<ArrayBuffer>;
  /** Fields of the shaders' `Frame`. */
  readonly sections: Readonly<Record<string, number>>;
  /** No blend of the clips puts a vertex or a joint farther from the model's origin. */
  readonly boundsRadius: number;
  /** Per joint, the most that it is ever scaled, in model space. */
  readonly jointScales: Float64Array;
  /** Whether the pose kernel meets a joint whose scale moves or is uneven. */
  readonly stretches: boolean;
}

/**
 * Above a joint's number in a step: its translation moves; its scale moves or is uneven.
 * In place of a chain's parent: the joint before.
 */
export const JOINT_FLAG = { moves: 1 << 16, stretches: 1 << 17, posedLast: 1 << 18 } as const;

const LARGEST_FLOAT = 3e38;
/** Relative. Exporters leave about this much noise in a scale that is meant to be even. */
const EVEN_SCALE_NOISE = 1e-5;
const NO_PARENT = -1;

/** @param clips By clip id, each with its table's address. */
export function buildRig(
  source: RigSource,
  clips: readonly { table: PackedClip; address: number }[],
): RigData {
  const { shape, masks, stagedJoints, pinnedJoints } = source;
  const { jointCount, parents } = shape.skeleton;
  const varying = new Uint8Array(entryCount(shape.skeleton));
  for (const { table } of clips) table.channels.forEach((bits, entry) => (varying[entry] |= bits));

  const extents = blendedExtents(
    source,
    clips.map(({ table }) => table),
  );
  const { parentScale, reach, radius } = jointReach(
    parents,
    extents,
    (joint, scale) => shape.flesh[joint] * scale,
  );
  const importance = reach.map((length, joint) =>
    pinnedJoints.has(joint)
      ? LARGEST_FLOAT
      : Math.min(length + extents.travel[joint] * parentScale[joint], LARGEST_FLOAT),
  );
  const chains = cutIntoChains(parents, importance, stagedJoints);
  const steps = chains
    .flatMap(({ joints }) => joints)
    .map((joint) => ({ joint, flags: stepFlags(source, joint, varying[joint]) }));

  const out = new Vec4Writer();
  for (let joint = 0; joint < jointCount; joint++) writeJoint(out, source, joint, varying[joint]);

  const chainsAt = out.align();
  writeChains(out, chains, steps);
  const stepsAt = out.align();
  for (const step of steps) writeStep(out, source, step);
  const followersAt = out.align();
  writeFollowers(out, source, steps);
  const vectorsAt = out.align();
  writeVectors(out, source, steps);

  const masksAt = out.align();
  const maskStride = jointCount + (varying.length - jointCount) * MORPHS_PER_ENTRY;
  for (const mask of masks) out.floats(mask).floats(new Float32Array(maskStride - mask.length));
  const clipsAt = out.align();
  out.integers(clips.map(({ address }) => address)).align();

  const counts = {
    jointCount,
    chainCount: stepsAt - chainsAt,
    followerCount: (vectorsAt - followersAt) / 4,
    vectorCount: masksAt - vectorsAt,
  };
  return {
    words: Uint32Array.from(out.words),
    sections: { ...counts, chainsAt, stepsAt, followersAt, vectorsAt, masksAt, maskStride, clipsAt },
    boundsRadius: radius,
    jointScales: parentScale.map((scale, joint) => scale * extents.scale[joint]),
    stretches: steps.some(({ flags }) => flags & JOINT_FLAG.stretches),
  };
}

interface Step {
  readonly joint: number;
  readonly flags: number;
}

function blendedExtents({ shape, hasAdditive }: RigSource, tables: readonly PackedClip[]): JointExtents {
  const extents = restExtents(shape.skeleton);
  const restScales = extents.scale.slice();
  for (const table of tables) includeExtents(extents, table.extents);
  // An additive layer can put one clip's offset from rest on top of another's.
  for (let joint = 0; hasAdditive && joint < restScales.length; joint++) {
    extents.offset[joint] += extents.travel[joint];
    extents.scale[joint] += extents.scale[joint] - restScales[joint];
  }
  return extents;
}

function restOf(
  { shape }: RigSource,
  joint: number,
): Record<'translation' | 'rotation' | 'scale', Float32Array> {
  const { translations, rotations, scales } = shape.skeleton.rest;
  return {
    translation: translations.subarray(joint * 3, joint * 3 + 3),
    rotation: rotations.subarray(joint * 4, joint * 4 + 4),
    scale: scales.subarray(joint * 3, joint * 3 + 3),
  };
}

function framesOf({ shape, layout }: RigSource, joint: number): { parent: BindFrame; own: BindFrame } {
  return { parent: layout.frames[shape.skeleton.parents[joint]] ?? NO_BIND, own: layout.frames[joint] };
}

function stepFlags(source: RigSource, joint: number, varying: number): number {
  const { scale } = restOf(source, joint);
  const isUneven = scale.some((value) => Math.abs(value - scale[0]) > EVEN_SCALE_NOISE * Math.abs(scale[0]));
  return (
    (varying & (1 << CHANNEL.translation) ? JOINT_FLAG.moves : 0) |
    (varying & (1 << CHANNEL.scale) || isUneven ? JOINT_FLAG.stretches : 0)
  );
}

function writeJoint(out: Vec4Writer, source: RigSource, joint: number, varying: number): void {
  const { translation, rotation, scale } = restOf(source, joint);
  const { parent, own } = framesOf(source, joint);
  out.floats(translation).integers([varying]).floats(rotation).floats(scale).align();
  out.affine(own.inverseBind).affine(own.bind);
  out.floats(bindRotation(Float64Array.from(rotation), parent, own));
  out.floats(quatd.conjugate(parent.rotation)).floats(own.rotation);
}

/** Each as: its parent, one past its last step, its importance, and its first joint if that one's translation moves. */
function writeChains(out: Vec4Writer, chains: readonly Chain[], steps: readonly Step[]): void {
  const moves = (step: number): boolean => (steps[step].flags & JOINT_FLAG.moves) !== 0;
  let step = 0;
  for (const { parent, joints, importance } of chains) {
    const end = step + joints.length;
    for (let above = parent; step < end; above = JOINT_FLAG.posedLast) {
      const mover = moves(step) ? steps[step].joint : NO_PARENT;
      do step++;
      while (step < end && !moves(step));
      out
        .integers([above, step])
        .floats([Math.min(importance, LARGEST_FLOAT)])
        .integers([mover]);
    }
  }
}

function writeStep(out: Vec4Writer, source: RigSource, { joint, flags }: Step): void {
  const { translation, scale } = restOf(source, joint);
  const { parent, own } = framesOf(source, joint);
  const evenScale = flags & JOINT_FLAG.stretches ? 1 : (scale[0] + scale[1] + scale[2]) / 3;
  out.floats(vec3d.transformMat4(translation, parent.bind)).integers([joint | flags]);
  out.floats(mat4d.getTranslation(own.bind)).floats([(evenScale * parent.scale) / own.scale]);
}

/** One per step, for when its chain is left at rest; then one per further palette entry. */
function writeFollowers(out: Vec4Writer, { shape, layout }: RigSource, steps: readonly Step[]): void {
  const { parents, rest, jointCount } = shape.skeleton;
  const follow = (entry: number, leader: number, inLeader: Float64Array): void => {
    const toEntry = mat4d.multiply(inLeader, layout.entries[entry].inverseBind as number[]);
    out.integers([entry, leader, 0, 0]).affine(mat4d.multiply(layout.frames[leader].bind, toEntry));
  };
  for (const { joint } of steps)
    follow(joint, Math.max(parents[joint], 0), localMatrix(rest, joint, mat4d.create()));
  for (let entry = jointCount; entry < layout.entries.length; entry++)
    follow(entry, layout.entries[entry].joint, mat4d.identity());
}

/** Each as: table entry, channel, where in the record the blended value goes, and the joint whose bind applies to it. */
function writeVectors(out: Vec4Writer, { shape, layout }: RigSource, steps: readonly Step[]): void {
  const { parents, jointCount } = shape.skeleton;
  for (const { joint, flags } of steps) {
    const at = layout.matricesAt + joint * 3;
    if (flags & JOINT_FLAG.moves)
      out.integers([joint, CHANNEL.translation, at + CHANNEL.translation, parents[joint]]);
    if (flags & JOINT_FLAG.stretches) out.integers([joint, CHANNEL.scale, at + CHANNEL.scale, NO_PARENT]);
  }
  for (let at = RECORD.morphs; at < layout.matricesAt; at++) {
    out.integers([jointCount + at - RECORD.morphs, CHANNEL.translation, at, NO_PARENT]);
  }
}
