import { checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { bindMeshes } from './binding/bind-meshes.js';
import type { Character } from './character.js';
import type { Clip } from './clip.js';
import { hiddenParts, MAX_HIDABLE_PARTS, partNames, type Mesh } from './mesh.js';
import { Skeleton } from './skeleton.js';

export interface CharacterOptions {
  /** Used in messages. Default: the skeleton's. */
  name?: string;
  skeleton: Skeleton;
  /** Meshes of another skeleton are bound to this one by joint name. */
  meshes?: readonly Mesh[];
  clips?: Iterable<Clip>;
}

/**
 * Joins a skeleton, meshes and clips, built in code or taken from other characters. If a mesh of another skeleton
 * brings joints or morphs of its own, the character has a copy of the skeleton with those at its end.
 *
 * @example
 * const unarmed = createCharacter({
 *   skeleton: knight.skeleton,
 *   meshes: knight.meshes.filter((mesh) => !mesh.name.includes('Sword')),
 *   clips: knight.clips,
 * });
 */
export function createCharacter(options: CharacterOptions): Character {
  checkOptions('createCharacter', options, ['name', 'skeleton', 'meshes', 'clips']);
  const { skeleton, meshes = [], clips = [] } = options;
  if (!(skeleton instanceof Skeleton))
    throw invalidArgument('createCharacter', 'skeleton', 'a Skeleton', skeleton);
  const { name = skeleton.name } = options;
  if (typeof name !== 'string') throw invalidArgument('createCharacter', 'name', 'some text', name);
  if (!Array.isArray(meshes) || !meshes.every((mesh) => mesh?.skin && mesh.skeleton instanceof Skeleton)) {
    throw invalidArgument(
      'createCharacter',
      'meshes',
      'a list of meshes, such as createMesh returns',
      meshes,
    );
  }
  const unhidable = hiddenParts(meshes).find((part) => part >= MAX_HIDABLE_PARTS);
  if (unhidable !== undefined) {
    throw new PhalanxError(
      'limit-exceeded',
      `createCharacter: the hidden mesh "${partNames(meshes)[unhidable]}" is part ${unhidable}, and only the first ` +
        `${MAX_HIDABLE_PARTS} can be hidden. List it earlier.`,
    );
  }
  return { name, ...bindMeshes('createCharacter', { skeleton, meshes, clips }) };
}
