import * as v from 'valibot';
import { PhalanxError } from '../common/errors.js';
import { suggest } from '../common/suggest.js';
import type { Graph, GraphNode, ParameterDeclarations, SmoothingOptions } from './graph.js';
import { graphError, pathTo, unknownInGraph } from './graph-error.js';
import { graphSchemas, type GraphSchemas } from './graph-schema.js';
import { GRAPH_LIMITS } from './limits.js';
import { allNodes, inputsOf, type NodeAt } from './node-inputs.js';

let oneLevelSchemas: GraphSchemas | undefined;

function schemas(): GraphSchemas {
  return (oneLevelSchemas ??= graphSchemas(v.unknown()));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The keys that the object at the end of `keys` may have. */
function knownKeys(schema: unknown, keys: readonly (string | number)[]): string[] {
  type Parts = { wrapped?: Parts; item?: Parts; entries?: Record<string, Parts> };
  let part = schema as Parts | undefined;
  for (const key of keys) {
    part = typeof key === 'number' ? part?.item : part?.entries?.[key];
    part = part?.wrapped ?? part;
  }
  return Object.keys(part?.entries ?? {});
}

function checkShape(path: string, schema: v.GenericSchema, value: unknown): void {
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  if (!issue) return;
  const keys = (issue.path ?? []).map(({ key }) => key as string | number);
  const last = keys.at(-1);
  if (issue.type === 'strict_object' && issue.path?.at(-1)?.origin === 'key') {
    const owner = keys.slice(0, -1);
    const problem =
      issue.expected === 'never'
        ? `unknown option "${last}". ${suggest(String(last), knownKeys(schema, owner))}`
        : `"${last}" is missing.`;
    throw graphError(owner.reduce(pathTo, path), problem);
  }
  const inner = issue.issues?.find(({ path }) => path !== undefined);
  const detail = inner ? ` At "${inner.path?.map(({ key }) => key).join('.')}": ${inner.message}.` : '';
  const subject = issue.type.endsWith('_length') ? 'a length ' : '';
  throw graphError(
    keys.reduce(pathTo, path),
    `expected ${subject}${issue.expected ?? issue.type}, not ${issue.received}.${detail}`,
  );
}

/** Checked one by one, since valibot skips keys such as `__proto__`, which are valid parameter names. */
function checkParameters(path: string, parameters: ParameterDeclarations = {}): void {
  if (!isObject(parameters)) throw graphError(`${path}.parameters`, 'expected an object, not a list.');
  for (const [name, value] of Object.entries(parameters))
    checkShape(pathTo(`${path}.parameters`, name), schemas().parts.parameter, value);
}

function checkSmoothing(path: string, { halfLife, smoothing }: SmoothingOptions): void {
  if (halfLife !== undefined && smoothing !== undefined)
    throw graphError(
      path,
      'both halfLife and smoothing are given. Leave out smoothing, which is deprecated.',
    );
}

function checkLayout(path: string, layout: unknown, depth = 0): void {
  if (typeof layout === 'bigint' || depth > GRAPH_LIMITS.depth)
    throw graphError(`${path}.layout`, `expected JSON, nested ${GRAPH_LIMITS.depth} deep at most.`);
  if (typeof layout !== 'object' || layout === null) return;
  for (const value of Object.values(layout)) checkLayout(path, value, depth + 1);
}

function checkNodes(root: NodeAt): void {
  const { nodes } = schemas();
  const ancestors = new Map<unknown, string>();
  const pathById = new Map<string | undefined, string>();
  let count = 0;
  const check = (at: NodeAt): void => {
    const { node, path } = at;
    if (typeof node?.type !== 'string') {
      const hint = typeof node === 'string' ? `clip("${node}")` : 'clip() or stateMachine() makes';
      throw graphError(path, `expected a node, such as ${hint}.`);
    }
    if (ancestors.has(node)) throw graphError(path, `a cycle: this is the node at ${ancestors.get(node)}.`);
    if (++count > GRAPH_LIMITS.nodes || ancestors.size >= GRAPH_LIMITS.depth) {
      throw new PhalanxError(
        'limit-exceeded',
        `${path}: a graph may have ${GRAPH_LIMITS.nodes} nodes, nested ${GRAPH_LIMITS.depth} deep.`,
      );
    }
    if (!Object.hasOwn(nodes, node.type))
      throw unknownInGraph(`${path}.type`, 'kind of node', node.type, Object.keys(nodes));
    checkShape(path, nodes[node.type], node);
    if (node.type === 'stateMachine') checkParameters(path, node.parameters);
    checkSmoothing(path, node);
    if (pathById.has(node.id))
      throw graphError(
        `${path}.id`,
        `the node at ${pathById.get(node.id)} has the id "${node.id}" too. Give each its own.`,
      );
    if (node.id !== undefined) pathById.set(node.id, path);
    checkLayout(path, node.layout);
    ancestors.set(node, path);
    inputsOf(at).forEach(check);
    ancestors.delete(node);
  };
  check(root);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw graphError('graph', `the text is not JSON. ${(error as Error).message}`);
  }
}

interface CheckedGraph {
  /** A copy in the stored form. */
  readonly graph: Graph;
  /** How messages name the root node. */
  readonly rootPath: string;
}

function checkGraph(source: unknown): CheckedGraph {
  const data = typeof source === 'string' ? parseJson(source) : source;
  const isStored = isObject(data) && ('version' in data || 'root' in data);
  if (isStored) {
    if (typeof data.version === 'number' && data.version > 1)
      throw graphError('graph.version', `this release reads version 1, not ${data.version}. Update Phalanx.`);
    checkShape('graph', schemas().graph, data);
  }
  const graph = (isStored ? data : { version: 1, root: data }) as unknown as Graph;
  const rootPath = isStored ? 'graph.root' : 'graph';
  checkParameters('graph', graph.parameters);
  checkLayout('graph', graph.layout);
  checkNodes({ node: graph.root, path: rootPath });
  return { graph: JSON.parse(JSON.stringify(graph)), rootPath };
}

/** For the compiler: a checked copy, in which each `halfLife` has become the equal time constant, `smoothing`. */
export function readGraph(source: unknown): CheckedGraph {
  const checked = checkGraph(source);
  for (const { node } of allNodes({ node: checked.graph.root, path: '' })) {
    const options: SmoothingOptions = node;
    if (options.halfLife === undefined) continue;
    options.smoothing = options.halfLife / Math.LN2;
    delete options.halfLife;
  }
  return checked;
}

/**
 * Checks a graph's shape, and returns a copy in its stored, versioned form. Clips, joints, states and
 * conditions are checked later, when a crowd is made.
 *
 * @param source JSON text, a stored graph, or a node.
 * @example
 * const text = JSON.stringify(parseGraph(blend2('run', clip('Walk'), clip('Run'))));
 * const crowd = await engine.createCrowd({ character, graph: parseGraph(text) });
 */
export function parseGraph(source: string | Graph | GraphNode): Graph {
  return checkGraph(source).graph;
}
