// Has navcat group a tile's spans into regions and trace them, and notes what `islands.ts` needs to know of each.
import {
  BORDER_REG,
  BORDER_VERTEX,
  buildContours,
  buildLayerRegions,
  buildRegionsMonotone,
  type BuildContextState,
  type ContourSet,
  type ContourBuildFlags,
} from 'navcat';
import { PhalanxError } from '../../common/errors.js';
import type { Sliced } from '../../common/sliced.js';
import type { Polygon } from '../tile.js';
import type { TileGeometry } from './tile-geometry.js';
import { spanHeight, type Voxels } from './voxels.js';

/** A connected floor in one tile, which never passes over itself. */
export interface Region {
  readonly polygons: Polygon[];
  area: number;
  /** The part of the area that has nothing above it. */
  openArea: number;
  /** The part of the area that is directly above each other region. */
  readonly areaOver: Map<Region, number>;
  /** Heights in level space. */
  lowest: number;
  highest: number;
  /** Whether its triangles are counter-clockwise from above, going by one of them. */
  facesUp: boolean;
}

export interface TracedRegion {
  readonly region: Region;
  /** The region's own contours. */
  readonly outline: ContourSet;
}

/** How far a contour may stray from its voxels, in cells. From 1 on, it can cut a whole cell from a long straight wall. */
const MAX_CONTOUR_ERROR = 0.95;

/** @param shape 'layers' are as large as can be. 'strips' have one stretch in each row, and so no holes. */
export function* traceRegions(
  context: BuildContextState,
  geometry: TileGeometry,
  voxels: Voxels,
  shape: 'layers' | 'strips',
): Sliced<TracedRegion[]> {
  const { field, border } = voxels;
  try {
    if (shape === 'layers') buildLayerRegions(context, field, border, 0);
    else buildRegionsMonotone(context, field, border, 0, 0);
  } catch (cause) {
    // navcat has room for as many stretches of floor in a row as the row has cells.
    const [x, , z] = geometry.level.origin;
    throw new PhalanxError(
      'limit-exceeded',
      `Navigation: near x = ${Math.round(x + geometry.minX)}, z = ${Math.round(z + geometry.minZ)} a line through the ` +
        `level crosses over ${field.width - 1} separate floors. Leave out the storeys that nobody walks on.`,
      { cause },
    );
  }
  yield;
  const all = buildContours(context, field, MAX_CONTOUR_ERROR, 0, 0 as ContourBuildFlags);
  yield;
  const traced: TracedRegion[] = [];
  for (const contour of all.contours) {
    // Regions are filled one at a time, so a vertex that two of them share on the tile's border must stay.
    for (let at = 3; at < contour.vertices.length; at += 4) contour.vertices[at] &= ~BORDER_VERTEX;
    traced[contour.reg] ??= { region: createRegion(), outline: { ...all, contours: [] } };
    traced[contour.reg].outline.contours.push(contour);
  }
  for (let row = border; row < field.width - border; row++) {
    measureRow(geometry, voxels, row, traced);
    if (row % 16 === 0) yield;
  }
  return traced.filter(Boolean);
}

function createRegion(): Region {
  return {
    polygons: [],
    area: 0,
    openArea: 0,
    areaOver: new Map(),
    lowest: Infinity,
    highest: -Infinity,
    facesUp: true,
  };
}

function measureRow(
  geometry: TileGeometry,
  voxels: Voxels,
  row: number,
  traced: readonly TracedRegion[],
): void {
  const { field, border, tops, climb } = voxels;
  const { width, cells, spans, cellSize, bounds } = field;
  const area = cellSize ** 2;
  for (let x = border; x < width - border; x++) {
    const { index, count } = cells[row * width + x];
    let below: Region | undefined = undefined;
    for (let span = index; span < index + count; span++) {
      const id = spans[span].region;
      const region = id & BORDER_REG ? undefined : traced[id]?.region;
      if (!region) continue;
      const y = spanHeight(field, span);
      if (region.area === 0) {
        geometry.floorAt(bounds[0] + (x + 0.5) * cellSize, bounds[2] + (row + 0.5) * cellSize, y - climb, y);
        region.facesUp = geometry.facesUp;
      }
      region.area += area;
      if (spans[span].y === tops[row * width + x]) region.openArea += area;
      if (below) region.areaOver.set(below, (region.areaOver.get(below) ?? 0) + area);
      region.lowest = Math.min(region.lowest, y);
      region.highest = Math.max(region.highest, y);
      below = region;
    }
  }
}
