import { yawOf } from '../../common/yaw.js';
import { TRANSFORM_ROW } from '../../control/characters/transform-table.js';
import type { TransformOwner } from '../../control/commands/transform-commands.js';
import type { Controller } from '../../control/controller.js';
import { addTransformOwner } from '../../simulation/transform-owners.js';
import {
  inverse,
  NO_ROTATION,
  product,
  quaternionAt,
  slerp,
  vectorAt,
  xyz,
  xyzw,
  yawRotation,
} from './frames.js';
import type { Frame, Quaternion, Vector } from './frames.js';

/** Where a character gets up. World space. */
export interface Stance {
  position: Vector;
  yaw: number;
  /** The slope that it lies on, as a rotation after the yaw. */
  readonly tilt: Quaternion;
  /** From 1, while it lies, to 0. Always 0 on level ground. */
  tiltShare: number;
}

/**
 * Keeps the characters that are getting up in their stances. The root motion of the graph, which runs again while the
 * ragdoll's pose still shows, would slide them over the floor. `setTransform` and `teleport` move them as usual.
 *
 * It is a `TransformOwner` only to learn of those two calls. The transforms stay the CPU's.
 */
export class HeldTransforms implements TransformOwner {
  /** By slot: whether the game has placed the character since it was last written. */
  private readonly wasPlaced = new Map<number, boolean>();
  private isRegistered = false;

  /** @param upright Takes the model's up to +Y. */
  constructor(
    private readonly controller: Controller,
    private readonly upright: Quaternion,
  ) {}

  frameOf(stance: Stance): Frame {
    const standing = product(yawRotation(stance.yaw), this.upright);
    return { position: stance.position, rotation: product(tiltOf(stance), standing) };
  }

  /** Puts a character in a stance, and holds it until `letGo`. */
  write(slot: number, stance: Stance): void {
    const { controller } = this;
    if (!this.isRegistered) addTransformOwner(controller, this);
    this.isRegistered = true;
    controller.transformCommands.bringToPresent(slot);
    const { position, rotation } = this.frameOf(stance);
    controller.transforms.set(slot, { position: xyz(position), rotation: xyzw(rotation) }, 0);
    controller.transformCommands.onMove?.([slot]);
    this.wasPlaced.set(slot, false);
  }

  /** Changes a stance to where the game has placed the character, if it has, or to wherever it is. */
  takeIn(slot: number, stance: Stance, takesAnyMove: boolean): void {
    if (!takesAnyMove && !this.hasMoved(slot)) return;
    const row = this.controller.transformCommands.rowAt(slot);
    const standing = product(inverse(tiltOf(stance)), quaternionAt(row, TRANSFORM_ROW.rotation));
    stance.position = vectorAt(row, TRANSFORM_ROW.position);
    stance.yaw = yawOf(xyzw(product(standing, inverse(this.upright))), 0);
  }

  /** Whether the game has placed a character since it was last written. */
  hasMoved(slot: number): boolean {
    return this.wasPlaced.get(slot) === true;
  }

  holds(slot: number): boolean {
    return this.wasPlaced.has(slot);
  }

  letGo(slot: number): void {
    this.wasPlaced.delete(slot);
  }

  beforePlacing(slots: Uint32Array): void {
    if (this.wasPlaced.size > 0)
      for (const slot of slots) if (this.holds(slot)) this.wasPlaced.set(slot, true);
  }

  owns(): boolean {
    return false;
  }

  read(): void {}

  readPosition(): void {}

  release(): void {}
}

function tiltOf({ tilt, tiltShare }: Stance): Quaternion {
  return slerp(NO_ROTATION, tilt, tiltShare);
}
