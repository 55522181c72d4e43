// What a level is fitted to: pictures of the full meshes, and the totals by which two pictures are compared.
import type { Character } from '../../index.js';
import { Rasterizer, type Framing } from './rasterizer.js';
import { createShot, type Shot } from './shots.js';
import type { Surface } from './surface.js';

/** Unit directions toward lights, in view space: from the eye, from the upper left and right, and from behind. */
export const LIGHTS = [
  [0, 0.28, 0.96],
  [-0.8, 0.48, 0.36],
  [0.8, 0.48, 0.36],
  [0, 0.96, -0.28],
].map((direction) => Float64Array.from(direction));

export interface Totals {
  /** In pixels. */
  readonly coverage: number;
  /** The mean linear rgb, before lighting. */
  readonly color: Float64Array;
  /** For each of `LIGHTS`, the mean of Lambert's cosine, in which each pixel counts by its brightness. */
  readonly lighting: Float64Array;
  /** The mean of Schlick's Fresnel term: how much of the sky a glossy surface mirrors along its rim. */
  readonly rim: number;
}

/** The full meshes in one shot. */
export interface Reference extends Totals {
  readonly shot: Shot;
  readonly framing: Framing;
  /** The coverage in model space. */
  readonly area: number;
  /** Per pixel, the `source` of its section, or -1 for the background. */
  readonly sources: Int32Array;
  /** Per covered pixel: linear rgb before lighting, the uv, and the vertex colour. */
  readonly colors: Float32Array;
  readonly uvs: Float32Array;
  readonly vertexColors: Float32Array;
}

const SHOT_COUNT = 48;
/** A picture with fewer covered pixels says too little. */
const MIN_COVERAGE = 16;

export async function drawReferences(
  character: Character,
  full: Surface,
  size: number,
  pause: () => Promise<void>,
): Promise<Reference[]> {
  const picture = new Rasterizer(full, size);
  const references: Reference[] = [];
  const attribute = (values: Float32Array, width: number): Float32Array => {
    const byPixel = new Float32Array(picture.sections.length * width);
    for (const pixel of picture.covered) {
      for (let i = 0; i < width; i++)
        byPixel[pixel * width + i] = picture.interpolate(pixel, values, width, i);
    }
    return byPixel;
  };
  for (let index = 0; index < SHOT_COUNT; index++) {
    await pause();
    const shot = createShot(character, index);
    const framing = picture.draw(shot);
    if (picture.covered.length < MIN_COVERAGE) continue;
    references.push({
      ...totalsOf(picture),
      shot,
      framing,
      area: picture.covered.length / (framing.scale[0] * framing.scale[1]),
      sources: picture.sections.map((section) => (section < 0 ? -1 : full.sections[section].source)),
      colors: picture.colors.slice(),
      uvs: attribute(full.uvs, 2),
      vertexColors: attribute(full.colors, 4),
    });
  }
  return references;
}

export function totalsOf(picture: Rasterizer): Totals {
  const { covered, colors, normals } = picture;
  const color = new Float64Array(3);
  const lighting = new Float64Array(LIGHTS.length);
  let totalBrightness = 0;
  let rim = 0;
  for (const pixel of covered) {
    const at = pixel * 3;
    const brightness = colors[at] + colors[at + 1] + colors[at + 2] + 1e-3;
    totalBrightness += brightness;
    const grazing = 1 - Math.max(normals[at + 2], 0);
    rim += (grazing * grazing * grazing * grazing * grazing) / covered.length;
    for (let i = 0; i < 3; i++) color[i] += colors[at + i] / covered.length;
    for (let i = 0; i < LIGHTS.length; i++) {
      const light = LIGHTS[i];
      const cosine = normals[at] * light[0] + normals[at + 1] * light[1] + normals[at + 2] * light[2];
      if (cosine > 0) lighting[i] += cosine * brightness;
    }
  }
  return {
    coverage: covered.length,
    color,
    rim,
    lighting: lighting.map((sum) => sum / (totalBrightness || 1)),
  };
}
