import { clamp } from '../common/clamp.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import type { TransformOwner } from '../control/commands/transform-commands.js';
import type { Controller } from '../control/controller.js';
import { MOTION } from '../control/movement/movement-table.js';
import { Fallen } from '../simulation/fallen.js';
import { addTransformOwner } from '../simulation/transform-owners.js';
import { withoutFallen } from './without-fallen.js';

/** Longer than a report usually takes. A body may hit something at any moment, so a longer guess would be no better. */
const MAX_CARRY_SECONDS = 0.1;

/** World space. */
export interface FallingMotion {
  readonly position: readonly number[];
  readonly velocity: readonly number[];
  /** The crowd time at which they hold. */
  readonly time: number;
}

interface Mirror {
  motion: FallingMotion;
  readonly rotation: readonly number[];
}

/**
 * The CPU's mirror of the transforms that falling ragdolls own. It is a few frames late, and carried forward by velocity.
 * A fallen character ignores `setMotion` and `alignTo`, since games give them to a whole crowd in every frame.
 */
export class FallingTransforms implements TransformOwner {
  readonly fallen: Fallen;
  private readonly mirrors = new Map<number, Mirror>();
  private isRegistered = false;

  /** @param onPlaced Called when the game is about to set a falling character's position or rotation. */
  constructor(
    private readonly controller: Controller,
    private readonly onPlaced: (slot: number) => void,
  ) {
    this.fallen = Fallen.of(controller);
    controller.motionCommands.filter = (command) => withoutFallen(command, this.fallen);
  }

  get count(): number {
    return this.mirrors.size;
  }

  /** Takes a character from the CPU, or from the simulation that steers it. */
  takeOver(slot: number, rotation: readonly number[], velocity: readonly number[]): void {
    const { controller } = this;
    this.fallen.add(slot);
    // Only now, since a second owner makes every read and move of the crowd a little slower.
    if (!this.isRegistered) addTransformOwner(controller, this);
    this.isRegistered = true;
    controller.transformCommands.bringToPresent(slot);
    controller.transforms.publish(slot);
    controller.mover.reserve(controller.ids.slotCount);
    controller.mover.table.clear(slot);
    const position = Array.from(controller.transformCommands.rowAt(slot).subarray(0, 3));
    this.mirrors.set(slot, { motion: { position, velocity, time: controller.clock.now }, rotation });
  }

  /** World space: as last reported, or else as the CPU or another simulation has it. */
  velocityOf(slot: number): readonly number[] {
    const { mover, transformCommands } = this.controller;
    // Reading a row brings the velocity up to its owner's latest report.
    transformCommands.rowAt(slot);
    return [0, 1, 2].map((axis) => mover.table.velocity(slot, axis));
  }

  /** Gives a fallen character that the CPU owns a velocity to begin with. It does not move until then. */
  setVelocity(slot: number, velocity: ArrayLike<number>): void {
    const { mover, ids } = this.controller;
    mover.reserve(ids.slotCount);
    mover.table.clear(slot);
    mover.table.motions.set(velocity, slot * MOTION.size + MOTION.velocity);
  }

  receive(slot: number, motion: FallingMotion): void {
    const mirror = this.mirrors.get(slot);
    if (!mirror || motion.time < mirror.motion.time) return;
    mirror.motion = motion;
    this.controller.transformCommands.onMove?.([slot]);
  }

  /**
   * Gives a character back to the CPU, at rest.
   *
   * @param exact Where it is. Default: where the mirror has it.
   */
  handBack(slot: number, exact?: readonly number[]): void {
    if (!this.owns(slot)) return;
    const { transforms, transformCommands, mover } = this.controller;
    const row = slot * TRANSFORM_ROW.size;
    // This also uses up any root motion that a powered ragdoll's clips have made meanwhile.
    transformCommands.bringToPresent(slot);
    this.mirrors.delete(slot);
    if (exact) transforms.rows.set(exact, row + TRANSFORM_ROW.position);
    mover.table.clear(slot);
    transforms.publish(slot);
    transformCommands.onMove?.([slot]);
  }

  /** For a character whose transform has been replaced, or that is gone. */
  forget(slot: number): void {
    this.mirrors.delete(slot);
    this.fallen.remove(slot, false);
  }

  /** Gives a fallen character back to the CPU at rest, and to whatever steered it. */
  rise(slot: number): void {
    if (!this.fallen.has(slot)) return;
    this.handBack(slot);
    this.controller.mover.table.clear(slot);
    this.fallen.remove(slot, true);
  }

  owns(slot: number): boolean {
    return this.mirrors.has(slot);
  }

  read(slot: number, rows: Float64Array, row: number): void {
    const { motion, rotation } = this.mirrors.get(slot) as Mirror;
    this.readPosition(slot, rows, row + TRANSFORM_ROW.position);
    rows.set(rotation, row + TRANSFORM_ROW.rotation);
    // `crowd.velocity` reads it from here, right after this call.
    this.controller.mover.table.motions.set(motion.velocity, slot * MOTION.size + MOTION.velocity);
  }

  readPosition(slot: number, out: Float64Array, at: number): void {
    const { motion } = this.mirrors.get(slot) as Mirror;
    const age = clamp(this.controller.clock.now - motion.time, 0, MAX_CARRY_SECONDS);
    for (let axis = 0; axis < 3; axis++) out[at + axis] = motion.position[axis] + motion.velocity[axis] * age;
  }

  beforePlacing(slots: Uint32Array): void {
    for (const slot of slots) if (this.owns(slot)) this.onPlaced(slot);
  }

  release(): void {}
}
