import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import type { Clip } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { checkBoolean, checkOptions, invalidArgument } from '../common/check.js';
import { loadCode } from '../common/load-code.js';
import { humanoidProfile, type RigProfile } from '../humanoid/profile.js';
import { checkProfile, skeletonOf } from './arguments.js';
import { checkBoneMap, type BoneMap, type BoneReport } from './bone-map.js';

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
  const { names, ...settings } = readOptions(OPERATION, options, library);
  const chosen = names.map((name): Clip => ({ ...library.get(name, OPERATION), name }));
  const { runRetarget } = await loadCode(OPERATION, import('./run-retarget.js'));
  return runRetarget({ source, target, library, skeleton, chosen, ...settings });
}

export function readOptions(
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
