import type { CrowdGpu } from '../crowd-gpu.js';
import type { MeshLevel } from '../pose/culler.js';
import { MAX_LISTS } from '../pose/palette-page.js';

/** What culling made of one pose. */
export interface VisibilityCounts {
  /** Characters that some view sees, and that were posed. */
  posed: number;
  /** Characters that some view sees, but that `maxVisible` left out. */
  dropped: number;
  /** Characters in the draw lists: one that two views see counts twice. */
  drawn: number;
  /** In those draws. 0 until a renderer has been made. */
  triangles: number;
  /** `drawn`, by view and then by mesh LOD. */
  drawnByView: number[][];
}

export async function readCounts(
  gpu: CrowdGpu,
  viewCount: number,
  levels: readonly MeshLevel[],
): Promise<VisibilityCounts> {
  const { device, memory } = gpu.context;
  const slots = gpu.palettePages.reduce((sum, page) => sum + page.slots, 0);
  const read = async (buffer: GPUBuffer, words: number): Promise<Uint32Array> =>
    new Uint32Array(await memory.read(device.createCommandEncoder(), buffer, words * 4));
  const [[admitted, dropped], ...pages] = await Promise.all([
    read(gpu.culler.tally, 2),
    ...gpu.palettePages.map((page) => read(page.lists.buffer, MAX_LISTS)),
  ]);

  const posed = Math.min(admitted, slots);
  const counts: VisibilityCounts = { posed, dropped, drawn: 0, triangles: 0, drawnByView: [] };
  for (let view = 0; view < viewCount; view++) {
    counts.drawnByView[view] = levels.map(({ triangles }, level) => {
      const drawn = pages.reduce((sum, lists) => sum + lists[view * levels.length + level], 0);
      counts.drawn += drawn;
      counts.triangles += drawn * triangles;
      return drawn;
    });
  }
  return counts;
}
