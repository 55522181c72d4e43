import { grown } from '../../common/grow.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import type { ClipInstance } from '../../graph/runtime/clip-instance.js';
import { PLAYING_CLIP, type PlayingClip } from '../../graph/runtime/clip-time.js';
import type { EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import type { ReusedList } from '../../graph/runtime/reused.js';
import type { MotionCurve } from '../../root-motion/motion-curve.js';
import {
  appendMotion,
  clearMotion,
  createMotion,
  MOTION_SIZE,
  YAW,
  type Motion,
} from '../../root-motion/motion.js';
import { RowHeap } from '../characters/row-heap.js';
import type { WorkBudget } from '../time/work-budget.js';

/** How a character moves until its next evaluation. Each kind has the cheapest integrator that is exact for it. */
export const enum MOTION_KIND {
  still = 0,
  /** Loops that each keep one velocity, at constant weights: velocity times time. */
  constantVelocity = 1,
  /** Loops that do not rotate, at constant weights: the weighted sum of one look-up per clip. */
  translating = 2,
  /** The other kinds are integrated in substeps. Here the clips each keep one velocity, but some do not loop. */
  straight = 3,
  general = 4,
  rotating = 5,
}

/** What a tick reads of every character. */
const enum ROW {
  /** The crowd time up to which the motion has been consumed. */
  movedAt = 0,
  /** xyz: the constant velocity, or for `translating`, the weighted sum at `movedAt`. */
  vector = 1,
  size = 4,
}

/** Seconds. Clips that rotate are blended over steps no longer than this, and clips that only fade over twice this. */
const SUBSTEP = 1 / 120;

/**
 * In: the root-motion sources of each evaluation. Out: how far they carry the character between two times, in its own
 * space, as a `Motion`.
 *
 * Substeps would serve every case, but near characters are moved in every frame. In the benchmark's `control` crowd,
 * with 1% given input, a frame takes 2.5 times as long without the `translating` integrator, and 1.5 times as long
 * without `constantVelocity`.
 */
export class MotionIntegrator {
  private rows = new Float64Array(0);
  /** By slot: the `MOTION_KIND`, and the evaluation's crowd time and length. */
  private kinds = new Uint8Array(0);
  private evaluatedAt = new Float64Array(0);
  private validFor = new Float64Array(0);
  /** A row of `PLAYING_CLIP`s per slot. A constant velocity needs none, and a blend space up to three. */
  private readonly sources = new RowHeap(3 * PLAYING_CLIP.size);
  private readonly clipMotion = createMotion();
  private readonly stepMotion = createMotion();

  constructor(
    private readonly instances: readonly ClipInstance[],
    private readonly budget: WorkBudget,
  ) {}

  /** Makes room for a slot, or empties it. */
  reset(slot: number): void {
    this.rows = grown(this.rows, (slot + 1) * ROW.size);
    this.kinds = grown(this.kinds, slot + 1);
    this.evaluatedAt = grown(this.evaluatedAt, slot + 1);
    this.validFor = grown(this.validFor, slot + 1);
    this.kinds[slot] = MOTION_KIND.still;
    this.sources.add(slot);
    this.sources.free(slot);
  }

  kind(slot: number): number {
    return this.kinds[slot];
  }

  movedAt(slot: number): number {
    return this.rows[slot * ROW.size + ROW.movedAt];
  }

  expiresAt(slot: number): number {
    return this.evaluatedAt[slot] + this.validFor[slot];
  }

  /** Takes on the sources of a new evaluation, whose motion counts from the crowd time `movedAt`. */
  start({ slot, state, motionSources }: EvaluationContext, movedAt: number): void {
    const { rows } = this;
    const row = slot * ROW.size;
    const kind = (this.kinds[slot] = this.classify(motionSources));
    rows[row + ROW.movedAt] = movedAt;
    this.evaluatedAt[slot] = state[HEAD.evaluatedAt];
    this.validFor[slot] = state[HEAD.validFor];
    if (kind === MOTION_KIND.constantVelocity) this.storeVelocity(row, motionSources);
    else if (kind !== MOTION_KIND.still) this.storeSources(slot, motionSources);
    if (kind === MOTION_KIND.translating) this.translate(slot, movedAt, this.stepMotion, true);
  }

  hasMoved(slot: number, until: number): boolean {
    return this.kind(slot) !== MOTION_KIND.still && until > this.movedAt(slot);
  }

  /**
   * Writes the motion from `movedAt` to a crowd time. Returns false, and writes nothing, if there is none.
   *
   * @param consumes Whether the next measurement starts from that time.
   */
  measure(slot: number, until: number, out: Motion, consumes: boolean): boolean {
    const { rows } = this;
    const row = slot * ROW.size;
    const kind = this.kinds[slot];
    const seconds = until - rows[row + ROW.movedAt];
    if (kind === MOTION_KIND.still || seconds <= 0) return false;
    if (kind === MOTION_KIND.constantVelocity) {
      const velocity = row + ROW.vector;
      out[0] = rows[velocity] * seconds;
      out[1] = rows[velocity + 1] * seconds;
      out[2] = rows[velocity + 2] * seconds;
      out[YAW] = 0;
    } else if (kind === MOTION_KIND.translating) this.translate(slot, until, out, consumes);
    else this.integrate(slot, until, out);
    if (consumes) rows[row + ROW.movedAt] = until;
    return true;
  }

  private curve(instance: number): MotionCurve {
    return this.instances[instance | 0].motion as MotionCurve;
  }

  private classify({ items, count }: ReusedList<PlayingClip>): number {
    if (count === 0) return MOTION_KIND.still;
    let loops = true;
    let isStraight = true;
    let fades = false;
    for (let i = 0; i < count; i++) {
      const curve = this.curve(items[i].instance);
      if (curve.rotates) return MOTION_KIND.rotating;
      loops &&= curve.loops;
      isStraight &&= curve.hasConstantVelocity;
      fades ||= items[i].slope !== 0;
    }
    if (fades) return MOTION_KIND.general;
    if (isStraight) return loops ? MOTION_KIND.constantVelocity : MOTION_KIND.straight;
    return loops ? MOTION_KIND.translating : MOTION_KIND.general;
  }

  private storeVelocity(row: number, { items, count }: ReusedList<PlayingClip>): void {
    const { rows } = this;
    const at = row + ROW.vector;
    rows[at] = rows[at + 1] = rows[at + 2] = 0;
    for (let i = 0; i < count; i++) {
      const { cycle } = this.curve(items[i].instance);
      const cyclesPerSecond = items[i].weight * items[i].rate;
      for (let axis = 0; axis < 3; axis++) rows[at + axis] += cyclesPerSecond * cycle[axis];
    }
  }

  private storeSources(slot: number, { items, count }: ReusedList<PlayingClip>): void {
    const row = this.sources.resize(slot, count * PLAYING_CLIP.size);
    for (let i = 0; i < count; i++) items[i].writeTo(this.sources.numbers, row + i * PLAYING_CLIP.size);
  }

  /** Sums where each clip is, counting from its phase 0, and subtracts the same sum as of `movedAt`. */
  private translate(slot: number, until: number, out: Motion, consumes: boolean): void {
    const { rows } = this;
    const sources = this.sources.numbers;
    const sum = slot * ROW.size + ROW.vector;
    const elapsed = until - this.evaluatedAt[slot];
    let x = 0;
    let y = 0;
    let z = 0;
    for (let at = this.sources.start(slot), end = this.sources.end(slot); at < end; at += PLAYING_CLIP.size) {
      const { frames, intervals, climbs } = this.curve(sources[at + PLAYING_CLIP.instance]);
      const phase = sources[at + PLAYING_CLIP.phase] + sources[at + PLAYING_CLIP.rate] * elapsed;
      const cycles = Math.floor(phase);
      const position = (phase - cycles) * intervals;
      const before = (position | 0) * MOTION_SIZE;
      const after = before + MOTION_SIZE;
      const last = intervals * MOTION_SIZE;
      const weight = sources[at + PLAYING_CLIP.weight];
      const ofAfter = weight * (position - (position | 0));
      const ofBefore = weight - ofAfter;
      const ofLast = weight * cycles;
      x += ofLast * frames[last] + ofBefore * frames[before] + ofAfter * frames[after];
      z += ofLast * frames[last + 2] + ofBefore * frames[before + 2] + ofAfter * frames[after + 2];
      if (climbs)
        y += ofLast * frames[last + 1] + ofBefore * frames[before + 1] + ofAfter * frames[after + 1];
    }
    out[0] = x - rows[sum];
    out[1] = y - rows[sum + 1];
    out[2] = z - rows[sum + 2];
    out[YAW] = 0;
    if (!consumes) return;
    rows[sum] = x;
    rows[sum + 1] = y;
    rows[sum + 2] = z;
  }

  /** In each substep, blends the clips' motions, each taken relative to that clip's own root. */
  private integrate(slot: number, until: number, out: Motion): void {
    const { rows, clipMotion, stepMotion } = this;
    const sources = this.sources.numbers;
    const row = slot * ROW.size;
    const first = this.sources.start(slot);
    const end = this.sources.end(slot);
    const from = rows[row + ROW.movedAt] - this.evaluatedAt[slot];
    const seconds = until - rows[row + ROW.movedAt];
    const steps = this.substeps(slot, seconds);
    clearMotion(out);
    for (let step = 0; step < steps; step++) {
      const start = from + (seconds * step) / steps;
      const stop = from + (seconds * (step + 1)) / steps;
      const middle = Math.min((start + stop) / 2, this.validFor[slot]);
      clearMotion(stepMotion);
      for (let at = first; at < end; at += PLAYING_CLIP.size) {
        const phase = sources[at + PLAYING_CLIP.phase];
        const rate = sources[at + PLAYING_CLIP.rate];
        this.curve(sources[at + PLAYING_CLIP.instance]).between(
          phase + rate * start,
          phase + rate * stop,
          clipMotion,
        );
        const weight = sources[at + PLAYING_CLIP.weight] + sources[at + PLAYING_CLIP.slope] * middle;
        for (let k = 0; k < MOTION_SIZE; k++) stepMotion[k] += weight * clipMotion[k];
      }
      appendMotion(out, 0, stepMotion);
    }
  }

  /** One step is exact at constant weights, unless a clip that rotates is blended. */
  private substeps(slot: number, seconds: number): number {
    const sources = this.sources.numbers;
    const first = this.sources.start(slot);
    const end = this.sources.end(slot);
    const rotates = this.kind(slot) === MOTION_KIND.rotating;
    let needsSteps =
      rotates && (end - first > PLAYING_CLIP.size || sources[first + PLAYING_CLIP.weight] !== 1);
    for (let at = first; at < end; at += PLAYING_CLIP.size)
      needsSteps ||= sources[at + PLAYING_CLIP.slope] !== 0;
    if (!needsSteps) return 1;
    const steps = Math.ceil(seconds / (rotates ? SUBSTEP : 2 * SUBSTEP) - 0.1);
    return Math.max(Math.min(steps, this.budget.maxSubsteps), 1);
  }
}
