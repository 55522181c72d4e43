import type { CurveSet } from '../bake/curves/curve-set.js';
import { weightWord } from '../bake/rig/record-addresses.js';
import { evaluateWeight } from '../blend-list/cpu-weight.js';
import { checkNumber } from '../common/check.js';
import type { Ids } from '../common/ids.js';
import type { SavedValue, SavedValues } from '../common/saved-values.js';
import { unknownName } from '../common/suggest.js';
import type { Controller } from '../control/controller.js';
import { valueStride, type Appearance } from './appearance.js';
import type { MorphOverrides } from './morph-overrides.js';

/** A crowd's curves on the CPU: reading them, overriding them, and saving the overrides. */
export class CrowdCurves implements SavedValues {
  /** See `CrowdDrawing.curves`. */
  readonly recordWords: ReadonlyMap<string, number>;
  /** They share a table with the morphs' overrides. */
  private readonly overrides: MorphOverrides;
  private saved: readonly SavedValue[] | undefined = undefined;

  constructor(
    private readonly curves: CurveSet,
    private readonly controller: Controller,
    private readonly appearance: Appearance,
  ) {
    this.overrides = appearance.morphs as MorphOverrides;
    this.recordWords = new Map(Array.from(curves.slots, ([name, slot]) => [name, weightWord(slot)]));
    controller.savedValues.push(this);
  }

  read(ids: Ids, name: string): number | number[] {
    const { controller } = this;
    const curve = this.slotOf('curve', name);
    controller.flush();
    const slots = controller.slotsOf(ids, 'curve');
    if (typeof ids === 'number') return this.valueOf(slots[0], curve);
    return Array.from(slots, (slot) => this.valueOf(slot, curve));
  }

  /** @param amount 1 replaces the animated value; 0 leaves it. */
  set(operation: string, ids: Ids, name: string, values: number | ArrayLike<number>, amount: number): void {
    const curve = this.slotOf(operation, name);
    const slots = this.controller.slotsOf(ids, operation).slice();
    if (this.isExpression(name)) return this.appearance.setMorph(operation, slots, name, values, amount);
    const list = typeof values === 'number' ? [values] : values;
    const stride = valueStride(operation, 'the value', list, 1, slots.length);
    checkNumber(operation, 'amount', amount, 0, 1);
    slots.forEach((slot, index) => this.overrides.writeOutput(slot, curve, list[index * stride], amount));
  }

  isInUse(): boolean {
    return this.overrides.outputs.capacity > 0;
  }

  /** An expression's curve is not saved, since it follows from the expressions that are. */
  values(): readonly SavedValue[] {
    return (this.saved ??= [...this.curves.slots]
      .filter(([name]) => !this.isExpression(name))
      .map(([name, curve]) => this.overrides.savedOutput('curve', name, curve)));
  }

  restored(slots: Uint32Array): void {
    for (const slot of slots) this.overrides.mixExpressionCurves(slot);
  }

  /** `Appearance` clears the whole row. */
  clear(): void {}

  version1Table(): undefined {
    return undefined;
  }

  private valueOf(slot: number, curve: number): number {
    const { locomotion, source } = this.controller;
    locomotion?.driveEntries(slot);
    return this.overrides.apply(slot, curve, evaluateWeight(source, this.curves.skeleton, slot, curve));
  }

  private isExpression(name: string): boolean {
    return this.controller.character.skeleton.expressionRules.has(name);
  }

  private slotOf(operation: string, name: string): number {
    const { slots } = this.curves;
    const slot = slots.get(name);
    if (slot !== undefined) return slot;
    throw unknownName(operation, 'curve', name, this.controller.character.name, [...slots.keys()]);
  }
}
