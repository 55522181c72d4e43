import type { CrowdDrawing } from '../crowd/index.js';

/** The drawing contract's WGSL, which is the same for every crowd. */
export type Library = Pick<CrowdDrawing, 'wgsl' | 'previousWgsl'>;

/** Turns code that calls the library into code that calls its functions for the previous pose. */
export function forPreviousPose(code: string): string {
  return code.replace(/\bphalanx/g, 'phalanxPrevious');
}
