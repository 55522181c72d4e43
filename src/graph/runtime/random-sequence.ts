import { HEAD } from './character-state.js';
import { randomOf, WEYL_STEP } from './random.js';

/**
 * The random numbers of one node. A character's nth number is a hash of its seed, the node and n. So it does not matter
 * in which order several nodes draw, or are given commands.
 */
export class RandomSequence {
  /**
   * @param countAt The offset of how many numbers the character has drawn. It lies outside every node's range, so it
   * outlasts a reset.
   * @param salt 32 bits that stand for the node.
   */
  constructor(
    private readonly countAt: number,
    private readonly salt: number,
  ) {}

  /** From 0 up to 1. */
  next(state: Float64Array): number {
    const count = (state[this.countAt] = (state[this.countAt] + 1) >>> 0);
    return randomOf(state[HEAD.seed] ^ (randomOf(this.salt + Math.imul(count, WEYL_STEP)) * 2 ** 32));
  }
}
