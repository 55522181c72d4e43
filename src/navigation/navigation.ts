import type { NavMesh, NavMeshTile } from 'navcat';

/** @internal One tile of a commit. The links of the four tiles beside it have changed too. */
export interface TileChange {
  readonly tileX: number;
  /** The tile's row along z, which navcat calls y. */
  readonly tileY: number;
  /** The node indices of the polygons that the tile had. New polygons of the same commit may have reused them. */
  readonly removedPolygons: readonly number[];
  /** The tile as it is now, or undefined if nothing in it is walkable. */
  readonly tile: NavMeshTile | undefined;
}

/** Where agents can walk in a level. */
export class Navigation {
  /** @internal Counts the commits. */
  revision = 0;
  readonly #listeners = new Set<(changes: readonly TileChange[]) => void>();

  /** @internal */
  constructor(
    /** @internal In level space, which is world space less `origin`. */
    readonly navMesh: NavMesh,
    /** @internal In whole metres. */
    readonly origin: readonly [number, number, number],
    readonly agentRadius: number,
    readonly agentHeight: number,
  ) {}

  /** Whether the mesh shows every change so far. */
  get isSettled(): boolean {
    return true;
  }

  /** Resolves when the mesh shows every change so far. */
  async settled(): Promise<void> {}

  /** @internal Works on pending rebuilds for about this long. */
  work(milliseconds: number): void {
    void milliseconds;
  }

  /** @internal Calls the listener after each commit. Returns a function that removes it. */
  watch(listener: (changes: readonly TileChange[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
