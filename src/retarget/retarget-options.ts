import type { ClipLibrary } from '../assets/clip-library.js';
import { checkBoolean, checkOptions, invalidArgument } from '../common/check.js';
import { humanoidProfile, type RigProfile } from '../humanoid/profile.js';
import { checkProfile } from './arguments.js';
import { checkBoneMap, type BoneMap } from './bone-map.js';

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

/** Checks the options, and fills in the defaults. */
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
