// The words of the routes' buffer, which shaders/agents/routes/table.wgsl reads too. An *address* is the index of a word,
// and 0 stands for none. Lengths are in metres, in level space, and are measured from above.

/** The start of the buffer. */
export const ROUTES = {
  /** The address of a word for each polygon index. It is the address of the index of each edge's first vertex. */
  polygons: 0,
  /** The address of a `VERTEX` for each vertex index. */
  vertices: 1,
  /** A float: how far the mesh keeps from walls. */
  agentRadius: 2,
  words: 3,
} as const;

/** A point where polygons meet. It is a *corner* if walls meet there and jut into the mesh, so that paths bend round it. */
export const VERTEX = {
  /** x, y and z. */
  position: 0,
  /** x and z of a corner's unit bisector, which points away from its walls. Zero for other vertices. */
  outward: 3,
  /** How far from a corner a crowd may pass it. */
  clearance: 5,
  words: 6,
} as const;

/**
 * The shortest ways to a few *sources*, from the vertices within `reach` of them. A field keeps its address when it is
 * built again.
 */
export const FIELD = {
  /** The address of `entryCount` entries in order of vertex index, and then `sourceCount` of `SOURCE`. */
  entries: 0,
  entryCount: 1,
  sourceCount: 2,
  /** A float. Longer ways may not be the shortest. */
  reach: 3,
  /** A float: the metres in one unit of an entry's distance. */
  distanceUnit: 4,
  /** The address of a field that reaches farther and leads into this one. */
  parent: 5,
  /** 1 if the field shows the mesh as it is. */
  isCurrent: 6,
  words: 7,
} as const;

/**
 * An entry's first word is its vertex, and its second is the index of the entry at which its way next bends. From
 * `entryCount` on, that index stands for a source. The low bits of the two words are the two halves of its distance.
 */
export const ENTRY = { words: 2, distanceBits: 10 } as const;
export const MAX_VERTICES = 2 ** (32 - ENTRY.distanceBits) - 2 ** 16;

export const SOURCE = {
  /** x, y and z. */
  position: 0,
  polygon: 3,
  words: 4,
} as const;
