// Where the sets of marks lie in a crowd's cull counters. shaders/cull/culling.wgsl says what marks are for.
import type { ListShape } from './draw-lists.js';

/** Words in a chunk of the prefix sum, and chunks in a block. */
export const SCAN_WIDTH = 64;
/** Up to this many slots, counting the marks before a character costs less than the dispatches of a prefix sum. */
export const MAX_SMALL_CROWD = 1024;
/** A larger crowd lists its characters by palette slot, since it may have far fewer of those. */
const MAX_LISTED_BY_CHARACTER = 2 ** 17;
/** See `slotClassOf` in shaders/cull/admit.wgsl. */
const SIZE_CLASSES = 5;
const CHUNK_BITS = SCAN_WIDTH * 32;

/** What one pose has to order. */
export interface MarkCounts {
  readonly characterCount: number;
  readonly slotCount: number;
  readonly pageCount: number;
  /** Whether `maxVisible` may leave somebody out. */
  readonly hasTies: boolean;
  /** See `KernelChoice.isSplit`. */
  readonly splitsBlending: boolean;
  readonly lists: ListShape;
  /** Undefined in a pose that does not share. */
  readonly farLists: ListShape | undefined;
}

/** The fields of the shaders' `Culling` that have these names, and the words that all of it takes. */
export type MarkLayout = Record<
  | 'setLength'
  | 'firstSizeClass'
  | 'firstTieClass'
  | 'tiesAt'
  | 'listsAt'
  | 'listLength'
  | 'listsByCharacter'
  | 'farListsAt'
  | 'scannedWords',
  number
>;

/** The slot classes come first, then the ties, the draw lists, and the far pages' draw lists. */
export function layOutMarks(counts: MarkCounts): { layout: MarkLayout; words: number } {
  const { characterCount, lists, farLists } = counts;
  const isSmall = characterCount <= MAX_SMALL_CROWD;
  const setLength = roundUp(characterCount, 32);
  const firstSizeClass = farLists ? 1 : 0;
  const firstTieClass = firstSizeClass + (isSmall ? 1 : SIZE_CLASSES * (counts.splitsBlending ? 2 : 1));
  const tieLength = counts.hasTies ? 2 * setLength : 0;
  const tiesAt = firstTieClass * setLength + tieLength;
  // The slots and the lists have a prefix sum each, which must reach one bit past their last set.
  const endOf = (bit: number): number => roundUp(bit + 1, isSmall ? 32 : CHUNK_BITS);
  const listsAt = endOf(tiesAt + tieLength);
  const byCharacter = counts.pageCount === 1 && characterCount <= MAX_LISTED_BY_CHARACTER;
  const listLength = byCharacter ? setLength : roundUp(counts.slotCount, 32);
  const farListsAt = listsAt + listCount(lists) * listLength;
  const words = endOf(farListsAt + (farLists ? listCount(farLists) * setLength : 0)) / 32;
  return {
    layout: {
      setLength,
      firstSizeClass,
      firstTieClass,
      tiesAt,
      listsAt,
      listLength,
      listsByCharacter: Number(byCharacter),
      farListsAt,
      scannedWords: isSmall ? 0 : words,
    },
    words: isSmall ? words : words * 2 + (words / SCAN_WIDTH) * 3,
  };
}

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

const listCount = ({ viewCount, levelCount, firstLevel }: ListShape): number =>
  viewCount * (levelCount - firstLevel);
