// Decides how each joint's tracks are converted. That depends only on the two skeletons and on which wrappers a clip
// has tracks for, so all the clips of a file usually share the answer.
import { cached } from '../../common/cached.js';
import { mat4d } from '../../common/math/index.js';
import { localMatrix } from '../pose.js';
import type { Skeleton } from '../skeleton.js';
import { choosePlacement } from './choose-placement.js';
import { Conversion } from './convert-tracks.js';
import type { Cause } from './problems.js';
import { SAME_AXES } from './rig-fit.js';
import type { RigPair } from './rig-pair.js';
import { areNear, decompose, isSimilarity, meanScale, product, ROUNDING, scaling } from './transforms.js';

/** What becomes of one matched joint's tracks. Joints are the source's. */
export interface JointPlan {
  readonly conversion: Conversion;
  /** The joints above it, highest first, up to the nearest one that takes tracks. */
  readonly skipped: readonly number[];
  /** For the product of `skipped` and the joint itself, if it can take on their motion. */
  readonly chainConversion?: Conversion;
  /** What is wrong with any of its tracks, or only with a translation. */
  readonly fault?: { readonly cause: Cause; readonly onlyTranslation?: boolean };
}

/** Joints are the source's, unless a comment says otherwise. */
export class JointPlans {
  private readonly plans = new Map<number, JointPlan>();
  /** From the source's model space to the target's, by the two parents of a head: see `choosePlacement`. */
  private readonly placements = new Map<string, Float64Array>();

  /** @param movedWrappers The matched wrappers that have tracks, and whether one of those is a rotation. */
  constructor(
    private readonly pair: RigPair,
    private readonly movedWrappers: ReadonlyMap<number, boolean>,
  ) {
    for (const top of pair.tops) {
      const head = this.headOf(top);
      cached(this.placements, this.parentsOf(head), () => choosePlacement(pair, top, head));
    }
  }

  of(joint: number): JointPlan {
    return cached(this.plans, joint, () => this.plan(joint));
  }

  private plan(joint: number): JointPlan {
    const { pair } = this;
    const { fit, from, to } = pair;
    const skipped: number[] = [];
    let above = from.parents[joint];
    for (; above >= 0 && !this.takesTracks(above); above = from.parents[above]) skipped.unshift(above);
    const added = jointsBetween(to, fit.matches[above] ?? -1, fit.matches[joint]);
    const isTop = fit.isTop(joint);
    const parentCorrection = isTop || !added ? scaling(pair.jointScale) : pair.correction(above);
    const local = {
      conversion: new Conversion(parentCorrection, mat4d.inverse(pair.correction(joint))),
      skipped,
    };
    if (!added) return { ...local, fault: { cause: 'hierarchy' } };
    if (isTop ? hasBone(from, skipped) || hasBone(to, added) : skipped.length + added.length === 0)
      return local;

    const intoParent = product(
      mat4d.inverse(restProduct(to, added)),
      above < 0 ? this.placementOf(joint) : this.correctionOf(above),
    );
    const before = product(intoParent, restProduct(from, skipped));
    if (!isSimilarity(before)) return { ...local, fault: { cause: isTop ? 'restPose' : 'hierarchy' } };
    // Without bones, the units of a joint can only be those of its parent.
    const after = mat4d.inverse(
      fit.bones.length === 0 ? scaling(meanScale(before)) : this.correctionOf(joint),
    );
    const conversion = new Conversion(before, after);
    if (isTop) return { conversion, skipped, chainConversion: new Conversion(intoParent, after) };
    if (fit.isSameShape) return { conversion, skipped };
    // The rest of the joints in between may be a frame of a clip, so it cannot be built into the keys.
    if (areNear(parentCorrection, before, ROUNDING * fit.size, SAME_AXES)) return local;
    const onlyTranslation = areNear(parentCorrection, before, Infinity, SAME_AXES);
    return { ...local, fault: { cause: 'hierarchy', onlyTranslation } };
  }

  /** A wrapper that has no tracks stays at the target's rest, just as a joint that has no match. */
  private takesTracks(joint: number): boolean {
    const { fit } = this.pair;
    return fit.matches[joint] >= 0 && (!fit.isWrapper(joint) || this.movedWrappers.has(joint));
  }

  private headOf(joint: number): number {
    let head = joint;
    for (let each = joint; each >= 0; each = this.pair.fit.ancestors[each])
      if (this.takesTracks(each)) head = each;
    return head;
  }

  private parentsOf(joint: number): string {
    const { fit, from, to } = this.pair;
    return `${from.parents[joint]} ${to.parents[fit.matches[joint]]}`;
  }

  private placementOf(joint: number): Float64Array {
    return this.placements.get(this.parentsOf(this.headOf(joint))) ?? scaling(this.pair.scale);
  }

  /** From a joint's space in the source to its space in the target. */
  private correctionOf(joint: number): Float64Array {
    const { fit, convertsAxes } = this.pair;
    if (!fit.isWrapper(joint)) return this.pair.correction(joint);
    const [source, target] = fit.framesOf(joint);
    const placed = product(this.placementOf(joint), source);
    const correction = product(mat4d.inverse(target), placed).fill(0, 12, 15);
    // A scale of 0 at rest hides the rig until a clip grows it.
    if (!isSimilarity(correction)) return this.pair.correction(joint);
    if (convertsAxes || !this.movedWrappers.get(joint)) return correction;
    // A root that rests turned about the vertical was exported in mid-turn, and has the same axes.
    const [x, , z] = decompose(product(placed, mat4d.inverse(target))).rotation;
    const hasSameAxes = Math.hypot(x, z) < ROUNDING || this.holdsHipsAlike(joint);
    return hasSameAxes ? scaling(meanScale(correction)) : correction;
  }

  /**
   * Whether the hips rest at the same rotation in a wrapper's space in both files. Then the wrapper has the same axes,
   * however it rests. A 3ds Max Biped leans and rolls by its wrapper, and its pelvis may have no tracks.
   */
  private holdsHipsAlike(wrapper: number): boolean {
    const { fit, tops } = this.pair;
    if (tops.length === 0) return false;
    const [source, target] = fit
      .framesOf(wrapper)
      .map((frame, side) => decompose(product(mat4d.inverse(frame), fit.framesOf(tops[0])[side])).rotation);
    return areNear(mat4d.fromQuat(source), mat4d.fromQuat(target), 0, SAME_AXES);
  }
}

/** Highest first. Undefined if `ancestor`, which may be -1, is not above `joint`. */
function jointsBetween({ parents }: Skeleton, ancestor: number, joint: number): number[] | undefined {
  const between: number[] = [];
  for (let each = parents[joint]; each !== ancestor; each = parents[each]) {
    if (each < 0) return undefined;
    between.unshift(each);
  }
  return between;
}

/** Whether any of the joints is a part of a humanoid's body. */
function hasBone(skeleton: Skeleton, joints: readonly number[]): boolean {
  return (
    joints.length > 0 &&
    [...skeleton.humanoid].some(([bone, joint]) => bone !== 'Root' && joints.includes(joint))
  );
}

function restProduct({ rest }: Skeleton, chain: readonly number[]): Float64Array {
  return chain.reduce<Float64Array>(
    (all, joint) => product(all, localMatrix(rest, joint, mat4d.create())),
    mat4d.identity(),
  );
}
