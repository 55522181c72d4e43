// In: a character's materials. Out: a function for each that gives its unlit colour at a uv.
import { readTexels } from '../../adapter-support/read-texels.js';
import { cached } from '../../common/cached.js';
import { srgbToLinear } from '../../common/srgb.js';
import type { Material, Mesh, Texture } from '../../index.js';

/** Multiplies `color`, which is linear rgba, by the material's. */
export type Albedo = (u: number, v: number, color: Float32Array) => void;

/** The width and height at which images are read, in texels. */
export const IMAGE_SIDE = 128;
/** More variants of one layout say little more about where its cloth and skin are. */
const MAX_VARIANTS_READ = 8;

const TO_LINEAR = Float32Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255));
const WRAPPING = {
  repeat: (at: number) => at - Math.floor(at),
  'mirror-repeat': (at: number) => Math.abs(at - 2 * Math.round(at / 2)),
  'clamp-to-edge': (at: number) => Math.min(Math.max(at, 0), 1),
};

/**
 * Variants are averaged. Each colour of a wardrobe is given a hue of its own, so that a level keeps the area of each.
 *
 * @param device Without one no image can be read, and all count as white.
 */
export async function readAlbedos(
  meshes: readonly Mesh[],
  device: GPUDevice | undefined,
): Promise<Map<Material, Albedo>> {
  const images = new Map<Uint8Array, Promise<Uint8Array | undefined>>();
  // The renderer warns of an image that cannot be decoded.
  const read = async (texture: Texture): Promise<Uint8Array | undefined> =>
    device &&
    cached(images, texture.bytes, () => readTexels(device, texture, IMAGE_SIDE).catch(() => undefined));
  const hues = new Map<string, number[]>();
  const albedos = new Map<Material, Albedo>();

  for (const material of new Set(meshes.map((mesh) => mesh.material))) {
    const { baseColor, baseColorTexture, variants, colors = [] } = material;
    const factors = [constant(baseColor)];
    const textures =
      variants?.textures.slice(0, MAX_VARIANTS_READ) ?? (baseColorTexture ? [baseColorTexture] : []);
    const layers: (Uint8Array | undefined)[] = [];
    for (const texture of textures) layers.push(await read(texture));
    if (layers.some(Boolean)) factors.push(sampled(textures[0], meanOf(layers)));

    for (const { name, mask, channel = 'r' } of colors) {
      const hue = cached(hues, name, () =>
        [0, 2, 4].map((phase) => 0.7 + 0.3 * Math.cos(hues.size * 2.4 + phase)),
      );
      const bytes = mask && (await read(mask));
      if (!mask) factors.push(constant([...hue, 1]));
      else if (bytes) factors.push(sampled(mask, masked(bytes, 'rgba'.indexOf(channel), [...hue, 1])));
    }
    albedos.set(material, (u, v, color) => {
      for (const factor of factors) factor(u, v, color);
    });
  }
  return albedos;
}

function constant(factor: readonly number[]): Albedo {
  return (_u, _v, color) => {
    for (let channel = 0; channel < 4; channel++) color[channel] *= factor[channel];
  };
}

function sampled({ wrapU = 'repeat', wrapV = 'repeat', transform }: Texture, texels: Float32Array): Albedo {
  const [a, b, c, d, e, f] = transform ?? [1, 0, 0, 1, 0, 0];
  const [wrapX, wrapY] = [WRAPPING[wrapU], WRAPPING[wrapV]];
  return (u, v, color) => {
    const x = Math.min(wrapX(a * u + c * v + e) * IMAGE_SIDE, IMAGE_SIDE - 1) | 0;
    const y = Math.min(wrapY(b * u + d * v + f) * IMAGE_SIDE, IMAGE_SIDE - 1) | 0;
    for (let channel = 0; channel < 4; channel++)
      color[channel] *= texels[(y * IMAGE_SIDE + x) * 4 + channel];
  };
}

/** From sRGB bytes to linear. A layer that could not be read is white. */
function meanOf(layers: readonly (Uint8Array | undefined)[]): Float32Array {
  const mean = new Float32Array(IMAGE_SIDE * IMAGE_SIDE * 4);
  for (const bytes of layers) {
    for (let at = 0; at < mean.length; at++) {
      const byte = bytes ? bytes[at] : 255;
      mean[at] += ((at & 3) === 3 ? byte / 255 : TO_LINEAR[byte]) / layers.length;
    }
  }
  return mean;
}

function masked(mask: Uint8Array, channel: number, color: readonly number[]): Float32Array {
  return new Float32Array(mask.length).map(
    (_, at) => 1 + ((color[at & 3] - 1) * mask[(at & ~3) + channel]) / 255,
  );
}
