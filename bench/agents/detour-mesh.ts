// Gives Detour the very polygons that Phalanx walks on. navcat is a port of Detour, so its tiles need only be laid out
// in Detour's binary format: see dtMeshHeader and dtCreateNavMeshData in recastnavigation.
import type { NavMesh as NavcatMesh, NavMeshPoly, NavMeshTile } from 'navcat';
import { NavMesh, NavMeshParams, statusFailed, UnsignedCharArray } from 'recast-navigation';

/** 'DNAV'. */
const MAGIC = 0x444e4156;
const VERSION = 7;
const MAX_POLYGON_VERTICES = 6;
const LINK_BYTES = 12;
/** An edge on a tile's border can meet several polygons. */
const LINKS_PER_EDGE = 3;
const WALKABLE = 1;

const bytesOf = (numbers: Int32Array | Float32Array | Uint16Array): number[] => [
  ...new Uint8Array(numbers.buffer),
];
const ints = (...numbers: number[]): number[] => bytesOf(Int32Array.from(numbers));
const floats = (...numbers: number[]): number[] => bytesOf(Float32Array.from(numbers));
const padded = (numbers: number[]): number[] =>
  Array.from({ length: MAX_POLYGON_VERTICES }, (_, i) => numbers[i] ?? 0);

function polygonBytes({ vertices, neis }: NavMeshPoly): number[] {
  return [
    ...ints(0),
    ...bytesOf(Uint16Array.of(...padded(vertices), ...padded(neis), WALKABLE)),
    vertices.length,
    0,
  ];
}

/** The streets are level, so a fan gives a polygon's height. A triangle's last byte marks its edges on the outline. */
function fanBytes({ vertices: { length } }: NavMeshPoly): number[] {
  return Array.from({ length: length - 2 }, (_, i) => [
    0,
    i + 1,
    i + 2,
    (i === 0 ? 1 : 0) | 4 | (i === length - 3 ? 16 : 0),
  ]).flat();
}

function tileBytes(tile: NavMeshTile): number[] {
  const { polys, vertices } = tile;
  let triangleCount = 0;
  const details = polys.flatMap(({ vertices: { length } }) => {
    triangleCount += length - 2;
    return [...ints(0, triangleCount - (length - 2)), 0, length - 2, 0, 0];
  });
  const linkCount = polys.length * MAX_POLYGON_VERTICES * LINKS_PER_EDGE;
  const header = [
    ...ints(MAGIC, VERSION, tile.tileX, tile.tileY, tile.tileLayer, 0),
    ...ints(polys.length, vertices.length / 3, linkCount, polys.length, 0, triangleCount, 0, 0, polys.length),
    ...floats(
      tile.walkableHeight,
      tile.walkableRadius,
      tile.walkableClimb,
      ...tile.bounds.flat(),
      1 / tile.cellSize,
    ),
  ];
  const links = new Array<number>(linkCount * LINK_BYTES).fill(0);
  return [
    header,
    floats(...vertices),
    polys.flatMap(polygonBytes),
    links,
    details,
    polys.flatMap(fanBytes),
  ].flat();
}

/** In the same space as the navcat mesh. */
export function toDetourMesh({
  tiles: tilesById,
  origin: [x, y, z],
  tileWidth,
  tileHeight,
}: NavcatMesh): NavMesh {
  const tiles = Object.values(tilesById).filter(({ polys }) => polys.length > 0);
  const maxPolys = Math.max(...tiles.map(({ polys }) => polys.length));
  const mesh = new NavMesh();
  mesh.initTiled(
    NavMeshParams.create({ orig: { x, y, z }, tileWidth, tileHeight, maxTiles: tiles.length, maxPolys }),
  );
  for (const tile of tiles) {
    const data = new UnsignedCharArray();
    data.copy(tileBytes(tile));
    if (statusFailed(mesh.addTile(data, 0, 0).status))
      throw new Error(`Detour refused tile ${tile.tileX}, ${tile.tileY}.`);
  }
  return mesh;
}
