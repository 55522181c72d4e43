// The work of `retarget`, which is fetched when it is first called.
import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import type { Clip } from '../assets/clip.js';
import { mixMorphTracks, withExpressionCurves } from '../assets/morph-tracks.js';
import { Skeleton } from '../assets/skeleton.js';
import { PhalanxError } from '../common/errors.js';
import { finish } from '../common/sliced.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import { humanoidProfile, missingBones } from '../humanoid/profile.js';
import { assignBones, reportBones } from './bone-map.js';
import { boneDoubts } from './detect-humanoid.js';
import { describeLostMotion, describeLostWrists } from './lost-motion.js';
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
    const bones = assignBones(OPERATION, own, profile, overrides[side], side === 'source' ? chosen : []);
    return { skeleton: own, bones, meshes, clips: [...clips], axes: axes[side] };
  };
  const from = await rigOf(
    library.skeleton,
    source instanceof ClipLibrary ? { clips: source } : source,
    'source',
  );
  const to = await rigOf(skeleton, target instanceof Skeleton ? {} : target, 'target');
  const [sourceReport, targetReport] = [from, to].map((rig) => reportBones(rig.skeleton, profile, rig.bones));
  const doubts: string[] = [];
  let solver: PoseSolver | undefined;
  if (!areSame(from, to)) {
    doubts.push(
      ...checkBones(OPERATION, from, 'source', request, chosen),
      ...checkBones(OPERATION, to, 'target', request),
    );
    const planning = planRetarget(OPERATION, profile, from, to);
    let step: IteratorResult<void, RetargetPlan>;
    do await pause();
    while (!(step = planning.next()).done);
    solver = new PoseSolver(step.value, from.skeleton, skeleton);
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
  if (plan?.legs) doubts.push(...describeLostWrists(from, chosen, plan));
  return {
    clips: new ClipLibrary(skeleton, clips),
    boneMap: { version: 1, profile: profile.name, source: sourceReport.bones, target: targetReport.bones },
    report: {
      source: sourceReport,
      target: targetReport,
      scale: plan?.scale ?? 1,
      keptJoints: plan?.kept.map((joint) => skeleton.names[joint.target]) ?? targetReport.unmappedJoints,
      followingJoints: plan?.followers.map((joint) => skeleton.names[joint]) ?? [],
      warnings: [...doubts, ...(plan?.warnings ?? []), ...describeLostMotion(from, to, chosen, morphs)],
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
  const settings = readOptions(operation, options, source.clips);
  const { profile, overrides, axes } = settings;
  const doubts: string[] = [];
  const [from, to] = (['source', 'target'] as const).map((side): Rig => {
    const { skeleton, meshes, clips } = side === 'source' ? source : target;
    const bones = assignBones(operation, skeleton, profile, overrides[side]);
    const rig = { skeleton, bones, meshes, clips: [...clips], axes: axes[side] };
    doubts.push(...checkBones(operation, rig, side, settings));
    return rig;
  });
  const plan = finish(planRetarget(operation, profile, from, to));
  return { ...plan, warnings: [...doubts, ...plan.warnings] };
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

/** Throws if a required bone is missing. Returns what is doubtful about the others. */
function checkBones(
  operation: string,
  { skeleton, bones }: Rig,
  side: 'source' | 'target',
  { profile, overrides }: RetargetSettings,
  sourceClips: readonly Clip[] = [],
): string[] {
  const isHumanoid = profile === humanoidProfile;
  const doubts = isHumanoid ? boneDoubts(skeleton, overrides[side], sourceClips) : [];
  const missing = missingBones(profile, bones);
  if (missing.length === 0) return doubts.map((doubt) => `The ${side}, ${skeleton.name}: ${doubt}`);
  const verdict = isHumanoid ? 'is not a humanoid' : `does not fit the ${profile.name} profile`;
  throw new PhalanxError(
    'not-humanoid',
    [
      `${operation}: the ${side}, ${skeleton.name}, ${verdict}: no joint was found for ${missing.join(', ')}.`,
      `Name them in boneMap.${side}, or give a profile that suits it.`,
      ...doubts,
    ].join(' '),
  );
}
