// In: a material's curves, colours and variants. Out: WGSL that applies them, for the fragment shader of any renderer.
//
// The functions read the character's palette record in the fragment stage. So a material needs one inter-stage
// variable for all of them, however many curves and colours it has. Only numbers go into the code, never names.
import dissolveWgsl from '../../../shaders/adapter-support/dissolve.wgsl?raw';
import { PhalanxError } from '../../common/errors.js';
import type { CrowdDrawing, Material, MaterialProperty, Texture } from '../../index.js';

/** A texture array that the WGSL samples. */
export interface ShadingTexture {
  /** The variable's name. Its sampler's name has `Sampler` after that. */
  readonly name: string;
  readonly kind: 'mask' | 'variants';
  /** One per layer. All are sampled like the first. */
  readonly layers: readonly Texture[];
}

/** What one material does for each character. */
export interface Shading {
  /**
   * It needs the drawing contract's WGSL and `textures`. It has the functions of dissolve.wgsl, and these:
   *
   * - `phalanxBaseColorChange(record) -> vec3f`, `phalanxEmissiveChange(record) -> vec3f` and
   *   `phalanxOpacityChange(record) -> f32` are what the curves add.
   * - `phalanxUvScale(record) -> vec2f`, `phalanxUvOffset(record) -> vec2f`, and `phalanxMoveUv(record, uv) -> vec2f`,
   *   which applies both.
   * - `phalanxColors(record, uv) -> vec4f` is the product of the colours, and `phalanxOutfit(record, uv) -> vec4f` is
   *   that times the variant's texel. Both take the mesh's own uv.
   */
  readonly wgsl: string;
  readonly textures: readonly ShadingTexture[];
  /** The properties that have curves. */
  readonly changes: ReadonlySet<MaterialProperty>;
  /** Whether `phalanxOutfit` takes the place of the base colour texture. */
  readonly hasVariants: boolean;
}

/** A fragment shader has 16 textures, and lights and the material's other maps need most of them. */
const MAX_MASKS = 4;
/** The layers that every device allows. */
const MAX_VARIANTS = 256;
const IDENTITY = [1, 0, 0, 1, 0, 0];

export const MASK_NAMES = Array.from({ length: MAX_MASKS }, (_, index) => `phalanxMask${index}`);
export const VARIANTS_NAME = 'phalanxVariants';

/**
 * Undefined for a material that is the same on every character.
 *
 * @param flipsV Whether the mesh's v runs up the image, unlike glTF's.
 */
export function shadingOf(material: Material, drawing: CrowdDrawing, flipsV = false): Shading | undefined {
  const { curves = [], colors = [], variants } = material;
  if (curves.length === 0 && colors.length === 0 && !variants) return undefined;

  const sum = (property: MaterialProperty, start: number[]): string => {
    const terms = curves.flatMap(({ curve, property: target, amount, from = 0 }) => {
      const index = drawing.curves.get(curve);
      if (target !== property || index === undefined) return [];
      return `(phalanxCurve(record, ${index}u) - ${literal([from])}) * ${literal(amount)}`;
    });
    return [literal(start), ...terms].join(' + ');
  };
  const textures = texturesOf(material);
  const masks = textures.filter(({ kind }) => kind === 'mask');
  const variant = variants && drawing.variants.get(variants.name);
  const layer = variant === undefined ? '0u' : `phalanxVariant(record, ${variant}u)`;
  const texel = variants ? sample(textures[masks.length], layer, flipsV) : '1.0';
  const wgsl = `${dissolveWgsl}
fn phalanxBaseColorChange(record: u32) -> vec3f { return ${sum('baseColor', [0, 0, 0])}; }
fn phalanxEmissiveChange(record: u32) -> vec3f { return ${sum('emissive', [0, 0, 0])}; }
fn phalanxOpacityChange(record: u32) -> f32 { return ${sum('opacity', [0])}; }
fn phalanxUvScale(record: u32) -> vec2f { return ${sum('uvScale', [1, 1])}; }
fn phalanxUvOffset(record: u32) -> vec2f { return ${sum('uvOffset', [0, 0])}; }
fn phalanxMoveUv(record: u32, uv: vec2f) -> vec2f { return uv * phalanxUvScale(record) + phalanxUvOffset(record); }
fn phalanxColors(record: u32, uv: vec2f) -> vec4f { ${colorStatements(material, drawing, masks, flipsV)} }
fn phalanxOutfit(record: u32, uv: vec2f) -> vec4f { return phalanxColors(record, uv) * ${texel}; }
`;
  return {
    wgsl,
    textures,
    changes: new Set(curves.map(({ property }) => property)),
    hasVariants: variants !== undefined,
  };
}

/** Colours that use channels of one mask share its texture, and so its sample. */
function texturesOf({ name, colors = [], variants }: Material): ShadingTexture[] {
  const masks: Texture[] = [];
  for (const { mask } of colors) {
    if (mask && !masks.some((other) => isSameTexture(mask, other))) masks.push(mask);
  }
  const checkCount = (count: number, max: number, what: string, remedy: string): void => {
    if (count <= max) return;
    throw new PhalanxError(
      'limit-exceeded',
      `Material "${name}" has ${count} ${what}, and at most ${max} can be drawn. ${remedy}`,
    );
  };
  checkCount(masks.length, MAX_MASKS, 'colour masks', 'Give several colours the channels of one mask.');
  checkCount(
    variants?.textures.length ?? 0,
    MAX_VARIANTS,
    'variants',
    'Use colours for some of the variety.',
  );
  const textures = masks.map((mask, index): ShadingTexture => ({
    name: MASK_NAMES[index],
    kind: 'mask',
    layers: [mask],
  }));
  return variants
    ? [...textures, { name: VARIANTS_NAME, kind: 'variants', layers: variants.textures }]
    : textures;
}

/** An expression of `record` and `uv`. */
function sample({ name, layers }: ShadingTexture, layer: string, flipsV: boolean): string {
  const [a, b, c, d, e, f] = layers[0].transform ?? IDENTITY;
  const moved = `phalanxMoveUv(record, uv.x * ${literal([a, b])} + uv.y * ${literal([c, d])} + ${literal([e, f])})`;
  const at = flipsV ? `${moved} * vec2f(1.0, -1.0) + vec2f(0.0, 1.0)` : moved;
  return `textureSample(${name}, ${name}Sampler, ${at}, ${layer})`;
}

/** The body of `phalanxColors`. */
function colorStatements(
  { colors = [] }: Material,
  drawing: CrowdDrawing,
  masks: readonly ShadingTexture[],
  flipsV: boolean,
): string {
  const samples = masks.map((mask, index) => `let mask${index} = ${sample(mask, '0u', flipsV)};\n`);
  const factors = colors.flatMap(({ name, mask, channel = 'r' }) => {
    const index = drawing.colors.get(name);
    if (index === undefined) return [];
    const color = `phalanxColor(record, ${index}u)`;
    if (!mask) return color;
    const at = masks.findIndex(({ layers }) => isSameTexture(layers[0], mask));
    return `mix(vec3f(1.0), ${color}, mask${at}[${'rgba'.indexOf(channel)}])`;
  });
  return `${samples.join('')}return vec4f(${['vec3f(1.0)', ...factors].join(' * ')}, 1.0);`;
}

function isSameTexture(a: Texture, b: Texture): boolean {
  const sampling = ({
    wrapU = 'repeat',
    wrapV = 'repeat',
    filter = 'linear',
    transform = IDENTITY,
  }: Texture): string => [wrapU, wrapV, filter, transform].join();
  return a.bytes === b.bytes && sampling(a) === sampling(b);
}

/** An `f32` or a vector of them. */
function literal(values: readonly number[]): string {
  const numbers = Array.from(values, (value) => Number(value).toExponential()).join(', ');
  return values.length === 1 ? `f32(${numbers})` : `vec${values.length}f(${numbers})`;
}
