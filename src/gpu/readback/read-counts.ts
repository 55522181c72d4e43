import type { MeshLod } from '../crowd-data.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { MAX_LISTS } from '../pose/draw-lists.js';

/** What culling made of one pose. */
export interface VisibilityCounts {
  /** Characters that some view sees, and that were posed. */
  posed: number;
  /** Characters that some view sees, but that `maxVisible` left out. */
  dropped: number;
  /** Characters in the draw lists. A character that two views see counts twice. */
  drawn: number;
  /** Triangles in those draws. 0 until a renderer has been made. */
  triangles: number;
  /** `drawn`, by view and then by mesh LOD. */
  drawnByView: number[][];
}

/** Resolves some time after `commands` is submitted. `viewCount` and `levels` are those of the last pose. */
export async function readCounts(
  commands: Commands,
  { context, cullCounters, isPosed, target }: CrowdGpu,
  viewCount: number,
  levels: readonly MeshLod[],
): Promise<VisibilityCounts> {
  const slotCount = target.pages.reduce((sum, page) => sum + page.slotCount, 0);
  const read = async (buffer: GPUBuffer, words: number, offset = 0): Promise<Uint32Array> =>
    new Uint32Array(await context.channel.read(commands, buffer, words * 4, offset));
  const [[accepted, dropped, pinned], ...pages] = !isPosed
    ? [[0, 0, 0]]
    : await Promise.all([
        read(cullCounters.buffer, 3, cullCounters.offset),
        ...target.pages.map((page) => read(page.lists.buffer, MAX_LISTS)),
      ]);

  const posed = Math.min(accepted + pinned, slotCount);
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
