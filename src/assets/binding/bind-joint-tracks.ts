// In: a clip's joint tracks. Out: tracks that give the target's joints the same motion in model space, as far as the
// two skeletons allow, and the problems that remain.
import { cached } from '../../common/cached.js';
import { POSE_FIELD, TRACK_WIDTH, type Clip, type Track } from '../clip.js';
import { sampleTrack } from '../sample-clip.js';
import type { Skeleton } from '../skeleton.js';
import { isAnimated } from '../track-keys.js';
import { checkShape, type JointTracks } from './check-shape.js';
import { mergeChain } from './convert-tracks.js';
import { JointPlans } from './joint-plans.js';
import type { Cause, Problem } from './problems.js';
import type { RigPair } from './rig-pair.js';
import { compareRootScales } from './root-scale.js';

export interface BoundJoints {
  readonly tracks: readonly Track[];
  /** How many of the source's joints have tracks and a match, and how many lose their tracks. */
  readonly matched: number;
  readonly lost: number;
  readonly problems: readonly Problem[];
}

const plansByPair = new WeakMap<RigPair, Map<string, JointPlans>>();

export function bindJointTracks(clip: Clip, restPair: RigPair): BoundJoints {
  const rootScales = compareRootScales(restPair, clip.tracks);
  const pair = restPair.withTargetScales(rootScales.posed);
  const { fit, from } = pair;
  const moved = new Map<number, Track[]>();
  for (const track of clip.tracks)
    if (track.path !== 'morph') cached(moved, track.target, () => []).push(track);
  const plans = plansFor(pair, moved);
  const unmatched = new Set([...moved.keys()].filter((joint) => fit.matches[joint] < 0));
  const matched = moved.size - unmatched.size;
  const tracks: Track[] = [];
  const problems: Problem[] = [];
  const report = (cause: Cause, joint: number): unknown =>
    problems.push({ source: from, cause, name: from.names[joint] });

  for (const joint of new Set([...moved.keys(), ...pair.tops])) {
    const target = fit.matches[joint];
    if (target < 0) continue;
    const { conversion, skipped, chainConversion, fault } = plans.of(joint);
    const own = moved.get(joint) ?? [];
    const above = skipped.flatMap((each) => moved.get(each) ?? []);
    if (chainConversion) for (const each of skipped) unmatched.delete(each);
    else for (const track of above.filter(isAnimated)) report('hierarchy', track.target);
    if (own.some(({ path }) => fault && (path === 'translation' || !fault.onlyTranslation)))
      report(fault!.cause, joint);
    if (own.some((track) => conversion.wouldShear(track))) report('restPose', joint);
    const converted =
      chainConversion && above.some((track) => leavesRest(from, track))
        ? mergeChain(from, [...skipped, joint], [...above, ...own], chainConversion)
        : own.map((track) => conversion.convert(track));
    for (const track of converted) tracks.push({ ...track, target });
  }

  for (const joint of rootScales.doubtful) report('rootScale', joint);
  for (const joint of fit.reparented) if (moved.has(joint)) report('hierarchy', joint);
  for (const [cause, joint] of checkShape(pair, moved)) report(cause, joint);
  for (const joint of unmatched) {
    const parent = from.parents[joint];
    if (!isScaleJoint(from, joint) || fit.matches[parent] < 0)
      report(pair.renamedBones.has(joint) ? 'otherNames' : 'lostJoints', joint);
    else if (moved.get(joint)!.some((track) => leavesRest(from, track))) report('lostScales', parent);
    else unmatched.delete(joint);
  }
  return { tracks, matched, lost: unmatched.size, problems };
}

function plansFor(pair: RigPair, moved: JointTracks): JointPlans {
  const wrappers = [...moved]
    .filter(([joint]) => pair.fit.isWrapper(joint))
    .map(([joint, tracks]) => [joint, tracks.some(({ path }) => path === 'rotation')] as const);
  const known = cached(plansByPair, pair, () => new Map<string, JointPlans>());
  return cached(known, wrappers.join(), () => new JointPlans(pair, new Map(wrappers)));
}

/** The FBX reader puts such a joint under a node that any take of the file scales unevenly. Its other takes key it too. */
function isScaleJoint({ names, parents }: Skeleton, joint: number): boolean {
  return names[joint] === `${names[parents[joint]]}_Scale`;
}

function leavesRest({ rest }: Skeleton, track: Track): boolean {
  if (isAnimated(track)) return true;
  const width = TRACK_WIDTH[track.path];
  const value = new Float32Array(width);
  sampleTrack(track, 0, value);
  return value.some(
    (each, i) => Math.abs(each - rest[POSE_FIELD[track.path]][track.target * width + i]) > 1e-6,
  );
}
