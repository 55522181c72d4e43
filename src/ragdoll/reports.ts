import type { FallingMotion } from './falling-transforms.js';
import { REPORT } from './layout.js';

/** The shaders' `RagdollReport`. */
export interface Report extends FallingMotion {
  readonly status: number;
  readonly serial: number;
}

/**
 * @param floats The same memory as `words`.
 * @param time The crowd time at which the GPU wrote it.
 */
export function readReport(words: Uint32Array, floats: Float32Array, at: number, time: number): Report {
  const position = at + REPORT.position;
  const remainder = at + REPORT.remainder;
  const velocity = at + REPORT.velocity;
  return {
    position: [
      floats[position] + floats[remainder],
      floats[position + 1] + floats[remainder + 1],
      floats[position + 2] + floats[remainder + 2],
    ],
    velocity: [floats[velocity], floats[velocity + 1], floats[velocity + 2]],
    time,
    status: words[at + REPORT.status],
    serial: words[at + REPORT.serial],
  };
}
