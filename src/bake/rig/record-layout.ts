// Where things are in a palette page. All addresses are in vec4s. shaders/common/record.wgsl and
// shaders/drawing/record.wgsl compute the same ones.
//
// A record is a header, and a pose that the header points to. Several headers may point to one pose.
//
// A pose is a list of cells of three vec4s: morph weights and curves first, then a cell per skinning matrix.
// A page is a list of blocks of BLOCK_SLOTS slots. A block has cell 0 of each of its poses, then cell 1 of each, and so
// on, and last its headers. So neighbouring invocations store a joint side by side, and no address depends on the
// page's capacity, which may grow while the page keeps its content.
//
// A header has three vec4s, and then the columns that its crowd uses, in the order of HEADER_COLUMN:
//
//   before   the outfit, counted backward: a float for each colour and each variant set
//   0        xyz: its position. w: its header word, which is the pose's address and the columns
//   1        xyz: the rest of its position, too fine for the first to hold. w: its slot in the crowd
//   2        its rotation, times the square root of its scale

/** Eight cells fill three cache lines of 128 bytes. */
export const BLOCK_SLOTS = 8;
/** From one cell of a pose to its next. */
export const ENTRY_STRIDE = BLOCK_SLOTS * 3;

/** Bits of a header word, above the address. */
export const HEADER_COLUMN = {
  /** Two vec4s. With vec4 2, in place of the rotation, they are the rows of any 3x3 matrix. */
  matrix: 1 << 26,
  tint: 1 << 27,
  /** 24 bits in each of the four floats. */
  hiddenParts: 1 << 28,
  userData: 1 << 29,
} as const;

/** With every column. The headers in a block are all this long, so that a new column moves no pose. */
export const MAX_HEADER_LENGTH = 8;

/** An outfit's floats are numbered from here. Float `i` is in the vec4 `i >> 2` before the header. */
export const FIRST_OUTFIT_WORD = 4;

/** The lengths that differ from one character to another. */
export interface RecordLayout {
  /** The cells of morph weights and curves. */
  readonly weightCells: number;
  readonly poseLength: number;
  readonly outfitLength: number;
  /** What one slot adds to a block: a pose, an outfit and a header. */
  readonly recordStride: number;
}

/** The size of a page with room for `slotCount` slots. */
export function paletteBytes({ recordStride }: RecordLayout, slotCount: number): number {
  return Math.ceil(slotCount / BLOCK_SLOTS) * BLOCK_SLOTS * recordStride * 16;
}
