import { IndexPool } from '../common/index-pool.js';
import { RowTable } from '../common/row-table.js';
import { ENTRY, MAX_POOL_BYTES, POSE } from './layout.js';

/**
 * The CPU's copy of the pose rows that shaders/ragdoll/pose-row.wgsl describes. The GPU writes the entries of an awake
 * ragdoll, so here those are only as new as the last fetch, and an edit sends only the words that it changes.
 */
export class PoseRows {
  readonly table: RowTable;
  readonly maxRows: number;
  private readonly pool = new IndexPool();

  constructor(drivenCount: number) {
    this.table = new RowTable(POSE.entries + drivenCount * ENTRY.words);
    this.maxRows = Math.floor(MAX_POOL_BYTES / (this.table.stride * 4));
  }

  /** One more than the highest row that may be in use. */
  get end(): number {
    return this.pool.end;
  }

  /** Returns a row for a character, which so far leaves all its joints to the animation. */
  add(slot: number): number {
    const row = this.pool.take();
    const at = this.table.edit(row);
    this.table.u32.fill(0, at, at + this.table.stride);
    this.table.u32[at + POSE.character] = slot + 1;
    return row;
  }

  remove(row: number): void {
    this.table.u32[this.editHeader(row) + POSE.character] = 0;
    this.pool.giveBack(row);
  }

  /** Poses these bodies' joints in full, and leaves the others to the animation. */
  show(row: number, bodies: number): void {
    const at = this.editHeader(row);
    this.table.u32[at + POSE.shownBodies] = bodies;
    this.table.u32[at + POSE.fadingBodies] = 0;
  }

  /** Fades some of the shown bodies to the animation, from a stamp on, which may lie ahead. */
  fade(row: number, bodies: number, stamp: number, seconds: number): void {
    const at = this.editHeader(row);
    const { u32, f32 } = this.table;
    u32[at + POSE.fadingBodies] = bodies & u32[at + POSE.shownBodies];
    u32[at + POSE.fadeStamp] = stamp;
    f32[at + POSE.fadeSeconds] = seconds;
  }

  setRotation(row: number, rotation: ArrayLike<number>): void {
    this.table.f32.set(rotation, this.editHeader(row) + POSE.rotation);
  }

  /** Whether the GPU writes the character's transform. It does so from the next report on. */
  setMovesCharacter(row: number, moves: boolean): void {
    const at = this.editHeader(row);
    this.table.u32[at + POSE.movesCharacter] = Number(moves);
    this.table.u32.fill(0, at + POSE.report, at + POSE.entries);
    this.table.touch(row, POSE.entries);
  }

  /** Takes in the entries of a row that has come back from the GPU. */
  receiveEntries(row: number, words: Uint32Array): void {
    this.table.u32.set(words.subarray(POSE.entries), row * this.table.stride + POSE.entries);
  }

  private editHeader(row: number): number {
    this.table.touch(row, POSE.report);
    return row * this.table.stride;
  }
}
