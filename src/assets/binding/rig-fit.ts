// In: two skeletons, each in a pose, and their matching joints. Out: how each joint's space in one file relates to its
// space in the other.
//
// A child's position in its parent's space is the same in every pose. So if those offsets point the same way in both
// files, the joints have the same axes, however the two are posed. Otherwise the axes are found by turning each bone of
// the source onto the target's, in model space.
import { cached } from '../../common/cached.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { median } from '../../common/median.js';
import { matrixAt, modelMatrices } from '../pose.js';
import type { Skeleton } from '../skeleton.js';
import { nearestAncestors } from './match-joints.js';
import { areNear, fitRotation, meanScale, product, ROUNDING, scaling } from './transforms.js';

export interface PosedSkeleton {
  readonly skeleton: Skeleton;
  /** A model-space 4x4 per joint. */
  readonly matrices: Float64Array;
}

/** Something of the source, and its counterpart in the target. */
type Pair = readonly [Float64Array, Float64Array];

/** From a matched joint to a matched child. Joints are the source's. */
export interface Bone {
  readonly parent: number;
  readonly child: number;
  /** The child's offset in model space. */
  readonly model: Pair;
  /** The child's offset in the parent's space. */
  readonly local: Pair;
}

/** Radians. Offsets in two bodies of one rig differ by less, and a change of axes by more. */
export const MAX_OFFSET_ANGLE = 0.35;
/** Two poses are the same if no joint is off by more than this fraction of the rig's size. */
const SAME_SHAPE = 0.004;
/** A bone shorter than this fraction of the rig's size has no reliable direction. */
const MIN_BONE = 0.005;
/** A bone has other proportions if its length is off by both of these fractions: of itself, and of the rig's size. */
const [MAX_STRETCH, MAX_STRETCH_OF_SIZE] = [0.1, 0.015];
/** Axes within about this many radians are the same. */
export const SAME_AXES = 0.02;

/** Exporters add such leaves, and each puts them somewhere else. */
const END_MARKER = /([_.]end|nub|_leaf)(\b|_)/i;

export const atRest = (skeleton: Skeleton, rest = skeleton.rest): PosedSkeleton => ({
  skeleton,
  matrices: modelMatrices(skeleton.parents, rest),
});

/** A joint's matrix, or for -1 the identity. */
export const frameAt = ({ matrices }: PosedSkeleton, joint: number): Float64Array =>
  joint < 0 ? mat4d.identity() : matrixAt(matrices, joint);

/**
 * The joints above the hips, or else above the first one where the skeleton branches, such as `Armature` and `Root`. They place the rig in its
 * file, and say nothing about its shape. A skeleton that never branches has none.
 */
function findWrappers({ parents, humanoid }: Skeleton): Set<number> {
  const aboveHips = new Set<number>();
  for (let joint = parents[humanoid.get('Hips') ?? -1]; joint >= 0; joint = parents[joint])
    aboveHips.add(joint);
  if (humanoid.has('Hips')) return aboveHips;
  const limbs = new Map<number, number[]>();
  for (const joint of new Set(parents)) if (joint >= 0) cached(limbs, parents[joint], () => []).push(joint);
  return new Set(
    (limbs.get(-1) ?? []).flatMap((root) => {
      const chain = [root];
      while (limbs.get(chain.at(-1)!)?.length === 1) chain.push(limbs.get(chain.at(-1)!)![0]);
      return limbs.has(chain.pop()!) ? chain : [];
    }),
  );
}

const lengthRatio = ([from, to]: Pair): number => vec3d.length(to) / vec3d.length(from);

/** The median of some ratios, or exactly 1 if only rounding separates it from 1. */
function typicalRatio(ratios: number[]): number | undefined {
  const ratio = median(ratios.filter((each) => each > 0 && each < Infinity));
  return ratio !== undefined && Math.abs(ratio - 1) < ROUNDING ? 1 : ratio;
}

/** Joints are the source's, unless a comment says otherwise. */
export class RigFit {
  /** Each joint's nearest matched ancestor, or -1. */
  readonly ancestors: readonly number[];
  /** The matched joints, other than wrappers, whose nearest matched ancestor is another one in the target. */
  readonly reparented: readonly number[];
  /** Without the wrappers' bones, and those too short to have a direction. */
  readonly bones: readonly Bone[];
  /** The diagonal of the box around the target's joints, in its model space. */
  readonly size: number;
  /** From lengths in the source's model space to the target's. */
  readonly scale: number;
  /** From lengths in the source's joint spaces to the target's, where the axes are the same. */
  readonly jointScale: number;
  /** The rotation that best turns the source's pose onto the target's, in model space. */
  readonly rotation: Float64Array;
  /** Whether the joints lie in the same places, but for `scale`, `rotation` and a translation. */
  readonly isSameShape: boolean;
  readonly hasSameAxes: boolean;
  private readonly wrappers: ReadonlySet<number>;
  /** Per matched joint, the model-space rotation that turns its bones onto the target's. */
  private readonly turns = new Map<number, Float64Array>();

  /** @param matches Per joint of the source, the target's joint or -1. */
  constructor(
    readonly from: PosedSkeleton,
    readonly to: PosedSkeleton,
    readonly matches: readonly number[],
  ) {
    const matched = matches.flatMap((match, joint) => (match < 0 ? [] : joint));
    // The source may lack the legs, so that its hips would look like a wrapper.
    const wrappers = findWrappers(to.skeleton);
    this.wrappers = new Set(matched.filter((joint) => wrappers.has(matches[joint])));
    this.ancestors = nearestAncestors(from.skeleton.parents, (joint) => matches[joint] >= 0);
    const targets = new Set(matches);
    const targetAncestors = nearestAncestors(to.skeleton.parents, (joint) => targets.has(joint));
    const body = matched.filter((joint) => !this.wrappers.has(joint));
    const keepsParent = (joint: number): boolean =>
      (matches[this.ancestors[joint]] ?? -1) === targetAncestors[matches[joint]];
    this.reparented = body.filter((joint) => !keepsParent(joint));

    this.size = extent(to.matrices);
    const parents = new Set(from.skeleton.parents);
    const shaped = body.filter((joint) => parents.has(joint) || !END_MARKER.test(from.skeleton.names[joint]));
    const links = shaped
      .filter((joint) => keepsParent(joint) && !this.isTop(joint))
      .map((joint) => this.boneTo(joint));
    const minLengths = [extent(from.matrices), this.size].map((size) => size * MIN_BONE);
    this.bones = links.filter(({ model }) =>
      model.every((offset, side) => vec3d.length(offset) > minLengths[side]),
    );
    this.scale = typicalRatio(this.bones.map(({ model }) => lengthRatio(model))) ?? 1;
    const scaleRatios = body.map((joint) => {
      const [source, target] = this.framesOf(joint).map(meanScale);
      return Math.abs(source / target);
    });
    this.jointScale =
      typicalRatio(this.bones.map(({ local }) => lengthRatio(local))) ?? typicalRatio(scaleRatios) ?? 1;

    const points = centered(shaped.map((joint) => this.positionsOf(joint)));
    this.rotation = fitRotation(points, quatd.identity());
    this.isSameShape = points.every(
      ([source, target]) =>
        vec3d.distance(vec3d.scale(vec3d.transformQuat(source, this.rotation), this.scale), target) <=
        SAME_SHAPE * this.size,
    );
    if (!this.isSameShape) this.turnBones(body);
    this.hasSameAxes = this.compareAxes(body);
  }

  isWrapper(joint: number): boolean {
    return this.wrappers.has(joint);
  }

  /** Whether only wrappers, if anything, match above this joint. */
  isTop(joint: number): boolean {
    return this.ancestors[joint] < 0 || this.wrappers.has(this.ancestors[joint]);
  }

  /** A matched joint's model-space matrix in the source and in the target. */
  framesOf(joint: number): Pair {
    return [matrixAt(this.from.matrices, joint), matrixAt(this.to.matrices, this.matches[joint])];
  }

  /** From a matched joint's space in the source to its space in the target. It has no translation. */
  correction(joint: number): Float64Array {
    const correction = this.hasSameAxes && !this.wrappers.has(joint) ? undefined : this.turnedAxes(joint);
    return correction?.every(Number.isFinite) ? correction : scaling(this.jointScale);
  }

  /**
   * Whether a bone clearly has other lengths in the two skeletons.
   *
   * @param ratio The source's length over the target's, in the same units.
   */
  isStretched({ model }: Bone, ratio = this.scale / lengthRatio(model)): boolean {
    const error = Math.abs(ratio - 1);
    return error > MAX_STRETCH && error * vec3d.length(model[1]) > MAX_STRETCH_OF_SIZE * this.size;
  }

  private positionsOf(joint: number): Pair {
    const [source, target] = this.framesOf(joint);
    return [mat4d.getTranslation(source), mat4d.getTranslation(target)];
  }

  private boneTo(child: number): Bone {
    const parent = this.ancestors[child];
    const [frames, ends] = [this.framesOf(parent), this.positionsOf(child)];
    const model = (side: number): Float64Array =>
      vec3d.subtract(ends[side], mat4d.getTranslation(frames[side]));
    const local = (side: number): Float64Array =>
      vec3d.transformMat4(ends[side], mat4d.inverse(frames[side]));
    return { parent, child, model: [model(0), model(1)], local: [local(0), local(1)] };
  }

  /** A joint with one bone takes its twist from its parent, and a joint with none its whole turn. */
  private turnBones(joints: readonly number[]): void {
    const offsets = new Map<number, Pair[]>();
    for (const { parent, model } of this.bones) cached(offsets, parent, () => []).push(model);
    for (const joint of joints) {
      const above = this.turns.get(this.ancestors[joint]) ?? this.rotation;
      this.turns.set(joint, fitRotation(offsets.get(joint) ?? [], above));
    }
  }

  private turnedAxes(joint: number): Float64Array {
    const [source, target] = this.framesOf(joint);
    const turn = mat4d.fromQuat(this.turns.get(joint) ?? this.rotation);
    return product(mat4d.inverse(target), turn, scaling(this.scale), source).fill(0, 12, 15);
  }

  private compareAxes(joints: readonly number[]): boolean {
    // A lone joint has no offsets. If it is where the target has it, its mesh was placed in model space too.
    if (this.bones.length === 0)
      return joints.some((joint) => vec3d.distance(...this.positionsOf(joint)) > SAME_SHAPE * this.size);
    if (this.bones.some(({ local }) => vec3d.angle(...local) > MAX_OFFSET_ANGLE)) return false;
    if (!this.isSameShape) return true;
    const shapeError = ([from, to]: Pair): number =>
      vec3d.angle(vec3d.transformQuat(from, this.rotation), to);
    if (this.bones.some(({ local, model }) => vec3d.angle(...local) > shapeError(model) + SAME_AXES))
      return false;
    // A bone's roll leaves its offsets alone, and so does a twist in the pose. But a twist carries the children along.
    const same = scaling(this.jointScale);
    const agrees = (joint: number): boolean => areNear(same, this.turnedAxes(joint), 0, SAME_AXES);
    return this.bones.every(({ parent, child }) => agrees(parent) || !agrees(child));
  }
}

function extent(matrices: Float64Array): number {
  const [low, high] = [vec3d.create().fill(Infinity), vec3d.create().fill(-Infinity)];
  for (let at = 12; at < matrices.length; at += 16) {
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], matrices[at + axis]);
      high[axis] = Math.max(high[axis], matrices[at + axis]);
    }
  }
  return vec3d.distance(low, high);
}

/** Each side's points, relative to that side's mean. */
function centered(points: readonly Pair[]): Pair[] {
  const [from, to] = [0, 1].map((side) =>
    points.reduce((mean, pair) => vec3d.addScaled(mean, pair[side], 1 / points.length), vec3d.create()),
  );
  return points.map(([source, target]) => [vec3d.subtract(source, from), vec3d.subtract(target, to)]);
}
