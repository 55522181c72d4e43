import { addTile, type NavMesh, type NavMeshLink, type NavMeshTile } from 'navcat';

/** navcat's `side` of a link within a tile. */
const INSIDE_TILE = 0xff;
/** A link's part of its edge runs from 0 to this. */
const WHOLE_EDGE = 255;

/**
 * Adds a tile to a mesh. navcat rounds each link between tiles to 1/255 of its edge, which leaves gaps of centimetres
 * that stop its rays and bend its paths. So those links get their exact ends afterwards.
 */
export function linkTile(navMesh: NavMesh, tile: NavMeshTile): void {
  const { nodes, links } = navMesh;
  addTile(navMesh, tile);
  for (const node of tile.polyNodes) {
    for (const link of nodes[node].links.map((index) => links[index])) {
      if (link.side === INSIDE_TILE) continue;
      const back =
        links[nodes[link.toNodeIndex].links.find((index) => links[index].toNodeIndex === node) ?? -1];
      if (!back) continue;
      const [own, other] = [edgeEnds(navMesh, link), edgeEnds(navMesh, back)];
      setEnds(link, own, other);
      setEnds(back, other, own);
    }
  }
}

/** The coordinates along the border of the start and the end of a link's edge. */
function edgeEnds({ nodes, tiles }: NavMesh, { fromNodeIndex, edge, side }: NavMeshLink): number[] {
  const { tileId, polyIndex } = nodes[fromNodeIndex];
  const { polys, vertices } = tiles[tileId];
  const corners = polys[polyIndex].vertices;
  const axis = side % 4 === 0 ? 2 : 0;
  return [edge, (edge + 1) % corners.length].map((corner) => vertices[corners[corner] * 3 + axis]);
}

/** The other edge runs the opposite way. */
function setEnds(link: NavMeshLink, [start, end]: number[], [otherStart, otherEnd]: number[]): void {
  link.bmin = WHOLE_EDGE * Math.max((otherEnd - start) / (end - start), 0);
  link.bmax = WHOLE_EDGE * Math.min((otherStart - start) / (end - start), 1);
}
