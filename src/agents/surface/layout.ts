// The words of a `PolygonTable`, which shaders/agents/surface/table.wgsl reads too. An *address* is the index of a word,
// and 0 stands for none. Lengths are in metres, in level space: world space less the navigation's origin.

/** What lies beyond a wall, and the polygon of a point that has none. */
export const NO_POLYGON = 0xffffff;

/** The start of the table. */
export const SURFACE = {
  /** The address of a `DIRECTORY` entry for each polygon index below `polygonLimit`. */
  directory: 0,
  polygonLimit: 1,
  /** The address of a word for each tile, in rows along x. It is the address of a count and that many polygon indices. */
  tiles: 2,
  /** Integers: x and z. */
  tileCounts: 3,
  /** Floats: the least x and z of the first tile. */
  tileOrigin: 5,
  tileSize: 7,
  /** Signed integers: the world position of level space's origin. */
  origin: 8,
  words: 11,
} as const;

export const DIRECTORY = {
  /** The address of the polygon's `POLYGON` record. */
  current: 0,
  /** The same before the latest upload. It lets an agent that has lost its polygon see where the walls were. */
  previous: 1,
  words: 2,
} as const;

/** A convex polygon. `edgeCount + 1` edges follow: the last repeats the first, so that every edge is followed by its end. */
export const POLYGON = {
  edgeCount: 0,
  /** The address of its `HEIGHTS`, or 0 if it is planar. */
  heights: 1,
  /** x, y and z of the mean of its vertices. */
  center: 2,
  /** A planar polygon's rise per metre of x and of z. */
  slope: 5,
  /** The least and the greatest x and z. */
  min: 7,
  max: 9,
  words: 11,
} as const;

/** Edges run counter-clockwise, seen from above. So the outside of an edge along (x, z) is towards (-z, x). */
export const EDGE = {
  /** x, y and z. */
  start: 0,
  /** The polygon beyond the whole edge, or `NO_POLYGON` for a wall. */
  neighbor: 3,
  words: 4,
} as const;

/**
 * The triangles of a polygon that is not planar, in a square grid over its bounds. Offsets count from the start of
 * the block.
 */
export const HEIGHTS = {
  /** Cells along a side. */
  side: 0,
  /** The grid's least x and z, from the polygon's centre. */
  corner: 1,
  /** Cells per metre of x and of z. */
  scale: 3,
  /** An offset for each cell, and one more. From each to the next lie the offsets of the cell's triangles. */
  cells: 5,
} as const;

/** Each field is a linear function: its rate along x, its rate along z, and its value at the polygon's centre. */
export const TRIANGLE = {
  /** Two of the barycentric coordinates. */
  u: 0,
  v: 3,
  height: 6,
  words: 9,
} as const;
