import type { Attachments } from './attachments.js';
import type { ModifierHandle } from './crowd-modifiers.js';
import { toTransform } from './to-transform.js';
import { characterToWorld } from './world-space.js';

/** A modifier of one character, and whether its rotation is driven as well as its target. */
export interface Driven {
  readonly crowd: Attachments;
  readonly id: number;
  readonly modifier: ModifierHandle;
  readonly drivesRotation: boolean;
}

/** Characters of one crowd whose world transform is another character's modifier target. */
export class Drivers {
  private readonly drivenBySlot = new Map<number, Driven>();

  constructor(private readonly own: Attachments) {
    own.controller.watchSlots({ despawned: (slot) => this.stop(slot) });
  }

  get count(): number {
    return this.drivenBySlot.size;
  }

  /** `crowd.drive`, once its ids are checked. `drivenSlot` takes an index in `slots`. */
  startAll(
    slots: Uint32Array,
    crowd: Attachments,
    drivenSlot: (index: number) => number,
    modifier: ModifierHandle,
    rotation: boolean | undefined,
  ): void {
    const shared = { crowd, modifier, drivesRotation: rotation ?? true };
    slots.forEach((slot, i) => this.start(slot, { ...shared, id: crowd.controller.idOf(drivenSlot(i)) }));
  }

  /** Throws, having changed nothing, if the modifier has no such targets. */
  private start(slot: number, driven: Driven): void {
    this.apply(slot, driven);
    const earlier = this.drivenBySlot.get(slot);
    if (earlier?.modifier !== driven.modifier || earlier.id !== driven.id) this.stop(slot);
    this.drivenBySlot.set(slot, driven);
  }

  /** Like `start`, for a driver from a snapshot, whose targets are already set. */
  resume(slot: number, driven: Driven): void {
    this.drivenBySlot.set(slot, driven);
  }

  forEach(visit: (slot: number, driven: Driven) => void): void {
    for (const [slot, driven] of this.drivenBySlot) if (isAlive(driven)) visit(slot, driven);
  }

  stop(slot: number): void {
    const driven = this.drivenBySlot.get(slot);
    if (driven && isAlive(driven)) driven.modifier.clearTarget(driven.id);
    this.drivenBySlot.delete(slot);
  }

  /** Call before the modifiers' inputs are uploaded. */
  update(): void {
    for (const [slot, driven] of this.drivenBySlot) {
      if (isAlive(driven)) this.apply(slot, driven);
      else this.drivenBySlot.delete(slot);
    }
  }

  stopAll(): void {
    for (const slot of this.drivenBySlot.keys()) this.stop(slot);
  }

  private apply(slot: number, { id, modifier, drivesRotation }: Driven): void {
    const { position, rotation } = toTransform(characterToWorld(this.own, slot));
    if (drivesRotation) modifier.setRotation(id, rotation);
    modifier.setTarget(id, position);
  }
}

function isAlive({ crowd, id }: Driven): boolean {
  return !crowd.isDestroyed && crowd.controller.has(id);
}
