import { grown } from '../../common/grow.js';
import type { SavedValue, SavedValues } from '../../common/saved-values.js';
import { ACTIVITY, HEAD } from '../../graph/runtime/character-state.js';
import type { StateEditor } from '../commands/state-editor.js';

/** A bit for each feature that can hold a character still. */
export const HOLDER = { freeze: 1, ragdoll: 2 } as const;
export type Holder = keyof typeof HOLDER;

/**
 * Stops a character's time while anything holds it, apart from the game's `setActive`.
 *
 * A character's state says only whether it is held, since a restore must know that to repeat its last evaluation. Each
 * holder saves its own holds. This class saves those of `freeze`.
 */
export class TimeHolds implements SavedValues {
  /** Called when a character is frozen or unfrozen, by a command, a restore or a despawn. */
  onFreeze: ((slot: number, isFrozen: boolean) => void) | undefined = undefined;
  /** Called when a character gains or loses a hold. */
  onChange: ((slot: number) => void) | undefined = undefined;
  /** By slot: `HOLDER` bits. Empty until the first hold. */
  private holders = new Uint8Array(0);
  private isRestoring = false;

  constructor(private readonly editor: StateEditor) {}

  has(slot: number, holder: Holder): boolean {
    return slot < this.holders.length && (this.holders[slot] & HOLDER[holder]) !== 0;
  }

  set(slot: number, holder: Holder, isHeld: boolean): void {
    if (this.has(slot, holder) === isHeld) return;
    this.holders = grown(this.holders, slot + 1);
    this.holders[slot] ^= HOLDER[holder];
    if (!this.isRestoring) this.updateState(slot);
    this.onChange?.(slot);
    if (holder === 'freeze') this.onFreeze?.(slot, isHeld);
  }

  /**
   * @param restoreValues Clears these characters' holds, and sets the saved ones. Only its net result reaches their states,
   * since a needless evaluation would change how their future is rounded.
   */
  whileRestoring(slots: Uint32Array, restoreValues: () => void): void {
    this.isRestoring = true;
    restoreValues();
    this.isRestoring = false;
    for (const slot of slots) this.updateState(slot);
  }

  isInUse(): boolean {
    return this.holders.length > 0;
  }

  values(): SavedValue[] {
    const read = (slot: number): boolean => this.has(slot, 'freeze');
    const write = (slot: number): void => this.set(slot, 'freeze', true);
    return [{ kind: 'character', name: 'frozen', fields: [], read, write }];
  }

  /** Drops every hold, and leaves the state alone: it has been replaced or freed. */
  clear(slot: number): void {
    const wasFrozen = this.has(slot, 'freeze');
    if (slot < this.holders.length) this.holders[slot] = 0;
    if (!wasFrozen) return;
    this.onChange?.(slot);
    this.onFreeze?.(slot, false);
  }

  version1Table(): undefined {
    return undefined;
  }

  private updateState(slot: number): void {
    const active = this.editor.evaluator.read(slot, HEAD.activity) & ACTIVITY.active;
    this.editor.setNumber(slot, HEAD.activity, active | (this.holders[slot] > 0 ? ACTIVITY.held : 0));
  }
}
