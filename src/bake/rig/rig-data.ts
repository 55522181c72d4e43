// In: a character, its masks and the clips in use. Out: the buffer that shaders/common/rig.wgsl and pose.wgsl read.
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import type { ClipMotion } from '../clips/clip-motion.js';
import { CHANNEL, morphEntryCount, MORPHS_PER_ENTRY } from '../clips/table-layout.js';
import { bindRotation, evenRestScale, restPositionInMesh, NO_BIND, type BindFrame } from './bind-frame.js';
import { cutIntoChains, type Chain } from './chains.js';
import type { CharacterShape } from './character-shape.js';
import { includeExtents, jointReach, restExtents, type JointExtents } from './joint-extents.js';
import type { PaletteLayout } from './palette-layout.js';
import type { writeStackSections } from './stack-sections.js';
import { Vec4Writer } from './vec4-writer.js';

export interface RigSource {
  readonly shape: CharacterShape;
  readonly layout: PaletteLayout;
  readonly masks: readonly Float32Array[];
  readonly hasAdditive: boolean;
  /** Joints whose palette entries the modifier stack writes before the pose kernel runs, in the stack's order: parents first. */
  readonly stackJoints: ReadonlySet<number>;
  /** Whether the stack has also written the morph weights by then. */
  readonly stackBlendsWeights?: boolean;
  /** Undefined for a crowd without modifiers. */
  readonly writeStackSections?: typeof writeStackSections;
  /** Joints that animation LOD must never leave at rest, because something is attached to them. */
  readonly socketJoints: ReadonlySet<number>;
}

export interface RigData {
  readonly words: Uint32Array<ArrayBuffer>;
  /** Fields of the shaders' `Frame`. */
  readonly sections: Readonly<Record<string, number>>;
  /** No blend of the clips puts a vertex or a joint farther from the model's origin. */
  readonly boundsRadius: number;
  /** Per joint, its largest scale in model space. */
  readonly jointScales: Float64Array;
  /** Whether the pose kernel meets a joint whose scale moves or is uneven. */
  readonly stretches: boolean;
}

/**
 * Bits above the joint index in a step: the next step's joint is not its child; its scale moves or is uneven; some mask
 * weighs it otherwise than the step before it.
 */
export const JOINT_FLAG = { endsChain: 1 << 16, stretches: 1 << 17, changesMasks: 1 << 18 } as const;

const MAX_FLOAT = 3e38;
const NO_PARENT = -1;

/** The clips' directory follows these words, from `sections.clipsAt` on. */
export function buildRig(source: RigSource, motion: ClipMotion): RigData {
  const { shape, masks, stackJoints, socketJoints } = source;
  const { jointCount, parents } = shape.skeleton;
  const varying = motion.channels;
  const extents = blendedExtents(source, motion);
  const { parentScale, reach, radius } = jointReach(
    parents,
    extents,
    (joint, scale) => shape.skinRadii[joint] * scale,
  );
  const importance = reach.map((length, joint) =>
    socketJoints.has(joint)
      ? MAX_FLOAT
      : Math.min(length + extents.travel[joint] * parentScale[joint], MAX_FLOAT),
  );
  const chains = cutIntoChains(parents, importance, stackJoints);
  const branches = joinIntoBranches(source, chains, varying);

  const out = new Vec4Writer();
  for (let joint = 0; joint < jointCount; joint++) writeJoint(out, source, joint);

  const branchesAt = out.align();
  writeBranches(out, branches);
  const stepsAt = out.align();
  branches.forEach((branch, index) => writeSteps(out, source, branch, branches[index - 1]));
  const derivedAt = out.align();
  writeDerivedEntries(out, source);
  const vectorsAt = out.align();
  writeVectors(out, source, branches);
  const stackSections = source.writeStackSections?.(out, parents, varying, [...stackJoints], masks);

  const masksAt = out.align();
  const maskStride = jointCount + (varying.length - jointCount) * MORPHS_PER_ENTRY;
  for (const mask of masks) out.floats(mask).floats(new Float32Array(maskStride - mask.length));
  const clipsAt = out.align();

  const counts = {
    jointCount,
    derivedCount: (vectorsAt - derivedAt) / 4,
  };
  const starts = {
    branchesAt,
    stepsAt,
    derivedAt,
    vectorsAt,
    masksAt,
    clipsAt,
  };
  return {
    words: Uint32Array.from(out.words),
    sections: { ...counts, ...starts, ...stackSections, maskStride },
    boundsRadius: radius,
    jointScales: parentScale.map((scale, joint) => scale * extents.scale[joint]),
    stretches: branches.some(({ steps }) => steps.some(({ stretches }) => stretches)),
  };
}

/** One joint, as the pose kernel visits it. */
interface Step {
  readonly joint: number;
  /** Its translation moves. */
  readonly moves: boolean;
  /** Its scale moves or is uneven. */
  readonly stretches: boolean;
  /** In the mesh's space: the shift and the scale that take the joint from its bind position to its rest position. */
  readonly restOffset: readonly number[];
  /** The same without a translation that moves, which the shader adds. */
  readonly offset: readonly number[];
}

/**
 * Chains that share a parent. Only a branch's first joint may translate or have an offset, and then it has one chain.
 * Each mask gives all of its joints one weight.
 */
interface Branch {
  readonly parent: number;
  readonly importance: number;
  readonly steps: Step[];
}

function blendedExtents({ shape, hasAdditive }: RigSource, motion: ClipMotion): JointExtents {
  const extents = restExtents(shape.skeleton);
  const restScales = extents.scale.slice();
  includeExtents(extents, motion.extents);
  // An additive layer can put one clip's offset from rest on top of another's.
  for (let joint = 0; hasAdditive && joint < restScales.length; joint++) {
    extents.offset[joint] += extents.travel[joint];
    extents.scale[joint] += extents.scale[joint] - restScales[joint];
  }
  return extents;
}

function framesOf({ shape, layout }: RigSource, joint: number): { parent: BindFrame; own: BindFrame } {
  return { parent: layout.frames[shape.skeleton.parents[joint]] ?? NO_BIND, own: layout.frames[joint] };
}

function describeStep(source: RigSource, joint: number, varying: number): Step {
  const { skeleton } = source.shape;
  const { parent, own } = framesOf(source, joint);
  const evenScale = varying & (1 << CHANNEL.scale) ? undefined : evenRestScale(skeleton, joint);
  const scale = ((evenScale ?? 1) * parent.scale) / own.scale;
  const moves = (varying & (1 << CHANNEL.translation)) !== 0;
  const offsetTo = (position: Float64Array): number[] => [
    ...vec3d.addScaled(position, mat4d.getTranslation(own.bind), -scale),
    scale,
  ];
  const restOffset = offsetTo(restPositionInMesh(skeleton, joint, parent));
  const offset = moves ? offsetTo(vec3d.create()) : restOffset;
  return { joint, moves, stretches: evenScale === undefined, restOffset, offset };
}

function masksAgree({ masks }: RigSource, a: Step, b: Step): boolean {
  return masks.every((mask) => mask[a.joint] === mask[b.joint]);
}

function onlyRotates({ moves, offset }: Step): boolean {
  return !moves && offset.every((value, axis) => value === (axis < 3 ? 0 : 1));
}

function joinIntoBranches(source: RigSource, chains: readonly Chain[], varying: Uint8Array): Branch[] {
  const branches: Branch[] = [];
  for (const { parent, joints, importance } of chains) {
    joints.forEach((joint, index) => {
      const step = describeStep(source, joint, varying[joint]);
      const last = branches.at(-1);
      const fits =
        index > 0 ||
        (last?.parent === parent && last.importance === importance && onlyRotates(last.steps[0]));
      if (last && fits && onlyRotates(step) && masksAgree(source, step, last.steps[0])) last.steps.push(step);
      else branches.push({ parent: joints[index - 1] ?? parent, importance, steps: [step] });
    });
  }
  return branches;
}

function writeJoint(out: Vec4Writer, source: RigSource, joint: number): void {
  const rotation = source.shape.skeleton.rest.rotations.subarray(joint * 4, joint * 4 + 4);
  const { parent, own } = framesOf(source, joint);
  out.affine(own.inverseBind).affine(own.bind);
  out.floats(bindRotation(Float64Array.from(rotation), parent, own));
  out.floats(quatd.conjugate(parent.rotation)).floats(own.rotation);
}

/**
 * Each as: its parent, one past its last step, its importance, and its first joint if that joint's translation moves;
 * then that joint's `offset` and `restOffset`. A negative importance ends the list.
 */
function writeBranches(out: Vec4Writer, branches: readonly Branch[]): void {
  let end = 0;
  for (const { parent, importance, steps } of branches) {
    const { joint, moves, offset, restOffset } = steps[0];
    out.integers([parent, (end += steps.length)]).floats([Math.min(importance, MAX_FLOAT)]);
    out.integers([moves ? joint : NO_PARENT]).floats([...offset, ...restOffset]);
  }
  out.floats([0, 0, -1, 0]);
}

function writeSteps(out: Vec4Writer, source: RigSource, { steps }: Branch, previous?: Branch): void {
  const { shape, layout } = source;
  const changesMasks = !previous || !masksAgree(source, steps[0], previous.steps[0]);
  steps.forEach(({ joint, stretches }, index) => {
    const endsChain = shape.skeleton.parents[steps[index + 1]?.joint] !== joint;
    const flags =
      (endsChain ? JOINT_FLAG.endsChain : 0) |
      (stretches ? JOINT_FLAG.stretches : 0) |
      (changesMasks && index === 0 ? JOINT_FLAG.changesMasks : 0);
    out.floats(mat4d.getTranslation(layout.frames[joint].bind)).integers([joint | flags]);
  });
}

/** The palette entries past the joints', each as a joint's entry times a matrix. */
function writeDerivedEntries(out: Vec4Writer, { shape, layout }: RigSource): void {
  for (let entry = shape.skeleton.jointCount; entry < layout.entries.length; entry++) {
    const { joint, inverseBind } = layout.entries[entry];
    out
      .integers([entry, joint, 0, 0])
      .affine(mat4d.multiply(layout.frames[joint].bind, inverseBind as number[]));
  }
}

/**
 * Each as: table entry, channel, the importance of its branch, and the joint whose bind applies to it. A negative importance
 * ends the list.
 */
function writeVectors(
  out: Vec4Writer,
  { shape, stackBlendsWeights }: RigSource,
  branches: readonly Branch[],
): void {
  const { parents, jointCount, morphs } = shape.skeleton;
  const write = (entry: number, channel: number, importance: number, parent = NO_PARENT): unknown =>
    out
      .integers([entry, channel])
      .floats([Math.min(importance, MAX_FLOAT)])
      .integers([parent]);
  for (let entry = 0; !stackBlendsWeights && entry < morphEntryCount(morphs.length); entry++)
    write(jointCount + entry, CHANNEL.translation, MAX_FLOAT);
  for (const { importance, steps } of branches)
    for (const { joint, moves, stretches } of steps) {
      if (moves) write(joint, CHANNEL.translation, importance, parents[joint]);
      if (stretches) write(joint, CHANNEL.scale, importance);
    }
  write(0, 0, -1);
}
