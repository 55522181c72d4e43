import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import type { Clip } from '../assets/clip.js';
import { Skeleton } from '../assets/skeleton.js';
import { checkBoolean, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import { humanoidProfile, type RigProfile } from '../humanoid/profile.js';
import { checkProfile, skeletonOf } from './arguments.js';
import {
  assignBones,
  checkBoneMap,
  reportBones,
  type BoneAssignments,
  type BoneMap,
  type BoneReport,
} from './bone-map.js';
import { describeLosses } from './losses.js';
import { carryMorphs, matchMorphs } from './morph-tracks.js';
import { planRetarget, type RetargetPlan } from './plan.js';
import { PoseSolver } from './pose-solver.js';
import { jointTracks } from './posture.js';
import { retargetTracks } from './retarget-clip.js';
import type { Rig } from './rig.js';
import { areEqual } from './timeline.js';

export interface RetargetOptions {
  /** The names of the clips to retarget. Default: all. */
  clips?: readonly string[];
  /**
   * Bend the legs so that a foot stays put while the source's is planted. The legs then no longer point exactly
   * as the source's do. For humanoids only. Default false.
   */
  pinFeet?: boolean;
  /** A saved map, or only the entries to change, as in `{ target: { Neck: 'neck_02', Jaw: null } }`. */
  boneMap?: Partial<BoneMap>;
  /** For creatures other than humanoids. Default: `humanoidProfile`. */
  profile?: RigProfile;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface RetargetReport {
  readonly source: BoneReport;
  readonly target: BoneReport;
  /** Target units per source unit, by which the hips' motion and all travel were multiplied. */
  readonly scale: number;
  /** Target joints that play no bone, and kept the tracks of the source's joint of the same name and parent. */
  readonly keptJoints: readonly string[];
  /** Target joints that were made to follow a bone which is not their parent, such as feet that are IK targets. */
  readonly followingJoints: readonly string[];
  /** What had to be guessed, and motion that was left out. */
  readonly warnings: readonly string[];
}

export interface RetargetResult {
  /** On the target's skeleton, under the source's names. Add them with `target.clips.add(prefix, clips)`. */
  readonly clips: ClipLibrary;
  readonly boneMap: BoneMap;
  readonly report: RetargetReport;
}

const OPERATION = 'retarget';

/**
 * Makes one character's clips play on another, whatever their joint names, bone axes, rest poses, units, up axes
 * and facings. Limbs point as the source's do, the feet meet the ground, and travel is scaled to the legs.
 * Events, markers and morph tracks carry over. Neither character is changed, and the work is done in slices
 * that leave the page responsive.
 *
 * Rejects with code 'not-humanoid', listing the missing bones, if either skeleton does not fit the profile.
 *
 * @example
 * const { clips } = await retarget(await loadCharacter('walk.bvh'), knight, { pinFeet: true });
 * knight.clips.add('mocap', clips);
 */
export async function retarget(
  source: Character | ClipLibrary,
  target: Character | Skeleton,
  options: RetargetOptions = {},
): Promise<RetargetResult> {
  const library = source instanceof ClipLibrary ? source : source?.clips;
  if (!(library instanceof ClipLibrary))
    throw invalidArgument(OPERATION, 'the source', 'a character or a clip library', source);
  const skeleton = skeletonOf(OPERATION, 'the target', target);
  const { profile, pinFeet, overrides, names, signal } = readOptions(OPERATION, options, library);
  const chosen = names.map((name): Clip => ({ ...library.get(name, OPERATION), name }));
  const pause = createTimeSlicer(signal);

  const rigOf = async (
    own: Skeleton,
    character: Partial<Character>,
    changes: BoneAssignments,
  ): Promise<Rig> => {
    await pause();
    const { meshes = [], clips = [] } = character;
    return { skeleton: own, bones: assignBones(OPERATION, own, profile, changes), meshes, clips: [...clips] };
  };
  const from = await rigOf(
    library.skeleton,
    source instanceof ClipLibrary ? { clips: source } : source,
    overrides.source,
  );
  const to = await rigOf(skeleton, target instanceof Skeleton ? {} : target, overrides.target);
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
    const isUnchanged = !solver && skeleton === from.skeleton;
    clips.push(isUnchanged ? clip : { ...clip, skeleton, tracks: [...tracks, ...carryMorphs(clip, morphs)] });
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
      followingJoints: plan?.followers.map(({ joint }) => skeleton.names[joint]) ?? [],
      warnings: [...(plan?.warnings ?? []), ...describeLosses(from, to, chosen, morphs)],
    },
  };
}

/** @internal The plan that `retarget` would follow, for a pose that is retargeted live. */
export function planBetween(
  operation: string,
  source: Character,
  target: Character,
  options: RetargetOptions,
): RetargetPlan {
  const { profile, overrides } = readOptions(operation, options, source.clips);
  const [from, to] = (['source', 'target'] as const).map((side): Rig => {
    const { skeleton, meshes, clips } = side === 'source' ? source : target;
    const bones = assignBones(operation, skeleton, profile, overrides[side]);
    checkFits(operation, skeleton, side, profile, reportBones(skeleton, profile, bones));
    return { skeleton, bones, meshes, clips: [...clips] };
  });
  return planRetarget(operation, profile, from, to);
}

function readOptions(
  operation: string,
  options: RetargetOptions,
  library: ClipLibrary,
): { profile: RigProfile; pinFeet: boolean; overrides: BoneMap; names: string[]; signal?: AbortSignal } {
  checkOptions(operation, options, ['clips', 'pinFeet', 'boneMap', 'profile', 'signal']);
  const { clips = library.names, pinFeet = false, boneMap = {}, signal } = options;
  const profile = checkProfile(operation, options.profile ?? humanoidProfile);
  if (!Array.isArray(clips)) throw invalidArgument(operation, 'clips', 'a list of names', clips);
  checkBoolean(operation, 'pinFeet', pinFeet);
  if (pinFeet && profile !== humanoidProfile)
    throw invalidArgument(operation, 'pinFeet', 'false with a custom profile', pinFeet);
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw invalidArgument(operation, 'signal', 'an AbortSignal', signal);
  const overrides = checkBoneMap(operation, boneMap, {
    version: 1,
    profile: profile.name,
    source: {},
    target: {},
  });
  if (overrides.profile !== profile.name)
    throw invalidArgument(
      operation,
      "the bone map's profile",
      `"${profile.name}", the one in use`,
      overrides.profile,
    );
  return { profile, pinFeet, overrides, names: [...new Set(clips)], signal };
}

/** The same joints at the same rest, playing the same bones. */
function areSame(a: Rig, b: Rig): boolean {
  const parts = ({ skeleton: { names, parents, rest } }: Rig): ArrayLike<unknown>[] => [
    names,
    parents,
    rest.translations,
    rest.rotations,
    rest.scales,
  ];
  return (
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
