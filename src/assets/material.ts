import {
  checkChoice,
  checkList,
  checkNumber,
  checkNumbers,
  checkOptions,
  invalidArgument,
} from '../common/check.js';
import { readVector } from '../common/vectors.js';
import type { MaterialInput } from './vector-inputs.js';

/** An image as it was in the file, with how to sample it. */
export interface Texture {
  /** Encoded bytes. Textures that share an image share this array. */
  readonly bytes: Uint8Array;
  /** Such as 'image/png'. */
  readonly mimeType: string;
  /** Default 'repeat'. */
  readonly wrapU?: 'repeat' | 'mirror-repeat' | 'clamp-to-edge';
  readonly wrapV?: 'repeat' | 'mirror-repeat' | 'clamp-to-edge';
  /** Magnification. Default 'linear'. */
  readonly filter?: 'linear' | 'nearest';
  /** Six numbers, a to f: u becomes a u + c v + e, and v becomes b u + d v + f. Default identity. */
  readonly transform?: readonly number[];
}

/** A material property that a curve can change. */
export type MaterialProperty = 'baseColor' | 'emissive' | 'opacity' | 'uvOffset' | 'uvScale';

/** Adds `(curve - from) * amount` to one property of a material, for each character. */
export interface MaterialCurve {
  readonly curve: string;
  /** 'uvOffset' starts at 0 and 'uvScale' at 1. They apply to every texture, after its own `transform`. */
  readonly property: MaterialProperty;
  /** Linear rgb for a colour, one number for 'opacity', and uv for the others. */
  readonly amount: readonly number[];
  /** The curve's value at which the material is unchanged. Default 0. */
  readonly from?: number;
}

/** Multiplies a material's base colour by a colour that each character chooses. */
export interface MaterialColor {
  /** The colour's name in the character's wardrobe. */
  readonly name: string;
  /** Linear: 1 where the colour applies, and 0 where it does not. Without a mask it applies everywhere. */
  readonly mask?: Texture;
  /** The mask's channel. Default 'r'. */
  readonly channel?: 'r' | 'g' | 'b' | 'a';
}

/** Textures of which each character chooses one, in place of a material's `baseColorTexture`. */
export interface MaterialVariants {
  /** The choice's name in the character's wardrobe. */
  readonly name: string;
  /** At least one. All are sampled with the wrapping, filter and transform of the first. */
  readonly textures: readonly Texture[];
}

/** glTF's metallic-roughness material. Colours are linear. */
export interface Material {
  readonly name: string;
  /** rgba. */
  readonly baseColor: readonly number[];
  readonly baseColorTexture?: Texture;
  readonly metallic: number;
  readonly roughness: number;
  /** Roughness in green, metalness in blue. */
  readonly metallicRoughnessTexture?: Texture;
  /** Tangent space. */
  readonly normalTexture?: Texture;
  readonly normalScale: number;
  /** rgb. */
  readonly emissive: readonly number[];
  readonly emissiveTexture?: Texture;
  readonly alphaMode: 'opaque' | 'mask' | 'blend';
  readonly alphaCutoff: number;
  readonly doubleSided: boolean;
  readonly unlit: boolean;
  /** What each character's curves change. See also `addMaterialCurves`. */
  readonly curves?: readonly MaterialCurve[];
  /** Set by `createWardrobe`. */
  readonly colors?: readonly MaterialColor[];
  /** Set by `createWardrobe`. */
  readonly variants?: MaterialVariants;
}

export const DEFAULT_MATERIAL: Material = {
  name: '',
  baseColor: [1, 1, 1, 1],
  metallic: 0,
  roughness: 0.8,
  normalScale: 1,
  emissive: [0, 0, 0],
  alphaMode: 'opaque',
  alphaCutoff: 0.5,
  doubleSided: false,
  unlit: false,
};

const TEXTURE_FIELDS = [
  'baseColorTexture',
  'metallicRoughnessTexture',
  'normalTexture',
  'emissiveTexture',
] as const;
const AMOUNT_SIZES: Record<MaterialProperty, number> = {
  baseColor: 3,
  emissive: 3,
  opacity: 1,
  uvOffset: 2,
  uvScale: 2,
};
const WRAP_MODES = ['repeat', 'mirror-repeat', 'clamp-to-edge'] as const;

/** Checks part of a material, and takes the rest from the default. */
export function completeMaterial(operation: string, options: MaterialInput): Material {
  checkOptions(operation, options, [
    ...Object.keys(DEFAULT_MATERIAL),
    ...TEXTURE_FIELDS,
    'curves',
    'colors',
    'variants',
  ]);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const material: Material = { ...DEFAULT_MATERIAL, ...Object.fromEntries(given) };
  const baseColor = readVector(operation, 'material.baseColor', material.baseColor, 'rgba');
  const emissive = readVector(operation, 'material.emissive', material.emissive, 'rgb');
  checkNumber(operation, 'material.normalScale', material.normalScale);
  for (const key of ['metallic', 'roughness', 'alphaCutoff'] as const) {
    checkNumber(operation, `material.${key}`, material[key], 0, 1);
  }
  checkChoice(operation, 'material.alphaMode', material.alphaMode, ['opaque', 'mask', 'blend']);
  for (const field of TEXTURE_FIELDS) {
    if (material[field] !== undefined) checkTexture(operation, `material.${field}`, material[field]);
  }
  checkList(operation, 'material.colors', material.colors ?? []).forEach((color, at) =>
    checkColor(operation, `material.colors[${at}]`, color),
  );
  if (material.variants !== undefined) checkVariants(operation, 'material.variants', material.variants);
  return {
    ...material,
    baseColor: Array.from(baseColor),
    emissive: Array.from(emissive),
    ...(material.curves !== undefined && {
      curves: readMaterialCurves(operation, 'material.curves', material.curves),
    }),
  };
}

/** Checks a list of material curves, and returns a copy. */
export function readMaterialCurves(
  operation: string,
  what: string,
  curves: readonly MaterialCurve[],
): MaterialCurve[] {
  return checkList(operation, what, curves).map((each, at) => {
    checkOptions(operation, each, ['curve', 'property', 'amount', 'from']);
    const { curve, property, amount, from = 0 } = each;
    checkName(operation, `${what}[${at}].curve`, curve);
    checkChoice(operation, `${what}[${at}].property`, property, Object.keys(AMOUNT_SIZES));
    checkNumbers(operation, `${what}[${at}].amount`, amount, AMOUNT_SIZES[property]);
    if (typeof from !== 'number' || !Number.isFinite(Math.fround(from)))
      throw invalidArgument(operation, `${what}[${at}].from`, 'a finite number', from);
    return { ...each, amount: Array.from(amount) };
  });
}

function checkName(operation: string, what: string, name: string): void {
  if (typeof name !== 'string' || name === '') throw invalidArgument(operation, what, 'a name', name);
}

function checkColor(operation: string, what: string, color: MaterialColor): void {
  checkOptions(operation, color, ['name', 'mask', 'channel']);
  checkName(operation, `${what}.name`, color.name);
  if (color.mask !== undefined) checkTexture(operation, `${what}.mask`, color.mask);
  checkChoice(operation, `${what}.channel`, color.channel ?? 'r', ['r', 'g', 'b', 'a']);
}

function checkVariants(operation: string, what: string, variants: MaterialVariants): void {
  checkOptions(operation, variants, ['name', 'textures']);
  checkName(operation, `${what}.name`, variants.name);
  const { textures } = variants;
  if (!Array.isArray(textures) || textures.length === 0)
    throw invalidArgument(operation, `${what}.textures`, 'a list of at least one texture', textures);
  textures.forEach((texture, at) => checkTexture(operation, `${what}.textures[${at}]`, texture));
}

export function checkTexture(operation: string, what: string, texture: Texture): void {
  if (typeof texture !== 'object' || !texture || 'then' in texture)
    throw invalidArgument(operation, what, 'a Texture, such as the awaited result of loadTexture', texture);
  checkOptions(operation, texture, ['bytes', 'mimeType', 'wrapU', 'wrapV', 'filter', 'transform']);
  if (!(texture.bytes instanceof Uint8Array)) {
    throw invalidArgument(operation, `${what}.bytes`, 'an encoded image in a Uint8Array', texture.bytes);
  }
  if (typeof texture.mimeType !== 'string') {
    throw invalidArgument(operation, `${what}.mimeType`, "a type such as 'image/png'", texture.mimeType);
  }
  checkChoice(operation, `${what}.wrapU`, texture.wrapU ?? 'repeat', WRAP_MODES);
  checkChoice(operation, `${what}.wrapV`, texture.wrapV ?? 'repeat', WRAP_MODES);
  checkChoice(operation, `${what}.filter`, texture.filter ?? 'linear', ['linear', 'nearest']);
  if (texture.transform) checkNumbers(operation, `${what}.transform`, texture.transform, 6);
}
