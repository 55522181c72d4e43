// The work of `retarget`, which is fetched when it is first called.
import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import type { Clip } from '../assets/clip.js';
import { mixMorphTracks, withExpressionCurves } from '../assets/morph-tracks.js';
import { Skeleton } from '../assets/skeleton.js';
import { PhalanxError } from '../common/errors.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import { humanoidProfile, type RigProfile } from '../humanoid/profile.js';
import { assignBones, reportBones, type BoneReport } from './bone-map.js';
import { describeLostMotion } from './lost-motion.js';
import { matchMorphs, morphSources } from './morph-tracks.js';
import { planRetarget, type RetargetPlan } from './plan.js';
import { PoseSolver } from './pose-solver.js';
import { jointTracks } from './posture.js';
import { retargetTracks } from './retarget-clip.js';
import { readOptions, type RetargetOptions, type RetargetSettings } from './retarget-options.js';
import type { RetargetResult } from './retarget.js';
import type { Rig } from './rig.js';
import { areEqual } from './timeline.js';

/** The checked arguments. */
interface RetargetRequest extends RetargetSettings {
  readonly source: Character | ClipLibrary;
  readonly target: Character | Skeleton;
  /** The source's clips. */
  readonly library: ClipLibrary;
  /** The target's skeleton. */
  readonly skeleton: Skeleton;
  readonly chosen: readonly Clip[];
}

const OPERATION = 'retarget';

export async function runRetarget(request: RetargetRequest): Promise<RetargetResult> {
  const { source, target, library, skeleton, chosen, profile, pinFeet, overrides, axes, signal } = request;
  const pause = createTimeSlicer(signal);

  const rigOf = async (
    own: Skeleton,
    character: Partial<Character>,
    side: 'source' | 'target',
  ): Promise<Rig> => {
    await pause();
    const { meshes = [], clips = [] } = character;
    const bones = assignBones(OPERATION, own, profile, overrides[side]);
    return { skeleton: own, bones, meshes, clips: [...clips], axes: axes[side] };
  };
  const from = await rigOf(
    library.skeleton,
    source instanceof ClipLibrary ? { clips: source } : source,
    'source',
  );
  const to = await rigOf(skeleton, target instanceof Skeleton ? {} : target, 'target');
  const [sourceReport, targetReport] = [from, to].map((rig) => reportBones(rig.skeleton, profile, rig.bones));
  let solver: PoseSolver | undefined;
  if (!areSame(from, to)) {
    checkFits(OPERATION, from.skeleton, 'source', profile, sourceReport);
    checkFits(OPERATION, skeleton, 'target', profile, targetReport);
    await pause();
    solver = new PoseSolver(planRetarget(OPERATION, profile, from, to), from.skeleton, skeleton);
  }

  const morphs = matchMorphs(from.skeleton, skeleton);
  const clips: Clip[] = [];
  for (const clip of chosen) {
    await pause();
    const tracks = solver ? await retargetTracks(clip, solver, pinFeet, pause) : jointTracks(clip.tracks);
    const sources = morphSources(clip, morphs);
    for (const track of mixMorphTracks(sources)) {
      tracks.push(track);
      await pause();
    }
    const curves = withExpressionCurves(clip.curves, sources);
    const isUnchanged = !solver && skeleton === from.skeleton;
    clips.push(isUnchanged ? clip : { ...clip, skeleton, tracks, ...(curves && { curves }) });
  }
  const plan = solver?.plan;
  return {
    clips: new ClipLibrary(skeleton, clips),
    boneMap: { version: 1, profile: profile.name, source: sourceReport.bones, target: targetReport.bones },
    report: {
      source: sourceReport,
      target: targetReport,
      scale: plan?.scale ?? 1,
      keptJoints: plan?.kept.map((joint) => skeleton.names[joint.target]) ?? targetReport.unmappedJoints,
      followingJoints: plan?.followers.map((joint) => skeleton.names[joint]) ?? [],
      warnings: [...(plan?.warnings ?? []), ...describeLostMotion(from, to, chosen, morphs)],
    },
  };
}

/** @internal The plan that `retarget` would use, for a pose that is retargeted live. */
export function planBetween(
  operation: string,
  source: Character,
  target: Character,
  options: RetargetOptions,
): RetargetPlan {
  const { profile, overrides, axes } = readOptions(operation, options, source.clips);
  const [from, to] = (['source', 'target'] as const).map((side): Rig => {
    const { skeleton, meshes, clips } = side === 'source' ? source : target;
    const bones = assignBones(operation, skeleton, profile, overrides[side]);
    checkFits(operation, skeleton, side, profile, reportBones(skeleton, profile, bones));
    return { skeleton, bones, meshes, clips: [...clips], axes: axes[side] };
  });
  return planRetarget(operation, profile, from, to);
}

/** The same joints at the same rest, playing the same bones, and with no axes given. */
function areSame(a: Rig, b: Rig): boolean {
  const parts = ({ skeleton: { names, parents, rest } }: Rig): ArrayLike<unknown>[] => [
    names,
    parents,
    rest.translations,
    rest.rotations,
    rest.scales,
  ];
  return (
    !a.axes &&
    !b.axes &&
    parts(a).every((part, i) => areEqual(part, parts(b)[i])) &&
    a.bones.size === b.bones.size &&
    [...a.bones].every(([bone, joint]) => b.bones.get(bone) === joint)
  );
}

function checkFits(
  operation: string,
  skeleton: Skeleton,
  side: string,
  profile: RigProfile,
  { missingBones }: BoneReport,
): void {
  if (missingBones.length === 0) return;
  const verdict =
    profile === humanoidProfile ? 'is not a humanoid' : `does not fit the ${profile.name} profile`;
  throw new PhalanxError(
    'not-humanoid',
    `${operation}: the ${side}, ${skeleton.name}, ${verdict}: no joint was found for ${missingBones.join(', ')}. ` +
      `Name them in boneMap.${side}, or give a profile that suits it.`,
  );
}
