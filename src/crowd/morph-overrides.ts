// In: the morph and expression values that code sets on a character.
// Out: per morph, a weight and an amount, which morph-overrides.wgsl mixes into the animated weight.
import wgsl from '../../shaders/pose/morph-overrides.wgsl?raw';
import { overrideFactor, ownWeight, suppression, type Expression } from '../assets/expression.js';
import type { MorphBinding, Skeleton } from '../assets/skeleton.js';
import { RowTable } from '../common/row-table.js';
import { floatValue, type SavedValue } from '../common/saved-values.js';
import { uniqueNames } from '../common/unique-names.js';
import { morphEntryCount, MORPHS_PER_ENTRY } from '../bake/clips/table-layout.js';

/** Per three morphs: a vec4 of weights, then a vec4 of amounts. */
const ENTRY_WORDS = 8;
const AMOUNT_OFFSET = 4;
/** A value, then its amount. */
const INPUT_WORDS = 2;

/** A morph that at least one expression binds. */
interface BoundMorph {
  readonly morph: number;
  /** The offset, in a row of `inputs`, of the weight that was set on the morph itself. */
  readonly input: number;
  readonly binders: { readonly expression: Expression; readonly weight: number }[];
}

/** Sets one name on one character. `amount` is from 0, which clears it, to 1. */
export type MorphSetter = (slot: number, value: number, amount: number) => void;

/** The offset of a morph's weight in a row of outputs. */
function outputAt(morph: number): number {
  return Math.floor(morph / MORPHS_PER_ENTRY) * ENTRY_WORDS + (morph % MORPHS_PER_ENTRY);
}

export class MorphOverrides {
  readonly wgsl: string = wgsl;
  /** What the GPU reads. Only the morphs that a call affects are rewritten. */
  readonly outputs: RowTable;
  /**
   * What was set, where `outputs` mixes several values: a value and an amount for each expression, by
   * `Expression.index`, and then for each bound morph, in the skeleton's order.
   */
  readonly inputs: RowTable;
  private readonly boundMorphs = new Map<number, BoundMorph>();
  private readonly setters = new Map<string, MorphSetter>();

  constructor(private readonly skeleton: Skeleton) {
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
    this.outputs = new RowTable(morphEntryCount(skeleton.morphs.length) * ENTRY_WORDS);
    this.inputs = new RowTable((expressions.length + morphs.size) * INPUT_WORDS);
  }

  /** Each morph's output, and the inputs that later calls mix again. */
  savedValues(): SavedValue[] {
    const { morphs, expressionRules } = this.skeleton;
    const names = uniqueNames(morphs.map(({ node, name }) => (node ? `${node}/${name}` : name)));
    const input = (kind: string, name: string, at: number): SavedValue =>
      floatValue(kind, name, this.inputs, { value: at, amount: at + 1 });
    // An expression with aliases is saved under the first of its names.
    const nameByExpression = new Map(
      [...expressionRules].reverse().map(([name, expression]) => [expression, name]),
    );
    return [
      ...names.map((name, morph) =>
        floatValue('morph', name, this.outputs, {
          weight: outputAt(morph),
          amount: outputAt(morph) + AMOUNT_OFFSET,
        }),
      ),
      ...Array.from(nameByExpression, ([{ index }, name]) => input('expression', name, index * INPUT_WORDS)),
      ...Array.from(this.boundMorphs.values(), (bound) => input('morph', names[bound.morph], bound.input)),
    ];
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
    const overridden = [...this.boundMorphs.values()].filter(({ binders }) =>
      binders.some((binder) => binder.expression.overriders.some((other) => other.expression === expression)),
    );
    return (slot, value, amount) => {
      const input = expression.index * INPUT_WORDS;
      const at = this.inputs.edit(slot) + input;
      const wasActive = this.inputs.f32[at] > 0;
      this.writeInput(slot, input, ownWeight(expression, value), amount);
      for (const bound of own) this.mix(slot, bound);
      if (wasActive || value > 0) for (const bound of overridden) this.mix(slot, bound);
    };
  }

  /** The morph's weight is to be `animated × kept + added`. */
  private mix(slot: number, { morph, input, binders }: BoundMorph): void {
    const { f32, stride } = this.inputs;
    const row = slot * stride;
    let added = f32[row + input] * f32[row + input + 1];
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
    const kept = (1 - f32[row + input + 1]) * (1 - maxAmount) * maxFactor;
    this.writeOutput(slot, morph, kept < 1 ? added / (1 - kept) : 0, 1 - kept);
  }

  private writeInput(slot: number, input: number, value: number, amount: number): void {
    const at = this.inputs.edit(slot) + input;
    this.inputs.f32[at] = value;
    this.inputs.f32[at + 1] = amount;
  }

  private writeOutput(slot: number, morph: number, weight: number, amount: number): void {
    const at = this.outputs.edit(slot) + outputAt(morph);
    this.outputs.f32[at] = weight;
    this.outputs.f32[at + AMOUNT_OFFSET] = amount;
  }
}
