import type { LocomotionCompiler } from '../../graph/compile/locomotion-compiler.js';

/** What the controller needs of src/locomotion, which only a graph with a `locomotion` node downloads. */
export interface LocomotionPart extends LocomotionCompiler {
  /** Called when the game first reads events. The last update began at the crowd time `since`. */
  observeEvents(liveSlots: Uint32Array, since: number): void;
  /** Completes a character's blend list for a pose on the CPU, by default as of now. Returns its lean, a rotation in model space. */
  driveEntries(slot: number, stamp?: number): Float64Array;
}
