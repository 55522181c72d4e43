// In: the `colors` and `variants` options. Out: copies of the materials that they apply to, which name them.
import {
  checkTexture,
  type Material,
  type MaterialColor,
  type MaterialVariants,
  type Texture,
} from '../assets/material.js';
import type { Mesh } from '../assets/mesh.js';
import { cached } from '../common/cached.js';
import { checkChoice, checkList, checkOptions } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import { readVector } from '../common/vectors.js';
import type { Color, VariantSet } from './catalogue.js';
import { checkColors } from './packed-color.js';
import type { WardrobeMeshes } from './wardrobe-meshes.js';
import {
  choiceEntries,
  namedEntries,
  OPERATION,
  type ColorOptions,
  type MeshFilter,
  type VariantOptions,
  type WardrobeOptions,
} from './wardrobe-options.js';

/** Colours and variant sets together. Each takes four bytes of every character. */
const MAX_CHOICES = 64;
/** The layers of a texture array, under WebGPU's default limits. */
const MAX_TEXTURES_PER_SET = 256;
/** As many as the renderers draw. */
const MAX_MASKS_PER_MESH = 4;

export class WardrobeMaterials {
  readonly colors: readonly Color[];
  readonly variants: readonly VariantSet[];
  /** By mesh. */
  private readonly meshColors = new Map<number, MaterialColor[]>();
  private readonly meshVariants = new Map<number, MaterialVariants>();
  private readonly copies = new Map<Material, Map<string, Material>>();

  constructor(
    private readonly source: WardrobeMeshes,
    options: WardrobeOptions,
  ) {
    const colors = namedEntries('colors', options.colors ?? {});
    const variants = namedEntries('variants', options.variants ?? {});
    checkLimit('colours and variant sets', colors.length + variants.length, MAX_CHOICES);
    this.colors = colors.map(([name, color]) => this.addColor(name, color));
    this.variants = variants.map(([name, set]) => this.addVariants(name, set));
  }

  /** Meshes that shared a material, and have the same choices, still share one, and so a draw. */
  materialOf(mesh: number): Material {
    const { material } = this.source.meshes[mesh];
    const colors = this.meshColors.get(mesh);
    const variants = this.meshVariants.get(mesh);
    if (!colors && !variants) return material;
    const masks = new Set(colors?.flatMap(({ mask }) => (mask ? [mask.bytes] : [])));
    checkLimit(`masks on "${this.source.meshes[mesh].name}"`, masks.size, MAX_MASKS_PER_MESH);
    const key = JSON.stringify([colors?.map(({ name }) => name), variants?.name]);
    const copies = cached(this.copies, material, () => new Map<string, Material>());
    return cached(copies, key, () => {
      const sampled = (texture: Texture): Texture => withSamplingOf(material.baseColorTexture, texture);
      return {
        ...material,
        colors: colors?.map((color) => ({ ...color, mask: color.mask && sampled(color.mask) })),
        variants: variants && { ...variants, textures: variants.textures.map(sampled) },
      };
    });
  }

  private addColor(name: string, options: ColorOptions): Color {
    const what = `colors.${name}`;
    checkOptions(OPERATION, options, ['parts', 'materials', 'mask', 'channel', 'choices']);
    const { mask, channel = 'r', choices = [] } = options;
    if (mask !== undefined) checkTexture(OPERATION, `${what}.mask`, mask);
    checkChoice(OPERATION, `${what}.channel`, channel, ['r', 'g', 'b', 'a']);
    for (const mesh of this.filter(what, options, mask !== undefined))
      cached(this.meshColors, mesh, (): MaterialColor[] => []).push({ name, mask, channel });
    return {
      name,
      choices: checkList(OPERATION, `${what}.choices`, choices).map((choice) => {
        const rgb = readVector(OPERATION, `each of ${what}.choices`, choice, 'rgb');
        checkColors(OPERATION, `each of ${what}.choices`, rgb);
        return Array.from(rgb);
      }),
    };
  }

  private addVariants(name: string, options: VariantOptions): VariantSet {
    const what = `variants.${name}`;
    checkOptions(OPERATION, options, ['parts', 'materials', 'textures']);
    const entries = choiceEntries(`${what}.textures`, options.textures);
    checkLimit(`textures in ${what}`, entries.length, MAX_TEXTURES_PER_SET);
    for (const [key, texture] of entries) checkTexture(OPERATION, `${what}.textures.${key}`, texture);
    for (const mesh of this.filter(what, options, true)) {
      const other = this.meshVariants.get(mesh);
      if (other) {
        throw new PhalanxError(
          'invalid-argument',
          `${OPERATION}: the variants "${other.name}" and "${name}" both replace the texture of ` +
            `"${this.source.meshes[mesh].name}". Narrow one with "parts" or "materials".`,
        );
      }
      this.meshVariants.set(mesh, { name, textures: entries.map(([, texture]) => texture) });
    }
    return { name, textures: entries.map(([key]) => key) };
  }

  /** The indices of the meshes that a colour or a variant set applies to: at least one. */
  private filter(what: string, { parts, materials }: MeshFilter, needsUvs: boolean): number[] {
    const { meshes } = this.source;
    let found =
      parts === undefined ? [...meshes.keys()] : [...new Set(this.source.find(`${what}.parts`, parts))];
    if (materials !== undefined) {
      const names = [...new Set(found.map((mesh) => meshes[mesh].material.name))];
      for (const name of checkList(OPERATION, `${what}.materials`, materials))
        if (!names.includes(name))
          throw unknownName(OPERATION, 'material', name, `the parts of ${what}`, names);
      found = found.filter((mesh) => materials.includes(meshes[mesh].material.name));
    }
    if (found.length === 0)
      throw new PhalanxError('invalid-argument', `${OPERATION}: ${what} applies to no mesh.`);
    const unmapped: Mesh | undefined = found.map((mesh) => meshes[mesh]).find(({ uvs }) => !uvs);
    if (needsUvs && unmapped) {
      throw new PhalanxError(
        'invalid-argument',
        `${OPERATION}: ${what} has a texture, but "${unmapped.name}" has no UVs. Export it with UVs, or leave it out.`,
      );
    }
    return found;
  }
}

/** Masks and variants are painted over the base colour texture, so by default they are sampled as it is. */
function withSamplingOf(base: Texture | undefined, texture: Texture): Texture {
  return {
    ...texture,
    wrapU: texture.wrapU ?? base?.wrapU,
    wrapV: texture.wrapV ?? base?.wrapV,
    filter: texture.filter ?? base?.filter,
    transform: texture.transform ?? base?.transform,
  };
}

function checkLimit(what: string, count: number, max: number): void {
  if (count > max)
    throw new PhalanxError(
      'limit-exceeded',
      `${OPERATION}: there are ${count} ${what}, and the most is ${max}.`,
    );
}
