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

/** A part of a border edge, in metres from its start. */
interface Portal {
  readonly from: number;
  readonly to: number;
  readonly neighbor: number;
}

/** navcat's `side` of a link within a tile. */
const INSIDE_TILE = 0xff;
/** Vertices lie on the lattice of the bake's cells, so two that are closer than this are the same. In metres. */
const SAME_VERTEX = 1e-3;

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
    else edges.push(...cutBorderEdge(navMesh, start, vertices[(index + 1) % vertices.length], own));
  });
  return edges;
}

/** A link stores its part of the edge in eight bits, which is centimetres out. So the neighbour's vertices say where to cut. */
function cutBorderEdge(navMesh: NavMesh, start: Vertex, end: Vertex, links: readonly NavMeshLink[]): Edge[] {
  const along = Math.abs(end[0] - start[0]) > Math.abs(end[2] - start[2]) ? 0 : 2;
  const across = 2 - along;
  const sign = Math.sign(end[along] - start[along]);
  const length = Math.abs(end[along] - start[along]);
  const portals = links.map(({ toNodeIndex }): Portal => {
    const distances = polygonVertices(navMesh, navMesh.nodes[toNodeIndex])
      .filter((vertex) => Math.abs(vertex[across] - start[across]) < SAME_VERTEX)
      .map((vertex) => (vertex[along] - start[along]) * sign);
    return {
      from: Math.min(...distances),
      to: Math.min(Math.max(...distances), length),
      neighbor: toNodeIndex,
    };
  });

  const edges: Edge[] = [];
  let done = 0;
  const addEdge = (to: number, neighbor: number): void => {
    if (to - done < SAME_VERTEX) return;
    const vertex: Vertex = [...start];
    vertex[along] += done * sign;
    vertex[1] += ((end[1] - start[1]) * done) / length;
    edges.push({ start: vertex, neighbor });
    done = to;
  };
  for (const { from, to, neighbor } of portals.sort((a, b) => a.from - b.from || a.to - b.to)) {
    addEdge(Math.min(from, length), NO_POLYGON);
    addEdge(to, neighbor);
  }
  addEdge(length, NO_POLYGON);
  return edges;
}
