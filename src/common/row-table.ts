/**
 * One fixed-width row of 32-bit words per character slot, with a list of the rows that changed.
 * The CPU writes it; the GPU keeps a copy and fetches only the changed rows.
 *
 * `reserve` and `widen` replace `f32` and `u32`, so do not keep references to those arrays across either call.
 */
export class RowTable {
  f32 = new Float32Array(0);
  /** The same memory as `f32`. */
  u32 = new Uint32Array(0);
  /** Rows allocated. New rows are zero. */
  capacity = 0;
  /** The first `changedCount` entries are the changed rows, each once. */
  changedRows = new Uint32Array(0);
  changedCount = 0;
  /** Rows below this count as changed, listed or not. */
  changedBelow = 0;
  /** By row: how many of its first words have changed. 0 for a row that is not listed. */
  changedLengths = new Uint32Array(0);
  /** The sum of `changedLengths`. */
  changedWords = 0;

  /** @param stride Words per row. */
  constructor(public stride: number) {}

  /** Makes room for `rows` rows, in amortised constant time. */
  reserve(rows: number): void {
    if (rows <= this.capacity) return;
    const capacity = Math.max(rows, 16, Math.ceil(this.capacity * 1.5));
    const { u32, changedRows, changedLengths } = this;
    this.allocate(capacity, this.stride);
    this.u32.set(u32);
    this.changedRows = new Uint32Array(capacity);
    this.changedRows.set(changedRows);
    this.changedLengths = new Uint32Array(capacity);
    this.changedLengths.set(changedLengths);
  }

  /** Lengthens every row to `stride` words, keeping its content. */
  widen(stride: number): void {
    if (stride <= this.stride) return;
    const { u32: old, stride: oldStride } = this;
    this.allocate(this.capacity, stride);
    const { u32 } = this;
    for (let row = 0; row < this.capacity; row++) {
      for (let word = 0; word < oldStride; word++) u32[row * stride + word] = old[row * oldStride + word];
    }
    this.touchBelow(this.capacity);
  }

  /** Call after writing a row, or only its first `words`. */
  touch(row: number, words = this.stride): void {
    if (row < this.changedBelow) return;
    const known = this.changedLengths[row];
    if (!(words > known)) return;
    if (known === 0) this.changedRows[this.changedCount++] = row;
    this.changedLengths[row] = words;
    this.changedWords += words - known;
  }

  /** Makes a row exist, marks it changed, and returns its first word. Read `f32` and `u32` after the call. */
  edit(row: number): number {
    this.reserve(row + 1);
    this.touch(row);
    return row * this.stride;
  }

  /** Marks rows 0 to `rows` - 1 at once: cheaper than `touch` when most have changed. */
  touchBelow(rows: number): void {
    this.changedBelow = Math.max(this.changedBelow, rows);
  }

  /** Called by the GPU's copy after it has uploaded the changes. */
  markClean(): void {
    for (let i = 0; i < this.changedCount; i++) this.changedLengths[this.changedRows[i]] = 0;
    this.changedWords = 0;
    this.changedCount = 0;
    this.changedBelow = 0;
  }

  private allocate(capacity: number, stride: number): void {
    this.u32 = new Uint32Array(capacity * stride);
    this.f32 = new Float32Array(this.u32.buffer);
    this.capacity = capacity;
    this.stride = stride;
  }
}
