// Argument checks that `retarget` and `mapBones` share.
import type { Character } from '../assets/character.js';
import { Skeleton } from '../assets/skeleton.js';
import { checkOptions, invalidArgument } from '../common/check.js';
import { humanoidProfile, type RigProfile } from '../humanoid/profile.js';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function skeletonOf(operation: string, what: string, rig: Character | Skeleton): Skeleton {
  if (rig instanceof Skeleton) return rig;
  if (rig?.skeleton instanceof Skeleton) return rig.skeleton;
  throw invalidArgument(operation, what, 'a character or a skeleton', rig);
}

export function checkProfile(operation: string, profile: RigProfile): RigProfile {
  if (profile === humanoidProfile) return profile;
  const refuse = (what: string, expected: string, value: unknown): never => {
    throw invalidArgument(operation, `the profile's ${what}`, expected, value);
  };
  checkOptions(`${operation}, in the profile`, profile, ['name', 'bones', 'body', 'root']);
  if (typeof profile.name !== 'string') refuse('name', 'text', profile.name);
  if (profile.name === humanoidProfile.name)
    refuse('name', 'its own (for a humanoid, leave `profile` out)', profile.name);
  if (!Array.isArray(profile.bones)) refuse('bones', 'a list', profile.bones);

  const parents = new Map<string, string | undefined>();
  for (const bone of profile.bones) {
    checkOptions(`${operation}, in the profile`, bone, ['name', 'parent', 'required', 'aim', 'aliases']);
    const { name, parent, required = false, aliases = [] } = bone;
    if (typeof name !== 'string' || name === '' || parents.has(name))
      refuse('bone name', 'unique text', name);
    if (parent !== undefined && !parents.has(parent))
      refuse(`parent of "${name}"`, 'an earlier bone', parent);
    if (typeof required !== 'boolean') refuse(`required of "${name}"`, 'true or false', required);
    if (!Array.isArray(aliases) || aliases.some((alias) => typeof alias !== 'string'))
      refuse(`aliases of "${name}"`, 'a list of names', aliases);
    parents.set(name, parent);
  }
  for (const { name, aim } of profile.bones)
    if (aim !== undefined && parents.get(aim) !== name)
      refuse(`aim of "${name}"`, 'one of its children', aim);
  if (!parents.has(profile.body)) refuse('body', 'one of its bones', profile.body);
  if (profile.root !== undefined && parents.get(profile.body) !== profile.root)
    refuse('root', "the body's parent", profile.root);
  return profile;
}
