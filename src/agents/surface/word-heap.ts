import { PhalanxError } from '../../common/errors.js';

/** What one storage binding holds under WebGPU's default limits. */
export const MAX_WORDS = 2 ** 27 / 4;
/** Changes are uploaded in pages of this many words. */
const PAGE_WORDS = 256;

/**
 * Blocks of 32-bit words in one growing array, of which the GPU keeps a copy.
 *
 * `allocate` may replace `u32` and `f32`, so do not keep references to those arrays across it.
 */
export class WordHeap {
  u32 = new Uint32Array(PAGE_WORDS);
  /** The same memory as `u32`. */
  f32 = new Float32Array(this.u32.buffer);
  /** The words from here on have never been used. */
  private end: number;
  private readonly freeBySize = new Map<number, number[]>();
  private readonly changedPages = new Set<number>([0]);
  /** Blocks from before `uploadedEnd` that were allocated again since the last upload. */
  private readonly reused = new Set<number>();
  private uploadedEnd = 0;
  private readonly retired: number[] = [];

  /** @param headerWords How many words at the start belong to no block. */
  constructor(headerWords: number) {
    this.end = headerWords;
  }

  /** The words that the GPU needs: a whole number of pages. */
  get usedWords(): number {
    return Math.ceil(this.end / PAGE_WORDS) * PAGE_WORDS;
  }

  /** The words that the next upload sends. */
  get changedWords(): number {
    return this.changedPages.size * PAGE_WORDS;
  }

  /** Returns the address of a block of zeros, which counts as changed. */
  allocate(words: number): number {
    const size = sizeClass(words);
    let address = this.freeBySize.get(size)?.pop();
    if (address === undefined) {
      // The word before a block holds its size.
      address = this.end + 1;
      this.reserve(address + size);
      this.end = address + size;
      this.u32[address - 1] = size;
    } else {
      this.u32.fill(0, address, address + size);
      this.reused.add(address);
    }
    this.touch(address, size);
    return address;
  }

  /** Frees a block. If the GPU has it, it keeps its content through the next upload. */
  release(address: number): void {
    if (address === 0) return;
    if (address > this.uploadedEnd || this.reused.has(address)) this.free(address);
    else this.retired.push(address);
  }

  /** Marks words as changed. */
  touch(address: number, words = 1): void {
    const last = Math.floor((address + words - 1) / PAGE_WORDS);
    for (let page = Math.floor(address / PAGE_WORDS); page <= last; page++) this.changedPages.add(page);
  }

  /** Calls `write` for each run of changed words. */
  upload(write: (address: number, words: number) => void): void {
    const pages = Uint32Array.from(this.changedPages).sort();
    for (let first = 0, next = 1; first < pages.length; first = next++) {
      while (pages[next] === pages[next - 1] + 1) next++;
      write(pages[first] * PAGE_WORDS, (next - first) * PAGE_WORDS);
    }
    this.changedPages.clear();
    this.reused.clear();
    this.uploadedEnd = this.end;
    for (const address of this.retired.splice(0)) this.free(address);
  }

  /** Makes room for this many words in all, in amortised constant time. */
  reserve(words: number): void {
    if (words <= this.u32.length) return;
    if (words > MAX_WORDS) {
      throw new PhalanxError(
        'limit-exceeded',
        `The navigation mesh needs more than ${(MAX_WORDS * 4) / 2 ** 20} MiB on the GPU. Bake it with larger cells, or from a smaller or smoother level.`,
      );
    }
    const { u32 } = this;
    const pageCount = Math.ceil(Math.max(words, u32.length * 1.5) / PAGE_WORDS);
    this.u32 = new Uint32Array(Math.min(pageCount * PAGE_WORDS, MAX_WORDS));
    this.f32 = new Float32Array(this.u32.buffer);
    this.u32.set(u32.subarray(0, this.end));
  }

  private free(address: number): void {
    const size = this.u32[address - 1];
    const blocks = this.freeBySize.get(size);
    if (blocks) blocks.push(address);
    else this.freeBySize.set(size, [address]);
  }
}

/** Rounds up to three significant bits, so that a freed block soon suits another request. */
function sizeClass(words: number): number {
  const unit = 2 ** Math.max(29 - Math.clz32(words), 0);
  return Math.ceil(words / unit) * unit;
}
