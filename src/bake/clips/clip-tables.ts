// Packs clips on demand, and keeps the tables on the CPU for all engines and crowds to share.
import type { Clip } from '../../assets/clip.js';
import { segmentsOf, type ClipSegments } from './clip-segments.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { entryCount, packClip, packRestPose, vectorsOffset, type PackedClip } from './pack-clip.js';
import { KEY_OFFSET_BITS } from './table-layout.js';

/** Past this, the tables of the clips that were used longest ago are dropped. They are packed again when needed. */
const MAX_CACHE_BYTES = 2 ** 27;
/** A clip counts for at least this much, which bounds the number of entries. */
const MIN_ENTRY_BYTES = 2 ** 12;
/** The maximum size of one key in a row, with the padding before it. */
const MAX_KEY_BITS = 96;
/** Splines and large rotations add frames, so a size estimate multiplies the number of frames by this. */
const ADDED_FRAMES = { cubic: 256, other: 4 } as const;

const tablesByShape = new WeakMap<CharacterShape, WeakMap<Clip, ClipTables>>();
const restByShape = new WeakMap<CharacterShape, PackedClip>();

/** The bytes that each clip has in the cache, least recently used first. It keeps no clip alive. */
const cachedBytes = new Map<WeakRef<ClipTables>, number>();
let totalCachedBytes = 0;

export function restTable(shape: CharacterShape): PackedClip {
  const table = restByShape.get(shape) ?? packRestPose(shape);
  restByShape.set(shape, table);
  return table;
}

/** One clip's tables for one shape of character: a table per segment. */
export class ClipTables {
  readonly segmentCount: number;
  private readonly packed = new Map<number, PackedClip>();
  private readonly cacheKey = new WeakRef(this);
  /** The size of the largest table so far. It is remembered when the tables are dropped. */
  private segmentBytes: number | undefined;

  private constructor(
    readonly clip: Clip,
    readonly segments: ClipSegments,
    private readonly shape: CharacterShape,
  ) {
    this.segmentCount = segments.borders.length - 1;
  }

  /** Throws for a clip that is past a limit. */
  static of(operation: string, shape: CharacterShape, clip: Clip): ClipTables {
    const known = tablesByShape.get(shape) ?? new WeakMap<Clip, ClipTables>();
    tablesByShape.set(shape, known);
    let tables = known.get(clip);
    if (tables) return tables;
    tables = new ClipTables(clip, segmentsOf(operation, clip), shape);
    // Only packing tells whether thousands of tracks fit in a row.
    if (tables.segments.animated.size * MAX_KEY_BITS >= 2 ** KEY_OFFSET_BITS) tables.packAll(operation);
    known.set(clip, tables);
    return tables;
  }

  isPacked(segment: number): boolean {
    return this.packed.has(segment);
  }

  /** A segment's table, which is packed now if it is not in the cache. */
  table(operation: string, segment: number): PackedClip {
    const known = this.packed.get(segment);
    const table = known ?? packClip(operation, this.clip, this.shape, segment);
    this.packed.set(segment, table);
    this.segmentBytes = Math.max(this.segmentBytes ?? 0, table.words.byteLength);
    this.noteUse(known ? 0 : table.words.byteLength);
    return table;
  }

  /** Returns the bytes of all the tables. */
  packAll(operation: string): number {
    let bytes = 0;
    for (let segment = 0; segment < this.segmentCount; segment++)
      bytes += this.table(operation, segment).words.byteLength;
    return bytes;
  }

  /**
   * The bytes that one character needs to play the clip: its table, or two of its segments.
   *
   * @param isExact False gives a generous estimate for a clip that has never been packed.
   */
  bytesToPlay(operation: string, isExact: boolean): number {
    if (isExact && this.segmentBytes === undefined) this.table(operation, 0);
    return Math.min(this.segmentCount, 2) * (this.segmentBytes ?? this.estimateSegmentBytes());
  }

  private estimateSegmentBytes(): number {
    const { animated, segmentFrames } = this.segments;
    const { skeleton } = this.shape;
    const isCubic = [...animated].some(({ interpolation }) => interpolation === 'cubic');
    const frames = segmentFrames * ADDED_FRAMES[isCubic ? 'cubic' : 'other'];
    const descriptorWords = vectorsOffset(skeleton) + entryCount(skeleton) * 8;
    return (descriptorWords + frames * (animated.size + 1) * 2) * 4;
  }

  private noteUse(addedBytes: number): void {
    const oldBytes = cachedBytes.get(this.cacheKey) ?? 0;
    const bytes = Math.max(oldBytes + addedBytes, MIN_ENTRY_BYTES);
    cachedBytes.delete(this.cacheKey);
    cachedBytes.set(this.cacheKey, bytes);
    totalCachedBytes += bytes - oldBytes;
    if (totalCachedBytes <= MAX_CACHE_BYTES) return;
    for (const [key, entryBytes] of cachedBytes) {
      if (totalCachedBytes <= MAX_CACHE_BYTES || key === this.cacheKey) return;
      key.deref()?.packed.clear();
      cachedBytes.delete(key);
      totalCachedBytes -= entryBytes;
    }
  }
}
