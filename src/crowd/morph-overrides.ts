// In: the morph, expression and curve values that code sets on a character.
// Out: per morph or curve, a weight and an amount, which morph-overrides.wgsl mixes into the animated weight.
import wgsl from '../../shaders/pose/morph-overrides.wgsl?raw';
import { overrideFactor, ownWeight, suppression, type Expression } from '../assets/expression.js';
import type { MorphBinding, Skeleton } from '../assets/skeleton.js';
import { RowTable } from '../common/row-table.js';
import { floatValue, type SavedValue } from '../common/saved-values.js';
import { uniqueNames } from '../common/unique-names.js';
import type { CurveSet } from '../bake/curves/curve-set.js';
import { morphEntryCount, MORPHS_PER_ENTRY } from '../bake/clips/table-layout.js';
import { EDIT_RECORD_WGSL } from '../gpu/record-wgsl.js';

/** Per three morphs: a vec4 of weights, then a vec4 of amounts. */
const ENTRY_WORDS = 8;
const AMOUNT_OFFSET = 4;
/** A value, then its amount. */
const INPUT_WORDS = 2;

/** A morph that at least one expression binds, or an expression's curve. */
interface BoundMorph {
  readonly morph: number;
  /** The offset, in a row of `inputs`, of the weight that was set on the morph itself. A curve has none. */
  readonly input?: number;
  readonly binders: { readonly expression: Expression; readonly weight: number }[];
}

/** Sets one name on one character. `amount` is from 0, which clears it, to 1. */
export type MorphSetter = (slot: number, value: number, amount: number) => void;

/** The offset of a morph's weight in a row of outputs. */
function outputAt(morph: number): number {
  return Math.floor(morph / MORPHS_PER_ENTRY) * ENTRY_WORDS + (morph % MORPHS_PER_ENTRY);
}

export class MorphOverrides {
  readonly wgsl: string = EDIT_RECORD_WGSL + wgsl;
  /** What the GPU reads. Only the morphs that a call affects are rewritten. */
  readonly outputs: RowTable;
  /**
   * What was set, where `outputs` mixes several values: a value and an amount for each expression, by
   * `Expression.index`, and then for each bound morph, in the skeleton's order.
   */
  readonly inputs: RowTable;
  private readonly boundMorphs = new Map<number, Required<BoundMorph>>();
  /** By `Expression.index`. */
  private readonly expressionCurves: readonly BoundMorph[];
  private readonly setters = new Map<string, MorphSetter>();

  constructor(
    private readonly skeleton: Skeleton,
    curves: CurveSet | undefined,
  ) {
    const expressions = [...new Set(skeleton.expressionRules.values())];
    const morphs = new Set(expressions.flatMap(({ bindings }) => bindings.map(({ morph }) => morph)));
    [...morphs]
      .sort((a, b) => a - b)
      .forEach((morph, place) =>
        this.boundMorphs.set(morph, {
          morph,
          input: (expressions.length + place) * INPUT_WORDS,
          binders: [],
        }),
      );
    for (const expression of expressions)
      for (const { morph, weight } of expression.bindings)
        this.boundMorphs.get(morph)!.binders.push({ expression, weight });
    this.expressionCurves = expressions.map((expression) => ({
      morph: curves?.slots.get(expression.name) as number,
      binders: [{ expression, weight: 1 }],
    }));
    this.outputs = new RowTable(morphEntryCount((curves?.skeleton ?? skeleton).morphs.length) * ENTRY_WORDS);
    this.inputs = new RowTable((expressions.length + morphs.size) * INPUT_WORDS);
  }

  /** Each morph's output, and the inputs that later calls mix again. */
  savedValues(): SavedValue[] {
    const { morphs, expressionRules } = this.skeleton;
    const names = uniqueNames(morphs.map(({ node, name }) => (node ? `${node}/${name}` : name)));
    const input = (kind: string, name: string, at: number): SavedValue =>
      floatValue(kind, name, this.inputs, { value: at, amount: at + 1 });
    const expressions = new Set([...expressionRules.values()].reverse());
    return [
      ...names.map((name, morph) => this.savedOutput('morph', name, morph)),
      ...Array.from(expressions, ({ index, name }) => input('expression', name, index * INPUT_WORDS)),
      ...Array.from(this.boundMorphs.values(), (bound) => input('morph', names[bound.morph], bound.input)),
    ];
  }

  savedOutput(kind: string, name: string, morph: number): SavedValue {
    const weight = outputAt(morph);
    return floatValue(kind, name, this.outputs, { weight, amount: weight + AMOUNT_OFFSET });
  }

  /** What the GPU makes of an animated weight. */
  apply(slot: number, morph: number, animated: number): number {
    const { f32, stride, capacity } = this.outputs;
    if (slot >= capacity) return animated;
    const at = slot * stride + outputAt(morph);
    const amount = f32[at + AMOUNT_OFFSET];
    return animated * (1 - amount) + f32[at] * amount;
  }

  /** Call once a snapshot has written a character's `inputs`. */
  mixExpressionCurves(slot: number): void {
    if (slot < this.inputs.capacity) for (const curve of this.expressionCurves) this.mix(slot, curve);
  }

  /** @param bindings The skeleton's for that name. */
  setterFor(name: string, bindings: readonly MorphBinding[]): MorphSetter {
    let setter = this.setters.get(name);
    if (!setter) {
      const expression = this.skeleton.expressionRules.get(name);
      setter = expression ? this.expressionSetter(expression) : this.morphSetter(bindings);
      this.setters.set(name, setter);
    }
    return setter;
  }

  private morphSetter(bindings: readonly MorphBinding[]): MorphSetter {
    return (slot, value, amount) => {
      for (const { morph } of bindings) {
        const bound = this.boundMorphs.get(morph);
        if (bound) {
          this.writeInput(slot, bound.input, value, amount);
          this.mix(slot, bound);
        } else this.writeOutput(slot, morph, value, amount);
      }
    };
  }

  private expressionSetter(expression: Expression): MorphSetter {
    const own = expression.bindings.map(({ morph }) => this.boundMorphs.get(morph)!);
    const ownCurve = this.expressionCurves[expression.index];
    const overridden = [...this.boundMorphs.values(), ...this.expressionCurves].filter(({ binders }) =>
      binders.some((binder) => binder.expression.overriders.some((other) => other.expression === expression)),
    );
    return (slot, value, amount) => {
      const input = expression.index * INPUT_WORDS;
      const at = this.inputs.edit(slot) + input;
      const wasActive = this.inputs.f32[at] > 0;
      this.writeInput(slot, input, ownWeight(expression, value), amount);
      for (const bound of own) this.mix(slot, bound);
      this.mix(slot, ownCurve);
      if (wasActive || value > 0) for (const bound of overridden) this.mix(slot, bound);
    };
  }

  /** The morph's weight is to be `animated × kept + added`. */
  private mix(slot: number, { morph, input, binders }: BoundMorph): void {
    const { f32, stride } = this.inputs;
    const row = slot * stride;
    const ownAmount = input === undefined ? 0 : f32[row + input + 1];
    let added = input === undefined ? 0 : f32[row + input] * ownAmount;
    let maxAmount = 0;
    let maxFactor = 0;
    for (const { expression, weight } of binders) {
      let suppressed = 0;
      for (const overrider of expression.overriders) {
        const at = row + overrider.expression.index * INPUT_WORDS;
        suppressed += suppression(overrider, f32[at]) * f32[at + 1];
      }
      const factor = overrideFactor(expression, suppressed);
      const at = row + expression.index * INPUT_WORDS;
      added += f32[at] * f32[at + 1] * factor * weight;
      maxAmount = Math.max(maxAmount, f32[at + 1]);
      maxFactor = Math.max(maxFactor, factor);
    }
    // A clip does not say which expression its weight came from, so it is suppressed only as far as all of them are.
    const kept = (1 - ownAmount) * (1 - maxAmount) * maxFactor;
    this.writeOutput(slot, morph, kept < 1 ? added / (1 - kept) : 0, 1 - kept);
  }

  private writeInput(slot: number, input: number, value: number, amount: number): void {
    const at = this.inputs.edit(slot) + input;
    this.inputs.f32[at] = value;
    this.inputs.f32[at + 1] = amount;
  }

  writeOutput(slot: number, morph: number, weight: number, amount: number): void {
    const at = this.outputs.edit(slot) + outputAt(morph);
    this.outputs.f32[at] = weight;
    this.outputs.f32[at + AMOUNT_OFFSET] = amount;
  }
}
