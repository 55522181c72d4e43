import type { ClipLibrary } from '../assets/clip-library.js';
import { checkBoolean, checkOptions, invalidArgument } from '../common/check.js';
import { vec3d } from '../common/math/index.js';
import { readVector, type Vector3Input } from '../common/vectors.js';
import { humanoidProfile, type RigProfile } from '../humanoid/profile.js';
import { checkProfile } from './arguments.js';
import { checkBoneMap, type BoneMap } from './bone-map.js';
import type { Axes } from './rig.js';

/** The directions of a humanoid's file, in model space. They need not be unit vectors. */
export interface ModelAxes {
  /** Away from the ground. */
  readonly up: Vector3Input;
  /** The way that the character faces when it is not turned. */
  readonly forward: Vector3Input;
}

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
  /** Up and forward, for a humanoid whose report says that they were guessed. Default: found from the rig and its clips. */
  axes?: { source?: ModelAxes; target?: ModelAxes };
  /** For creatures other than humanoids. Default: `humanoidProfile`. */
  profile?: RigProfile;
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface RetargetSettings {
  readonly profile: RigProfile;
  readonly pinFeet: boolean;
  readonly overrides: BoneMap;
  readonly axes: { readonly source?: Axes; readonly target?: Axes };
  readonly signal?: AbortSignal;
}

function readAxes(operation: string, what: string, axes: ModelAxes | undefined): Axes | undefined {
  if (axes === undefined) return undefined;
  checkOptions(`${operation}, in ${what}`, axes, ['up', 'forward']);
  const [up, forward] = (['up', 'forward'] as const).map((name) =>
    vec3d.normalize(Array.from(readVector(operation, `${what}.${name}`, axes[name], 'vector3'))),
  );
  if (vec3d.length(vec3d.cross(up, forward)) > 0.1) return { up, forward };
  throw invalidArgument(
    operation,
    `${what}.forward`,
    'a direction across an `up` that is not zero',
    axes.forward,
  );
}

/** Checks the options, and fills in the defaults. */
export function readOptions(
  operation: string,
  options: RetargetOptions,
  library: ClipLibrary,
): RetargetSettings & { names: string[] } {
  checkOptions(operation, options, ['clips', 'pinFeet', 'boneMap', 'axes', 'profile', 'signal']);
  const { clips = library.names, pinFeet = false, boneMap = {}, axes = {}, signal } = options;
  const profile = checkProfile(operation, options.profile ?? humanoidProfile);
  if (!Array.isArray(clips)) throw invalidArgument(operation, 'clips', 'a list of names', clips);
  checkBoolean(operation, 'pinFeet', pinFeet);
  if (pinFeet && profile !== humanoidProfile)
    throw invalidArgument(operation, 'pinFeet', 'false with a custom profile', pinFeet);
  checkOptions(`${operation}, in axes`, axes, ['source', 'target']);
  const source = readAxes(operation, 'axes.source', axes.source);
  const target = readAxes(operation, 'axes.target', axes.target);
  if ((source || target) && profile !== humanoidProfile)
    throw invalidArgument(operation, 'axes', 'left out with a custom profile', axes);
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
  return { profile, pinFeet, overrides, axes: { source, target }, names: [...new Set(clips)], signal };
}
