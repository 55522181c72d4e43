// What holds for every clip that goes from one skeleton to another.
//
// The rest pose of a file of motion is often just the frame at which it was exported. So rest rotations prove nothing
// here, unless the two rest poses have the same shape.
import { cached } from '../../common/cached.js';
import { vec3d } from '../../common/math/index.js';
import type { Skeleton } from '../skeleton.js';
import { inBindPose } from './bind-pose.js';
import { findRenamedBones, matchJoints } from './match-joints.js';
import { atRest, RigFit } from './rig-fit.js';
import { restScale } from './root-scale.js';
import { scaling } from './transforms.js';

/** If all bones differ by one factor, to within this fraction, then that factor is a change of units. */
const EVEN_LENGTHS = 0.01;
/** Bodies of one rig differ in size by less than this factor, and units by more. */
const MAX_BODY_RATIO = 2.2;

/** Joints are the source's. */
export class RigPair {
  /** Of the rest poses. */
  readonly fit: RigFit;
  /** `fit`, or the fit of the bind poses if the axes differ and the rest poses cannot tell how. */
  readonly shapeFit: RigFit;
  /** Whether the joints have other axes, and `shapeFit` tells which. */
  readonly convertsAxes: boolean;
  /** From lengths in the source's joint spaces to the target's. */
  readonly jointScale: number;
  /** From lengths in the source's model space to the target's. */
  readonly scale: number;
  /** The matched joints that have only wrappers above them, such as the hips. The one with most descendants is first. */
  readonly tops: readonly number[];
  /** The unmatched joints that play a humanoid bone which the target has under another name. */
  readonly renamedBones: ReadonlySet<number>;
  private readonly corrections = new Map<number, Float64Array>();
  private readonly rescaled = new Map<string, RigPair>();

  /** @param rest Stands in for the source's rest pose. */
  constructor(
    readonly from: Skeleton,
    readonly to: Skeleton,
    rest = from.rest,
  ) {
    const fit = (this.fit = new RigFit(atRest(from, rest), atRest(to), matchJoints(from, to)));
    const triesBindPoses = !fit.isSameShape && !fit.hasSameAxes && from.skins.length + to.skins.length > 0;
    this.shapeFit = triesBindPoses
      ? new RigFit(inBindPose(from, from.skins), inBindPose(to, to.skins), fit.matches)
      : fit;
    this.convertsAxes = fit.bones.length > 0 && this.shapeFit.isSameShape && !fit.hasSameAxes;
    const isEven = fit.bones.every(
      ({ local }) =>
        Math.abs((vec3d.length(local[0]) * fit.jointScale) / vec3d.length(local[1]) - 1) < EVEN_LENGTHS,
    );
    const isUnit =
      isEven || this.convertsAxes || Math.max(fit.jointScale, 1 / fit.jointScale) > MAX_BODY_RATIO;
    this.jointScale = fit.bones.length > 0 && isUnit ? fit.jointScale : 1;
    this.scale = fit.bones.length > 0 ? (fit.scale * this.jointScale) / fit.jointScale : 1;

    this.renamedBones = findRenamedBones(from, to, fit.matches);

    const sizes = fit.matches.map(() => 1);
    for (let joint = sizes.length - 1; joint >= 0; joint--)
      if (fit.matches[joint] >= 0 && fit.ancestors[joint] >= 0) sizes[fit.ancestors[joint]] += sizes[joint];
    this.tops = [...sizes.keys()]
      .filter((joint) => fit.matches[joint] >= 0 && !fit.isWrapper(joint) && fit.isTop(joint))
      .sort((a, b) => sizes[b] - sizes[a]);
  }

  /** The pair as it would be if these wrappers rested at the target's scale. */
  withTargetScales(wrappers: readonly number[]): RigPair {
    if (wrappers.length === 0) return this;
    const { from, to, fit } = this;
    return cached(this.rescaled, wrappers.join(), () => {
      const scales = from.rest.scales.slice();
      for (const joint of wrappers) scales.set(restScale(to, fit.matches[joint]), joint * 3);
      return new RigPair(from, to, { ...from.rest, scales });
    });
  }

  /** From the space of a matched joint, other than a wrapper, in the source to its space in the target. */
  correction(joint: number): Float64Array {
    return cached(this.corrections, joint, () =>
      this.convertsAxes ? this.shapeFit.correction(joint) : scaling(this.jointScale),
    );
  }
}
