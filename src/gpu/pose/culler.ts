import type { CharacterPages } from '../buffers/character-store.js';
import type { GpuContext } from '../context.js';
import { GrowingBuffer, grownCapacity } from '../buffers/growing-buffer.js';
import { TABLE_USAGE, USAGE } from '../buffers/memory.js';
import { MAX_LEVELS } from './palette-page.js';
import type { CrowdKernels } from '../shader-library.js';

/** One mesh level of detail. */
export interface MeshLevel {
  /** It serves characters whose size is at least this share of the screen's height. The last level serves all others. */
  readonly leastScreenSize: number;
  /** Per character, for the triangle budget. */
  readonly triangles: number;
}

/** The shaders' `RosterEntry` and `Tally`. */
export const ROSTER_ENTRY_WORDS = 4;
const TALLY_BYTES = (8 + 2 * 1024) * 4;

/** Decides who is posed: fills the roster, which gives each palette slot its character. */
export class Culler {
  readonly roster: GrowingBuffer;
  /** Starts with the numbers of characters admitted and dropped. */
  readonly tally: GPUBuffer;
  private readonly levels: GPUBuffer;
  private capacity = 0;

  constructor(
    private readonly context: GpuContext,
    private readonly kernels: CrowdKernels,
  ) {
    const { memory } = context;
    this.roster = new GrowingBuffer(memory, 'roster');
    this.tally = memory.create('culling tally', TALLY_BYTES, TABLE_USAGE);
    this.levels = memory.create('mesh levels', MAX_LEVELS * 16, USAGE.uniform | USAGE.copyTo);
  }

  setLevels(levels: readonly MeshLevel[]): void {
    const floats = Float32Array.from(
      levels.flatMap(({ leastScreenSize, triangles }) => [leastScreenSize, triangles, 0, 0]),
    );
    this.context.memory.write(this.levels, 0, floats);
  }

  clear(encoder: GPUCommandEncoder, mostPosed: number): void {
    const entryBytes = ROSTER_ENTRY_WORDS * 4;
    this.capacity = grownCapacity(this.capacity, mostPosed, Infinity);
    this.roster.reserve(this.capacity * entryBytes);
    encoder.clearBuffer(this.roster.buffer, 0, mostPosed * entryBytes);
    encoder.clearBuffer(this.tally);
  }

  encode(
    pass: GPUComputePassEncoder,
    frame: GPUBuffer,
    characters: CharacterPages,
    isRationed: boolean,
  ): void {
    const { classify, ration, admit } = this.kernels;
    const shared = {
      frame,
      views: this.context.views.buffer,
      levels: this.levels,
      tally: this.tally,
      roster: this.roster.buffer,
    };
    const pages = Array.from({ length: characters.count }, (_, page) => ({
      ...shared,
      ...characters.bindings(page),
    }));
    pages.forEach((bindings, page) => classify.dispatch(pass, bindings, characters.rows(page)));
    if (isRationed) ration.dispatch(pass, shared, 1);
    pages.forEach((bindings, page) => admit.dispatch(pass, bindings, characters.rows(page)));
  }

  destroy(): void {
    this.roster.destroy();
    this.context.memory.retire(this.tally);
    this.context.memory.retire(this.levels);
  }
}
