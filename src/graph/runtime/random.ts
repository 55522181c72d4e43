// A character's random numbers come from its own seed, so they depend neither on the others nor on the step size.
import { HEAD } from './character-state.js';

/** 2³² divided by the golden ratio. Its multiples visit every 32-bit number, and are evenly spread. */
const WEYL_STEP = 0x9e3779b9;

/** A number from 0 up to 1 that depends on all 32 bits of the seed. */
export function randomOf(seed: number): number {
  const bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

/** Advances a character's seed, and returns a number from 0 up to 1. */
export function nextRandom(state: Float64Array): number {
  return randomOf((state[HEAD.seed] = (state[HEAD.seed] + WEYL_STEP) >>> 0));
}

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
