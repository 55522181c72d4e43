// How the characters that share poses join a pose. src/far has the code.
import type { Binding } from '../passes/bindings.js';
import type { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { DrawLists, ListShape } from './draw-lists.js';

/** With fewer characters that may share, there would be nearly as many distinct poses. */
export const MIN_SHARING_COUNT = 2048;

/** The shared poses, and a header for each character slot of a range. It is one more of `drawing.pages`. */
export interface FarPage {
  /** The range of character slots. */
  readonly first: number;
  readonly slotCount: number;
  /** The record of the character in slot `first + i` is `firstRecord + i * recordStep`. */
  readonly firstRecord: number;
  readonly recordStep: number;
  readonly records: Binding;
  readonly previous: Binding | undefined;
  readonly lists: DrawLists;
}

export interface FarField {
  /** In place of the crowd's own, in a pose that shares. They are made from `classifySources`, with a `mayShare`. */
  readonly cullKernels: Readonly<Record<'classify' | 'classifyAndAdmit', Kernel>>;
  /** Those of the last pose. None if it did not share. */
  readonly pages: readonly FarPage[];
  /**
   * Call before the crowd's frame is copied. Returns how many poses of their own the palette needs room for, or undefined
   * if this pose does not share.
   *
   * @param maxPosed The most that the palette may hold.
   */
  preparePose(maxPosed: number, liveCount: number): number | undefined;
  /** The draw lists that its pages have room for. */
  listShape(): ListShape;
  /** In a pose that shares: after culling, and before the palette is overwritten. */
  encodeAfterCull(commands: Commands): void;
  /** In a pose that shares: after the other characters are posed, and before the sockets are written. */
  encodeAfterPose(commands: Commands): void;
  release(): void;
  destroy(): void;
}
