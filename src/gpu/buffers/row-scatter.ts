import type { RowTable } from '../../common/row-table.js';
import { GrowingBuffer, grownCapacity } from './growing-buffer.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import { WORKGROUP_SIZE, type Kernel } from '../passes/kernel.js';
import type { GpuMemory } from './memory.js';

/** Larger sets of changes go in several rounds. */
const MAX_STAGING_WORDS = 2 ** 20;

/** Sends many scattered rows in one upload, and has a shader put them in place at the next `submit`. */
export class RowScatter {
  private words = new Uint32Array(0);
  /** One for each waiting dispatch. */
  readonly stagings: { readonly changes: GrowingBuffer }[] = [];
  private readonly waiting: { bindings: Bindings; count: number }[] = [];
  private waitingWords = 0;

  constructor(
    private readonly memory: GpuMemory,
    private readonly kernel: Kernel,
  ) {}

  /** Writes the changed rows of `table` that lie from `first` to before `end`, to `page.rows`, which starts at `first`. */
  write(table: RowTable, first: number, end: number, page: Bindings): void {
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
   * make only one. The rows are never left to the user's encoder, which may not be submitted.
   */
  submit(commands: GPUCommandBuffer[] = []): void {
    const { device } = this.memory;
    if (this.waiting.length > 0) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(this.kernel.pipeline);
      for (const { bindings, count } of this.waiting.splice(0)) {
        pass.setBindGroup(0, this.kernel.bindGroup(bindings));
        pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
      }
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

  private stage(wordCount: number, page: Bindings): void {
    const { memory, words, waiting } = this;
    if (this.waitingWords + wordCount > MAX_STAGING_WORDS) this.submit();
    this.waitingWords += wordCount;
    const source = (this.stagings[waiting.length] ??= { changes: new GrowingBuffer(memory, 'changed rows') });
    const staging = source.changes;
    staging.reserve(grownCapacity(staging.buffer.size, wordCount * 4));
    memory.write(staging.buffer, 0, words, 0, wordCount);
    waiting.push({ bindings: joinBindings(source, page), count: words[0] });
  }
}
