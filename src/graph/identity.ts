// Decides whether a snapshot belongs to a graph. Ids and an editor's layout do not count.
import type { Graph } from './graph.js';
import { allNodes } from './node-inputs.js';

/** A copy without ids and layout. Its keys keep their order. */
export function withoutLabels({ version, parameters, root }: Graph): Graph {
  const copy: Graph = JSON.parse(JSON.stringify({ version, parameters, root }));
  for (const { node } of allNodes({ node: copy.root, path: '' })) {
    delete node.id;
    delete node.layout;
  }
  return copy;
}

/** The same text however the options are ordered. The order of states counts: the first is the default start. */
export function identityOf(unlabelled: Graph): string {
  const nodes = allNodes({ node: unlabelled.root, path: '' }).map(({ node }) => node);
  const ordered = new Set(
    nodes.map((node) => ('states' in node ? node.states : 'inputs' in node && node.inputs)),
  );
  return JSON.stringify(unlabelled, (_, value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const entries = Object.entries(value);
    return ordered.has(value) ? entries : entries.sort(([a], [b]) => (a < b ? -1 : 1));
  });
}
