import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { readVector, type Vector3Input } from '../common/vectors.js';
import type { Rebuilds } from './rebuilds.js';
import type { Shape } from './shape.js';

/** Where an obstacle stands. */
export interface ObstaclePlacement {
  /** The middle of its base, in world space. */
  position: Vector3Input;
  /** Radians about +Y. Default 0. */
  yaw?: number;
}

export interface BoxObstacleOptions extends ObstaclePlacement {
  /** Its whole width, height and depth, along its own x, y and z. */
  size: Vector3Input;
}

export interface CylinderObstacleOptions extends ObstaclePlacement {
  radius: number;
  /** Default: the navigation's `agentHeight`. */
  height?: number;
}

export type ObstacleOptions = BoxObstacleOptions | CylinderObstacleOptions;

export type DoorOptions = ObstacleOptions & {
  /** Default false. */
  open?: boolean;
};

/** Far more than any level, and small enough that a shape's corners keep their precision. */
const MAX_SIZE = 1e7;

function readPosition(operation: string, position: Vector3Input, origin: readonly number[]): number[] {
  return Array.from(
    readVector(operation, 'position', position, 'vector3'),
    (value, axis) => value - origin[axis],
  );
}

export function readShape(
  operation: string,
  options: ObstacleOptions,
  otherOptions: readonly string[],
  { origin, agentHeight }: { readonly origin: readonly number[]; readonly agentHeight: number },
): Shape {
  checkOptions(operation, options, ['position', 'yaw', 'size', 'radius', 'height', ...otherOptions]);
  const { position, yaw = 0, size, radius, height } = options as BoxObstacleOptions & CylinderObstacleOptions;
  const isCylinder = size === undefined;
  if (isCylinder ? radius === undefined : (radius ?? height) !== undefined)
    throw new PhalanxError(
      'invalid-argument',
      `${operation}: give either size, for a box, or radius and height, for a cylinder.`,
    );
  const length = (what: string, value: number): number => checkNumber(operation, what, value, 0, MAX_SIZE);
  return {
    position: readPosition(operation, position, origin),
    yaw: checkNumber(operation, 'yaw', yaw),
    size: isCylinder
      ? [2 * length('radius', radius), length('height', height ?? agentHeight), 2 * radius]
      : Array.from(readVector(operation, 'size', size, 'vector3'), (value, axis) =>
          length(`size[${axis}]`, value),
        ),
    isCylinder,
  };
}

/** Something that agents walk round. A change reaches the mesh a few frames later: see `Navigation.settled`. */
export class Obstacle {
  #shape: Shape;
  /** What the mesh has been told to leave free. */
  #blocked: Shape | undefined = undefined;
  #isRemoved = false;
  readonly #rebuilds: Rebuilds;
  readonly #origin: readonly number[];

  /** @internal */
  constructor(rebuilds: Rebuilds, origin: readonly number[], shape: Shape, isBlocking: boolean) {
    this.#rebuilds = rebuilds;
    this.#origin = origin;
    this.#shape = shape;
    this.setBlocking('addObstacle', isBlocking);
  }

  /** Whatever is left out stays as it is. */
  move(placement: Partial<ObstaclePlacement>): void {
    const operation = 'Obstacle.move';
    if (Array.isArray(placement))
      throw invalidArgument(operation, 'the placement', '{ position, yaw }', placement);
    checkOptions(operation, placement, ['position', 'yaw']);
    const old = this.#shape;
    const { position: given, yaw = old.yaw } = placement;
    const position = given === undefined ? old.position : readPosition(operation, given, this.#origin);
    const isTurned = checkNumber(operation, 'yaw', yaw) !== old.yaw;
    if (isTurned || position.some((value, axis) => value !== old.position[axis]))
      this.#shape = { ...old, position, yaw };
    this.setBlocking(operation, this.isBlocking);
  }

  /** Takes it away for good. A second call does nothing. */
  remove(): void {
    if (!this.#isRemoved) this.setBlocking('Obstacle.remove', false);
    this.#isRemoved = true;
  }

  /** @internal */
  protected get isBlocking(): boolean {
    return this.#blocked !== undefined;
  }

  /** @internal */
  protected setBlocking(operation: string, isBlocking: boolean): void {
    if (this.#isRemoved)
      throw new PhalanxError('invalid-state', `${operation}: it has been removed. Add a new one.`);
    const before = this.#blocked;
    this.#blocked = isBlocking ? this.#shape : undefined;
    if (this.#blocked !== before) this.#rebuilds.change(this, before, this.#blocked);
  }
}

/** An obstacle that blocks only while it is closed. After its first closing, opening and closing it need no bake. */
export class Door extends Obstacle {
  get isOpen(): boolean {
    return !this.isBlocking;
  }

  open(): void {
    this.setBlocking('Door.open', false);
  }

  close(): void {
    this.setBlocking('Door.close', true);
  }
}
