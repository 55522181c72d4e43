import { invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { Ids } from '../../common/ids.js';
import { holdsObjects, writeVectors } from '../../common/vectors.js';
import { yawOf } from '../../common/yaw.js';
import { MOTION_SIZE } from '../../root-motion/motion-size.js';
import type { IdTable } from '../characters/id-table.js';
import { TRANSFORM_ROW, type TransformTable } from '../characters/transform-table.js';
import type { RootMotionAccumulator } from '../motion/root-motion-accumulator.js';
import { EVERY_STEP, type MovementTable } from '../movement/movement-table.js';
import type { Clock } from '../time/clock.js';
import type { DirtyQueue } from '../time/dirty-queue.js';
import { checkTransform, type TransformInput } from '../transform.js';

/** An array or a typed array to write numbers to. */
export type NumbersOut = number[] | Float32Array | Float64Array;

function checkRoom(operation: string, out: NumbersOut, length: number): void {
  if (!Array.isArray(out) && !(out?.length >= length))
    throw invalidArgument(operation, 'the output', `an array with room for ${length} numbers`, out);
}

/** A simulation on the GPU, which owns the transforms of some characters in place of the CPU. */
export interface TransformOwner {
  owns(slot: number): boolean;
  /** Writes where a character that it owns is now, to the `TRANSFORM_ROW` that lies in `rows` at `row`. */
  read(slot: number, rows: Float64Array, row: number): void;
  /** Like `read`, but writes only xyz. */
  readPosition(slot: number, out: Float64Array, at: number): void;
  /** Called before the game sets these characters' positions or rotations. */
  beforePlacing(slots: Uint32Array): void;
  /** Makes the CPU the owner. */
  release(slot: number): void;
}

/** The commands that move characters or read where they are. See `Crowd` for their meaning. */
export class TransformCommands {
  /** Undefined in a crowd that nothing simulates. */
  otherOwner: TransformOwner | undefined = undefined;
  /** Told of the characters that may have moved without the clock: by a command, a restore or the other owner. */
  onMove: ((slots: ArrayLike<number>) => void) | undefined = undefined;
  private readonly transforms: TransformTable;
  private readonly row = new Float64Array(TRANSFORM_ROW.size);

  constructor(
    private readonly ids: IdTable,
    private readonly movement: MovementTable,
    private readonly rootMotion: RootMotionAccumulator | undefined,
    private readonly dirty: DirtyQueue,
    private readonly clock: Clock,
  ) {
    this.transforms = movement.transforms;
  }

  /** Returns the characters' slots. */
  set(operation: string, ids: Ids, input: TransformInput): Uint32Array {
    const slots = this.ids.slotsOf(ids, operation);
    const transform = checkTransform(operation, input, slots.length);
    const rootMotion = this.rootMotion?.applies ? this.rootMotion : undefined;
    const isScaleOnly = !transform.position && !transform.rotation;
    if (!isScaleOnly) this.otherOwner?.beforePlacing(slots);
    for (let i = 0; i < slots.length; i++) {
      // The scale is always the CPU's.
      if (!(isScaleOnly && this.otherOwner?.owns(slots[i]))) this.bringToPresent(slots[i]);
      this.transforms.set(slots[i], transform, i);
      this.movement.afterTransform(slots[i], transform);
      // A dirty character is ticked after its evaluation.
      if (rootMotion && !this.dirty.has(slots[i])) rootMotion.tickIfMoving(slots[i]);
    }
    this.onMove?.(slots);
    return slots;
  }

  /** Makes a character's row in the transform table the CPU's, and as of now. The caller must publish it. */
  bringToPresent(slot: number): void {
    const { rootMotion, movement } = this;
    if (rootMotion?.applies) rootMotion.accumulate(slot, this.clock.now);
    if (movement.isAsleep(slot)) movement.catchUp(slot, this.clock.now);
    if (this.otherOwner?.owns(slot)) this.takeBack(this.otherOwner, slot);
  }

  /** A character's `TRANSFORM_ROW`, with its movement up to a crowd time. The next call overwrites the result. */
  rowAt(slot: number, time = this.clock.now): Float64Array {
    const row = this.rootMotion?.transformAt(slot, time) ?? this.transforms.copyRow(slot, this.row);
    this.movement.extrapolate(slot, time, row, 0);
    if (this.otherOwner?.owns(slot)) this.otherOwner.read(slot, row, 0);
    return row;
  }

  /** @param out Numbers, a vector, or a list of vectors. */
  read(field: 'position' | 'rotation' | 'velocity', ids: Ids, out: object): object {
    const width = field === 'rotation' ? 4 : 3;
    if (holdsObjects(out)) return writeVectors(field, this.read(field, ids, []) as number[], width, out);
    const slots = this.ids.slotsOf(ids, field);
    const numbers = out as NumbersOut;
    const offset = field === 'rotation' ? TRANSFORM_ROW.rotation : TRANSFORM_ROW.position;
    checkRoom(field, numbers, slots.length * width);
    for (let i = 0; i < slots.length; i++) {
      // A velocity needs no row, but reading one brings a simulated character up to its latest report.
      const row = field === 'velocity' && !this.otherOwner ? this.row : this.rowAt(slots[i]);
      for (let k = 0; k < width; k++)
        numbers[i * width + k] = field === 'velocity' ? this.movement.velocity(slots[i], k) : row[offset + k];
    }
    return out;
  }

  /** One number for one id, unless there is an output to write to. */
  yaw(ids: Ids, out?: NumbersOut): number | NumbersOut {
    const slots = this.ids.slotsOf(ids, 'yaw');
    const yaws = out ?? [];
    checkRoom('yaw', yaws, slots.length);
    for (let i = 0; i < slots.length; i++) yaws[i] = yawOf(this.rowAt(slots[i]), TRANSFORM_ROW.rotation);
    return typeof ids === 'number' && !out ? yaws[0] : yaws;
  }

  scale(id: number): number {
    return this.transforms.rows[this.ids.slotOf(id, 'scale') * TRANSFORM_ROW.size + TRANSFORM_ROW.scale];
  }

  takeRootMotion(ids: Ids, out: NumbersOut): NumbersOut {
    const { rootMotion } = this;
    const slots = this.ids.slotsOf(ids, 'takeRootMotion');
    if (!rootMotion || rootMotion.applies)
      throw new PhalanxError(
        'invalid-state',
        'takeRootMotion: make the crowd with `rootMotion: { apply: false }`.',
      );
    checkRoom('takeRootMotion', out, slots.length * MOTION_SIZE);
    for (let i = 0; i < slots.length; i++) {
      const motion = rootMotion.take(slots[i]);
      for (let k = 0; k < MOTION_SIZE; k++) out[i * MOTION_SIZE + k] = motion[k];
    }
    return out;
  }

  /** The CPU goes on from where the other owner has the character. */
  private takeBack(owner: TransformOwner, slot: number): void {
    owner.read(slot, this.transforms.rows, slot * TRANSFORM_ROW.size);
    owner.release(slot);
    this.transforms.publish(slot);
    this.movement.timers.set(slot, EVERY_STEP);
  }
}
