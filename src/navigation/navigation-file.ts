// A baked level as bytes. Version 1 is little-endian, and must open in every later release:
//
//   header     8 × u32: "PHXN", version, checksum of all after it, the file's bytes, vertices, triangles, tiles, 0
//   numbers    9 × f64: the origin's xyz, and then the settings in the order of STORED_SETTINGS
//   level      f32 xyz for each vertex, and then 3 × u32 for each triangle. Obstacles need them.
//   each tile  3 × u32: column, row, polygons. Then for each polygon
//              3 × u32: corners, vertices, triangles; f32 xyz for each vertex; 4 × u16 for each triangle
//
// Positions are in level space. The grid of tiles follows from the level and the settings, as `createLevel` lays it out.
import type { NavMesh, NavMeshTile } from 'navcat';
import { invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Sliced } from '../common/sliced.js';
import { createLevel, type Level } from './level.js';
import { linkTile } from './link-tile.js';
import { readSettings, type NavigationSettings } from './settings.js';
import { createEmptyMesh, createTile, MAX_CORNERS, polygonOf, tileCoordinate, type Polygon } from './tile.js';

const OPERATION = 'loadNavigation';
const MAGIC = 0x4e584850;
const VERSION = 1;
/** In words. */
const HEADER = {
  magic: 0,
  version: 1,
  checksum: 2,
  bytes: 3,
  vertices: 4,
  triangles: 5,
  tiles: 6,
  words: 8,
} as const;
const STORED_SETTINGS = [
  'agentRadius',
  'agentHeight',
  'maxStep',
  'maxSlope',
  'cellSize',
  'maxHeightError',
] as const;
const NUMBER_WORDS = 2 * (3 + STORED_SETTINGS.length);
/** Words between pauses. */
const BATCH = 1 << 16;

function damaged(why: string, cause?: unknown): PhalanxError {
  return new PhalanxError(
    'invalid-file',
    `${OPERATION}: the file is damaged: ${why}. Bake the level again.`,
    { cause },
  );
}

/** Each step can be undone, so a change in any one word changes the result. */
function hashWords(hash: number, words: Uint32Array): number {
  for (let at = 0; at < words.length; at++) {
    hash = Math.imul(hash ^ words[at], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash >>> 0;
}

export function writeNavigation(level: Level, tiles: readonly NavMeshTile[]): Uint8Array<ArrayBuffer> {
  const { origin, settings, positions, indices } = level;
  const tileWords = (tile: NavMeshTile): number =>
    tile.polys.reduce((sum, poly) => sum + 3 + 3 * poly.vertices.length, 3) +
    tile.detailVertices.length +
    tile.detailTriangles.length / 2;
  let at = HEADER.words + NUMBER_WORDS + positions.length + indices.length;
  const words = new Uint32Array(tiles.reduce((sum, tile) => sum + tileWords(tile), at));
  const [floats, halves] = [new Float32Array(words.buffer), new Uint16Array(words.buffer)];

  words.set([MAGIC, VERSION, 0, words.byteLength, positions.length / 3, indices.length / 3, tiles.length]);
  new Float64Array(words.buffer, HEADER.words * 4, NUMBER_WORDS / 2).set([
    ...origin,
    ...STORED_SETTINGS.map((name) => settings[name]),
  ]);
  floats.set(positions, HEADER.words + NUMBER_WORDS);
  words.set(indices, at - indices.length);
  for (const tile of tiles) {
    words.set([tile.tileX, tile.tileY, tile.polys.length], at);
    at += 3;
    for (let index = 0; index < tile.polys.length; index++) {
      const { cornerCount, vertices, triangles } = polygonOf(tile, index);
      words.set([cornerCount, vertices.length / 3, triangles.length / 4], at);
      floats.set(vertices, at + 3);
      halves.set(triangles, 2 * (at + 3 + vertices.length));
      at += 3 + vertices.length + triangles.length / 2;
    }
  }
  words[HEADER.checksum] = hashWords(0, words.subarray(HEADER.bytes));
  return new Uint8Array(words.buffer);
}

/** Hands out a file's words in order. */
class Reader {
  private at: number = HEADER.words;

  constructor(private readonly words: Uint32Array) {}

  get isAtEnd(): boolean {
    return this.at === this.words.length;
  }

  /** A copy of the next words. */
  take(count: number): ArrayBuffer {
    if (this.at + count > this.words.length) throw damaged('its counts exceed its length');
    return this.words.slice(this.at, (this.at += count)).buffer;
  }
}

export function* readNavigation(
  file: ArrayBufferLike | ArrayBufferView,
  report: (fraction: number) => void,
): Sliced<{ level: Level; navMesh: NavMesh }> {
  const words = yield* checkFile(file);
  const reader = new Reader(words);
  const level = yield* readLevel(reader, words[HEADER.vertices], words[HEADER.triangles]);
  const navMesh = createEmptyMesh(level);
  const { columns, rows } = level.tiles;
  const tileCount = words[HEADER.tiles];
  for (let count = 0, last = -1; count < tileCount; count++) {
    const [tileX, tileY, polygonCount] = new Uint32Array(reader.take(3));
    if (tileX >= columns || tileY >= rows || tileY * columns + tileX <= last || polygonCount === 0)
      throw damaged('a tile is empty, repeated or outside the level');
    last = tileY * columns + tileX;
    const polygons: Polygon[] = [];
    while (polygons.length < polygonCount) {
      polygons.push(readPolygon(reader, level, tileX, tileY));
      yield;
    }
    linkTile(navMesh, createTile(level, tileX, tileY, polygons));
    report((count + 1) / (tileCount + 1));
  }
  if (tileCount === 0 || !reader.isAtEnd) throw damaged('its counts do not match its length');
  return { level, navMesh };
}

function* checkFile(file: ArrayBufferLike | ArrayBufferView): Sliced<Uint32Array> {
  if (!ArrayBuffer.isView(file) && typeof file?.byteLength !== 'number')
    throw invalidArgument(OPERATION, 'the file', 'the bytes from navigation.save()', file);
  const given = ArrayBuffer.isView(file)
    ? new Uint8Array(file.buffer, file.byteOffset, file.byteLength)
    : new Uint8Array(file);
  const bytes = given.byteOffset % 4 === 0 ? given : given.slice();
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  if (words[HEADER.magic] !== MAGIC)
    throw new PhalanxError(
      'invalid-file',
      `${OPERATION}: these bytes are not a baked level. Pass what navigation.save() returned.`,
    );
  if (words[HEADER.version] > VERSION) {
    throw new PhalanxError(
      'invalid-file',
      `${OPERATION}: the file has version ${words[HEADER.version]}, and this release reads version ${VERSION}. Update Phalanx.`,
    );
  }
  if (words.length < HEADER.words || words[HEADER.version] < 1) throw damaged('its header is incomplete');
  if (words[HEADER.bytes] !== bytes.length)
    throw damaged(`it has ${bytes.length} bytes, and should have ${words[HEADER.bytes]}`);
  let hash = 0;
  for (let at: number = HEADER.bytes; at < words.length; at += BATCH) {
    hash = hashWords(hash, words.subarray(at, at + BATCH));
    yield;
  }
  if (hash !== words[HEADER.checksum]) throw damaged('its checksum is wrong');
  return words;
}

function* readLevel(reader: Reader, vertices: number, triangles: number): Sliced<Level> {
  const [x, y, z, ...values] = new Float64Array(reader.take(NUMBER_WORDS));
  if (![x, y, z].every(Number.isInteger)) throw damaged('its origin is not whole');
  let settings: NavigationSettings;
  try {
    settings = readSettings(
      OPERATION,
      Object.fromEntries(STORED_SETTINGS.map((name, index) => [name, values[index]])),
    );
  } catch (cause) {
    throw damaged('a setting is out of range', cause);
  }
  const positions = new Float32Array(reader.take(3 * vertices));
  yield;
  const indices = new Uint32Array(reader.take(3 * triangles));
  for (let at = 0; at < Math.max(positions.length, indices.length); at += BATCH) {
    yield;
    if (!positions.subarray(at, at + BATCH).every(Number.isFinite)) throw damaged('a position is not finite');
    if (indices.subarray(at, at + BATCH).some((index) => index >= vertices))
      throw damaged('a triangle has no vertex');
  }
  if (triangles === 0) throw damaged('it has no triangles');
  return yield* createLevel(OPERATION, { origin: [x, y, z], positions, indices }, settings);
}

function readPolygon(reader: Reader, level: Level, tileX: number, tileY: number): Polygon {
  const [cornerCount, vertexCount, triangleCount] = new Uint32Array(reader.take(3));
  const vertices = Array.from(new Float32Array(reader.take(3 * vertexCount)));
  const triangles = Array.from(new Uint16Array(reader.take(2 * triangleCount)));
  const isWithin = (value: number, axis: 'minX' | 'minZ', tile: number): boolean =>
    value >= tileCoordinate(level, axis, tile, 0) && value <= tileCoordinate(level, axis, tile, 1);
  const isInTile = (value: number, at: number): boolean =>
    at % 3 === 1
      ? Number.isFinite(value)
      : at % 3 === 0
        ? isWithin(value, 'minX', tileX)
        : isWithin(value, 'minZ', tileY);
  if (cornerCount < 3 || cornerCount > Math.min(MAX_CORNERS, vertexCount) || triangleCount === 0)
    throw damaged('a polygon has the wrong number of corners or triangles');
  if (!vertices.every(isInTile)) throw damaged('a polygon is outside its tile');
  if (triangles.some((value, at) => at % 4 < 3 && value >= vertexCount))
    throw damaged('a polygon lacks a vertex');
  return { cornerCount, vertices, triangles };
}
