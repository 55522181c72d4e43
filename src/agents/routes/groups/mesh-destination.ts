import type { Sliced } from '../../../common/sliced.js';
import type { FieldSearch } from '../field-search.js';
import type { Goal } from '../level.js';
import type { Point } from '../nearest-point.js';
import { inset, length, planeHeight, type MeshPoint } from '../polygon-geometry.js';
import type { Routes } from '../routes.js';
import { headingOf, openDestination, radiusFor, Spots, type Destination } from './spots.js';

/** A corner or a source of a search, in level space. */
interface Root extends Point {
  readonly distance: number;
  /** Where its own way next bends, or undefined for the source. */
  readonly next: number | undefined;
}

/** Metres. A group's direction is taken over at least this much of its way. */
const MIN_STRETCH = 3;
/** Metres. It also keeps the lattice off the edges of polygons, which often pass through round numbers. */
const CENTER_INSET = 0.0213;

/**
 * Finds spots on the mesh that are the shortest walk from a goal. If its island has too little room, they are closer
 * together, down to `minSpacing`.
 *
 * @param starts Where some of the group are. The first is nearest to its middle. World space.
 */
export function* meshDestination(
  routes: Routes,
  starts: readonly Point[],
  asked: Point,
  count: number,
  spacing: number,
  minSpacing: number,
): Sliced<Destination> {
  const { level, fields } = routes;
  const found = yield* findGoal(routes, starts, asked);
  if (!found) return yield* openDestination(starts[0], asked, count, spacing);
  const { search } = fields;
  const goal = inset(level.table, found.goal, CENTER_INSET);
  search.start([goal]);
  while (search.reach < Infinity && search.polygonDistances[found.start.polygon] === Infinity)
    yield* search.extend(search.reach * 1.25 + 1);

  const way = wayFrom(routes, found.start);
  const { distance } = way[0];
  const early = way.find((root) => root.distance < distance - MIN_STRETCH) ?? goal;
  const late = way.filter((root) => root.distance > Math.max(radiusFor(count, spacing), MIN_STRETCH)).pop();
  const arrival = headingOf(late ?? found.start, goal);

  let spots = new Spots(level.toWorld(goal), arrival, spacing);
  yield* fill(routes, spots, count);
  while (spots.count < count && spots.spacing > minSpacing) {
    const closer = 0.95 * spots.spacing * Math.sqrt(spots.count / count);
    spots = new Spots(spots.center, arrival, Math.max(closer, minSpacing));
    yield* fill(routes, spots, count);
  }
  if (spots.count === 0) spots.add(0, 0, 0, 0);
  return { spots, departure: late ? headingOf(found.start, early) : arrival, isShort: found.goal.gap > 0 };
}

/** The goal, as seen by the first of the starts that can reach it, or else by the first of all. */
function* findGoal(
  { level }: Routes,
  starts: readonly Point[],
  asked: Point,
): Sliced<{ start: MeshPoint; goal: Goal } | undefined> {
  const point = level.fromWorld(asked);
  const goalIsland = yield* level.islandAt(point);
  let from = level.fromWorld(starts[0]);
  for (const start of starts.map((each) => level.fromWorld(each)).reverse())
    if ((yield* level.islandAt(start)) === goalIsland) from = start;
  const goal = yield* level.goalFor(point, yield* level.islandAt(from));
  const start = yield* level.locate(from);
  return start && goal && { start, goal };
}

function rootAt({ mesh }: Routes, search: FieldSearch, root: number): Root {
  if (root < 0) return { ...search.sources[~root], distance: 0, next: undefined };
  const [x, y, z] = mesh.heap.f32.subarray(mesh.addressOf(root), mesh.addressOf(root) + 3);
  return { x, y, z, distance: search.distances[root], next: search.roots[root] };
}

/** Where the ways from a polygon's vertices first bend. */
function rootsOf(routes: Routes, polygon: number): Root[] {
  const { mesh, fields } = routes;
  const { search } = fields;
  const [record, list] = [mesh.table.record(polygon), mesh.listOf(polygon)];
  const vertices = [...mesh.heap.u32.subarray(list, list + (record && mesh.table.edgeCount(record)))];
  const roots = vertices
    .filter((vertex) => search.distances[vertex] < Infinity)
    .map((vertex) => search.roots[vertex]);
  return [...new Set(roots)].map((root) => rootAt(routes, search, root));
}

const distanceVia = (root: Root, x: number, z: number): number =>
  root.distance + length(root.x - x, root.z - z);

/** The start, and then roughly the corners of its way. */
function wayFrom(routes: Routes, start: MeshPoint): Root[] {
  const via = (root: Root): number => distanceVia(root, start.x, start.z);
  const way = rootsOf(routes, start.polygon)
    .sort((a, b) => via(a) - via(b))
    .slice(0, 1);
  for (let next = way[0]?.next; next !== undefined; next = way[way.length - 1].next)
    way.push(rootAt(routes, routes.fields.search, next));
  return [{ ...start, distance: way.length > 0 ? via(way[0]) : 0, next: undefined }, ...way];
}

/** Adds all spots up to some distance that holds `count` of them, or else all of the island's. */
function* fill(routes: Routes, spots: Spots, count: number): Sliced<void> {
  const { search } = routes.fields;
  const { tileWidth } = routes.level.navigation.navMesh;
  for (let reach = radiusFor(count, spots.spacing); ; reach *= 1.5) {
    yield* search.extend(reach);
    spots.count = 0;
    for (let i = 0; i < search.polygonCount && search.polygonDistances[search.polygons[i]] <= reach; i++)
      yield* fillPolygon(routes, spots, search.polygons[i], reach);
    const farthest = search.polygonDistances[search.polygons[search.polygonCount - 1]] + 2 * tileWidth;
    if (spots.count >= count || (search.reach === Infinity && !(reach < farthest))) return;
  }
}

function* fillPolygon(routes: Routes, spots: Spots, polygon: number, reach: number): Sliced<void> {
  const { table } = routes.level;
  const [center] = routes.fields.search.sources;
  const { spacing, heading } = spots;
  const record = table.record(polygon);
  const roots = rootsOf(routes, polygon);
  if (!record) return;
  const outline = Array.from({ length: table.edgeCount(record) + 1 }, (_, edge) => {
    const [x, z] = [table.vertex(record, edge, 0) - center.x, table.vertex(record, edge, 2) - center.z];
    return [x * heading[0] + z * heading[1], z * heading[0] - x * heading[1]];
  });
  const alongs = outline.map(([along]) => along);
  const [least, greatest] = [Math.max(Math.min(...alongs), -reach), Math.min(Math.max(...alongs), reach)];
  yield* spots.eachRow(least, greatest, (along, first) => {
    const [left, right] = spanAt(outline, along);
    const start = first + Math.ceil((Math.max(left, -reach) - first) / spacing) * spacing;
    for (let across = start; across < Math.min(right, reach); across += spacing) {
      const x = center.x + along * heading[0] - across * heading[1];
      const z = center.z + along * heading[1] + across * heading[0];
      let distance = Infinity;
      for (const root of roots) distance = Math.min(distance, distanceVia(root, x, z));
      if (distance <= reach) spots.add(along, across, planeHeight(table, record, x, z) - center.y, distance);
    }
  });
}

/** Where a row enters and leaves a closed, convex outline. */
function spanAt(outline: readonly number[][], along: number): [left: number, right: number] {
  let [left, right] = [Infinity, -Infinity];
  for (let i = 1; i < outline.length; i++) {
    const [start, end] = [outline[i - 1], outline[i]];
    if (start[0] <= along === end[0] <= along) continue;
    const across = start[1] + ((end[1] - start[1]) * (along - start[0])) / (end[0] - start[0]);
    [left, right] = [Math.min(left, across), Math.max(right, across)];
  }
  return [left, right];
}
