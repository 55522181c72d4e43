// A polygon's edges, cut so that each is wholly a wall or wholly a portal to one neighbour. Within a tile they are so
// already. On a tile's border, one edge may meet several polygons of the next tile, with walls between them.
import type { NavMesh, NavMeshLink, NavMeshNode } from 'navcat';
import { NO_POLYGON } from './layout.js';

export type Vertex = [x: number, y: number, z: number];

/** It ends where the next one starts. */
export interface Edge {
  readonly start: Vertex;
  readonly neighbor: number;
}

/** navcat's `side` of a link within a tile. */
const INSIDE_TILE = 0xff;
/** A link's part of its edge runs from 0 to this. `linkTile` has made its ends exact. */
const WHOLE_EDGE = 255;
/** A shorter part is left over from rounding. */
const MIN_PART = WHOLE_EDGE * 1e-7;

export function polygonVertices(navMesh: NavMesh, { tileId, polyIndex }: NavMeshNode): Vertex[] {
  const { polys, vertices } = navMesh.tiles[tileId];
  return polys[polyIndex].vertices.map((at) => [
    vertices[at * 3],
    vertices[at * 3 + 1],
    vertices[at * 3 + 2],
  ]);
}

export function polygonEdges(navMesh: NavMesh, node: NavMeshNode): Edge[] {
  const vertices = polygonVertices(navMesh, node);
  const links = node.links.map((index) => navMesh.links[index]);
  const edges: Edge[] = [];
  vertices.forEach((start, index) => {
    const own = links.filter((link) => link.edge === index);
    if (own.length === 0) edges.push({ start, neighbor: NO_POLYGON });
    else if (own[0].side === INSIDE_TILE) edges.push({ start, neighbor: own[0].toNodeIndex });
    else edges.push(...cutBorderEdge(start, vertices[(index + 1) % vertices.length], own));
  });
  return edges;
}

function cutBorderEdge(start: Vertex, end: Vertex, links: NavMeshLink[]): Edge[] {
  const edges: Edge[] = [];
  let done = 0;
  const addEdge = (to: number, neighbor: number): void => {
    if (to - done < MIN_PART) return;
    const vertex = start.map((from, axis) => from + ((end[axis] - from) * done) / WHOLE_EDGE) as Vertex;
    edges.push({ start: vertex, neighbor });
    done = to;
  };
  for (const { bmin, bmax, toNodeIndex } of links.sort((a, b) => a.bmin - b.bmin || a.bmax - b.bmax)) {
    addEdge(bmin, NO_POLYGON);
    addEdge(bmax, toNodeIndex);
  }
  addEdge(WHOLE_EDGE, NO_POLYGON);
  return edges;
}
