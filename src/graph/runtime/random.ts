// A character's random numbers come from its own seed, so they depend neither on the others nor on the step size.
import { HEAD } from './character-state.js';

/** 2³² divided by the golden ratio. Its multiples visit every 32-bit number, and are evenly spread. */
export const WEYL_STEP = 0x9e3779b9;

/** A number from 0 up to 1 that depends on all 32 bits of the seed. */
export function randomOf(seed: number): number {
  const bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

/** Advances a character's seed, and returns a number from 0 up to 1. */
export function nextRandom(state: Float64Array): number {
  return randomOf((state[HEAD.seed] = (state[HEAD.seed] + WEYL_STEP) >>> 0));
}
