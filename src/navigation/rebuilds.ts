import { getTileAt, removeTile, type NavMesh, type NavMeshTile } from 'navcat';
import type { Sliced } from '../common/sliced.js';
import { nextTask } from '../common/time-slicer.js';
import { rebakeTile } from './bake/rebake-tile.js';
import type { Level } from './level.js';
import { linkTile } from './link-tile.js';
import { borderCells } from './settings.js';
import { footprint, type Shape } from './shape.js';

/** One tile of a commit. The links of the four tiles beside it have changed too. */
export interface TileChange {
  readonly tileX: number;
  /** The tile's row along z, which navcat calls y. */
  readonly tileY: number;
  /** The node indices of the polygons that the tile had. New polygons of the same commit may have reused them. */
  readonly removedPolygons: readonly number[];
  /** The tile as it is now, or undefined if nothing in it is walkable. */
  readonly tile: NavMeshTile | undefined;
}

/** A tile as it is with one set of obstacles. */
interface Version {
  readonly shapes: readonly Shape[];
  readonly tile: NavMeshTile | undefined;
}

interface TileState {
  /** Without obstacles. */
  readonly baked: NavMeshTile;
  readonly shapes: Set<Shape>;
  /** The most recently used first. With these a door opens and closes without a bake. */
  versions: Version[];
  isDirty: boolean;
}

/** A commit takes no further change once it has this many tiles, since it cannot pause. */
const COMMIT_TILES = 4;
const KEPT_VERSIONS = 8;
/** A slice ends at the first pause after this many milliseconds. The longest step adds about two. */
const SLICE_MS = 0.5;

/** Keeps a mesh up to date with its obstacles, by baking the tiles that they touch again. */
export class Rebuilds {
  revision = 0;
  readonly listeners = new Set<(changes: readonly TileChange[]) => void>();
  /** By row and column. A tile without a floor has none. */
  private readonly states: (TileState | undefined)[];
  /** The tiles that each obstacle has changed, from the oldest change on. */
  private readonly waiting = new Map<object, Set<TileState>>();
  private job: Sliced<void> | undefined = undefined;
  private background: Promise<void> | undefined = undefined;

  constructor(
    private readonly level: Level,
    private readonly navMesh: NavMesh,
  ) {
    const { columns, rows } = level.tiles;
    this.states = new Array<TileState | undefined>(columns * rows).fill(undefined);
    for (const baked of Object.values(navMesh.tiles))
      this.states[baked.tileY * columns + baked.tileX] = {
        baked,
        shapes: new Set(),
        versions: [],
        isDirty: false,
      };
  }

  get isSettled(): boolean {
    return !this.job && this.waiting.size === 0;
  }

  /** The tiles without any obstacle, row by row. */
  get bakedTiles(): NavMeshTile[] {
    return this.states.flatMap((state) => state?.baked ?? []);
  }

  /** Replaces what an obstacle blocks. */
  change(obstacle: object, before: Shape | undefined, after: Shape | undefined): void {
    const changed = this.waiting.get(obstacle) ?? new Set();
    const [left, entered] = [this.statesNear(before), this.statesNear(after)];
    for (const state of left) state.shapes.delete(before!);
    for (const state of entered) state.shapes.add(after!);
    for (const state of [...left, ...entered]) {
      state.isDirty = true;
      changed.add(state);
    }
    if (changed.size === 0) return;
    this.waiting.set(obstacle, changed);
    this.background ??= this.workInBackground();
  }

  async settled(): Promise<void> {
    while (!this.isSettled) await (this.background ??= this.workInBackground());
  }

  /** Works until the first pause after this long. */
  work(milliseconds: number): void {
    const end = performance.now() + milliseconds;
    while (!this.isSettled) {
      let isDone = true;
      try {
        isDone = (this.job ??= this.rebuild()).next().done!;
      } finally {
        if (isDone) this.job = undefined;
      }
      if (performance.now() >= end) return;
    }
  }

  private async workInBackground(): Promise<void> {
    try {
      do {
        await nextTask();
        this.work(SLICE_MS);
      } while (!this.isSettled);
    } finally {
      this.background = undefined;
    }
  }

  private statesNear(shape: Shape | undefined): TileState[] {
    if (!shape) return [];
    const { tiles, settings } = this.level;
    const corners = footprint(shape, 0, settings.cellSize);
    const margin = borderCells(settings) * settings.cellSize;
    const range = (axis: number, min: number, count: number): number[] => {
      const values = corners.filter((_, at) => at % 3 === axis);
      const first = Math.max(Math.floor((Math.min(...values) - margin - min) / tiles.size), 0);
      const last = Math.min(Math.floor((Math.max(...values) + margin - min) / tiles.size), count - 1);
      return Array.from({ length: last - first + 1 }, (_, step) => first + step);
    };
    const columns = range(0, tiles.minX, tiles.columns);
    return range(2, tiles.minZ, tiles.rows).flatMap((row) =>
      columns.flatMap((column) => this.states[row * tiles.columns + column] ?? []),
    );
  }

  /** Bakes the tiles of the oldest changes, as they are now, and commits them together. */
  private *rebuild(): Sliced<void> {
    const batch = new Map<TileState, Shape[]>();
    for (const [obstacle, states] of this.waiting) {
      if (batch.size >= COMMIT_TILES) break;
      this.waiting.delete(obstacle);
      for (const state of states) {
        if (state.isDirty) batch.set(state, [...state.shapes]);
        state.isDirty = false;
      }
    }
    const tiles = new Map<TileState, NavMeshTile | undefined>();
    for (const [state, shapes] of batch) tiles.set(state, yield* this.tileWith(state, shapes));
    yield;
    this.commit(tiles);
  }

  private *tileWith(state: TileState, shapes: readonly Shape[]): Sliced<NavMeshTile | undefined> {
    if (shapes.length === 0) return state.baked;
    const wanted = new Set(shapes);
    const version = state.versions.find(
      (old) => old.shapes.length === shapes.length && old.shapes.every((shape) => wanted.has(shape)),
    ) ?? { shapes, tile: yield* rebakeTile(this.level, state.baked, shapes) };
    state.versions = [version, ...state.versions.filter((old) => old !== version)].slice(0, KEPT_VERSIONS);
    return version.tile;
  }

  private commit(tiles: ReadonlyMap<TileState, NavMeshTile | undefined>): void {
    const { navMesh } = this;
    const changes: TileChange[] = [];
    for (const [{ baked }, tile] of tiles) {
      const { tileX, tileY } = baked;
      const old = getTileAt(navMesh, tileX, tileY, 0);
      if (old === tile) continue;
      changes.push({ tileX, tileY, removedPolygons: [...(old?.polyNodes ?? [])], tile });
      removeTile(navMesh, tileX, tileY, 0);
    }
    if (changes.length === 0) return;
    for (const { tile } of changes) if (tile) linkTile(navMesh, tile);
    this.revision++;
    for (const listener of this.listeners) listener(changes);
  }
}
