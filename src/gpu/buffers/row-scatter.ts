import type { RowTable } from '../../common/row-table.js';
import { GrowingBuffer, grownCapacity } from './growing-buffer.js';
import type { Kernel } from '../passes/kernel.js';
import type { GpuMemory } from './memory.js';

/** Larger sets of changes go in several rounds. */
const MAX_STAGING_WORDS = 2 ** 20;
const PREFETCH_BATCH = 64;

/** Sends many scattered rows in one upload, and has a shader put them in place at the next `submit`. */
export class RowScatter {
  /** Keeps the reads of `prefetch` from being optimised away. */
  prefetched = 0;
  private words = new Uint32Array(0);
  /** One for each waiting job. */
  private readonly stagings: GrowingBuffer[] = [];
  private readonly jobs: { changes: GPUBuffer; rows: GPUBuffer; count: number }[] = [];
  private waitingWords = 0;

  constructor(
    private readonly memory: GpuMemory,
    private readonly kernel: Kernel,
  ) {}

  /** Writes those changed rows of `table` that lie from `first` to before `end`, to a page that starts at `first`. */
  write(table: RowTable, first: number, end: number, page: GPUBuffer): void {
    const { changedCount, changedWords, stride } = table;
    const wanted =
      Math.min(changedWords, MAX_STAGING_WORDS) + stride + Math.min(changedCount, MAX_STAGING_WORDS) * 2 + 3;
    if (this.words.length < wanted) this.words = new Uint32Array(wanted * 2);
    const batch = Math.min(Math.max(Math.floor(MAX_STAGING_WORDS / stride), 1), changedCount);
    const changesPerRound = changedWords <= MAX_STAGING_WORDS ? changedCount : batch;
    for (let change = 0; change < changedCount; change += changesPerRound) {
      const wordCount = this.pack(
        table,
        change,
        Math.min(change + changesPerRound, changedCount),
        first,
        end,
      );
      if (this.words[0] > 0) this.stage(wordCount, page);
    }
  }

  /**
   * Submits the waiting rows, and after them `commands`. A submission costs more than many rows do, so a frame should
   * make only one. The rows are never left to a caller's encoder, which may not be submitted.
   */
  submit(commands: GPUCommandBuffer[] = []): void {
    const { device } = this.memory;
    if (this.jobs.length > 0) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (const { changes, rows, count } of this.jobs.splice(0))
        this.kernel.dispatch(pass, { changes, rows }, count);
      pass.end();
      commands.unshift(encoder.finish());
    }
    this.waitingWords = 0;
    if (commands.length > 0) device.queue.submit(commands);
  }

  /** Lays some of the table's changes out as the shader reads them. Returns the words used. */
  private pack(table: RowTable, firstChange: number, endChange: number, first: number, end: number): number {
    const { u32, stride, changedRows, changedLengths } = table;
    const { words } = this;
    let pair = 1;
    let at = 3 + (endChange - firstChange) * 2;
    for (let change = firstChange; change < endChange; change++) {
      if (change % PREFETCH_BATCH === 0) this.prefetch(table, change);
      const row = changedRows[change];
      if (row < first || row >= end) continue;
      words[pair++] = at;
      words[pair++] = (row - first) * stride;
      for (let word = row * stride, last = word + changedLengths[row]; word < last; word++)
        words[at++] = u32[word];
    }
    words[pair] = at;
    words[0] = (pair - 1) / 2;
    return at;
  }

  /** Reads a batch of rows in a tight loop, so that the processor waits for them all at once. */
  private prefetch(
    { u32, stride, changedRows, changedLengths, changedCount }: RowTable,
    first: number,
  ): void {
    const end = Math.min(first + PREFETCH_BATCH, changedCount);
    let bits = 0;
    for (let i = first; i < end; i++) bits |= u32[changedRows[i] * stride] | changedLengths[changedRows[i]];
    for (let i = first; i < end; i++)
      bits |= u32[changedRows[i] * stride + changedLengths[changedRows[i]] - 1];
    this.prefetched = bits & 1;
  }

  private stage(wordCount: number, page: GPUBuffer): void {
    const { memory, words, jobs } = this;
    if (this.waitingWords + wordCount > MAX_STAGING_WORDS) this.submit();
    this.waitingWords += wordCount;
    const staging = (this.stagings[jobs.length] ??= new GrowingBuffer(memory, 'changed rows'));
    staging.reserve(grownCapacity(staging.buffer.size, wordCount * 4, Infinity));
    memory.write(staging.buffer, 0, words, 0, wordCount);
    jobs.push({ changes: staging.buffer, rows: page, count: words[0] });
  }
}
