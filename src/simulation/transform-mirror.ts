import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import { quatd } from '../common/math/index.js';
import { RowTable } from '../common/row-table.js';
import { OWNER, SIMULATED } from '../gpu/simulate/layout.js';

export interface MirroredTransform {
  readonly position: ArrayLike<number>;
  readonly rotation: ArrayLike<number>;
}

/**
 * The CPU's copy of a crowd's simulated transforms. It says who owns each transform, and holds the GPU's last report,
 * which is a few frames old. Rows that are marked as changed are the handovers that the GPU has yet to hear of.
 */
export class TransformMirror {
  readonly table = new RowTable(SIMULATED.words);
  /** The transforms that the CPU does not own. */
  count = 0;

  ownerOf(slot: number): number {
    return slot < this.table.capacity ? this.table.u32[slot * SIMULATED.words + SIMULATED.owner] : OWNER.cpu;
  }

  handoverOf(slot: number): number {
    return this.table.u32[slot * SIMULATED.words + SIMULATED.handover];
  }

  /** Hands a transform to the simulation, at rest. `time` is the crowd's. */
  giveToSimulation(slot: number, { position, rotation }: MirroredTransform, time: number): void {
    if (this.ownerOf(slot) === OWNER.cpu) this.count++;
    const at = this.table.edit(slot);
    const { u32, f32 } = this.table;
    u32.fill(0, at + SIMULATED.yawRate, at + SIMULATED.words);
    u32[at + SIMULATED.owner] = OWNER.simulation;
    u32[at + SIMULATED.handover]++;
    u32[at + SIMULATED.stamp] = clockStamp(time);
    f32.set(rotation, at + SIMULATED.rotation);
    for (let axis = 0; axis < 3; axis++) {
      f32[at + SIMULATED.position + axis] = position[axis];
      f32[at + SIMULATED.remainder + axis] = position[axis] - Math.fround(position[axis]);
    }
  }

  /** Stops the simulation from writing a transform. Only the owner's word is sent, since the rest of the row is old. */
  stop(slot: number): void {
    if (this.ownerOf(slot) !== OWNER.simulation) return;
    this.table.u32[slot * SIMULATED.words + SIMULATED.owner] = OWNER.nobody;
    this.table.touch(slot, SIMULATED.owner + 1);
  }

  giveToCpu(slot: number): void {
    if (this.ownerOf(slot) === OWNER.cpu) return;
    this.count--;
    const at = this.table.edit(slot);
    this.table.u32[at + SIMULATED.owner] = OWNER.cpu;
    this.table.u32[at + SIMULATED.handover]++;
  }

  /**
   * Takes in the GPU's rows from `firstSlot` on. A row from before the last handover is ignored.
   *
   * @returns The slots that the simulation has stopped writing, whose rows are therefore final.
   */
  receive(firstSlot: number, rows: Uint32Array): number[] {
    const { u32 } = this.table;
    const stopped: number[] = [];
    for (let from = 0, slot = firstSlot; from < rows.length; from += SIMULATED.words, slot++) {
      if (this.ownerOf(slot) === OWNER.cpu || rows[from + SIMULATED.handover] !== this.handoverOf(slot))
        continue;
      for (let word = SIMULATED.stamp; word < SIMULATED.words; word++)
        u32[slot * SIMULATED.words + word] = rows[from + word];
      if (rows[from + SIMULATED.owner] === OWNER.nobody) stopped.push(slot);
    }
    return stopped;
  }

  /** The last report, carried forward to a crowd time as the GPU carries it. Undefined if the CPU owns the transform. */
  extrapolate(slot: number, time: number): MirroredTransform | undefined {
    if (this.ownerOf(slot) === OWNER.cpu) return undefined;
    const at = slot * SIMULATED.words;
    const row = this.table.f32.subarray(at, at + SIMULATED.words);
    const elapsed = secondsBetween(this.table.u32[at + SIMULATED.stamp], clockStamp(time));
    const position = [0, 1, 2].map(
      (axis) =>
        row[SIMULATED.position + axis] +
        row[SIMULATED.remainder + axis] +
        row[SIMULATED.velocity + axis] * elapsed,
    );
    const yaw = quatd.fromAxisAngle([0, 1, 0], row[SIMULATED.yawRate] * elapsed);
    return { position, rotation: quatd.normalize(quatd.multiply(yaw, row.subarray(SIMULATED.rotation))) };
  }
}
