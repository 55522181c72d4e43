// Joins the importer to the modifiers, which know nothing of each other.
import type { Character } from './assets/character.js';
import { loadCode } from './common/load-code.js';
import { importCharacter } from './import/load-character.js';
import type { CharacterSource, LoadOptions } from './import/load-options.js';
import type { Modifier } from './modifiers/stack/define-modifier.js';

export interface LoadedCharacter extends Character {
  /** For `createCrowd`: a VRM's 'gaze', 'constraints' and 'springs', where it has them. Empty for other files. */
  readonly modifiers: readonly Modifier[];
}

/**
 * Loads a glTF, GLB, FBX, VRM, VRMA or BVH file, told apart by content. It works in short slices, so the page keeps
 * running. What could be repaired or left out is listed in the result's `warnings`.
 *
 * A URL or path is read once. Each caller gets its own `clips` library, and shares the skeleton, meshes and
 * clips themselves, which crowds then keep once on the GPU. See `clearCharacterCache`.
 *
 * @example
 * const character = await loadCharacter('Avatar.vrm', { onProgress: ({ fraction }) => console.log(fraction) });
 * const crowd = await engine.createCrowd({ character, modifiers: character.modifiers });
 */
export async function loadCharacter(
  source: CharacterSource,
  options: LoadOptions = {},
): Promise<LoadedCharacter> {
  const character = await importCharacter(source, options);
  if (!character.vrm) return { ...character, modifiers: [] };
  const { vrmModifiers } = await loadCode('loadCharacter', import('./modifiers/vrm/vrm-modifiers.js'));
  options.signal?.throwIfAborted();
  return { ...character, modifiers: vrmModifiers(character.skeleton, character.vrm) };
}
