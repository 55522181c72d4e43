import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import { grown } from '../common/grow.js';
import { RowTable } from '../common/row-table.js';
import type { Clock } from '../control/time/clock.js';
import { GAIT_ROW, phaseAt, STRIDE_MASK, STRIDE_PERIOD } from '../locomotion/gait-row.js';
import { HAS_SECOND, NOT_STARTED, WEIGHTS, type GaitState } from '../locomotion/gait-state.js';
import { MAX_RATE } from '../locomotion/gait-step.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import type { RowViews } from './packed-row.js';

/** Word offsets in a row of `playingNodes`. The words from `secondTable` on exist once some character has needed them. */
export const PLAYING = {
  /** 16 bits each. */
  tableAndModes: 0,
  startPhase: 1,
  secondTable: 2,
  /** The crowd time at which the weights hold. */
  stamp: 3,
  /** These have a word for each of the two nodes. */
  weights: 4,
  slopes: 6,
  words: 8,
} as const;

/** Strides. Two reports of one moment may differ by this much. */
const PHASE_ROUNDING = 1e-4;

/** Who writes a character's gait row on the GPU. `STARTING` is simulated, from a row that has yet to be sent. */
const [UPLOADED, STARTING, STEPPED] = [0, 1, 2];

/**
 * The CPU's side of the gait rows that a simulation steps. The crowd's own rows are the mirror, so whatever reads a gait
 * on the CPU needs no other code. Footsteps fire when a report shows that the phase has passed them.
 */
export class GaitMirror {
  /** What the GPU needs to know of each character's last evaluation. */
  readonly playingNodes = new RowTable(PLAYING.secondTable);
  /** The characters that are simulated. */
  count = 0;
  /** By slot: `UPLOADED`, `STARTING` or `STEPPED`. */
  private writers = new Uint8Array(0);
  private readonly state: GaitState;
  private readonly clock: Clock;

  constructor(private readonly locomotion: Locomotion) {
    this.state = locomotion.state;
    this.clock = locomotion.controller.clock;
  }

  /** Whether some character has had clips of its own. */
  get hasClipSets(): boolean {
    return this.state.tables.length > this.state.nodeCount;
  }

  reserve(slotCount: number): void {
    this.playingNodes.reserve(slotCount);
    this.writers = grown(this.writers, slotCount);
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
    this.count++;
  }

  /** Has the GPU go on from the mirror's row. */
  send(slot: number): void {
    this.writers[slot] = STARTING;
    this.state.rows.touch(slot);
  }

  /** Call when the CPU has a character again. The GPU's table of gait rows no longer holds what was uploaded. */
  release(slot: number): void {
    this.writers[slot] = UPLOADED;
    this.state.rows.touch(slot);
    this.count--;
  }

  /** The crowd's gait rows, of which none that the GPU steps is marked as changed any more. */
  rowsToSend(): RowTable {
    const { rows } = this.state;
    const { changedBelow } = rows;
    const listed = rows.changedRows.slice(0, rows.changedCount);
    const writers = (this.writers = grown(this.writers, rows.capacity));
    const keep = (slot: number): void => {
      if (writers[slot] !== STEPPED) rows.touch(slot);
      if (writers[slot] === STARTING) writers[slot] = STEPPED;
    };
    rows.markClean();
    for (let slot = 0; slot < changedBelow; slot++) keep(slot);
    for (let i = 0; i < listed.length; i++) keep(listed[i]);
    return rows;
  }

  /** Fills the rows of `playingNodes` that are marked as changed. Call when the graphs have been evaluated. */
  packPlayingNodes(): void {
    const { playingNodes, locomotion } = this;
    const { modes, mover } = this.state;
    const { changedRows, changedCount } = playingNodes;
    for (let i = 0; i < changedCount; i++) {
      const slot = changedRows[i];
      if (locomotion.controller.ids.idBySlot[slot] === 0) continue;
      if (modes[slot] & HAS_SECOND) this.packSecondNode(slot);
      const at = slot * playingNodes.stride;
      playingNodes.u32[at + PLAYING.tableAndModes] = mover.steeringBySlot[slot] | (modes[slot] << 16);
      playingNodes.f32[at + PLAYING.startPhase] = locomotion.startPhaseOf(slot);
    }
  }

  /**
   * Takes in the GPU's row, which lies in `report` at `from`.
   *
   * @param firesEvents Otherwise the next footstep is simply due now.
   */
  receive(slot: number, report: RowViews, from: number, firesEvents: boolean): void {
    const { rows, nextKeys } = this.state;
    const { u32: words, f32: floats } = report;
    const at = slot * GAIT_ROW.words;
    const strides = words[from + GAIT_ROW.strides] & STRIDE_MASK;
    if (this.hasRested(slot, report, from)) this.rewind(slot);
    const endPhase = this.stridesUpTo(slot, strides) + floats[from + GAIT_ROW.phase];
    if (endPhase >= nextKeys[slot] && endPhase > rows.f32[at + GAIT_ROW.phase]) {
      for (let word = 0; word <= GAIT_ROW.turn; word++) rows.u32[at + word] = words[from + word];
      if (firesEvents) this.fireFootsteps(slot, endPhase, words[from + GAIT_ROW.stamp]);
      else nextKeys[slot] = endPhase;
    }
    for (let word = 0; word < GAIT_ROW.strides; word++) rows.u32[at + word] = words[from + word];
    this.setStrides(slot, strides);
  }

  /** Takes in only a reported phase. Returns false, having changed nothing, if a footstep is due or there has been a rest. */
  passQuietly(slot: number, strides: number, phase: number, stamp: number): boolean {
    const { rows, nextKeys } = this.state;
    const at = slot * GAIT_ROW.words;
    const endPhase = this.stridesUpTo(slot, strides) + phase;
    const advance = endPhase - rows.f32[at + GAIT_ROW.phase];
    if (advance < 0 || (advance > 0 && endPhase >= nextKeys[slot])) return false;
    rows.f32[at + GAIT_ROW.phase] = phase;
    rows.u32[at + GAIT_ROW.stamp] = stamp;
    this.setStrides(slot, strides);
    return true;
  }

  private packSecondNode(slot: number): void {
    this.playingNodes.widen(PLAYING.words);
    const { f32, u32 } = this.playingNodes;
    const { weights } = this.state;
    const from = slot * WEIGHTS.size;
    const at = slot * PLAYING.words;
    u32[at + PLAYING.secondTable] = weights[from + WEIGHTS.secondTable];
    u32[at + PLAYING.stamp] = clockStamp(weights[from + WEIGHTS.since]);
    f32[at + PLAYING.weights] = weights[from + WEIGHTS.weight];
    f32[at + PLAYING.weights + 1] = weights[from + WEIGHTS.secondWeight];
    f32[at + PLAYING.slopes] = weights[from + WEIGHTS.slope];
    f32[at + PLAYING.slopes + 1] = weights[from + WEIGHTS.secondSlope];
  }

  /** A stride starts afresh at each rest. So a phase that the mirror's cannot have led to shows that there was one. */
  private hasRested(slot: number, { u32, f32 }: RowViews, from: number): boolean {
    const { rows } = this.state;
    const at = slot * GAIT_ROW.words;
    const strides = this.stridesUpTo(slot, u32[from + GAIT_ROW.strides] & STRIDE_MASK);
    const advance = strides + f32[from + GAIT_ROW.phase] - rows.f32[at + GAIT_ROW.phase];
    const seconds = secondsBetween(rows.u32[at + GAIT_ROW.stamp], u32[from + GAIT_ROW.stamp]);
    return advance < -PHASE_ROUNDING || advance > MAX_RATE * seconds + 1;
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
