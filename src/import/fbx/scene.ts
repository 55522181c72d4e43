// In: a file's objects. Out: its tree of nodes, with the meshes that they hold.
import { quote } from '../load-job.js';
import { extractNodeTransform, getPropertyTemplate } from './babylon.js';
import { append, type FbxDocument, type FbxObject } from './document.js';
import { arrayOf } from './records.js';

export interface SceneNode {
  readonly object: FbxObject;
  readonly parent: SceneNode | undefined;
  readonly children: SceneNode[];
  /** Its properties at rest, in the file's units and in degrees. */
  readonly transform: ReturnType<typeof extractNodeTransform>;
  /** Undefined unless it holds polygons. */
  readonly geometry: FbxObject | undefined;
  /** By its own visibility or an ancestor's. */
  readonly isHidden: boolean;
}

const CURVED_SURFACES = /^(Nurb|NurbsSurface|TrimNurbsSurface|Patch)$/;

export const isBone = ({ object }: Pick<SceneNode, 'object'>): boolean =>
  /^(LimbNode|Limb|Root)$/.test(object.type);
export const isCameraOrLight = ({ object }: SceneNode): boolean => /^(Camera|Light)/.test(object.type);

/** All nodes, depth first. */
export async function readScene(document: FbxDocument): Promise<SceneNode[]> {
  const { job } = document;
  const models = [...document.objects.values()].filter(({ kind }) => kind === 'Model');
  const childrenOf = await findChildren(document, models);
  const nodes: SceneNode[] = [];
  /** The coarser levels of LOD groups, and all that is below them. */
  const coarse = new Set<SceneNode | undefined>();
  const waiting = (childrenOf.get(undefined) ?? [])
    .map((object): [FbxObject, SceneNode?] => [object])
    .reverse();
  while (waiting.length > 0) {
    const [object, parent] = waiting.pop()!;
    const isCoarse = coarse.has(parent) || (parent?.object.type === 'LodGroup' && parent.children.length > 0);
    const geometry = document.children(object, 'Geometry', 'Mesh').find(hasPolygons);
    if (geometry && isCoarse)
      job.warn(`The mesh ${quote(object.name)} is a coarser level of an LOD group, and was left out.`);
    if (CURVED_SURFACES.test(object.type))
      job.warn(`The surface ${quote(object.name)} was left out. Convert it to polygons.`);
    const node: SceneNode = {
      object,
      parent,
      children: [],
      transform: readTransform(document, object),
      geometry: isCoarse ? undefined : geometry,
      isHidden: isHidden(document, object, parent),
    };
    if (isCoarse) coarse.add(node);
    parent?.children.push(node);
    nodes.push(node);
    for (const child of (childrenOf.get(object) ?? []).reverse()) waiting.push([child, node]);
    await job.pause();
  }
  if (nodes.length < models.length) throw job.damaged('some of its nodes are their own ancestors');
  return nodes;
}

/** The roots are under `undefined`. */
async function findChildren(
  document: FbxDocument,
  models: readonly FbxObject[],
): Promise<Map<FbxObject | undefined, FbxObject[]>> {
  const { objects, graph, job } = document;
  const childrenOf = new Map<FbxObject | undefined, FbxObject[]>();
  const placed = new Set<FbxObject>();
  await job.inRanges(graph.connections.length, 4096, (start, end) => {
    for (const { type, childId, parentId } of graph.connections.slice(start, end)) {
      const [child, parent] = [objects.get(childId), objects.get(parentId)];
      if (type !== 'OO' || child?.kind !== 'Model' || parent?.kind !== 'Model' || placed.has(child)) continue;
      placed.add(child);
      append(childrenOf, parent, child);
    }
  });
  return childrenOf.set(
    undefined,
    models.filter((model) => !placed.has(model)),
  );
}

function hasPolygons({ record }: FbxObject): boolean {
  return arrayOf(record, 'PolygonVertexIndex').length >= 3;
}

function readTransform(document: FbxDocument, object: FbxObject): SceneNode['transform'] {
  const transform = extractNodeTransform(object.record, getPropertyTemplate(document.templates, 'Model'));
  const numbers = Object.values(transform)
    .flat()
    .filter((value) => typeof value === 'number');
  if (numbers.every((value) => Number.isFinite(Math.fround(value)))) return transform;
  throw document.job.damaged(`the transform of ${quote(object.name)} is not finite`);
}

/** Riggers hide bones to unclutter the view, and mean nothing by it for the meshes on them. */
function isHidden(document: FbxDocument, object: FbxObject, parent: SceneNode | undefined): boolean {
  if (isBone({ object })) return false;
  const inherits = parent?.isHidden && document.number(object, 'Visibility Inheritance', 1) !== 0;
  return inherits || document.number(object, 'Visibility', 1) === 0;
}
