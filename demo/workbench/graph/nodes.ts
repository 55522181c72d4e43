// Finding things in a graph that has been checked.
import type { ActiveClip, ClipLibrary, GraphNode } from 'phalanx-gpu';

export type NodeOf<Type extends GraphNode['type']> = Extract<GraphNode, { type: Type }>;
export type Choice = NodeOf<'stateMachine' | 'transition'>;
export type Space = NodeOf<'blendSpace1D' | 'blendSpace2D'>;

export interface Placed {
  readonly node: GraphNode;
  /** The states that lead to it, outermost first. */
  readonly states: readonly { readonly machine: Choice; readonly state: string }[];
}

/** A drawing that follows a running graph. */
export interface Picture {
  readonly figure: HTMLElement;
  update(clips: readonly ActiveClip[]): void;
}

export const isChoice = (node: GraphNode): node is Choice =>
  node.type === 'stateMachine' || node.type === 'transition';
export const isSpace = (node: GraphNode): node is Space => 'points' in node;

export const statesOf = (node: Choice): [string, GraphNode][] =>
  Object.entries(node.type === 'stateMachine' ? node.states : node.inputs);

/** The node and all below it, each before its inputs. */
export function allNodes(node: GraphNode, states: Placed['states'] = []): Placed[] {
  const below = isChoice(node)
    ? statesOf(node).flatMap(([state, input]) => allNodes(input, [...states, { machine: node, state }]))
    : plainInputs(node).flatMap((input) => allNodes(input, states));
  return [{ node, states }, ...below];
}

function plainInputs(node: GraphNode): GraphNode[] {
  if (isSpace(node)) return node.points.map(([, input]) => input);
  if (node.type === 'randomChoice') return [...node.choices];
  // A layout is any JSON, so it may be null or look like a node.
  return Object.values({ ...node, layout: undefined }).filter(
    (field): field is GraphNode => typeof field === 'object' && 'type' in field,
  );
}

/** The clips that a node names itself, and not through an input. */
export function clipsOf(node: GraphNode): string[] {
  if (node.type === 'clip') return [node.clip];
  if (node.type !== 'locomotion') return [];
  const { idle, gaits, turns = [] } = node;
  const moving = [...gaits, ...turns].map((item) => (typeof item === 'string' ? item : item.clip));
  return typeof idle === 'string' ? [idle, ...moving] : moving;
}

function renameClips(node: GraphNode, rename: (name: string) => string): void {
  if (node.type === 'clip') node.clip = rename(node.clip);
  if (node.type !== 'locomotion') return;
  const renamed = <Item extends { clip: string }>(item: string | Item): string | Item =>
    typeof item === 'string' ? rename(item) : { ...item, clip: rename(item.clip) };
  if (typeof node.idle === 'string') node.idle = rename(node.idle);
  node.gaits = node.gaits.map(renamed);
  node.turns &&= node.turns.map(renamed);
}

/**
 * Gives each later use of a clip a name of its own, such as `walk (2)`, in the graph and in the library, so that
 * `activeClips` tells every node's weight apart. The copies share their keys, on the GPU too.
 */
export function nameRepeats(root: GraphNode, library: ClipLibrary): void {
  const used = new Set<string>();
  const known = new Set(library.names);
  const ownName = (name: string): string => {
    let own = name;
    if (used.has(name) && known.has(name)) {
      for (let use = 2; library.has(own); use++) own = `${name} (${use})`;
      library.set(own, library.get(name));
    }
    used.add(name);
    return own;
  };
  for (const { node } of allNodes(root)) renameClips(node, ownName);
}

/** Returns a function from the clips that are playing to each input's share of them. The shares are all 0 while none shows. */
export function shareMeter(inputs: readonly GraphNode[]): (clips: readonly ActiveClip[]) => number[] {
  const inputByClip = new Map<string, number>();
  inputs.forEach((input, index) => {
    for (const { node } of allNodes(input)) for (const clip of clipsOf(node)) inputByClip.set(clip, index);
  });
  return (clips) => {
    const own = clips.filter(({ clip }) => inputByClip.has(clip));
    // An additive layer comes on top of an input's share, unless these inputs are themselves such a layer.
    const isLayer = own.every(({ isAdditive }) => isAdditive);
    const weights = inputs.map(() => 0);
    for (const { clip, weight, isAdditive } of own)
      if (isAdditive === isLayer) weights[inputByClip.get(clip)!] += Math.abs(weight);
    const total = weights.reduce((sum, weight) => sum + weight, 0) || 1;
    return weights.map((weight) => weight / total);
  };
}
