import type { Walk } from '../walk.js';

/**
 * A compiled node. One serves the whole crowd: a character's part lies in `walk.state`, at `base` plus the
 * node's own offsets. `base` is 0, except in the copy of an input that is fading out.
 *
 * By default a method passes on to every input, or where it asks a question, to the first.
 */
export abstract class Node {
  /** The offsets of the state of this node and all below it. */
  start = 0;
  end = 0;

  constructor(readonly inputs: readonly Node[]) {}

  /** Moves on if something is due, then adds its clips, its clocks and its next due time to the walk. */
  abstract play(walk: Walk, base: number): void;

  /** Writes all of its state, as at a fresh start. */
  reset(walk: Walk, base: number): void {
    for (let i = 0; i < this.inputs.length; i++) this.inputs[i].reset(walk, base);
  }

  /** Announces that the states in it are left. */
  leave(walk: Walk, base: number): void {
    for (let i = 0; i < this.inputs.length; i++) this.inputs[i].leave(walk, base);
  }

  /** Moves its clips to `walk.seekTo`. */
  seek(walk: Walk, base: number): void {
    for (let i = 0; i < this.inputs.length; i++) this.inputs[i].seek(walk, base);
  }

  /** Fills `walk.playhead`. */
  locate(walk: Walk, base: number): void {
    this.inputs[0].locate(walk, base);
  }

  /** Sets `walk.cycle`, for the sync group above it. */
  measureCycle(walk: Walk, base: number): void {
    void base;
    walk.cycle = 0;
  }
}
