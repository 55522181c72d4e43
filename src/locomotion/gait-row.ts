// A character's gait row: all that changes when its velocity does. The CPU keeps no other copy, and the GPU reads it as
// `GaitRow` in shaders/locomotion/gait-row.wgsl.
import { secondsBetween } from '../blend-list/layout.js';
import type { RowTable } from '../common/row-table.js';
import type { Gait } from './gait.js';

/** Word offsets. */
export const GAIT_ROW = {
  /** 2 f32: the smoothed velocity over the ground, in model space. */
  x: 0,
  z: 1,
  /** f32: the smoothed turn, in radians per second. */
  turn: 2,
  /** f32: the smoothed acceleration toward the inside of a curve, as a share of gravity. */
  bank: 3,
  /** f32: 0 to 1 through the present stride. */
  phase: 4,
  /** f32: strides per second. */
  rate: 5,
  /** u32: the `clockStamp` at which the phase holds. */
  stamp: 6,
  /** u32: whole strides so far, up to `STRIDE_PERIOD`. From `CLIP_SET_SHIFT` up, the index of the character's clip set. */
  strides: 7,
  words: 8,
} as const;

export const CLIP_SET_SHIFT = 16;
export const STRIDE_MASK = 2 ** CLIP_SET_SHIFT - 1;
/** A multiple of every number up to 12, so that a clip of several strides does not jump when the count wraps. */
export const STRIDE_PERIOD = 55440;

/** Strides so far, whole and part, at a stamp. */
export function phaseAt({ f32, u32 }: RowTable, slot: number, stamp: number): number {
  const at = slot * GAIT_ROW.words;
  const elapsed = secondsBetween(u32[at + GAIT_ROW.stamp], stamp);
  return (
    (u32[at + GAIT_ROW.strides] & STRIDE_MASK) + f32[at + GAIT_ROW.phase] + f32[at + GAIT_ROW.rate] * elapsed
  );
}

/** Seconds into a gait's clip at a phase. */
export function clipTimeAt({ offset, cycles, frequency }: Gait, phase: number): number {
  const strides = phase - offset;
  return (strides - Math.floor(strides / cycles) * cycles) / frequency;
}

/** Whether a character's pose shows no motion at all. */
export function isAtRest({ f32 }: RowTable, slot: number): boolean {
  const at = slot * GAIT_ROW.words;
  return f32[at] === 0 && f32[at + GAIT_ROW.z] === 0 && f32[at + GAIT_ROW.turn] === 0;
}
