import { cached } from '../common/cached.js';
import { checkList, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import type { Character } from './character.js';
import { readMaterialCurves, type Material, type MaterialCurve } from './material.js';
import type { Mesh } from './mesh.js';

/** Which meshes get the curves. With both lists, a mesh must be in both. */
export interface MaterialCurveOptions {
  /** Names of meshes. Default: all. */
  parts?: readonly string[];
  /** Names of materials. Default: all. */
  materials?: readonly string[];
}

const OPERATION = 'addMaterialCurves';

/**
 * A copy of a character whose materials also follow these curves. It shares the original's skeleton, vertices and clips.
 *
 * @example
 * const knight = addMaterialCurves(await loadCharacter('Knight.glb'), [
 *   { curve: 'flash', property: 'emissive', amount: [1, 0.1, 0.1] },
 *   { curve: 'dissolve', property: 'opacity', amount: [-1] },
 * ]);
 */
export function addMaterialCurves<T extends Character>(
  character: T,
  curves: readonly MaterialCurve[],
  options: MaterialCurveOptions = {},
): T {
  if (!Array.isArray(character?.meshes))
    throw invalidArgument(OPERATION, 'character', 'a character', character);
  const added = readMaterialCurves(OPERATION, 'curves', curves);
  checkOptions(OPERATION, options, ['parts', 'materials']);
  const choose = (kind: 'part' | 'material', known: string[]): Set<string> => {
    const names = checkList(OPERATION, `${kind}s`, options[`${kind}s`] ?? known);
    const unknown = names.findIndex((name) => !known.includes(name));
    if (unknown >= 0) throw unknownName(OPERATION, kind, names[unknown], character.name, [...new Set(known)]);
    return new Set(names);
  };
  const parts = choose(
    'part',
    character.meshes.map((mesh) => mesh.name),
  );
  const materials = choose(
    'material',
    character.meshes.map((mesh) => mesh.material.name),
  );

  const isChosen = (mesh: Mesh): boolean => parts.has(mesh.name) && materials.has(mesh.material.name);
  if (parts.size > 0 && materials.size > 0 && !character.meshes.some(isChosen)) {
    throw new PhalanxError(
      'invalid-argument',
      `${OPERATION}: no mesh of ${character.name} is in both parts and materials.`,
    );
  }

  // Meshes that shared a material still do, and so still share a draw.
  const copies = new Map<Material, Material>();
  const copyOf = (material: Material): Material =>
    cached(copies, material, () => ({ ...material, curves: [...(material.curves ?? []), ...added] }));
  const meshes = character.meshes.map((mesh) =>
    isChosen(mesh) ? { ...mesh, material: copyOf(mesh.material) } : mesh,
  );
  return { ...character, meshes };
}
