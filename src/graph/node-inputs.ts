import type { GraphNode } from './graph.js';
import { pathTo } from './graph-error.js';

export interface NodeAt {
  readonly node: GraphNode;
  /** For messages. */
  readonly path: string;
}

const INPUT_FIELDS = ['a', 'b', 'minus', 'base', 'plus', 'shot', 'input'] as const;

/** A node's inputs: its states, points or choices in order, or else its fields in the order of `INPUT_FIELDS`. */
export function inputsOf({ node, path }: NodeAt): NodeAt[] {
  if ('points' in node)
    return node.points.map((point, i) => ({ node: point[1], path: `${path}.points[${i}]` }));
  if (node.type === 'locomotion') {
    const { idle } = node;
    return [{ node: typeof idle === 'string' ? { type: 'clip', clip: idle } : idle, path: `${path}.idle` }];
  }
  if ('choices' in node)
    return Array.from(node.choices, (input, i) => ({ node: input, path: `${path}.choices[${i}]` }));
  if ('states' in node || 'inputs' in node) {
    const [field, named] = 'states' in node ? ['states', node.states] : ['inputs', node.inputs];
    return Object.entries(named).map(([name, input]) => ({
      node: input,
      path: pathTo(`${path}.${field}`, name),
    }));
  }
  const fields = node as unknown as Record<string, GraphNode>;
  return INPUT_FIELDS.filter((field) => field in node).map((field) => ({
    node: fields[field],
    path: `${path}.${field}`,
  }));
}

/** The node and all below it, each before its inputs. */
export function allNodes(at: NodeAt, found: NodeAt[] = []): NodeAt[] {
  found.push(at);
  for (const input of inputsOf(at)) allNodes(input, found);
  return found;
}
