import type { RowTable } from '../common/row-table.js';
import { GrowingBuffer } from './growing-buffer.js';
import type { Kernel } from './kernel.js';
import type { GpuMemory } from './memory.js';

const HEADER_WORDS = 2;
/** Larger sets of changes go in several rounds. */
const MOST_STAGING_WORDS = 2 ** 20;

/** Sends many scattered rows in one upload, and has a shader put them in place. */
export class RowScatter {
  private words = new Uint32Array(0);
  private readonly staging: GrowingBuffer;

  constructor(
    private readonly memory: GpuMemory,
    private readonly kernel: Kernel,
  ) {
    this.staging = new GrowingBuffer(memory, 'changed rows');
  }

  /** Writes those changed rows of `table` that lie from `first` to before `end`, to a page that starts at `first`. */
  write(table: RowTable, first: number, end: number, page: GPUBuffer): void {
    const { u32, stride, changedRows, changedCount } = table;
    const wanted =
      HEADER_WORDS + Math.max(Math.min(changedCount * (stride + 1), MOST_STAGING_WORDS), stride + 1);
    if (this.words.length < wanted) this.words = new Uint32Array(wanted * 2);
    const { words } = this;

    let at = HEADER_WORDS;
    for (let i = 0; i < changedCount; i++) {
      const row = changedRows[i];
      if (row < first || row >= end) continue;
      if (at + stride >= words.length) {
        this.send(at, stride, page);
        at = HEADER_WORDS;
      }
      words[at++] = row - first;
      for (let word = row * stride, last = word + stride; word < last; word++) words[at++] = u32[word];
    }
    if (at > HEADER_WORDS) this.send(at, stride, page);
  }

  // Submitted at once: the staging buffer is then free again, and the rows arrive even if a caller's encoder never does.
  private send(wordCount: number, stride: number, page: GPUBuffer): void {
    const { memory, words, staging } = this;
    words[0] = (wordCount - HEADER_WORDS) / (stride + 1);
    words[1] = stride;
    staging.reserve(words.byteLength);
    memory.write(staging.buffer, 0, words, 0, wordCount);
    const encoder = memory.device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    this.kernel.dispatch(pass, { changes: staging.buffer, rows: page }, words[0]);
    pass.end();
    memory.device.queue.submit([encoder.finish()]);
  }
}
