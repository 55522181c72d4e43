import { grown } from '../common/grow.js';
import { RowTable } from '../common/row-table.js';
import { GaitBlend } from './gait-blend.js';
import { GAIT_ROW, STRIDE_MASK, STRIDE_PERIOD } from './gait-row.js';
import type { GaitTable } from './gait-table.js';
import type { Mover } from '../control/movement/mover.js';

/** The bits of a character's `modes`, as its last evaluation left them. */
export const PLAYS = 1;
export const FIRES_EVENTS = 2;
/** Its time stands still. */
export const IS_PAUSED = 4;
/** Two nodes share its legs, in a fade or a blend. */
export const HAS_SECOND = 8;

/** Offsets in a row of `weights`: those of the one or two nodes that a character plays. */
export const WEIGHTS = {
  /** The crowd time at which the weights hold. */
  since: 0,
  weight: 1,
  slope: 2,
  secondTable: 3,
  secondWeight: 4,
  secondSlope: 5,
  size: 6,
} as const;

/** The `nextKeys` of a character that stands. Its next step starts the stride afresh. */
export const NOT_STARTED = -1;

/** Below this weight of its gaits, a character stands: it takes no footsteps, and its idle's events fire. */
export const MIN_MOVING_WEIGHT = 0.1;

/** What a crowd's `locomotion` nodes keep for each character. A character has one gait row, however many nodes it plays. */
export class GaitState {
  readonly rows = new RowTable(GAIT_ROW.words);
  /** By `clipSet × nodeCount + node`. The mover steers by the same list, and has each character's index into it. */
  readonly tables: GaitTable[];
  /** Changes whenever `tables` does. */
  version = 0;
  nodeCount = 0;
  modes = new Uint8Array(0);
  weights = new Float64Array(0);
  /** By slot: the phase of the next event, counted from the start of the row's stride. */
  nextKeys = new Float64Array(0);
  /** Overwritten by each `solve`. */
  readonly blend = new GaitBlend();
  /** Set in a simulated crowd, where the GPU must hear of the nodes that a character plays. */
  onEvaluated: ((slot: number) => void) | undefined = undefined;
  /** Set in a simulated crowd. Call it before reading a character's row: it takes in the GPU's latest report. */
  catchUp: ((slot: number) => void) | undefined = undefined;

  constructor(readonly mover: Mover) {
    this.tables = mover.steerings = [];
  }

  setTable(index: number, table: GaitTable): void {
    while (this.tables.length <= index) this.tables.push(table);
    this.tables[index] = table;
    this.version++;
  }

  /** Of the node that sets the character's pace, or else of the first node. */
  tableOf(slot: number): GaitTable {
    return this.tables[this.mover.steeringBySlot[slot]];
  }

  solve(slot: number, table = this.tableOf(slot)): GaitBlend {
    return this.blend.solve(table, this.rows.f32, slot * GAIT_ROW.words);
  }

  /** Stores a phase that may have passed the end of the stride. */
  wrap(slot: number, phase: number): void {
    const { rows, nextKeys } = this;
    const at = slot * GAIT_ROW.words;
    const strides = Math.floor(phase);
    const word = rows.u32[at + GAIT_ROW.strides];
    rows.f32[at + GAIT_ROW.phase] = phase - strides;
    rows.u32[at + GAIT_ROW.strides] =
      (word & ~STRIDE_MASK) | (((word & STRIDE_MASK) + strides) % STRIDE_PERIOD);
    if (nextKeys[slot] !== NOT_STARTED) nextKeys[slot] = Math.max(nextKeys[slot] - strides, 0);
  }

  /** Forgets a character's stride. The caller touches its row. */
  rewind(slot: number): void {
    const at = slot * GAIT_ROW.words;
    this.rows.f32[at + GAIT_ROW.phase] = 0;
    this.rows.u32[at + GAIT_ROW.strides] &= ~STRIDE_MASK;
    this.nextKeys[slot] = NOT_STARTED;
  }

  reserve(slotCount: number): void {
    this.mover.reserve(slotCount);
    this.rows.reserve(slotCount);
    this.modes = grown(this.modes, slotCount);
    this.weights = grown(this.weights, slotCount * WEIGHTS.size);
    this.nextKeys = grown(this.nextKeys, slotCount);
  }
}
