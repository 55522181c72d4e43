import type { Character } from '../assets/character.js';
import { checkInteger, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { checkSingleId, type Ids } from '../common/ids.js';
import { holdsObjects, writeVectors, type Vector3Like, type Vector4Like } from '../common/vectors.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import type { ControllerCode } from './controller-code.js';
import type { ControllerOptions } from './controller-options.js';
import { translatePlace } from './motion/places.js';
import { FRAME_SIZE } from './motion/layout.js';
import { Simulation, type ControllerCounts, type SlotListener } from './simulation.js';
import { applyTransform, checkTransform, PLACE, type Transform, type TransformInput } from './transform.js';

/** An array or a typed array to write numbers to. */
export type NumbersOut = number[] | Float32Array | Float64Array;

const NO_TRANSFORM: Transform = {};

function checkRoom(operation: string, out: NumbersOut, length: number): void {
  if (!Array.isArray(out) && !(out?.length >= length))
    throw invalidArgument(operation, 'the output', `an array with room for ${length} numbers`, out);
}

/** The part of a crowd that says who is in it and where they stand. */
export class CrowdMembers {
  readonly character: Character;
  /** @internal */
  readonly core: Simulation;
  /** @internal */
  readonly source: PoseSource;
  /** @internal */
  readonly slotListeners: SlotListener[];
  /** @internal */
  readonly counts: ControllerCounts;

  /** @internal */
  constructor(options: ControllerOptions, code: ControllerCode) {
    this.core = new Simulation(options, code);
    this.character = options.character;
    this.source = this.core.source;
    this.slotListeners = this.core.slotListeners;
    this.counts = this.core.counts;
  }

  /** How many characters there are. */
  get count(): number {
    return this.core.roster.count;
  }

  /** Every character's id, in a new array. */
  ids(): Uint32Array {
    this.core.checkLive('ids');
    return this.core.roster.ids();
  }

  /** False once the character has been despawned. */
  has(id: number): boolean {
    this.core.checkLive('has');
    checkSingleId('has', id);
    return this.core.roster.find(id) >= 0;
  }

  /** Adds a character, by default at the origin, and returns its id. */
  spawn(transform: TransformInput = NO_TRANSFORM): number {
    return this.spawnOne(this.checkSpawn('spawn', 1, transform), 0);
  }

  /**
   * Adds `count` characters, and returns their ids.
   *
   * @example const ids = crowd.spawnMany(2, { position: [0, 0, 0, 5, 0, 0], scale: 1.2 });
   */
  spawnMany(count: number, transform: TransformInput = NO_TRANSFORM): Uint32Array {
    const checked = this.checkSpawn(
      'spawnMany',
      checkInteger('spawnMany', 'count', count, 0, 2 ** 53),
      transform,
    );
    const ids = new Uint32Array(count);
    for (let i = 0; i < count; i++) ids[i] = this.spawnOne(checked, i);
    return ids;
  }

  /** Removes characters. Any later use of their ids is an error. */
  despawn(ids: Ids): void {
    const { core } = this;
    const count = core.select(ids, 'despawn');
    if (count === 1) return core.despawn(core.selected[0]);
    // An id may be listed twice, and a slot listener may despawn others.
    for (const slot of core.selected.slice(0, count)) if (this.idOf(slot) !== 0) core.despawn(slot);
  }

  /** Moves characters, as by walking: springs swing. */
  setTransform(ids: Ids, transform: TransformInput): void {
    this.move('setTransform', ids, transform, false);
  }

  /** Moves characters, and has their springs and other modifiers start afresh. */
  teleport(ids: Ids, transform: TransformInput): void {
    this.move('teleport', ids, transform, true);
  }

  /** World xyz, with all root motion so far. For several ids, one follows another. */
  position(ids: Ids): number[];
  position<Out extends NumbersOut | Vector3Like | readonly Vector3Like[]>(ids: Ids, out: Out): Out;
  position(ids: Ids, out: object = []): object {
    if (holdsObjects(out)) return writeVectors('position', this.position(ids), 3, out);
    return this.readPlaces('position', ids, PLACE.position, 3, out);
  }

  /** A quaternion, xyzw, with all root motion so far. For several ids, one follows another. */
  rotation(ids: Ids): number[];
  rotation<Out extends NumbersOut | Vector4Like | readonly Vector4Like[]>(ids: Ids, out: Out): Out;
  rotation(ids: Ids, out: object = []): object {
    if (holdsObjects(out)) return writeVectors('rotation', this.rotation(ids), 4, out);
    return this.readPlaces('rotation', ids, PLACE.rotation, 4, out);
  }

  scale(id: number): number {
    return this.core.places.rows[this.slotOf(id, 'scale') * PLACE.size + PLACE.scale];
  }

  /**
   * For a crowd made with `rootMotion: { apply: false }`: the root motion since it was last taken, as four
   * numbers per id. They are x, y and z in world space, by the character's present rotation and scale, and
   * then the turn in radians about its own +Y, which comes after the move.
   */
  takeRootMotion(ids: Ids): number[];
  takeRootMotion<Out extends NumbersOut>(ids: Ids, out: Out): Out;
  takeRootMotion(ids: Ids, out: NumbersOut = []): NumbersOut {
    const { core } = this;
    const { mover } = core;
    const count = core.select(ids, 'takeRootMotion');
    if (!mover || mover.applies)
      throw new PhalanxError(
        'invalid-state',
        'takeRootMotion: make the crowd with `rootMotion: { apply: false }`.',
      );
    checkRoom('takeRootMotion', out, count * FRAME_SIZE);
    const { place, untaken, odometer } = mover;
    odometer.until = core.clock.now;
    for (let i = 0; i < count; i++) {
      const slot = core.selected[i];
      mover.catchUp(slot);
      mover.locate(slot);
      for (let k = 0; k < FRAME_SIZE; k++) {
        odometer.move[k] = untaken[slot * FRAME_SIZE + k];
        untaken[slot * FRAME_SIZE + k] = 0;
      }
      place[0] = place[1] = place[2] = 0;
      translatePlace(place, 0, odometer.move);
      for (let k = 0; k < FRAME_SIZE; k++) out[i * FRAME_SIZE + k] = k < 3 ? place[k] : odometer.move[k];
    }
    return out;
  }

  /** @internal Throws 'stale-id'. */
  slotOf(id: number, operation: string): number {
    return this.core.slotOf(id, operation);
  }

  /** @internal 0 for a free slot. */
  idOf(slot: number): number {
    return this.core.roster.idBySlot[slot] ?? 0;
  }

  private checkSpawn(operation: string, count: number, transform: TransformInput): Transform {
    this.core.checkLive(operation);
    this.core.roster.checkRoom(operation, count);
    return checkTransform(operation, transform, count);
  }

  private spawnOne(transform: Transform, index: number): number {
    const { core } = this;
    const slot = core.spawn();
    applyTransform(core.places.rows, slot * PLACE.size, transform, index);
    core.places.publish(slot);
    for (const listener of this.slotListeners) listener.spawned?.(slot);
    return this.idOf(slot);
  }

  private move(operation: string, ids: Ids, input: TransformInput, isJump: boolean): void {
    const { core } = this;
    const { mover, places, scheduler } = core;
    const count = core.select(ids, operation);
    const transform = checkTransform(operation, input, count);
    for (let i = 0; i < count; i++) {
      const slot = core.selected[i];
      if (mover?.applies) {
        mover.odometer.until = core.clock.now;
        mover.catchUp(slot);
      }
      applyTransform(places.rows, slot * PLACE.size, transform, i);
      places.publish(slot);
      if (isJump) core.noteJump(slot);
      if (mover?.applies && !scheduler.isStale(slot)) scheduler.place(slot);
    }
  }

  private readPlaces(
    operation: string,
    ids: Ids,
    offset: number,
    width: number,
    out: NumbersOut,
  ): NumbersOut {
    const { core } = this;
    const { mover } = core;
    const count = core.select(ids, operation);
    checkRoom(operation, out, count * width);
    if (mover) mover.odometer.until = core.clock.now;
    for (let i = 0; i < count; i++) {
      mover?.locate(core.selected[i]);
      const rows = mover ? mover.place : core.places.rows;
      const at = (mover ? 0 : core.selected[i] * PLACE.size) + offset;
      for (let k = 0; k < width; k++) out[i * width + k] = rows[at + k];
    }
    return out;
  }
}
