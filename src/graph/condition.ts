// Conditions such as `speed > 0.5 && !crouching`, compiled to postfix code. False is 0 and true is 1.
import jsep from 'jsep';
import { suggest } from '../common/suggest.js';
import { graphError } from './graph-error.js';
import { GROUND_SPEED, isGroundSpeed } from './ground-speed.js';
import type { ParameterInfo, ParameterTable } from './parameters.js';

const enum Op {
  Constant,
  Parameter,
  Not,
  Negate,
  Abs,
  // From here on, two operands.
  And,
  Or,
  Equal,
  Unequal,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Min,
  Max,
}

/** Keyed by the operator's spelling, `/`, and its number of operands. */
const OPERATORS: Readonly<Record<string, Op | undefined>> = {
  '!/1': Op.Not,
  '-/1': Op.Negate,
  'abs/1': Op.Abs,
  '&&/2': Op.And,
  '||/2': Op.Or,
  '==/2': Op.Equal,
  '===/2': Op.Equal,
  '!=/2': Op.Unequal,
  '!==/2': Op.Unequal,
  '</2': Op.Less,
  '<=/2': Op.LessOrEqual,
  '>/2': Op.Greater,
  '>=/2': Op.GreaterOrEqual,
  '+/2': Op.Add,
  '-/2': Op.Subtract,
  '*/2': Op.Multiply,
  '//2': Op.Divide,
  '%/2': Op.Remainder,
  'min/2': Op.Min,
  'max/2': Op.Max,
};

const GRAMMAR =
  'Use parameters, numbers, true, false, brackets, ! && || == != < <= > >= + - * / %, abs(a), min(a, b), max(a, b) and groundSpeed().';

/** A transition's `when`, compiled once and evaluated on a small stack. */
export class Condition {
  /** The parameters that it reads. */
  readonly parameters: ParameterInfo[] = [];
  private readonly ops: Op[] = [];
  /** For each op: a constant, or a parameter's index. */
  private readonly operands: number[] = [];
  private readonly stack: Float64Array;

  constructor(path: string, text: string, table: ParameterTable) {
    const fail = (problem: string): Error => graphError(path, `cannot read "${text}": ${problem}`);
    let tree: jsep.Expression;
    try {
      tree = jsep(text);
    } catch (error) {
      throw fail(`${(error as Error).message}. ${GRAMMAR}`);
    }
    this.compile(tree, table, fail);
    this.stack = new Float64Array(this.ops.length);
  }

  /** @param first The index of parameter 0 in `values`. */
  holds(values: Float64Array, first: number): boolean {
    const { ops, operands, stack } = this;
    let top = -1;
    for (let i = 0; i < ops.length; i++) {
      const op = ops[i];
      if (op === Op.Constant) stack[++top] = operands[i];
      else if (op === Op.Parameter) stack[++top] = values[first + operands[i]];
      else applyOperator(op, stack, op >= Op.And ? --top : top);
    }
    return Boolean(stack[0]);
  }

  private compile(expression: jsep.Expression, table: ParameterTable, fail: (why: string) => Error): void {
    const emit = (op: Op, operand = 0): void => {
      this.ops.push(op);
      this.operands.push(operand);
    };
    const operate = (name: string, operands: jsep.Expression[]): void => {
      const op = OPERATORS[`${name}/${operands.length}`];
      if (op === undefined) throw fail(`"${name}" cannot be used so. ${GRAMMAR}`);
      for (const operand of operands) this.compile(operand, table, fail);
      emit(op);
    };
    const node = expression as jsep.CoreExpression;
    if (node?.type === 'Literal' && (typeof node.value === 'number' || typeof node.value === 'boolean')) {
      emit(Op.Constant, Number(node.value));
    } else if (node?.type === 'Identifier') {
      const parameter = table.get(node.name);
      if (!parameter) {
        const hint = suggest(node.name, [...table.keys()]);
        throw fail(`no parameter "${node.name}". ${hint} A new one must be declared in \`parameters\`.`);
      }
      this.parameters.push(parameter);
      emit(Op.Parameter, parameter.index);
    } else if (isGroundSpeed(node)) {
      emit(Op.Parameter, table.get(GROUND_SPEED)!.index);
    } else if (node?.type === 'UnaryExpression') operate(node.operator, [node.argument]);
    else if (node?.type === 'BinaryExpression') operate(node.operator, [node.left, node.right]);
    else if (node?.type === 'CallExpression' && node.callee.type === 'Identifier')
      operate(String(node.callee.name), node.arguments);
    else throw fail(GRAMMAR);
  }
}

/** Replaces the operands from `stack[at]` on with the result. */
function applyOperator(op: Op, stack: Float64Array, at: number): void {
  const a = stack[at];
  const b = op >= Op.And ? stack[at + 1] : 0;
  let result = 0;
  // prettier-ignore
  switch (op) {
    case Op.Not: result = a ? 0 : 1; break;
    case Op.Negate: result = -a; break;
    case Op.Abs: result = Math.abs(a); break;
    case Op.And: result = a && b ? 1 : 0; break;
    case Op.Or: result = a || b ? 1 : 0; break;
    case Op.Equal: result = a === b ? 1 : 0; break;
    case Op.Unequal: result = a !== b ? 1 : 0; break;
    case Op.Less: result = a < b ? 1 : 0; break;
    case Op.LessOrEqual: result = a <= b ? 1 : 0; break;
    case Op.Greater: result = a > b ? 1 : 0; break;
    case Op.GreaterOrEqual: result = a >= b ? 1 : 0; break;
    case Op.Add: result = a + b; break;
    case Op.Subtract: result = a - b; break;
    case Op.Multiply: result = a * b; break;
    case Op.Divide: result = a / b; break;
    case Op.Remainder: result = a % b; break;
    case Op.Min: result = Math.min(a, b); break;
    case Op.Max: result = Math.max(a, b); break;
  }
  stack[at] = result;
}
