import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import { grown } from '../common/grow.js';
import { RowTable } from '../common/row-table.js';
import type { Clock } from '../control/time/clock.js';
import { CLIP_SET_SHIFT, GAIT_ROW, phaseAt, STRIDE_MASK, STRIDE_PERIOD } from '../locomotion/gait-row.js';
import { NOT_STARTED, WEIGHTS, type GaitState } from '../locomotion/gait-state.js';
import type { Locomotion } from '../locomotion/locomotion.js';

/** Word offsets in the shaders' `PlayingNodes`. Each of the last two has a word for each of two nodes. */
const PLAYING = { modes: 0, stamp: 1, startPhase: 2, tables: 3, weights: 4, slopes: 6, words: 8 } as const;

/**
 * The CPU's side of the gait rows that a simulation steps. The crowd's own rows are the mirror, so whatever reads a gait
 * on the CPU needs no other code. Footsteps fire when a report shows that the phase has passed them.
 */
export class GaitMirror {
  /** Rows that are marked as changed are those that the GPU is to start from. */
  readonly handovers = new RowTable(GAIT_ROW.words);
  /** What the GPU needs to know of each character's last evaluation. */
  readonly playingNodes = new RowTable(PLAYING.words);
  /** By slot: how often the GPU's row had come to rest, at the last report. Each time, its stride starts afresh. */
  private stops = new Uint16Array(0);
  private readonly state: GaitState;
  private readonly clock: Clock;

  constructor(private readonly locomotion: Locomotion) {
    this.state = locomotion.state;
    this.clock = locomotion.controller.clock;
  }

  /** Call when the CPU gives up a character. It may have been asleep, so its row is first brought up to now. */
  takeOver(slot: number): void {
    const { state, clock, locomotion } = this;
    const { f32, u32 } = state.rows;
    const at = slot * GAIT_ROW.words;
    const age = secondsBetween(u32[at + GAIT_ROW.stamp], clock.stamp);
    locomotion.footsteps.wake(slot, f32[at + GAIT_ROW.rate] > 0 ? age : 0);
    const phase = phaseAt(state.rows, slot, clock.stamp);
    this.setStrides(slot, Math.floor(phase) % STRIDE_PERIOD);
    f32[at + GAIT_ROW.phase] = phase % 1;
    if (state.nextKeys[slot] === NOT_STARTED) this.rewind(slot);
    u32[at + GAIT_ROW.stamp] = clock.stamp;
    this.send(slot);
    this.playingNodes.edit(slot);
  }

  /** Has the GPU go on from the mirror's row. */
  send(slot: number): void {
    const at = this.handovers.edit(slot);
    for (let word = at; word < at + GAIT_ROW.words; word++)
      this.handovers.u32[word] = this.state.rows.u32[word];
    this.handovers.u32[at + GAIT_ROW.strides] &= STRIDE_MASK;
    this.stops = grown(this.stops, slot + 1);
    this.stops[slot] = 0;
  }

  /** Call when the CPU has a character again. The GPU's table of gait rows no longer holds what was uploaded. */
  release(slot: number): void {
    this.state.rows.touch(slot);
  }

  /** Fills the rows of `playingNodes` that are marked as changed. Call when the graphs have been evaluated. */
  packPlayingNodes(): void {
    const { modes, weights, mover } = this.state;
    const { ids } = this.locomotion.controller;
    const { f32, u32, changedRows, changedCount } = this.playingNodes;
    for (let i = 0; i < changedCount; i++) {
      const slot = changedRows[i];
      if (ids.idBySlot[slot] === 0) continue;
      const from = slot * WEIGHTS.size;
      const at = slot * PLAYING.words;
      u32[at + PLAYING.modes] = modes[slot];
      u32[at + PLAYING.stamp] = clockStamp(weights[from + WEIGHTS.since]);
      u32[at + PLAYING.tables] = mover.steeringBySlot[slot] | (weights[from + WEIGHTS.secondTable] << 16);
      f32[at + PLAYING.startPhase] = this.locomotion.startPhaseOf(slot);
      f32[at + PLAYING.weights] = weights[from + WEIGHTS.weight];
      f32[at + PLAYING.weights + 1] = weights[from + WEIGHTS.secondWeight];
      f32[at + PLAYING.slopes] = weights[from + WEIGHTS.slope];
      f32[at + PLAYING.slopes + 1] = weights[from + WEIGHTS.secondSlope];
    }
  }

  /** Takes in the GPU's row, which lies in `words` and in `floats` at `from`. */
  receive(slot: number, words: Uint32Array, floats: Float32Array, from: number): void {
    const { rows, nextKeys } = this.state;
    const at = slot * GAIT_ROW.words;
    const stops = words[from + GAIT_ROW.strides] >>> CLIP_SET_SHIFT;
    if (stops !== this.stops[slot]) this.rewind(slot);
    this.stops[slot] = stops;
    const strides = words[from + GAIT_ROW.strides] & STRIDE_MASK;
    const endPhase = this.stridesUpTo(slot, strides) + floats[from + GAIT_ROW.phase];
    if (endPhase >= nextKeys[slot] && endPhase > rows.f32[at + GAIT_ROW.phase]) {
      for (let word = 0; word <= GAIT_ROW.turn; word++) rows.u32[at + word] = words[from + word];
      // Footsteps cost more than all the rest of a report. Until the game reads events, the next is simply due now.
      if (!this.locomotion.controller.dispatcher.isObserved) nextKeys[slot] = endPhase;
      else this.fireFootsteps(slot, endPhase, words[from + GAIT_ROW.stamp]);
    }
    for (let word = 0; word < GAIT_ROW.strides; word++) rows.u32[at + word] = words[from + word];
    this.setStrides(slot, strides);
  }

  private rewind(slot: number): void {
    this.state.rewind(slot);
    this.state.rows.f32[slot * GAIT_ROW.words + GAIT_ROW.phase] = this.locomotion.startPhaseOf(slot);
  }

  /** Fires the events from the mirror's phase up to a later one, as if the rate between them had been steady. */
  private fireFootsteps(slot: number, endPhase: number, endStamp: number): void {
    const { f32, u32 } = this.state.rows;
    const at = slot * GAIT_ROW.words;
    const seconds = secondsBetween(u32[at + GAIT_ROW.stamp], endStamp);
    if (seconds <= 0) return;
    f32[at + GAIT_ROW.rate] = (endPhase - f32[at + GAIT_ROW.phase]) / seconds;
    const start = this.clock.now - secondsBetween(u32[at + GAIT_ROW.stamp], this.clock.stamp);
    this.locomotion.footsteps.fire(slot, start, seconds);
  }

  /** Whole strides from the mirror's count to a later one. */
  private stridesUpTo(slot: number, strides: number): number {
    const known = this.state.rows.u32[slot * GAIT_ROW.words + GAIT_ROW.strides] & STRIDE_MASK;
    return strides >= known ? strides - known : strides - known + STRIDE_PERIOD;
  }

  private setStrides(slot: number, strides: number): void {
    const { rows, nextKeys } = this.state;
    const word = slot * GAIT_ROW.words + GAIT_ROW.strides;
    if (nextKeys[slot] !== NOT_STARTED)
      nextKeys[slot] = Math.max(nextKeys[slot] - this.stridesUpTo(slot, strides), 0);
    rows.u32[word] = (rows.u32[word] & ~STRIDE_MASK) | strides;
  }
}
