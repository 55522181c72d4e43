// A user's own mesh LODs are made without the wardrobe and the curves that the character was given later.
import { cached } from '../common/cached.js';
import type { Material, Mesh } from '../index.js';

const PER_CHARACTER: readonly string[] = ['curves', 'colors', 'variants'] satisfies (keyof Material)[];

/** Whether two materials differ in nothing but their curves, colours and variants. */
export function isSameSurface(a: Material, b: Material): boolean {
  const keys = Object.keys({ ...a, ...b }) as (keyof Material)[];
  return keys.every((key) => a[key] === b[key] || PER_CHARACTER.includes(key));
}

/**
 * Makes a function that gives a mesh of a coarser level the curves, colours and variants of the part with its name,
 * where it has none of its own. Of a part's materials, the one with the same name counts, or else the first.
 */
export function matchLevelMaterials(own: readonly Mesh[]): (mesh: Mesh) => Mesh {
  const copies = new Map<Material, Map<Material, Material>>();
  return (mesh) => {
    const { material } = mesh;
    const candidates = own.filter(({ name }) => name === mesh.name).map((part) => part.material);
    const part: Material | undefined =
      candidates.find((each) => isSameSurface(each, material)) ??
      candidates.find(({ name }) => name === material.name) ??
      candidates[0];
    if (!part || !isPerCharacter(part) || part === material) return mesh;
    if (!isPerCharacter(material) && isSameSurface(part, material)) return { ...mesh, material: part };
    const { curves = part.curves, colors = part.colors, variants = part.variants } = material;
    const byPart = cached(copies, material, () => new Map<Material, Material>());
    return { ...mesh, material: cached(byPart, part, () => ({ ...material, curves, colors, variants })) };
  };
}

function isPerCharacter({ curves, colors, variants }: Material): boolean {
  return Boolean(curves?.length || colors?.length || variants);
}
