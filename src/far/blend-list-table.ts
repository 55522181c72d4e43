import { ALIVE, BLEND_ENTRY, BLEND_LIST, DRIVERS, EASING_WORDS } from '../blend-list/layout.js';
import { RowTable } from '../common/row-table.js';
import { UploadedTable } from '../gpu/buffers/uploaded-table.js';
import type { GpuContext } from '../gpu/context.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';

/** A packed header is two vec4s: the CPU's header, and the address of the entries in words. */
const HEADER_VECTORS = 2;
/** Packing costs CPU time for each changed list, so it must save a fifth. */
const MAX_PACKED_SHARE = 0.8;
/** A page is laid out again when it has grown by this factor. */
const HEADROOM = 1.06;

interface PackedPage {
  /** The GPU's buffer, with a row for each vec4. */
  readonly vectors: RowTable;
  /** By slot of the page: the vec4s of the longest entries that it has had. */
  readonly rooms: Uint8Array;
  /** The slots that have been written. */
  rowCount: number;
  /** The first free vec4. */
  end: number;
}

/** Gives a crowd of several pages a table that can pack its blend lists. Call before the crowd's upload. */
export function allowPacking(gpu: CrowdGpu): void {
  const { context, store, data } = gpu;
  // A kernel completes the gaits' entries, in the CPU's layout.
  if (data.gaits || data.source.slotCount <= store.pageRows || gpu.blendLists instanceof BlendListTable)
    return;
  const name = 'blendLists';
  store.remove(gpu.blendLists);
  const table = new BlendListTable(context, name, data.source.blendLists, store.pageRows);
  gpu.blendLists = store.add({ label: name, binding: name }, table);
}

/**
 * The GPU's copy of the blend lists. The CPU's rows are all as long as the longest list, so in a crowd of several pages,
 * a few busy characters would cost much memory. Such a crowd's pages are packed: the headers come first, and then each
 * character's entries, in only the room that they need.
 */
class BlendListTable extends UploadedTable {
  /** Undefined while the GPU has the CPU's rows. */
  packedPages: (PackedPage | undefined)[] | undefined = undefined;
  /** The stride and the number of pages for which packing was last considered. */
  private considered = 0;

  constructor(
    private readonly gpu: GpuContext,
    label: string,
    private readonly lists: RowTable,
    pageRows: number,
  ) {
    super(gpu, label, lists, pageRows);
  }

  override update(rowCount: number): void {
    const { lists, pageRows } = this;
    const pageCount = Math.ceil(rowCount / pageRows);
    const size = lists.stride * pageCount;
    if (!this.packedPages && rowCount > pageRows && size !== this.considered) {
      let vectors = 0;
      for (let row = 0; row < rowCount; row++) vectors += HEADER_VECTORS + this.entryVectors(row);
      if (vectors * 4 < rowCount * lists.stride * MAX_PACKED_SHARE) {
        this.release();
        this.packedPages = [];
      }
    }
    if (this.packedPages) {
      // A page that is not in use would miss changes.
      this.packedPages.length = pageCount;
      let fits = true;
      for (let first = 0; fits && first < rowCount; first += pageRows)
        fits = this.updatePage(this.packedPages, first, Math.min(rowCount - first, pageRows));
      if (fits) return lists.markClean();
      this.release();
    }
    this.considered = size;
    super.update(rowCount);
  }

  override release(): void {
    super.release();
    this.packedPages = undefined;
    this.considered = 0;
  }

  /** False if the page is too large for a buffer. */
  private updatePage(pages: (PackedPage | undefined)[], first: number, rowCount: number): boolean {
    const { memory, scatter } = this.gpu;
    const index = first / this.pageRows;
    let page = pages[index];
    if (!page || !this.packChanges(page, first, rowCount)) {
      page = pages[index] = this.layOut(page, first, rowCount);
      if (page.vectors.capacity * 16 > this.gpu.pageBytes) return false;
      this.page(index).reserve(page.vectors.capacity * 16);
    }
    const { vectors, end } = page;
    if (vectors.changedBelow > 0 || vectors.changedCount > end / 4)
      memory.write(this.page(index).buffer, 0, vectors.u32, 0, end * 4);
    else if (vectors.changedCount > 0) scatter.write(vectors, 0, end, this.asRows(index));
    vectors.markClean();
    return true;
  }

  /** False if the page has run out of room. */
  private packChanges(page: PackedPage, first: number, rowCount: number): boolean {
    const { changedRows, changedCount, changedBelow } = this.lists;
    let fits = rowCount <= page.rooms.length;
    const knownCount = Math.min(page.rowCount, rowCount);
    for (let i = 0; fits && i < changedCount; i++) {
      const row = changedRows[i] - first;
      if (row >= 0 && row < knownCount) fits = this.pack(page, first, row);
    }
    for (let row = 0; fits && row < Math.min(changedBelow - first, knownCount); row++)
      fits = this.pack(page, first, row);
    for (let row = knownCount; fits && row < rowCount; row++) fits = this.pack(page, first, row);
    page.rowCount = rowCount;
    return fits;
  }

  /** A character keeps the room that it had, or one that is busy now and then would have this repeated for ever. */
  private layOut(old: PackedPage | undefined, first: number, rowCount: number): PackedPage {
    const rooms = new Uint8Array(Math.min(Math.ceil(rowCount * HEADROOM), this.pageRows));
    let entryVectors = 0;
    for (let row = 0; row < rowCount; row++)
      entryVectors += rooms[row] = Math.max(this.entryVectors(first + row), old?.rooms[row] ?? 0);
    const page = { vectors: new RowTable(4), rooms, rowCount, end: rooms.length * HEADER_VECTORS };
    page.vectors.reserve(page.end + Math.ceil(entryVectors * HEADROOM));
    page.vectors.touchBelow(page.vectors.capacity);
    for (let row = 0; row < rowCount; row++) {
      page.vectors.u32[row * HEADER_VECTORS * 4 + BLEND_LIST.words] = page.end * 4;
      page.end += rooms[row];
      this.pack(page, first, row);
    }
    return page;
  }

  /** Entries that have outgrown their room move to the end of the page. False if it is full. */
  private pack(page: PackedPage, first: number, row: number): boolean {
    const { u32: from, stride } = this.lists;
    const { vectors, rooms } = page;
    const { u32: to } = vectors;
    const [list, header] = [(first + row) * stride, row * HEADER_VECTORS * 4];
    const length = this.entryVectors(first + row);
    if (length > rooms[row]) {
      if (page.end + length > vectors.capacity) return false;
      to[header + BLEND_LIST.words] = page.end * 4;
      page.end += rooms[row] = length;
    }
    const entries = to[header + BLEND_LIST.words];
    for (let word = 0; word < BLEND_LIST.words; word++) to[header + word] = from[list + word];
    for (let word = 0; word < length * 4; word++) to[entries + word] = from[list + BLEND_LIST.words + word];
    for (let at = 0; at < HEADER_VECTORS; at++) vectors.touch(header / 4 + at);
    for (let at = 0; at < length; at++) vectors.touch(entries / 4 + at);
    return true;
  }

  /** The vec4s of a list's entries, with their easing terms. */
  private entryVectors(row: number): number {
    const { u32, stride } = this.lists;
    const count = u32[row * stride + BLEND_LIST.count] & (ALIVE - 1);
    const firstDrivers = row * stride + BLEND_LIST.words + BLEND_ENTRY.drivers;
    let drivers = 0;
    for (let entry = 0; entry < count; entry++) drivers |= u32[firstDrivers + entry * BLEND_ENTRY.words];
    return Math.ceil((count * (BLEND_ENTRY.words + (drivers & DRIVERS.isEased ? EASING_WORDS : 0))) / 4);
  }
}
