// Decides which joint plays each bone of a profile, and checks the bone maps that users store.
import type { Character } from '../assets/character.js';
import type { Clip } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import { splitWords } from '../humanoid/joint-names.js';
import { humanoidProfile, missingBones, type RigProfile } from '../humanoid/profile.js';
import { checkProfile, isRecord, skeletonOf } from './arguments.js';
import { detectHumanoid } from './detect-humanoid.js';

/** Bone name to joint name, or to null for a bone that no joint plays. */
export type BoneAssignments = Readonly<Record<string, string | null>>;

/** Which joint plays each bone, in both skeletons of a retargeting. Plain data: save it with `JSON.stringify`. */
export interface BoneMap {
  readonly version: 1;
  /** The name of the profile whose bones it lists. */
  readonly profile: string;
  readonly source: BoneAssignments;
  readonly target: BoneAssignments;
}

export interface MapBonesOptions {
  /** Default: `humanoidProfile`. */
  profile?: RigProfile;
  /** These win over what is found. */
  overrides?: BoneAssignments;
}

/** What was mapped in one skeleton, and what was not. */
export interface BoneReport {
  /** Every bone of the profile. */
  readonly bones: BoneAssignments;
  /** Required bones without a joint. If there are any, the skeleton cannot be retargeted. */
  readonly missingBones: readonly string[];
  /** Joints that play no bone. */
  readonly unmappedJoints: readonly string[];
}

/**
 * Finds which joint plays each bone of a profile, as `retarget` does. A skeleton that does not fit is not an
 * error: see `missingBones`.
 *
 * @example
 * const { bones, missingBones } = mapBones(knight); // bones.LeftFoot is 'foot.l'
 */
export function mapBones(rig: Character | Skeleton, options: MapBonesOptions = {}): BoneReport {
  checkOptions('mapBones', options, ['profile', 'overrides']);
  const skeleton = skeletonOf('mapBones', 'the rig', rig);
  const profile = checkProfile('mapBones', options.profile ?? humanoidProfile);
  const overrides = checkAssignments('mapBones', 'overrides', options.overrides ?? {});
  return reportBones(skeleton, profile, assignBones('mapBones', skeleton, profile, overrides));
}

/**
 * Reads a saved bone map, from JSON text or from the parsed value. Throws if it is not one, or is of a later
 * version. Its bone and joint names are checked when `retarget` uses it.
 */
export function parseBoneMap(json: unknown): BoneMap {
  let value = json;
  try {
    if (typeof json === 'string') value = JSON.parse(json);
  } catch (cause) {
    throw new PhalanxError('invalid-file', `parseBoneMap: the text is not JSON. ${String(cause)}`, { cause });
  }
  return checkBoneMap('parseBoneMap', value);
}

/** A copy of a well-formed map. `defaults` supplies the fields that may be left out. */
export function checkBoneMap(operation: string, value: unknown, defaults?: BoneMap): BoneMap {
  if (!isRecord(value)) throw invalidArgument(operation, 'a bone map', 'an object', value);
  const { version = defaults?.version, profile = defaults?.profile } = value;
  const { source = defaults?.source, target = defaults?.target } = value;
  if (version !== 1) throw invalidArgument(operation, "the bone map's version", '1', version);
  checkOptions(`${operation}, in the bone map`, value, ['version', 'profile', 'source', 'target']);
  if (typeof profile !== 'string')
    throw invalidArgument(operation, "the bone map's profile", 'a name', profile);
  return {
    version,
    profile,
    source: checkAssignments(operation, "the bone map's source", source),
    target: checkAssignments(operation, "the bone map's target", target),
  };
}

function checkAssignments(operation: string, what: string, value: unknown): BoneAssignments {
  if (!isRecord(value)) throw invalidArgument(operation, what, 'an object of bone and joint names', value);
  const entries = Object.entries(value).map(([bone, joint]) => {
    if (joint === null || typeof joint === 'string') return [bone, joint] as const;
    throw invalidArgument(operation, `"${bone}" in ${what}`, "a joint's name or null", joint);
  });
  return Object.fromEntries(entries);
}

/**
 * For each bone, the joint with its name or an alias, or else the joint with the shortest name that ends in one of
 * these.
 */
function matchNames(skeleton: Skeleton, profile: RigProfile): Map<string, number> {
  const jointWords = skeleton.names.map(splitWords);
  const bones = new Map<string, number>();
  const taken = new Set<number>();
  const maxWords = jointWords.reduce((max, words) => Math.max(max, words.length), 0);
  for (let prefix = 0; prefix < maxWords; prefix++) {
    const endings = jointWords.map((words) => words.slice(prefix).join(''));
    for (const { name, aliases = [] } of profile.bones) {
      if (bones.has(name)) continue;
      const wanted = [name, ...aliases].map((alias) => splitWords(alias).join(''));
      const joint = endings.findIndex((end, at) => end !== '' && wanted.includes(end) && !taken.has(at));
      if (joint < 0) continue;
      bones.set(name, joint);
      taken.add(joint);
    }
  }
  return bones;
}

/** Bone name to joint: what is found, changed by `overrides`. No joint plays two bones. */
export function assignBones(
  operation: string,
  skeleton: Skeleton,
  profile: RigProfile,
  overrides: BoneAssignments,
  sourceClips: readonly Clip[] = [],
): Map<string, number> {
  const bones =
    profile === humanoidProfile
      ? new Map(detectHumanoid(skeleton, overrides, sourceClips).bones)
      : matchNames(skeleton, profile);
  const known = profile.bones.map(({ name }) => name);
  const chosen = new Map<number, string>();
  for (const [bone, name] of Object.entries(overrides)) {
    if (!known.includes(bone))
      throw unknownName(operation, 'bone', bone, `the ${profile.name} profile`, known);
    bones.delete(bone);
    if (name === null) continue;
    const joint = skeleton.names.indexOf(name);
    if (joint < 0) throw unknownName(operation, 'joint', name, skeleton.name, skeleton.names);
    if (chosen.has(joint)) {
      throw new PhalanxError(
        'invalid-argument',
        `${operation}: joint "${name}" of ${skeleton.name} is given both ${chosen.get(joint)} and ${bone}. Keep one.`,
      );
    }
    chosen.set(joint, bone);
  }
  for (const [bone, joint] of bones) if (chosen.has(joint) || !known.includes(bone)) bones.delete(bone);
  for (const [joint, bone] of chosen) bones.set(bone, joint);
  return bones;
}

export function reportBones(
  skeleton: Skeleton,
  profile: RigProfile,
  bones: ReadonlyMap<string, number>,
): BoneReport {
  const mapped = new Set(bones.values());
  return {
    bones: Object.fromEntries(
      profile.bones.map(({ name }) => [name, skeleton.names[bones.get(name)!] ?? null]),
    ),
    missingBones: missingBones(profile, bones),
    unmappedJoints: skeleton.names.filter((_, joint) => !mapped.has(joint)),
  };
}
