// Finds the bones whose differences between two skeletons would show in one clip.
import { vec3d } from '../../common/math/index.js';
import type { Track } from '../clip.js';
import { sampleTrack } from '../sample-clip.js';
import type { Cause } from './problems.js';
import { MAX_OFFSET_ANGLE, type Bone } from './rig-fit.js';
import type { RigPair } from './rig-pair.js';

/** Radians. A joint with one child points at it alike in every body of a rig, whereas hips and hands vary in shape. */
const MAX_LIMB_ANGLE = 0.12;
/** Legs whose lengths differ by more than this fraction leave the feet visibly above or below the ground. */
const MAX_LEG_ERROR = 0.03;
/** A translation track that strays by more than this fraction of a bone's length says nothing about that bone. */
const MIN_SLIDE = 0.2;

/** The clip's tracks, by the source's joint. */
export type JointTracks = ReadonlyMap<number, readonly Track[]>;

/** Yields causes, each with a joint of the source. */
export function* checkShape(pair: RigPair, tracks: JointTracks): Generator<[Cause, number]> {
  const { fit } = pair;
  const translationOf = (joint: number): Track | undefined =>
    tracks.get(joint)?.find(({ path }) => path === 'translation');
  const boneCounts = new Map<number, number>();
  for (const { parent } of fit.bones) boneCounts.set(parent, (boneCounts.get(parent) ?? 0) + 1);

  const stretched: number[] = [];
  for (const bone of pair.shapeFit.isSameShape ? [] : fit.bones) {
    const { parent, child, local } = bone;
    const track = translationOf(child);
    const allowed = boneCounts.get(parent) === 1 ? MAX_LIMB_ANGLE : MAX_OFFSET_ANGLE;
    const isTurned = (offset: Float64Array): boolean => vec3d.angle(offset, local[1]) > allowed;
    const isStretched = (offset: Float64Array): boolean =>
      fit.isStretched(bone, lengthRatio(pair, offset, bone));
    // Where the rest poses agree, a clip that holds the joint elsewhere was posed so.
    if (!isTurned(local[0]) && !isStretched(local[0])) continue;
    // The clip knows the offset better than the rest pose does, which may be a frame of another clip.
    const offset = track && pair.from.parents[child] === parent ? steadyValue(track) : local[0];
    if (!offset) continue;
    const isMoved = tracks.has(parent) || tracks.has(child);
    if (isMoved && isTurned(offset)) yield ['restPose', parent];
    if (!isStretched(offset)) continue;
    stretched.push(child);
    if (track) yield ['proportions', child];
  }
  // The height of the hips suits only the source's legs.
  if (pair.tops.length > 0 && translationOf(pair.tops[0]))
    for (const joint of unequalLegs(pair) ?? stretched) yield ['proportions', joint];
}

/** The source's length of a bone, in the target's units, over the target's. */
function lengthRatio({ jointScale }: RigPair, offset: Float64Array, { local }: Bone): number {
  return (vec3d.length(offset) * jointScale) / vec3d.length(local[1]);
}

/** A translation track's first value, or undefined if the joint slides far from it. */
function steadyValue(track: Track): Float64Array | undefined {
  const first = vec3d.create();
  sampleTrack(track, 0, first);
  const limit = MIN_SLIDE * vec3d.length(first);
  const [start, stride] = track.interpolation === 'cubic' ? [3, 9] : [0, 3];
  for (let at = start; at < track.values.length; at += stride)
    for (let axis = 0; axis < 3; axis++)
      if (Math.abs(track.values[at + axis] - first[axis]) > limit) return undefined;
  return first;
}

/** The source's ankles whose legs have another length than the target's. Undefined if the target is no humanoid. */
function unequalLegs(pair: RigPair): number[] | undefined {
  const { fit, to } = pair;
  if (to.humanoid.size === 0) return undefined;
  const boneTo = new Map(fit.bones.map((bone) => [fit.matches[bone.child], bone]));
  return ['LeftFoot', 'RightFoot'].flatMap((foot) => {
    const last = boneTo.get(to.humanoid.get(foot)!);
    let [error, length] = [0, 0];
    for (let bone = last; bone && !fit.isTop(bone.parent); bone = boneTo.get(fit.matches[bone.parent])) {
      length += vec3d.length(bone.model[1]);
      error += vec3d.length(bone.model[1]) * (lengthRatio(pair, bone.local[0], bone) - 1);
    }
    return last && Math.abs(error) > MAX_LEG_ERROR * length ? last.child : [];
  });
}
