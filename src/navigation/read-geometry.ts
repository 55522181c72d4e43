// Checks a user's triangles, and copies them into level space.
import { invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Sliced } from '../common/sliced.js';
import { MAX_TILES_ACROSS, MAX_TRIANGLES, type LevelMesh } from './level.js';

/** Triangles in world space, with y up. They may be wound either way. */
export interface LevelGeometry {
  /** xyz for each vertex. */
  positions: ArrayLike<number>;
  /** Three vertices for each triangle. Default: the vertices in order. */
  indices?: ArrayLike<number>;
}

const OPERATION = 'createNavigation';
/** Beyond this, a double no longer holds a position to a hundredth of a millimetre. */
const MAX_COORDINATE = 1e10;
/** Vertices between pauses. */
const BATCH = 4096;

const cornerCount = ({ positions, indices }: LevelGeometry): number =>
  indices?.length ?? positions.length / 3;

/** Only vertices that a triangle uses are read. */
export function* readGeometry(
  level: LevelGeometry | readonly LevelGeometry[],
  tileSize: number,
): Sliced<LevelMesh> {
  const isList = Array.isArray(level);
  const parts: readonly LevelGeometry[] = isList ? level : [level];
  const names = parts.map((_, index) => (isList ? `level[${index}]` : 'level'));
  parts.forEach((part, index) => checkLengths(part, names[index]));
  const corners = parts.reduce((sum, part) => sum + cornerCount(part), 0);
  if (corners === 0) throw new PhalanxError('invalid-argument', `${OPERATION}: the level has no triangles.`);
  if (corners > 3 * MAX_TRIANGLES) {
    throw new PhalanxError(
      'limit-exceeded',
      `${OPERATION}: the level has ${corners / 3} triangles, and the limit is ${MAX_TRIANGLES}. Pass its collision meshes.`,
    );
  }

  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (const [index, part] of parts.entries()) yield* checkAndMeasure(part, names[index], min, max);
  checkExtent(min, max, tileSize);
  const origin = [Math.floor(min[0]) + 0, Math.floor(min[1]) + 0, Math.floor(min[2]) + 0] as const;
  return { origin, ...(yield* weld(parts, corners, origin)) };
}

function checkLengths(part: LevelGeometry, name: string): void {
  if (typeof part !== 'object' || part === null || !('positions' in part))
    throw invalidArgument(OPERATION, name, '{ positions, indices }, such as levelFromThree returns', part);
  const { positions, indices } = part;
  const isMultiple = (list: ArrayLike<number>, of: number): boolean =>
    typeof list === 'object' && list?.length % of === 0;
  if (!isMultiple(positions, 3))
    throw invalidArgument(OPERATION, `${name}.positions`, 'three numbers for each vertex', positions);
  if (indices === undefined && !isMultiple(positions, 9))
    throw invalidArgument(
      OPERATION,
      `${name}.positions`,
      'whole triangles, as there are no indices',
      positions,
    );
  if (indices !== undefined && !isMultiple(indices, 3))
    throw invalidArgument(OPERATION, `${name}.indices`, 'three numbers for each triangle', indices);
}

function* checkAndMeasure(part: LevelGeometry, name: string, min: number[], max: number[]): Sliced<void> {
  const { positions, indices } = part;
  const vertices = positions.length / 3;
  for (let corner = 0, count = cornerCount(part); corner < count; corner++) {
    if (corner % BATCH === 0) yield;
    const vertex = indices ? indices[corner] : corner;
    if (!Number.isInteger(vertex) || vertex < 0 || vertex >= vertices)
      throw invalidArgument(
        OPERATION,
        `${name}.indices[${corner}]`,
        `one of the ${vertices} vertices`,
        vertex,
      );
    for (let axis = 0; axis < 3; axis++) {
      const value = positions[vertex * 3 + axis];
      if (typeof value !== 'number' || !(Math.abs(value) <= MAX_COORDINATE)) {
        const expected = `a finite number within ${MAX_COORDINATE} of 0`;
        throw invalidArgument(OPERATION, `${name}.positions[${vertex * 3 + axis}]`, expected, value);
      }
      if (value < min[axis]) min[axis] = value;
      if (value > max[axis]) max[axis] = value;
    }
  }
}

function checkExtent(min: number[], max: number[], tileSize: number): void {
  const limit = Math.round(MAX_TILES_ACROSS * tileSize);
  const axis = [0, 1, 2].find((axis) => max[axis] - min[axis] > limit);
  if (axis === undefined) return;
  throw new PhalanxError(
    'limit-exceeded',
    `${OPERATION}: the level runs from ${min[axis]} to ${max[axis]} along ${'xyz'[axis]}, and may be at most ${limit} across. ` +
      'Leave out the sky and distant scenery. If the level is not in metres, give agentRadius in its units.',
  );
}

/** Gives vertices at the same place the same index, so that triangles that share an edge can be found. */
function* weld(
  parts: readonly LevelGeometry[],
  corners: number,
  origin: readonly number[],
): Sliced<Omit<LevelMesh, 'origin'>> {
  const most = parts.reduce((sum, part) => sum + Math.min(part.positions.length / 3, cornerCount(part)), 0);
  const welded = new Float32Array((most + 1) * 3);
  const bits = new Int32Array(welded.buffer);
  const weldedIndices = new Uint32Array(corners);
  /** A hash table of 1 + a vertex, which is at most half full. */
  const table = new Uint32Array(2 ** (33 - Math.clz32(most)));
  const shift = Math.clz32(table.length) + 1;
  let vertices = 0;
  let written = 0;
  for (const part of parts) {
    const { positions, indices } = part;
    for (let corner = 0, count = cornerCount(part); corner < count; corner++) {
      if (written % BATCH === 0) yield;
      const from = (indices ? indices[corner] : corner) * 3;
      const at = vertices * 3;
      let hash = 0;
      for (let axis = 0; axis < 3; axis++) {
        welded[at + axis] = positions[from + axis] - origin[axis] + 0;
        hash = Math.imul(hash ^ (hash >>> 15) ^ bits[at + axis], 0x9e3779b1);
      }
      let slot = hash >>> shift;
      for (; table[slot] > 0; slot = (slot + 1) % table.length) {
        const other = (table[slot] - 1) * 3;
        if (bits[other] === bits[at] && bits[other + 1] === bits[at + 1] && bits[other + 2] === bits[at + 2])
          break;
      }
      table[slot] ||= ++vertices;
      weldedIndices[written++] = table[slot] - 1;
    }
  }
  return { positions: welded.slice(0, vertices * 3), indices: weldedIndices };
}
