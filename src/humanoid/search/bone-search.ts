// The entry to this folder, which finds the bones of any skeleton. A page downloads it only for a skeleton that is not plain.
import { best, isWithin } from '../joint-tree.js';
import { findPlainBones, type RestJoints } from '../plain-bones.js';
import type { Detection } from './find-bones.js';
import { findBonesAmong, splitRigs, thighName } from './split-rigs.js';

export type { Detection };

/** One of a skeleton's humanoids. */
export interface FoundRig extends Detection {
  /** The highest joint that has this rig below it and no other, such as its armature. */
  readonly top: number;
}

const MAX_RIGS_LISTED = 5;

/** Without the root, which rigs may share. */
const bodyJoints = ({ bones }: Detection): number[] =>
  [...bones].flatMap(([bone, joint]) => (bone === 'Root' ? [] : joint));

function withTops(rigs: readonly Detection[], parents: ArrayLike<number>): FoundRig[] {
  const bones = new Set(rigs.flatMap(bodyJoints));
  const rigsBelow = new Uint32Array(parents.length);
  for (const rig of rigs) rigsBelow[rig.bones.get('Hips')!]++;
  for (let joint = parents.length - 1; joint >= 0; joint--)
    if (parents[joint] >= 0) rigsBelow[parents[joint]] += rigsBelow[joint];
  return rigs.map((rig) => {
    const hips = rig.bones.get('Hips')!;
    let top = hips;
    while (rigsBelow[parents[top]] === rigsBelow[hips] && !bones.has(parents[top])) top = parents[top];
    return { ...rig, top };
  });
}

/** Searches one skeleton, when first asked. */
export class BoneSearch {
  /** Index into `rigs` of the one that `Skeleton.humanoid` gives. */
  chosen = 0;
  /** Whether the option `rig` chose it. */
  wasChosenByUser = false;
  /** Undefined until the skeleton has been split. Empty if it has one rig at most. */
  private several: FoundRig[] | undefined = undefined;
  private whole: Detection | undefined = undefined;

  constructor(private readonly skeleton: { restJoints(): RestJoints }) {}

  /** The skeleton's humanoids, or none if it has fewer than two. */
  get rigs(): readonly FoundRig[] {
    if (!this.several) for (const steps = this.split(); !steps.next().done;);
    return this.several!;
  }

  /** Does the work of `rigs` in steps. */
  *split(): Generator<void> {
    const joints = this.skeleton.restJoints();
    const rigs = yield* splitRigs(joints);
    if (rigs.length === 1) this.whole = rigs[0];
    this.several = rigs.length > 1 ? withTops(rigs, joints.parents) : [];
    this.chosen = Math.max(
      this.several.findIndex((rig) => thighName(joints, rig).deforms),
      0,
    );
  }

  /** The index of the rig that a joint belongs to, or -1. A rig may hang from another, as a rider does. */
  rigOf(joint: number, parents: ArrayLike<number>): number {
    return this.rigs.findLastIndex(({ top }) => isWithin(parents, joint, top));
  }

  /** @param rig Index into `rigs`. Default: the chosen one. */
  detection(rig?: number): Detection {
    if (this.rigs.length > 0) return this.rigs[rig ?? this.chosen];
    if (!this.whole) {
      const joints = this.skeleton.restJoints();
      const bones = findPlainBones(joints);
      this.whole = bones ? { bones, doubts: [] } : findBonesAmong(joints, [...joints.names.keys()]);
    }
    return this.whole;
  }

  /**
   * The index of the rig that has a bone in the most important of some sets of joints, and so on down. A tie goes to the
   * chosen rig, and then to the first.
   */
  preferredRig(jointSets: readonly ReadonlySet<number>[]): number {
    return best(this.rigs.keys(), (rig) => {
      const hits = jointSets.map((set) => bodyJoints(this.rigs[rig]).some((joint) => set.has(joint)));
      return [...hits, rig === this.chosen].reduce((score, isHit) => 2 * score + Number(isHit), 0);
    })!;
  }

  /** Says which rig is used, where there are several. */
  describeRigs(names: readonly string[], used = this.chosen): string {
    const tops = this.rigs.map(({ top }) => JSON.stringify(names[top]));
    const others = tops.filter((_, rig) => rig !== used);
    const more = others.length > MAX_RIGS_LISTED ? ` and ${others.length - MAX_RIGS_LISTED} more` : '';
    return (
      `It has ${tops.length} humanoid rigs. The bones are those of ${tops[used]}, and not of ` +
      `${others.slice(0, MAX_RIGS_LISTED).join(', ')}${more}. To choose, give loadCharacter the option rig, or name the ` +
      'Hips in a bone map.'
    );
  }
}
