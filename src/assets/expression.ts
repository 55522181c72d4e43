// The rules of VRM expressions: clamping, binary expressions and overrides.
// https://github.com/vrm-c/vrm-specification/blob/master/specification/VRMC_vrm-1.0/expressions.md
import type { MorphBinding } from './skeleton.js';

/** 'block' turns a group off while the expression is above 0. 'blend' scales it by 1 - the expression's value. */
export type ExpressionOverride = 'none' | 'block' | 'blend';

export interface ExpressionOptions {
  bindings: readonly MorphBinding[];
  /** Whether a value above 0.5 counts as 1, and any other as 0. Default false. */
  isBinary?: boolean;
  /** Its effect on `blink`, `blinkLeft` and `blinkRight`. Default 'none'. */
  overrideBlink?: ExpressionOverride;
  /** Its effect on `lookUp`, `lookDown`, `lookLeft` and `lookRight`. Default 'none'. */
  overrideLookAt?: ExpressionOverride;
  /** Its effect on `aa`, `ih`, `ou`, `ee` and `oh`. Default 'none'. */
  overrideMouth?: ExpressionOverride;
}

export const EXPRESSION_OVERRIDES: readonly ExpressionOverride[] = ['none', 'block', 'blend'];

/** Each override, and the expressions that it acts on. */
export const OVERRIDE_GROUPS = [
  ['overrideBlink', ['blink', 'blinkLeft', 'blinkRight']],
  ['overrideLookAt', ['lookUp', 'lookDown', 'lookLeft', 'lookRight']],
  ['overrideMouth', ['aa', 'ih', 'ou', 'ee', 'oh']],
] as const;

export interface Expression {
  /** Its index among the skeleton's distinct expressions. Aliases share one `Expression`. */
  readonly index: number;
  /** The first of its names. */
  readonly name: string;
  readonly bindings: readonly MorphBinding[];
  readonly isBinary: boolean;
  /** The expressions that override this one. */
  readonly overriders: readonly Overrider[];
}

export interface Overrider {
  readonly expression: Expression;
  readonly blocks: boolean;
}

/** By name. Names that share one options object are aliases of one expression. */
export function linkExpressions(named: ReadonlyMap<string, ExpressionOptions>): Map<string, Expression> {
  const firstNames = new Map([...named].reverse().map(([name, options]) => [options, name]));
  const linked = new Map(
    [...new Set(named.values())].map((options, index) => {
      const { bindings, isBinary = false } = options;
      const name = firstNames.get(options) as string;
      return [options, { index, name, bindings, isBinary, overriders: [] as Overrider[] }];
    }),
  );
  for (const [override, names] of OVERRIDE_GROUPS) {
    const members = new Set(names.flatMap((name) => named.get(name) ?? []));
    for (const [options, expression] of linked) {
      const mode = options[override] ?? 'none';
      // The specification voids an expression's override of its own group.
      if (mode === 'none' || members.has(options)) continue;
      for (const member of members)
        linked.get(member)!.overriders.push({ expression, blocks: mode === 'block' });
    }
  }
  return new Map([...named].map(([name, options]) => [name, linked.get(options)!]));
}

/** The expression's weight before overrides, from 0 to 1. */
export function ownWeight({ isBinary }: Expression, value: number): number {
  return isBinary ? Number(value > 0.5) : Math.min(Math.max(value, 0), 1);
}

/** How far an overrider that is given `value` suppresses its group, from 0 to 1. */
export function suppression({ expression, blocks }: Overrider, value: number): number {
  const weight = ownWeight(expression, value);
  return blocks ? Math.ceil(weight) : weight;
}

/** The factor on an expression's weight, given the sum of its overriders' `suppression`. */
export function overrideFactor({ isBinary }: Expression, suppressed: number): number {
  return isBinary ? Number(suppressed === 0) : Math.max(1 - suppressed, 0);
}
