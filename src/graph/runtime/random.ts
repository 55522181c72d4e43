// Each character has its own sequence of random numbers, so that it does not depend on the others or on the step size.
import { HEAD } from './character-state.js';

/** A number from 0 up to 1 that depends on all 32 bits of the seed. */
export function randomOf(seed: number): number {
  const bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

/** The next number of a character's sequence, from 0 up to 1. */
export function nextRandom(state: Float64Array): number {
  return randomOf((state[HEAD.seed] = (state[HEAD.seed] + 0x9e3779b9) >>> 0));
}
