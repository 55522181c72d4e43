import { IndexPool } from '../common/index-pool.js';
import { RowTable } from '../common/row-table.js';
import { NOT_AWAKE, type Doll } from './doll.js';
import { CONTROL } from './layout.js';

/** The pool of ragdolls that the solver steps, and the shaders' `RagdollControl` for each. */
export class AwakeRows {
  readonly controls = new RowTable(CONTROL.words);
  /** The oldest first. */
  readonly dolls = new Set<Doll>();
  /** By row. */
  readonly dollByRow: (Doll | undefined)[] = [];
  private readonly pool = new IndexPool();

  /** One more than the highest row that may be in use. */
  get end(): number {
    return this.pool.end;
  }

  /** Gives a ragdoll a row if it has none, and makes it the youngest. */
  add(doll: Doll): void {
    if (doll.awakeRow === NOT_AWAKE) this.dollByRow[(doll.awakeRow = this.pool.take())] = doll;
    this.dolls.delete(doll);
    this.dolls.add(doll);
    this.update(doll);
  }

  /** Call when an awake ragdoll's fields have changed. */
  update(doll: Doll): void {
    const at = this.controls.edit(doll.awakeRow);
    const { u32, f32 } = this.controls;
    u32[at + CONTROL.poseRow] = doll.poseRow + 1;
    u32[at + CONTROL.serial] = doll.serial;
    u32[at + CONTROL.dynamicBodies] = doll.dynamicBodies;
    f32[at + CONTROL.strength] = doll.strength;
    u32[at + CONTROL.limpBodies] = doll.limpBodies;
    u32[at + CONTROL.flinchEnd] = doll.flinchEnd;
  }

  remove(doll: Doll): void {
    if (!this.dolls.delete(doll)) return;
    const at = this.controls.edit(doll.awakeRow);
    this.controls.u32[at + CONTROL.poseRow] = 0;
    this.dollByRow[doll.awakeRow] = undefined;
    this.pool.giveBack(doll.awakeRow);
    doll.awakeRow = NOT_AWAKE;
  }
}
