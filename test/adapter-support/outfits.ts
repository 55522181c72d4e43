// Shared by the tests of each renderer with parts that only some characters wear.
import { createCharacter, createMesh, createSkeleton } from 'phalanx-gpu';
import { SphereGeometry } from 'three';
import { vi } from 'vitest';

export const ITEMS = ['hat', 'belt', 'badge', 'shield', 'crown'];

/** The items that each of a row of characters wears. Nobody wears the crown. */
export const OUTFITS = [['hat'], ['belt', 'shield'], [], ['hat', 'badge', 'shield']];
export const PLACES = OUTFITS.map((_, at) => [at * 0.8 - 1.2, 0, 0]);

/** Balls, each with another number of triangles. The items are hidden at spawn, and lie between the head and the body. */
export function wardrobeCharacter(items = ITEMS) {
  const skeleton = createSkeleton({ joints: [{ name: 'root' }] });
  const meshes = ['head', ...items, 'body'].map((name, at) => {
    const ball = new SphereGeometry(0.13, 4 + (at % 7), 4).translate(
      (at % 2) * 0.25,
      0.2 + (at % 7) * 0.2,
      0,
    );
    const { position, normal } = ball.attributes;
    const options = { positions: position.array, normals: normal.array, indices: ball.index.array };
    const material = { baseColor: at % 3 === 2 ? [0.1, 0.2, 0.9, 1] : [0.9, 0.3, 0.1, 1] };
    return {
      ...createMesh({ skeleton, name, joint: 0, material, ...options }),
      hidden: items.includes(name),
    };
  });
  const shared = (at) => meshes[at % 3 === 2 ? 2 : 0].material;
  return createCharacter({ skeleton, meshes: meshes.map((mesh, at) => ({ ...mesh, material: shared(at) })) });
}

/** A character of only the meshes that an outfit shows. */
export function onlyWorn({ skeleton, meshes }, outfit) {
  const worn = meshes.filter(({ name, hidden }) => !hidden || outfit.includes(name));
  return createCharacter({ skeleton, meshes: worn.map((mesh) => ({ ...mesh, hidden: false })) });
}

export function spawnDressed(crowd, outfits = OUTFITS, places = PLACES) {
  return outfits.map((outfit, at) => {
    const id = crowd.spawn({ position: places[at] });
    for (const item of outfit) crowd.setPartVisible(id, item, true);
    return id;
  });
}

export const wornTriangles = (character, outfits = OUTFITS) =>
  outfits
    .flatMap((outfit) => onlyWorn(character, outfit).meshes)
    .reduce((sum, { indices }) => sum + indices.length / 3, 0);

export async function readWords(device, buffer) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const words = new Uint32Array(staging.getMappedRange().slice(0));
  staging.destroy();
  return words;
}

/** Runs a frame, and adds up the triangles times the instances of all the indirect draws that the CPU records in it. */
export async function countShadedTriangles(device, frame) {
  const spies = [GPURenderPassEncoder, GPURenderBundleEncoder].map(({ prototype }) =>
    vi.spyOn(prototype, 'drawIndexedIndirect'),
  );
  await frame();
  const draws = spies.flatMap((spy) => spy.mock.calls);
  for (const spy of spies) spy.mockRestore();
  const wordsByBuffer = new Map();
  let triangles = 0;
  for (const [buffer, offset] of draws) {
    if (!wordsByBuffer.has(buffer)) wordsByBuffer.set(buffer, await readWords(device, buffer));
    const [indexCount, instanceCount] = wordsByBuffer.get(buffer).subarray(offset / 4);
    triangles += (indexCount / 3) * instanceCount;
  }
  return triangles;
}
