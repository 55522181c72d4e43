// Small pictures whose pixels can be checked: a renderer into a texture, and characters made of squares.
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';
import { afterEach } from 'vitest';

export const SIZE = 64;

/** Nothing but the crowds, on a clear background, with no curve between light and pixel but sRGB. */
export const PLAIN = {
  antialias: false,
  shadows: false,
  ground: false,
  fog: false,
  background: [0, 0, 0, 0],
  toneMapping: 'none',
};

/** Sees x and y from -2 to 2, at 16 pixels a metre. */
export const FRONT = { position: [0, 0, 10], target: [0, 0, 0], height: 4 };
/** Sees x and z from -2 to 2, with -Z up. */
export const ABOVE = { position: [0, 10, 0], target: [0, 0, 0], height: 4 };

/** The bytes of a texture of four bytes a pixel, whose width is a multiple of 64. */
export async function readTexture(device, texture) {
  const size = texture.width * texture.height * 4;
  const buffer = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: texture.width * 4 }, texture);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = buffer.getMappedRange().slice(0);
  buffer.destroy();
  return bytes;
}

export function createTarget(device, size = SIZE) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  return device.createTexture({ size: [size, size], format: 'rgba8unorm', usage });
}

/** The index of the pixel at a point of the `FRONT` view. */
export const pixelAt = (x, y) => Math.floor((2 - y) * 16) * SIZE + Math.floor((x + 2) * 16);

export function toPicture(bytes) {
  const data = new Uint8ClampedArray(bytes);
  return {
    data,
    /** rgba at a point of the `FRONT` view. For `ABOVE`, y is -z. */
    at: (x, y) => [...data.subarray(pixelAt(x, y) * 4, pixelAt(x, y) * 4 + 4)],
    covered: data.filter((value, at) => at % 4 === 3 && value > 0).length,
  };
}

export function differingPixels(a, b, tolerance = 0) {
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4)
    count += [0, 1, 2, 3].some((i) => Math.abs(a.data[at + i] - b.data[at + i]) > tolerance);
  return count;
}

/** Given the result of `useEngine`, returns a function that makes renderers, which are destroyed after each test. */
export function useStudio(gpu) {
  const renderers = [];
  afterEach(() => renderers.splice(0).forEach((renderer) => renderer.destroy()));
  return async ({ size = SIZE, ...options } = {}) => {
    const target = createTarget(gpu.device, size);
    const renderer = await createRenderer(gpu.engine, target, { ...PLAIN, ...options });
    renderers.push(renderer);
    return {
      renderer,
      async add(crowdOptions, lod = false) {
        const crowd = await gpu.crowd(crowdOptions);
        await renderer.add(crowd, { lod });
        return crowd;
      },
      async shoot(camera = FRONT, dt = 0) {
        gpu.engine.update(dt);
        renderer.render(camera);
        return toPicture(await readTexture(gpu.device, target));
      },
    };
  };
}

/** Options for `createMesh`: an unlit square that faces +Z, rigid on the first joint. */
export function square({ half = 1, centre: [x, y, z] = [0, 0, 0], material = {}, ...rest } = {}) {
  return {
    joint: 0,
    positions: [x - half, y - half, z, x + half, y - half, z, x + half, y + half, z, x - half, y + half, z],
    normals: [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1],
    uvs: [0, 1, 1, 1, 1, 0, 0, 0],
    indices: [0, 1, 2, 0, 2, 3],
    material: { unlit: true, ...material },
    ...rest,
  };
}

/** Meshes on one joint, with a morph 'bulge' and a clip 'slide' that moves the joint along +X at 1 m/s for 40 s. */
export function puppet(...meshes) {
  const skeleton = createSkeleton({ joints: [{ name: 'body' }], morphs: ['bulge'] });
  const tracks = [{ joint: 'body', path: 'translation', times: [0, 40], values: [0, 0, 0, 40, 0, 0] }];
  return createCharacter({
    name: 'puppet',
    skeleton,
    meshes: meshes.map((mesh) => createMesh({ skeleton, ...mesh })),
    clips: [createClip({ name: 'slide', skeleton, tracks })],
  });
}

/** A texture from rows of rgba pixels, sampled without blending unless `filter` says so. */
export async function image(rows, { mimeType = 'image/png', ...sampling } = {}) {
  const canvas = new OffscreenCanvas(rows[0].length, rows.length);
  canvas
    .getContext('2d')
    .putImageData(new ImageData(Uint8ClampedArray.from(rows.flat(2)), canvas.width), 0, 0);
  const blob = await canvas.convertToBlob({ type: mimeType, quality: 1 });
  return {
    bytes: new Uint8Array(await blob.arrayBuffer()),
    mimeType: blob.type,
    filter: 'nearest',
    ...sampling,
  };
}

/** The byte that linear light becomes. */
export const srgbByte = (light) =>
  255 * (light < 0.0031308 ? light * 12.92 : 1.055 * light ** (1 / 2.4) - 0.055);
