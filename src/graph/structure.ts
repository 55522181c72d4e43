// Questions about a graph's structure, for the compiler.
import type { ClipLibrary } from '../assets/clip-library.js';
import type { BlendOptions, GraphNode, NodeOf } from './graph.js';
import { graphError, unknownInGraph } from './graph-error.js';
import { allNodes, inputsOf, type NodeAt } from './node-inputs.js';
import { readGraph } from './parse-graph.js';

/** Checks a graph's shape, and says whether it has a `locomotion` node. */
export function hasLocomotion(source: unknown): boolean {
  return allNodes({ node: readGraph(source).graph.root, path: '' }).some(
    ({ node }) => node.type === 'locomotion',
  );
}

/** Whether commands can be sent to the node. */
export function isAddressable({ node }: NodeAt): boolean {
  return node.type === 'stateMachine' || 'name' in node;
}

/** The state machine that `crowd.travel` addresses: the node itself, or the first below it, looking in bases first. */
export function mainMachineOf(at: NodeAt): NodeAt | undefined {
  const { node } = at;
  if (node.type === 'stateMachine') return at;
  const inputs = inputsOf(at);
  const bases = inputs.filter((input) => 'base' in node && input.node === node.base);
  for (const input of new Set([...bases, ...inputs])) {
    const machine = mainMachineOf(input);
    if (machine) return machine;
  }
  return undefined;
}

/** Refuses an option that would have no effect. */
export function checkOptionsApply({ node, path }: NodeAt): void {
  const refuse = (option: string, needs: string): void => {
    if (option in node) throw graphError(`${path}.${option}`, `it has no effect without ${needs}.`);
  };
  if ((node as BlendOptions).sync !== 'markers') refuse('markers', "`sync: 'markers'`");
  if (node.type === 'oneShot' && node.mode !== 'add') refuse('reference', "`mode: 'add'`");
  if (node.type === 'clip' && node.randomStart && node.startAt !== undefined)
    throw graphError(`${path}.startAt`, 'it has no effect with `randomStart`. Leave one of them out.');
  if (node.type === 'randomChoice' && !node.autoAdvance)
    for (const option of ['fade', 'curve']) refuse(option, '`autoAdvance: true`');
  if (!('points' in node)) return;
  if ((node.mode ?? 'interpolated') === 'interpolated')
    for (const option of ['fade', 'curve']) refuse(option, "mode 'discrete' or 'carry'");
  else for (const option of ['sync', 'triangles']) refuse(option, "mode 'interpolated'");
}

/** The weight of each of a node's choices. */
export function choiceWeights({ choices, weights }: NodeOf<'randomChoice'>, path: string): readonly number[] {
  if (weights === undefined) return choices.map(() => 1);
  if (weights.length !== choices.length)
    throw graphError(
      `${path}.weights`,
      `expected ${choices.length} numbers, one for each choice, not ${weights.length}.`,
    );
  if (weights.every((weight) => weight === 0))
    throw graphError(`${path}.weights`, 'they are all 0, so nothing could be chosen. Raise at least one.');
  return weights;
}

/** One cycle's markers for a blend: its `markers` option, or else the markers that all its marked clips share. */
export function syncMarkers(node: GraphNode & BlendOptions, path: string, library: ClipLibrary): string[] {
  const lists = allNodes({ node, path })
    .flatMap(({ node }) => (node.type === 'clip' && library.has(node.clip) ? [library.get(node.clip)] : []))
    .map(({ markers }) => markers.map(({ name }) => name))
    .filter((names) => names.length > 0);
  const unknown = node.markers?.find((name) => !lists.flat().includes(name));
  if (unknown !== undefined)
    throw unknownInGraph(`${path}.markers`, 'marker', unknown, [...new Set(lists.flat())]);
  const names = node.markers ?? (lists[0] ?? []).filter((name) => lists.every((list) => list.includes(name)));
  if (names.length > 0) return [...new Set(names)];
  throw graphError(
    `${path}.sync`,
    "its clips have no marker in common. Add some with addMarkers(), or use 'phase'.",
  );
}
