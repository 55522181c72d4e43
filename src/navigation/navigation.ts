import { getNodeRefIndex, type FindNearestPolyResult, type NavMesh } from 'navcat';
import { checkBoolean, checkInteger, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { readVector, type Vector3Input } from '../common/vectors.js';
import { debugMesh, type NavigationMesh } from './debug-mesh.js';
import type { Level } from './level.js';
import { writeNavigation } from './navigation-file.js';
import { Door, Obstacle, readShape, type DoorOptions, type ObstacleOptions } from './obstacle.js';
import { findCorners, heightsAt, nearestPoint, type Point } from './queries.js';
import { Rebuilds, type TileChange } from './rebuilds.js';
import { Sampler } from './sampler.js';

export type { TileChange };

/** A way from one point of the mesh to another. */
export interface NavigationPath {
  /** The start, each corner, and the end, in world space. */
  readonly points: [number, number, number][];
  /** False if the goal cannot be reached. The path then ends near it. */
  readonly isComplete: boolean;
}

export interface RandomPointsOptions {
  /** Returns numbers from 0 up to 1. Default `Math.random`. */
  random?: () => number;
}

const MAX_RANDOM_POINTS = 1 << 24;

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
  /** One for each island that has been asked about since the last commit. */
  #samplers: Sampler[] = [];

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
    this.watch(() => (this.#samplers = []));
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

  /** The point of the mesh that is nearest to a world position, or undefined if none is within `maxDistance`. */
  nearestPoint(position: Vector3Input, maxDistance = Infinity): [number, number, number] | undefined {
    if (maxDistance !== Infinity) checkNumber('nearestPoint', 'maxDistance', maxDistance, 0);
    const point = this.#toLevel('nearestPoint', 'position', position);
    const nearest = nearestPoint(this.navMesh, this.#level, point, maxDistance);
    return nearest && this.#toWorld(nearest.position);
  }

  /**
   * The height of the mesh at a world x and z, or undefined where agents cannot stand.
   *
   * @param nearY Chooses the nearest of several floors. Default: the highest.
   */
  heightAt(x: number, z: number, nearY?: number): number | undefined {
    const [originX, originY, originZ] = this.origin;
    const heights = heightsAt(
      this.navMesh,
      checkNumber('heightAt', 'x', x) - originX,
      checkNumber('heightAt', 'z', z) - originZ,
    );
    const y = nearY === undefined ? Math.max(...heights) : checkNumber('heightAt', 'nearY', nearY) - originY;
    heights.sort((a, b) => Math.abs(a - y) - Math.abs(b - y));
    return heights.length > 0 ? heights[0] + originY : undefined;
  }

  /**
   * A path between the points of the mesh that are nearest to two world positions. It is found at once, so it suits a
   * hero or a check, and not a crowd: agents find their own way.
   */
  findPath(from: Vector3Input, to: Vector3Input): NavigationPath {
    const [start, end] = [this.#locate('findPath', 'from', from), this.#locate('findPath', 'to', to)];
    const { corners, isComplete } = findCorners(this.navMesh, start, end);
    return { points: corners.map((corner) => this.#toWorld(corner)), isComplete };
  }

  /**
   * World xyz of points that are spread evenly over all that can be walked to from `from`.
   *
   * @example
   * walkers.moveTo(ids, navigation.randomPoints(gate, ids.length));
   */
  randomPoints(
    from: Vector3Input,
    count: number,
    options: RandomPointsOptions = {},
  ): Float64Array<ArrayBuffer> {
    const operation = 'randomPoints';
    checkOptions(operation, options, ['random']);
    const { random = Math.random } = options;
    if (typeof random !== 'function') throw invalidArgument(operation, 'random', 'a function', random);
    const points = new Float64Array(3 * checkInteger(operation, 'count', count, 0, MAX_RANDOM_POINTS));
    const sampler = this.#samplerOf(getNodeRefIndex(this.#locate(operation, 'from', from).nodeRef));
    const checkedRandom = (): number => checkNumber(operation, 'what random returns', random(), 0, 1);
    for (let at = 0; at < points.length; at += 3)
      points.set(this.#toWorld(sampler.sample(checkedRandom)), at);
    return points;
  }

  /** The mesh as it is now, as triangles and lines to draw. */
  debugMesh(): NavigationMesh {
    return debugMesh(this.navMesh, this.origin);
  }

  /** The level as it was baked, for `loadNavigation`. Obstacles and doors are not stored: add them again. */
  save(): Uint8Array<ArrayBuffer> {
    return writeNavigation(this.#level, this.#rebuilds.bakedTiles);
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

  #samplerOf(polygon: number): Sampler {
    let sampler = this.#samplers.find(({ polygons }) => polygons.has(polygon));
    if (!sampler) this.#samplers.push((sampler = new Sampler(this.navMesh, polygon)));
    return sampler;
  }

  #toLevel(operation: string, what: string, position: Vector3Input): Point {
    const world = readVector(operation, what, position, 'vector3');
    return [world[0] - this.origin[0], world[1] - this.origin[1], world[2] - this.origin[2]];
  }

  #toWorld([x, y, z]: Point): Point {
    return [x + this.origin[0], y + this.origin[1], z + this.origin[2]];
  }

  #locate(operation: string, what: string, position: Vector3Input): FindNearestPolyResult {
    const nearest = nearestPoint(
      this.navMesh,
      this.#level,
      this.#toLevel(operation, what, position),
      Infinity,
    );
    if (nearest) return nearest;
    throw new PhalanxError('invalid-state', `${operation}: obstacles cover the whole level. Remove one.`);
  }
}
