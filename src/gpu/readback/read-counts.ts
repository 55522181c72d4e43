import type { MeshLod } from '../crowd-data.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { MAX_LISTS } from '../pose/draw-lists.js';

/** What culling made of one pose. */
export interface VisibilityCounts {
  /** Characters that some view sees, and that have a pose: their own or a shared one. */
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
  { context, culler, isPosed, target, far }: CrowdGpu,
  viewCount: number,
  levels: readonly MeshLod[],
): Promise<VisibilityCounts> {
  const { counters } = culler;
  const read = async (buffer: GPUBuffer, words: number, offset = 0): Promise<Uint32Array> =>
    new Uint32Array(await context.channel.read(commands, buffer, words * 4, offset));
  const [[, dropped, outsideFirstView], ...pages] = !isPosed
    ? [[0, 0, 0]]
    : await Promise.all([
        read(counters.buffer, 3, counters.offset),
        ...[...target.pages, ...(far?.pages ?? [])].map((page) => read(page.lists.buffer, MAX_LISTS)),
      ]);

  const counts: VisibilityCounts = {
    posed: outsideFirstView,
    dropped,
    drawn: 0,
    triangles: 0,
    drawnByView: [],
  };
  for (let view = 0; view < viewCount; view++) {
    counts.drawnByView[view] = levels.map(({ triangles }, level) => {
      const drawn = pages.reduce((sum, lists) => sum + lists[view * levels.length + level], 0);
      if (view === 0) counts.posed += drawn;
      counts.drawn += drawn;
      counts.triangles += drawn * triangles;
      return drawn;
    });
  }
  return counts;
}
