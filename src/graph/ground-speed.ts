// `groundSpeed()` in a condition. It reads a parameter of that name, which the crowd sets itself. Being a call, it cannot
// be mistaken for a parameter of the user's.
import jsep from 'jsep';
import type { NodeAt } from './node-inputs.js';

export const GROUND_SPEED = 'groundSpeed()';

const COMPARISONS = ['<', '<=', '>', '>=', '==', '!=', '===', '!=='];

export function isGroundSpeed(expression: jsep.Expression): boolean {
  const node = expression as jsep.CoreExpression;
  return node?.type === 'CallExpression' && node.callee.name === 'groundSpeed' && node.arguments.length === 0;
}

/** The conditions that may read the ground speed. They have not been checked yet. */
export function groundSpeedConditions(nodes: readonly NodeAt[]): string[] {
  return nodes
    .flatMap(({ node }) => (node.type === 'stateMachine' ? (node.transitions ?? []) : []))
    .flatMap(({ when }) => (when !== undefined && /\bgroundSpeed\s*\(/.test(when) ? [when] : []));
}

/** The speeds at which a valid condition can change. NaN stands for a use that is no comparison with a number. */
export function speedThresholds(condition: string): number[] {
  const visit = (expression: jsep.Expression): number[] => {
    const node = expression as jsep.CoreExpression;
    if (isGroundSpeed(node)) return [NaN];
    if (node.type === 'UnaryExpression') return visit(node.argument);
    if (node.type === 'CallExpression') return node.arguments.flatMap(visit);
    if (node.type !== 'BinaryExpression') return [];
    const sides = [node.left, node.right];
    const number = sides.find(({ type }) => type === 'Literal');
    const isThreshold = number && sides.some(isGroundSpeed) && COMPARISONS.includes(node.operator);
    return isThreshold ? [Number(number.value)] : sides.flatMap(visit);
  };
  return visit(jsep(condition));
}
