// The bundled renderers' indirect draws, for a user's own pipeline.
import { MAX_LEVELS } from '../adapter-support/contract-limits.js';
import { RECORD_WGSL } from '../adapter-support/contract-wgsl.js';
import { IndirectDraws } from '../adapter-support/indirect-draws.js';
import { partRanges } from '../adapter-support/part-ranges.js';
import { countWornTriangles } from '../adapter-support/worn-triangles.js';
import { invalidArgument } from '../common/check.js';
import type { Crowd } from '../index.js';
import type { GeometryLease } from './acquire-geometry.js';

/** A page that has characters to draw. The next `update` may replace any of its buffers. */
export interface BatchDrawPage {
  /** Bind as `phalanxPalette`. */
  readonly palette: GPUBuffer;
  /** Bind as `phalanxPreviousPalette`, after `drawing.keepPreviousPose`. */
  readonly previousPalette: GPUBuffer | undefined;
  /** Bind as `phalanxLists`. */
  readonly lists: GPUBuffer;
  /** For `drawIndexedIndirect`, at each of `BatchDraws.offsets`. */
  readonly indirect: GPUBuffer;
  /** For `phalanxRecord`. Its value has no other use. */
  recordsAt(view: number, level: number): number;
}

/** Indirect draws of a geometry's batches, in which a character's hidden parts have no instance. */
export interface BatchDraws {
  /** WGSL that declares `phalanxRecord(recordsAt, part, instance)`. It reads `phalanxLists`, an `array<u32>`. */
  readonly wgsl: string;
  /** As of the last `update`. Empty while the device is lost. */
  readonly pages: readonly BatchDrawPage[];
  /** Records the compute pass that fills the draws. Call it right after each pose. */
  update(encoder: GPUCommandEncoder): void;
  /** The byte offsets in a page's `indirect` of all the draws of one of `geometry.batches`. As of the last `update`. */
  offsets(view: number, batch: number): readonly number[];
  /** Frees the buffers. */
  destroy(): void;
}

/**
 * Makes the indirect draws that the bundled renderers use. They move to the crowd's new device by themselves.
 *
 * @param lease From `acquireGeometry(crowd)`.
 * @example
 * const draws = createBatchDraws(crowd, await acquireGeometry(crowd));
 * // Each frame:
 * engine.update(dt, { views, encoder });
 * draws.update(encoder);
 */
export function createBatchDraws(crowd: Crowd, lease: GeometryLease): BatchDraws {
  if (!crowd?.drawing?.hiddenCounts)
    throw invalidArgument('createBatchDraws', 'crowd', 'the awaited result of engine.createCrowd', crowd);
  if (!lease?.geometry?.batches)
    throw invalidArgument('createBatchDraws', 'lease', 'the awaited result of acquireGeometry', lease);
  const ranges = lease.geometry.batches.map(partRanges);
  let draws: IndirectDraws | undefined;
  let pages: BatchDrawPage[] = [];

  function destroy(): void {
    draws?.destroy();
    draws = undefined;
    pages = [];
  }

  function update(encoder: GPUCommandEncoder): void {
    const { device } = crowd.drawing;
    if (device !== draws?.device) destroy();
    if (!device) return;
    draws ??= new IndirectDraws(device, crowd, ranges);
    if (draws.readPose()) {
      pages = draws.pages.map(({ buffers: { palette, previousPalette, lists }, indirect, recordsAt }) => ({
        palette,
        previousPalette,
        lists,
        indirect,
        recordsAt: (view, level) => recordsAt[view * MAX_LEVELS + level],
      }));
    }
    if (pages.length > 0) IndirectDraws.encodeAll(encoder, [draws]);
    countWornTriangles(crowd, lease);
  }

  return {
    wgsl: RECORD_WGSL,
    get pages() {
      return pages;
    },
    update,
    offsets: (view, batch) => draws?.offsets(view, batch) ?? [],
    destroy,
  };
}
