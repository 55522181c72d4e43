import { cached } from '../common/cached.js';
import { grown } from '../common/grow.js';
import type { Controller } from '../control/controller.js';

export interface FallListener {
  /** A character is about to leave whatever moves it. */
  fell(slot: number): void;
  /** @param goesOn False if the character has been despawned or restored, so that what it did before no longer counts. */
  rose(slot: number, goesOn: boolean): void;
}

const byController = /* @__PURE__ */ new WeakMap<Controller, Fallen>();

/**
 * The characters of a crowd that are falling, lying or getting up. Ragdolls say which they are, and whatever steers
 * characters leaves them alone, so neither needs the other's code.
 */
export class Fallen {
  listener: FallListener | undefined = undefined;
  count = 0;
  private flags = new Uint8Array(0);

  static of(controller: Controller): Fallen {
    return cached(byController, controller, () => new Fallen());
  }

  has(slot: number): boolean {
    return slot < this.flags.length && this.flags[slot] === 1;
  }

  add(slot: number): void {
    if (this.has(slot)) return;
    this.flags = grown(this.flags, slot + 1);
    this.flags[slot] = 1;
    this.count++;
    this.listener?.fell(slot);
  }

  /** Call once the CPU has the character's transform again. See `FallListener.rose`. */
  remove(slot: number, goesOn: boolean): void {
    if (!this.has(slot)) return;
    this.flags[slot] = 0;
    this.count--;
    this.listener?.rose(slot, goesOn);
  }
}
