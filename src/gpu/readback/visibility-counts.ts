import type { MeshLod } from '../crowd-data.js';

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

/** Takes the result of `readCounters`. `viewCount` and `levels` are those of the same pose. */
export function sumCounts(
  [counters = [], ...pages]: readonly ArrayLike<number>[],
  viewCount: number,
  levels: readonly MeshLod[],
): VisibilityCounts {
  const [, dropped = 0, outsideFirstView = 0] = Array.from(counters);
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
