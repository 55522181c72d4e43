import type { NavMesh } from 'navcat';
import { checkBoolean } from '../common/check.js';
import type { Level } from './level.js';
import { Door, Obstacle, readShape, type DoorOptions, type ObstacleOptions } from './obstacle.js';
import { Rebuilds, type TileChange } from './rebuilds.js';

export type { TileChange };

/** Where agents can walk in a level. It needs no engine, and any number of `Agents` can share it. */
export class Navigation {
  /** How far the mesh keeps from walls and ledges. */
  readonly agentRadius: number;
  /** The headroom that every floor of the mesh has. */
  readonly agentHeight: number;
  /** @internal In whole units. */
  readonly origin: readonly [number, number, number];
  readonly #level: Level;
  readonly #rebuilds: Rebuilds;

  /** @internal */
  constructor(
    level: Level,
    /** @internal In level space, which is world space less `origin`. */
    readonly navMesh: NavMesh,
  ) {
    this.agentRadius = level.settings.agentRadius;
    this.agentHeight = level.settings.agentHeight;
    this.origin = level.origin;
    this.#level = level;
    this.#rebuilds = new Rebuilds(level, navMesh);
  }

  /** Counts the changes that have reached the mesh. Draw the mesh again when it differs. */
  get revision(): number {
    return this.#rebuilds.revision;
  }

  /** Whether the mesh shows every obstacle and door as it is now. */
  get isSettled(): boolean {
    return this.#rebuilds.isSettled;
  }

  /** Resolves when the mesh shows every obstacle and door as it is now. `engine.sync()` waits for this too. */
  settled(): Promise<void> {
    return this.#rebuilds.settled();
  }

  /**
   * Adds a box or a cylinder that agents walk round.
   *
   * @example
   * const cart = navigation.addObstacle({ position: [4, 0, 2], size: [1.5, 1.2, 3], yaw: 0.4 });
   * cart.move({ position: [6, 0, 2] });
   */
  addObstacle(options: ObstacleOptions): Obstacle {
    return new Obstacle(this.#rebuilds, this.origin, readShape('addObstacle', options, [], this), true);
  }

  /** Adds an obstacle that can be opened. Bake the level without the door, and with its doorway. */
  addDoor(options: DoorOptions): Door {
    const shape = readShape('addDoor', options, ['open'], this);
    const { open = false } = options;
    return new Door(this.#rebuilds, this.origin, shape, !checkBoolean('addDoor', 'open', open));
  }

  /** @internal Works on pending rebuilds for about this long. */
  work(milliseconds: number): void {
    this.#rebuilds.work(milliseconds);
  }

  /** @internal Calls the listener after each commit. Returns a function that removes it. */
  watch(listener: (changes: readonly TileChange[]) => void): () => void {
    const { listeners } = this.#rebuilds;
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
}
