import { cached } from '../../common/cached.js';
import { grown } from '../../common/grow.js';
import type { Sliced } from '../../common/sliced.js';
import type { PolygonTable } from '../surface/polygon-table.js';
import { FieldSearch } from './field-search.js';
import { Field } from './field.js';
import { ENTRY } from './layout.js';
import { contains, distanceToBounds, inset, length, nearestInPolygon, overlaps } from './polygon-geometry.js';
import type { Bounds, MeshPoint } from './polygon-geometry.js';
import type { VertexTable } from './vertex-table.js';

/** The side of a cell of level 0, in metres. */
const FIRST_CELL = 4;
/** A cell is this many times as wide as one of the level below. */
const CELL_RATIO = 4;
/** A field reaches this many of its cells' sides. Its parent's source then lies in nearly the same direction as its own. */
const REACH_CELLS = 6;
/** The same once a quarter of the memory is in use. */
const SHORT_REACH_CELLS = 3;
/** A field for one goal covers this many vertices before it hands over to a parent. */
const EXACT_VERTICES = 16_384;
/** One update's goals get exact fields if those have no more vertices than this in all, or are this few. */
const EXACT_VERTICES_PER_UPDATE = 65_536;
const MIN_EXACT_GOALS = 16;
const EXACT = -1;

const MEBIBYTE = 2 ** 20 / 4;
/** The most words of all fields, and of those that serve one goal each. */
const MAX_WORDS = 64 * MEBIBYTE;
const MAX_EXACT_WORDS = 4 * MEBIBYTE;
/** More than the fields take when there is a goal in every cell. */
const WORDS_PER_VERTEX = 1500;
/** Unused fields are not collected before this many words have been added. */
const MIN_GARBAGE_WORDS = MEBIBYTE;

const FIELDS_PER_SLICE = 256;

const cellSide = (level: number): number => FIRST_CELL * CELL_RATIO ** level;

/**
 * Builds, shares and frees the fields that lead to goals.
 *
 * A field over the whole mesh for each of 10,000 goals would be too slow and too large. So goals in one cell share a field
 * that reaches only a few cells far. Beyond that, agents follow its *parent*, which all goals of a larger cell share, and
 * so on up to a field that covers the island. A few goals each get an *exact* field, whose source is the goal itself.
 */
export class Fields {
  readonly search: FieldSearch;
  readonly byAddress = new Map<number, Field>();
  /** The fields of a cell, by a hash of it. Each floor, and each side of a wall, has its own. */
  private readonly byCell = new Map<number, Field[]>();
  private readonly table: PolygonTable;
  private words = 0;
  private exactWords = 0;
  private addedWords = 0;
  private collections = 0;
  private entryOfVertex = new Uint32Array(0);

  /** @param onFull Called when a field does not fit. */
  constructor(
    private readonly mesh: VertexTable,
    private readonly onFull: () => void,
    private readonly maxWords = MAX_WORDS,
  ) {
    this.table = mesh.table;
    this.search = new FieldSearch(mesh);
  }

  get maxExactGoals(): number {
    return Math.max(EXACT_VERTICES_PER_UPDATE / Math.max(this.mesh.limit, 1), MIN_EXACT_GOALS);
  }

  get needsCollecting(): boolean {
    return this.addedWords > Math.max(MIN_GARBAGE_WORDS, Math.min(this.words / 2, this.maxWords / 16));
  }

  /** Call while loading. Growing a large array later would hold up a frame, and unwritten pages cost no memory. */
  reserve(): void {
    this.mesh.heap.reserve(Math.min(this.mesh.limit * WORDS_PER_VERTEX, 1.5 * this.maxWords));
  }

  /** A field that leads into the goal's polygon. With `isExact`, it leads to the goal itself, if memory allows. */
  *toward(goal: MeshPoint, isExact: boolean): Sliced<Field> {
    const { table } = this;
    const { polygon } = goal;
    let field: Field | undefined;
    if (isExact) {
      const { x, z } = inset(table, goal);
      field = this.fieldsAt(EXACT, goal).find(
        ({ sources: [source] }) => source.polygon === polygon && source.x === x && source.z === z,
      );
      if (this.exactWords < MAX_EXACT_WORDS) field ??= this.addShared(EXACT, goal, goal);
    }
    field ??= this.fieldsAt(0, goal).find(({ sources }) => sources[0].polygon === polygon);
    field ??= this.addShared(0, goal, nearestInPolygon(table, polygon, ...cellCenter(0, goal)));
    yield* this.update(field);
    return field;
  }

  /** A field of the caller's own, with no parent. It is retired when the mesh changes within its bounds. */
  *from(sources: readonly MeshPoint[], reach: number): Sliced<Field> {
    const { search } = this;
    const field = this.add(sources, Infinity);
    search.start(sources);
    yield* search.extend(reach);
    yield* this.store(field);
    return field;
  }

  /** A field that only leads to its parent, so that many agents can be sent elsewhere by one write. */
  addAlias(): Field {
    const field = this.add([], Infinity);
    field.isStale = false;
    return field;
  }

  /** Builds those of a field and its ancestors that are stale. */
  *update(first: Field): Sliced<void> {
    for (let field: Field | undefined = first; field && !field.isRetired; field = field.parent)
      if (field.isStale) yield* this.build(field);
  }

  stale(): Field[] {
    return [...this.byAddress.values()].filter(({ isStale, isRetired }) => isStale && !isRetired);
  }

  /** Whether a field that will not be built again is still in use. */
  hasRetired(): boolean {
    return [...this.byAddress.values()].some(({ isRetired }) => isRetired);
  }

  /** Marks the fields that changed tiles may have made wrong. */
  *invalidate(tiles: readonly Bounds[]): Sliced<void> {
    let count = 0;
    for (const field of this.byAddress.values()) {
      if (++count % FIELDS_PER_SLICE === 0) yield;
      if (field.isRetired || !tiles.some((tile) => overlaps(tile, field.bounds))) continue;
      field.isStale = true;
      field.setCurrent(false);
      // The index of a source's polygon may mean another polygon now.
      field.isRetired = field.level === Infinity || tiles.some((tile) => contains(tile, field.sources[0]));
    }
  }

  /** Frees every field that is neither kept by `keepAll` nor an ancestor of one that is. */
  *collect(keepAll: (keep: (field: Field) => void) => Sliced<void>): Sliced<void> {
    const mark = ++this.collections;
    yield* keepAll((first) => {
      for (let field: Field | undefined = first; field && field.mark !== mark; field = field.parent)
        field.mark = mark;
    });
    let count = 0;
    for (const field of this.byAddress.values()) {
      if (++count % FIELDS_PER_SLICE === 0) yield;
      if (field.mark === mark) continue;
      this.byAddress.delete(field.address);
      this.addWords(field, -field.words);
      field.free();
    }
    for (const [key, fields] of this.byCell) {
      if (++count % FIELDS_PER_SLICE === 0) yield;
      if (fields.every(({ isRetired }) => isRetired)) this.byCell.delete(key);
    }
    this.addedWords = 0;
  }

  private add(sources: readonly MeshPoint[], level: number): Field {
    const field = new Field(this.mesh.heap, sources, level);
    this.byAddress.set(field.address, field);
    this.addedWords += 16;
    return field;
  }

  private addShared(level: number, inCell: MeshPoint, source: MeshPoint): Field {
    const field = this.add([inset(this.table, source)], level);
    cached(this.byCell, cellKey(level, inCell), () => []).push(field);
    return field;
  }

  private fieldsAt(level: number, point: MeshPoint): readonly Field[] {
    const key = cellKey(level, point);
    let fields = this.byCell.get(key) ?? [];
    if (fields.some(({ isRetired }) => isRetired))
      this.byCell.set(key, (fields = fields.filter(({ isRetired }) => !isRetired)));
    return fields;
  }

  private *build(field: Field): Sliced<void> {
    const { search } = this;
    const reachCells = this.words < this.maxWords / 4 ? REACH_CELLS : SHORT_REACH_CELLS;
    const reach = reachCells * cellSide(Math.max(field.level, 0));
    search.start(field.sources);
    yield* search.extend(reach);
    if (field.level === EXACT) yield* search.extend(Infinity, EXACT_VERTICES);
    const parent = search.reach < Infinity ? yield* this.findParent(field) : undefined;
    yield* this.store(field);
    field.setParent(parent);
  }

  /** Finds a field of a larger cell whose source is a short walk from this one's, and extends the search over that source. */
  private *findParent({ sources: [source], level: ownLevel }: Field): Sliced<Field | undefined> {
    const { search, table } = this;
    let level = Math.max(ownLevel, 0) + 1;
    while (cellSide(level + 1) * 2 <= search.reach) level++;
    const isNear = (polygon: number): boolean => search.polygonDistances[polygon] <= 1.5 * cellSide(level);
    let parent = this.fieldsAt(level, source).find(({ sources }) => isNear(sources[0].polygon));
    if (!parent) {
      const [x, z] = cellCenter(level, source);
      let [nearest, least]: [MeshPoint | undefined, number] = [undefined, Infinity];
      for (let i = 0; i < search.polygonCount && isNear(search.polygons[i]); i++) {
        const record = table.record(search.polygons[i]);
        if (!record || distanceToBounds(table, record, x, z) >= least) continue;
        const point = nearestInPolygon(table, search.polygons[i], x, z);
        if (length(point.x - x, point.z - z) < least)
          [nearest, least] = [point, length(point.x - x, point.z - z)];
      }
      if (!nearest) return undefined;
      parent = this.addShared(level, source, nearest);
    }
    // An agent that follows the parent to its very end must be covered by then.
    const reach = search.distanceAt(parent.sources[0]) + 1;
    if (reach < Infinity) yield* search.extend(reach);
    return search.reach < Infinity ? parent : undefined;
  }

  private *store(field: Field): Sliced<void> {
    const { search, mesh } = this;
    field.isStale = false;
    if (this.words - field.words + search.vertexCount * ENTRY.words > this.maxWords) return this.onFull();
    const old = field.words;
    this.entryOfVertex = grown(this.entryOfVertex, mesh.limit);
    yield* field.store(search, mesh, this.entryOfVertex);
    field.setCurrent(true);
    this.addWords(field, field.words - old);
  }

  private addWords({ level }: Field, words: number): void {
    this.words += words;
    this.addedWords += Math.max(words, 0);
    if (level === EXACT) this.exactWords += words;
  }
}

/** Exact for cells up to two million sides from the origin. */
function cellKey(level: number, { x, z }: MeshPoint): number {
  const side = cellSide(level);
  return (Math.floor(x / side) * 2 ** 22 + Math.floor(z / side)) * 32 + level;
}

function cellCenter(level: number, { x, z }: MeshPoint): [x: number, z: number] {
  const side = cellSide(level);
  return [(Math.floor(x / side) + 0.5) * side, (Math.floor(z / side) + 0.5) * side];
}
