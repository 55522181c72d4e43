import { quote } from '../load-job.js';
import type { GltfJson } from './gltf-json.js';

/** The file's nodes as a forest. */
export interface Scene {
  /** Per node, its parent or -1. */
  readonly parents: Int32Array;
  readonly children: readonly (readonly number[])[];
  /** Every node, depth first: the scene's, then those outside it. */
  readonly order: readonly number[];
  /** The nodes of the chosen scene, depth first. */
  readonly members: readonly number[];
}

const NODES_PER_RANGE = 256;

/** For messages. */
export function nodeLabel(json: GltfJson, node: number): string {
  const { name } = json.get('nodes', node);
  return name ? `node ${quote(name)}` : `nodes[${node}]`;
}

export async function readScene(json: GltfJson, wanted: string | number | undefined): Promise<Scene> {
  const { job } = json;
  const nodeCount = json.list('nodes').length;
  job.check('nodes', nodeCount);
  if (nodeCount === 0) throw job.error('invalid-file', 'it has no nodes, so there is nothing to animate.');
  const parents = new Int32Array(nodeCount).fill(-1);
  const children: number[][] = [];
  await job.inRanges(nodeCount, NODES_PER_RANGE, (start, end) => {
    for (let node = start; node < end; node++) {
      children[node] = json.get('nodes', node).children.filter((child) => {
        json.get('nodes', child);
        if (parents[child] < 0) {
          parents[child] = node;
          return true;
        }
        job.warn(`The ${nodeLabel(json, child)} is listed as a child twice. It stays with its first parent.`);
        return false;
      });
    }
  });

  const allRoots = [...parents.keys()].filter((node) => parents[node] < 0);
  const rootOf = new Int32Array(nodeCount).fill(-1);
  for (const node of depthFirst(children, allRoots))
    rootOf[node] = parents[node] < 0 ? node : rootOf[parents[node]];
  let rootless = rootOf.indexOf(-1);
  if (rootless >= 0) {
    for (let step = 0; step < nodeCount; step++) rootless = parents[rootless];
    throw job.damaged(`${nodeLabel(json, rootless)} is its own ancestor`);
  }

  const listed = (await sceneNodes(json, wanted)) ?? allRoots;
  for (const node of listed) json.get('nodes', node);
  const roots = new Set(listed.map((node) => rootOf[node]));
  const members = depthFirst(children, [...roots]);
  const outside = depthFirst(
    children,
    allRoots.filter((root) => !roots.has(root)),
  );
  return { parents, children, members, order: members.concat(outside) };
}

/** Without recursion: a chain may be deeper than the call stack. */
export function depthFirst(children: Scene['children'], roots: readonly number[]): number[] {
  const order: number[] = [];
  const waiting = [...roots].reverse();
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    order.push(node);
    for (let i = children[node].length - 1; i >= 0; i--) waiting.push(children[node][i]);
  }
  return order;
}

async function sceneNodes(
  json: GltfJson,
  wanted: string | number | undefined,
): Promise<readonly number[] | undefined> {
  if (wanted !== undefined || json.list('scenes').length > 1)
    return (await json.uncommon()).chooseScene(json, wanted);
  const nodes = json.has('scenes', 0) ? json.get('scenes', 0).nodes : [];
  return nodes.length > 0 ? nodes : undefined;
}
