import { clamp } from '../common/clamp.js';
import { TRANSFORM_ROW } from '../control/characters/transform-table.js';
import type { TransformOwner } from '../control/commands/transform-commands.js';
import type { Controller } from '../control/controller.js';
import { MOTION } from '../control/movement/movement-table.js';
import { addTransformOwner } from '../simulation/transform-owners.js';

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
 * `setMotion` and `alignTo` do not take such a character back, since games give them to a whole crowd in every frame.
 */
export class FallingTransforms implements TransformOwner {
  private readonly mirrors = new Map<number, Mirror>();
  private isRegistered = false;

  /** @param onPlaced Called when the game is about to set a falling character's position or rotation. */
  constructor(
    private readonly controller: Controller,
    private readonly onPlaced: (slot: number) => void,
  ) {}

  get count(): number {
    return this.mirrors.size;
  }

  /** Takes a character from the CPU, or from the simulation that steers it. */
  takeOver(slot: number, rotation: readonly number[], velocity: readonly number[]): void {
    const { controller } = this;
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

  velocityOf(slot: number): readonly number[] {
    return this.mirrors.get(slot)?.motion.velocity ?? [0, 0, 0];
  }

  receive(slot: number, motion: FallingMotion): void {
    const mirror = this.mirrors.get(slot);
    if (mirror && motion.time >= mirror.motion.time) mirror.motion = motion;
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
  }

  owns(slot: number): boolean {
    return this.mirrors.has(slot);
  }

  read(slot: number, rows: Float64Array, row: number): void {
    const { motion, rotation } = this.mirrors.get(slot) as Mirror;
    const { clock, mover } = this.controller;
    const age = clamp(clock.now - motion.time, 0, MAX_CARRY_SECONDS);
    for (let axis = 0; axis < 3; axis++) {
      rows[row + TRANSFORM_ROW.position + axis] = motion.position[axis] + motion.velocity[axis] * age;
      // `crowd.velocity` reads it from here, right after this call.
      mover.table.motions[slot * MOTION.size + MOTION.velocity + axis] = motion.velocity[axis];
    }
    rows.set(rotation, row + TRANSFORM_ROW.rotation);
  }

  beforePlacing(slots: Uint32Array): void {
    for (const slot of slots) if (this.owns(slot)) this.onPlaced(slot);
  }

  release(): void {}
}
