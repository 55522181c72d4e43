// In: a skeleton, and what a caller knows of it. Out: the humanoid bones that the caller means, and the doubts about them.
import { animatedJoints } from '../assets/animated-joints.js';
import type { Clip } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { BoneSearch, type Detection } from '../humanoid/search/bone-search.js';
import type { BoneAssignments } from './bone-map.js';

/** The rig that the joints of `overrides` belong to, the hips first. -1 if they belong to none. */
function overriddenRig(search: BoneSearch, { names, parents }: Skeleton, overrides: BoneAssignments): number {
  const rigs = [overrides.Hips, ...Object.values(overrides)].map((name) =>
    search.rigOf(names.indexOf(name!), parents),
  );
  return rigs.find((rig) => rig >= 0) ?? -1;
}

/**
 * Unlike `skeleton.humanoid`, this has the bones that were found even if required ones are missing.
 *
 * @param clips Of a source. Among several rigs, one that they move is preferred.
 */
export function detectHumanoid(
  skeleton: Skeleton,
  overrides: BoneAssignments,
  clips: readonly Clip[] = [],
): Detection {
  const { humanoid, boneSearch, names } = skeleton;
  if (!boneSearch && humanoid.size > 0) return { bones: humanoid, doubts: [] };
  const search = boneSearch ?? new BoneSearch(skeleton);
  if (search.rigs.length === 0) return search.detection();
  const overridden = overriddenRig(search, skeleton, overrides);
  if (overridden >= 0) return search.detection(overridden);
  if (search.wasChosenByUser) return search.detection();
  const rig = search.preferredRig([animatedJoints(clips)]);
  const { bones, doubts } = search.detection(rig);
  return { bones, doubts: [{ bones: ['Hips'], message: search.describeRigs(names, rig) }, ...doubts] };
}

/** The messages of the doubts that `overrides` do not settle. The arguments are those of `detectHumanoid`. */
export function boneDoubts(
  skeleton: Skeleton,
  overrides: BoneAssignments = {},
  clips: readonly Clip[] = [],
): string[] {
  return detectHumanoid(skeleton, overrides, clips)
    .doubts.filter(({ bones }) => bones.some((bone) => !Object.hasOwn(overrides, bone)))
    .map(({ message }) => message);
}
