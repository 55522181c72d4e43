// In: a gait table and a character's gait row. Out: the gaits that play, their weights, and the rate of the shared phase.
// shaders/locomotion/gait-blend.wgsl does the same on the GPU.
//
// A gait's planted foot covers `velocity / frequency` in one stride, and a blend covers the weighted mean of those strides.
// So if the velocity is the sum of `c × gait.velocity` over some gaits, then each gait gets the pace `c × gait.frequency`.
// With weights in proportion to the paces, and their sum for a rate, the feet cover exactly that velocity.
import { DRIVERS } from '../blend-list/layout.js';
import type { Gait } from './gait.js';
import { GAIT_ROW } from './gait-row.js';
import type { GaitTable, Ray } from './gait-table.js';

/** Between two rays that do not join, the nearer ray plays alone, except in a band of about this share of the gap. */
export const GAP_BLEND_WIDTH = 1 / 3;
/** The same for a gap of less than 90°, where a third would be crossed in a frame or two. */
export const NARROW_GAP_BLEND_WIDTH = 0.8;

/** A ray with less than this share is only rounding, in a velocity that lies along the other. */
export const MIN_SHARE = 1e-5;

export class GaitBlend {
  count = 0;
  readonly gaits: Gait[] = [];
  /** By gait: its part of `pace`. */
  readonly paces = new Float64Array(DRIVERS.maxGait);
  /** Strides per second, if the idle had no weight. */
  pace = 0.5;
  /** The weight of all gaits together. The idle has the rest. */
  moving = 0.5;

  /** Strides per second. */
  get rate(): number {
    return this.pace > 0 ? this.pace / this.moving : 0;
  }

  weight(index: number): number {
    return (this.moving * this.paces[index]) / this.pace;
  }

  /** Of the gaits from `first` up to `end`. Undefined while the character stands. */
  heaviest(first = 0, end = this.count): Gait | undefined {
    let heaviest = first;
    for (let i = first + 1; i < end; i++) if (this.paces[i] > this.paces[heaviest]) heaviest = i;
    return this.count > 0 ? this.gaits[heaviest] : undefined;
  }

  /** @param at The offset of the character's row in `rows`. */
  solve({ rays, turns }: GaitTable, rows: Float32Array, at: number): this {
    const x = rows[at + GAIT_ROW.x];
    const z = rows[at + GAIT_ROW.z];
    const turn = rows[at + GAIT_ROW.turn];
    this.count = this.pace = this.moving = 0;
    if (x !== 0 || z !== 0) {
      if (rays.length === 1) this.addRay(rays[0].gaits, Math.sqrt(x * x + z * z), 1, 1);
      else this.addSector(rays, rows, at);
    }
    if (turn !== 0 && this.moving < 1)
      this.addRay(turns[turn > 0 ? 0 : 1], Math.abs(turn), 1 - this.moving, 1);
    return this;
  }

  /** Adds the two rays on either side of the velocity. */
  private addSector(rays: readonly Ray[], rows: Float32Array, at: number): void {
    const x = rows[at + GAIT_ROW.x];
    const z = rows[at + GAIT_ROW.z];
    const speed = Math.sqrt(x * x + z * z);
    let from = rays[rays.length - 1];
    let to = rays[0];
    for (let i = 1; i < rays.length && !isBetween(from, to, x, z); i++) {
      from = to;
      to = rays[i];
    }
    let share: number;
    let gain = 1;
    if (from.joinsNext) {
      // The velocity is in proportion to `alongFrom × from + alongTo × to`.
      const alongFrom = Math.max(z * to.x - x * to.z, 0);
      const alongTo = Math.max(from.z * x - from.x * z, 0);
      share = alongTo / (alongFrom + alongTo);
      // The mean of two swings at an angle is shorter than either. So a diagonal takes the gaits of its speed, played faster.
      gain = 1 / Math.sqrt(1 - 2 * share * (1 - share) * (1 - from.swingCosine));
    } else {
      const cosine = from.x * to.x + from.z * to.z;
      const width = cosine > 0 ? NARROW_GAP_BLEND_WIDTH : GAP_BLEND_WIDTH;
      const side = (x * (to.x - from.x) + z * (to.z - from.z)) / (speed * (1 - cosine));
      share = Math.min(Math.max(0.5 + (0.5 * side) / width, 0), 1);
    }
    if (share < MIN_SHARE || share > 1 - MIN_SHARE) share = Math.round(share);
    if (share < 1) this.addRay(from.gaits, speed, 1 - share, gain);
    if (share > 0) this.addRay(to.gaits, speed, share, gain);
  }

  /**
   * Adds the one or two gaits that are nearest to a speed.
   *
   * @param gain A factor on their pace.
   */
  private addRay(gaits: readonly Gait[], speed: number, share: number, gain: number): void {
    if (gaits.length === 0) return;
    let next = 0;
    while (next < gaits.length - 1 && gaits[next].speed < speed) next++;
    const faster = gaits[next];
    if (next === 0 || speed >= faster.speed) {
      const ratio = speed / faster.speed;
      this.add(faster, ratio * share * gain);
      // People slow down by both shorter and slower steps. The idle shortens them, and the rate falls to a half.
      this.moving += share * Math.min((2 * ratio) / (1 + ratio), 1);
      return;
    }
    const slower = gaits[next - 1];
    const amount = (speed - slower.speed) / (faster.speed - slower.speed);
    this.add(slower, (1 - amount) * share * gain);
    this.add(faster, amount * share * gain);
    this.moving += share;
  }

  /** @param factor On the gait's own velocity. */
  private add(gait: Gait, factor: number): void {
    this.gaits[this.count] = gait;
    this.pace += this.paces[this.count++] = factor * gait.frequency;
  }
}

/** Whether a direction lies in the sector that runs from one ray, by rising heading, to another. */
function isBetween(from: Ray, to: Ray, x: number, z: number): boolean {
  const isPastFrom = from.z * x - from.x * z >= 0;
  const isBeforeTo = z * to.x - x * to.z >= 0;
  return from.z * to.x - from.x * to.z > 0 ? isPastFrom && isBeforeTo : isPastFrom || isBeforeTo;
}
