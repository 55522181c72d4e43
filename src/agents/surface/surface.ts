import { PhalanxError } from '../../common/errors.js';
import { createTimeSlicer } from '../../common/time-slicer.js';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Navigation } from '../../navigation/navigation.js';
import { MAX_COORDINATE } from '../layout.js';
import { PolygonTable } from './polygon-table.js';

/** Milliseconds of filling the table before the page may draw a frame. */
const FILL_SLICE_MS = 2;
/** While the table is filled, it is uploaded in parts of about this many words. */
const MIN_UPLOAD_WORDS = 2 ** 16;
/** Milliseconds of each update that go to rebuilding tiles, so that a loop that never yields still makes progress. */
const REBUILD_SLICE_MS = 1;

/** Keeps a copy of a navigation mesh on the GPU, as its tiles change and devices are lost. */
export class Surface {
  readonly table: PolygonTable;
  /** Counts the uploads. After each, agents must check their polygons. */
  revision = 0;
  private onDevice: { readonly context: GpuContext; readonly words: GrowingBuffer } | undefined = undefined;
  private readonly stopWatching: () => void;

  constructor(readonly navigation: Navigation) {
    checkBounds(navigation);
    this.table = new PolygonTable(navigation.navMesh, navigation.origin);
    this.stopWatching = navigation.watch((changes) => this.table.apply(changes));
  }

  /** Fills and uploads the table in slices. Call it once, in the same task as the constructor. */
  async load(currentContext: () => GpuContext | undefined): Promise<void> {
    const pause = createTimeSlicer(undefined, FILL_SLICE_MS);
    for (const tiles = this.table.fill(); !tiles.next().done; await pause()) {
      const context = currentContext();
      if (context && this.table.heap.changedWords >= MIN_UPLOAD_WORDS) this.upload(context);
    }
  }

  /** The shaders' `surface`. */
  bindingOn(context: GpuContext): GrowingBuffer {
    if (this.onDevice?.context !== context) {
      this.onDevice?.words.destroy();
      this.onDevice = { context, words: new GrowingBuffer(context.memory, 'navigation polygons', true) };
      this.table.touchAll();
    }
    return this.onDevice.words;
  }

  /** Sends the changes. Call it only just before a step: agents have until the next upload to leave a replaced polygon. */
  upload(context: GpuContext): void {
    const words = this.bindingOn(context);
    const { table } = this;
    if (!table.hasChanged) return;
    const { u32, usedWords } = table.heap;
    words.reserve(grownCapacity(words.buffer.size, usedWords * 4, u32.byteLength));
    table.upload((address, count) => context.memory.write(words.buffer, address * 4, u32, address, count));
    this.revision++;
  }

  /** Call after an update's commands are submitted, so that no result depends on how far it gets. */
  rebuildTiles(): void {
    if (!this.navigation.isSettled) this.navigation.work(REBUILD_SLICE_MS);
  }

  destroy(): void {
    this.stopWatching();
    this.onDevice?.words.destroy();
    this.onDevice = undefined;
  }
}

function checkBounds({ navMesh, origin }: Navigation): void {
  let farthest = 0;
  for (const { bounds } of Object.values(navMesh.tiles))
    for (let at = 0; at < 6; at++) farthest = Math.max(farthest, Math.abs(bounds[at] + origin[at % 3]));
  if (farthest > MAX_COORDINATE) {
    throw new PhalanxError(
      'limit-exceeded',
      `createAgents: the level reaches ${Math.round(farthest)} m from the origin, and agents keep within ${MAX_COORDINATE} m. Move the level nearer.`,
    );
  }
}
