import { checkInteger, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import type { Crowd } from '../crowd/crowd.js';
import {
  checkBuffers,
  type CheckedBuffers,
  type CheckedField,
  type MotionBuffers,
} from './motion-buffers.js';
import { compileSystem, type SimulatedCrowd } from './simulated-crowd.js';
import { Simulation } from './simulation.js';
import { SourceSystem } from './source-system.js';

export interface MotionSourceAddOptions {
  /** The row of the buffers that each character reads: one for all, or one per id. Default: `crowd.slot(id)`. */
  row?: number | ArrayLike<number>;
}

const MAX_ROW = 2 ** 30;

/** Moves characters by GPU buffers of your own, as `setMotion` does by arrays. Made by `createMotionSource`. */
export class MotionSource {
  readonly crowd: Crowd;
  /** No character reads a higher row. Those that did may have left. */
  private maxRow = -1;
  private isDestroyed = false;

  private constructor(
    private readonly simulated: SimulatedCrowd,
    private readonly system: SourceSystem,
    private readonly owner: number,
  ) {
    this.crowd = simulated.crowd;
  }

  /** @internal */
  static async create(operation: string, crowd: Crowd, buffers: MotionBuffers | null): Promise<MotionSource> {
    crowd.controller.checkLive(operation);
    const system = new SourceSystem(crowd.controller.locomotion !== undefined);
    system.setBuffers(check(operation, crowd, buffers));
    await crowd.engine.inTurn(operation, () =>
      compileSystem(crowd.poser.liveGpu(operation).context, system.kernels),
    );
    const simulated = Simulation.of(crowd.engine).partOf(crowd);
    return new MotionSource(simulated, system, simulated.addSystem(system));
  }

  /** How many characters it moves, or will move again once they have got up from a fall. */
  get count(): number {
    return this.simulated.handovers.countOf(this.owner) + this.fallenRows().length;
  }

  /** Whether it moves a character, or will once that has got up. */
  has(id: number): boolean {
    if (!this.crowd.has(id)) return false;
    const slot = this.crowd.slot(id);
    return this.moves(slot) || this.simulated.handovers.claims.get(slot)?.owner === this.owner;
  }

  /**
   * Moves these characters from the next update on. They keep their stride, and turn from the way that they face now.
   * `setMotion`, `alignTo`, `restore`, or a new position or rotation takes a character out again.
   *
   * @example source.add(crowd.spawnMany(1000));
   */
  add(ids: Ids, options: MotionSourceAddOptions = {}): void {
    const slots = this.slotsOf(ids, 'add');
    checkOptions('add', options, ['row']);
    const { row = slots } = options;
    const rows = typeof row === 'object' && row !== null ? row : [row];
    if (rows.length !== 1 && rows.length !== slots.length)
      throw invalidArgument('add', 'row', `one number, or ${slots.length}`, row);
    let maxRow = -1;
    for (let i = 0; i < rows.length; i++)
      maxRow = Math.max(maxRow, checkInteger('add', 'row', rows[i], 0, MAX_ROW));
    checkRoom('add', this.system.buffersOn(this.crowd.engine.device), maxRow);
    this.maxRow = Math.max(this.maxRow, maxRow);
    for (let i = 0; i < slots.length; i++)
      this.simulated.handovers.takeOver(slots[i], this.owner, rows[i % rows.length]);
  }

  /**
   * Stops moving these characters. They keep their place, stride, velocity and yaw, as after `setMotion`.
   *
   * @returns Resolves a few frames later, when the CPU has their exact state. A command that moves them before then may
   * make them jump a little. It never rejects.
   */
  remove(ids: Ids): Promise<void> {
    const slots = this.slotsOf(ids, 'remove');
    for (const slot of slots) this.simulated.handovers.dropClaim(slot, this.owner);
    return this.simulated.handBack(
      this.system,
      slots.filter((slot) => this.moves(slot)),
    );
  }

  /**
   * Replaces the buffers. It is cheap enough to swap two sets in every frame. With null, the characters stand where they
   * are. Pass null before you destroy a buffer.
   */
  setBuffers(buffers: MotionBuffers | null): void {
    this.checkLive('setBuffers');
    const checked = check('setBuffers', this.crowd, buffers);
    if (shortField(checked, this.maxRow)) {
      const { handovers } = this.simulated;
      const rows = handovers.slotsOf(this.owner).map((slot) => handovers.transforms.systemRowOf(slot));
      this.maxRow = rows.concat(this.fallenRows()).reduce((max, row) => Math.max(max, row), -1);
    }
    checkRoom('setBuffers', checked, this.maxRow);
    this.system.setBuffers(checked);
  }

  /** Removes all its characters, as `remove` does, and lets go of the buffers. Destroying the crowd is enough too. */
  destroy(): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    this.system.setBuffers(undefined);
    void this.simulated.removeSystem(this.system);
  }

  /** The rows of its characters that have fallen. */
  private fallenRows(): number[] {
    const claims = [...this.simulated.handovers.claims.values()];
    return claims.filter(({ owner }) => owner === this.owner).map(({ systemRow }) => systemRow);
  }

  private moves(slot: number): boolean {
    return this.simulated.handovers.transforms.ownerOf(slot) === this.owner;
  }

  private slotsOf(ids: Ids, operation: string): Uint32Array {
    this.checkLive(operation);
    return this.crowd.controller.slotsOf(ids, operation);
  }

  private checkLive(operation: string): void {
    this.crowd.controller.checkLive(operation);
    if (this.isDestroyed)
      throw new PhalanxError('invalid-state', `${operation}: the motion source was destroyed.`);
  }
}

function check(operation: string, crowd: Crowd, buffers: MotionBuffers | null): CheckedBuffers | undefined {
  if (buffers === null) return undefined;
  return checkBuffers(operation, buffers, crowd.engine.device.limits.maxStorageBufferBindingSize);
}

/** The first field that has no room for a row. */
function shortField(buffers: CheckedBuffers | undefined, row: number): CheckedField | undefined {
  return Object.values(buffers ?? ({} as CheckedBuffers)).find(({ rowCount }) => rowCount <= row);
}

function checkRoom(operation: string, buffers: CheckedBuffers | undefined, row: number): void {
  const field = shortField(buffers, row);
  if (!field) return;
  const { name, rowCount, stride, binding } = field;
  throw new PhalanxError(
    'invalid-argument',
    `${operation}: a character reads row ${row}, but the ${binding.size} bytes of the ${name} buffer hold only ` +
      `${rowCount} rows at a stride of ${stride * 4}. Give setBuffers a larger buffer.`,
  );
}
