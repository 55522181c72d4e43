// In: a `locomotion` node's measured gaits. Out: the table from a velocity to clips, weights and a rate.
import type { Skeleton } from '../assets/skeleton.js';
import { DEGREE } from '../common/angles.js';
import { DEFAULT_TURN_RATE, type Steering } from '../control/movement/turning.js';
import type { LocomotionOptions, SmoothingOptions } from '../graph/graph.js';
import { graphError } from '../graph/graph-error.js';
import type { ClipInstance } from '../graph/runtime/clip-instance.js';
import { wrapAngle } from '../root-motion/joint-trace.js';
import { stanceOf } from '../root-motion/measure-gait.js';
import { ForwardRate } from './forward-rate.js';
import { measureGaits, type Gait, type GaitRequest } from './gait.js';

/** The gaits that go one way, slowest first. */
export interface Ray {
  /** Model space: a unit direction. */
  readonly x: number;
  readonly z: number;
  readonly gaits: readonly Gait[];
  /** Whether its gaits and those of the next ray add up to the velocities between the two. */
  joinsNext: boolean;
  /** Of the angle between the two rays' swings, as the hips see them. */
  swingCosine: number;
}

/** Gaits within this angle of a ray's first gait join that ray. */
export const RAY_WIDTH = 15 * DEGREE;
/** The widest angle between two rays that are blended. */
const MAX_SECTOR = 136 * DEGREE;
/** A ray this near to an axis is meant to lie on it. Then a character's yaw is exactly the heading of its velocity. */
const AXIS_TOLERANCE = 2 * DEGREE;
/** A ray this near to the way that the body faces is forward. */
const FORWARD_TOLERANCE = 45 * DEGREE;
/** Two speeds that differ by less than this share are the same. */
const SPEED_TOLERANCE = 0.02;
/** While a character stands, its fastest turn clip plays at up to this many times its own pace. */
const MAX_TURN_PACE = 2;
/** Hip heights per second squared. Measured in hip heights, a model of any unit and size leans alike. */
export const GRAVITY = 10;
const DEFAULT_HALF_LIFE = 0.06;
const DEFAULT_LEAN = 0.5;

export const headingOf = ({ x, z }: { x: number; z: number }): number => Math.atan2(x, z);

function angleBetween(a: number, b: number): number {
  return Math.abs(wrapAngle(a - b));
}

function rayAlong(gaits: readonly Gait[]): Ray {
  const x = gaits.reduce((sum, gait) => sum + gait.x / gait.speed, 0);
  const z = gaits.reduce((sum, gait) => sum + gait.z / gait.speed, 0);
  const heading = Math.atan2(x, z);
  const axis = (Math.round(heading / (Math.PI / 2)) * Math.PI) / 2;
  const ray = { x: Math.sin(heading), z: Math.cos(heading), gaits, joinsNext: false, swingCosine: 1 };
  if (Math.abs(heading - axis) > AXIS_TOLERANCE) return ray;
  return { ...ray, x: Math.round(ray.x) + 0, z: Math.round(ray.z) + 0 };
}

/**
 * Poses blend joint by joint, so the legs' swings add up as the hips see them. A strafe that is a run with its hips turned
 * swings its legs against those of a backward walk, and the blend of the two would cover no ground.
 */
function join(from: Ray, to: Ray): void {
  const sector = wrapAngle(headingOf(to) - headingOf(from));
  const swing = sector - wrapAngle(to.gaits[0].hipsYaw - from.gaits[0].hipsYaw);
  from.joinsNext = sector > 0 && Math.max(sector, Math.abs(swing)) <= MAX_SECTOR;
  from.swingCosine = Math.cos(swing);
}

/** What all characters share that play one node from one library. */
export class GaitTable implements Steering {
  /** By rising heading. There is at least one. */
  readonly rays: readonly Ray[];
  /** The turns on the spot: toward rising yaw, and toward falling yaw. Either may be empty. */
  readonly turns: readonly [readonly Gait[], readonly Gait[]];
  /** The most gaits that can play at once. */
  readonly maxGaits: number;
  readonly forwardRay: Ray;
  readonly forwardX: number;
  readonly forwardZ: number;
  readonly forwardRate: ForwardRate;
  /** Of the slowest forward gait. */
  readonly slowestSpeed: number;
  /** Radians per second. Infinity if the table has no turns. */
  readonly slowestTurn: number;
  /** Below this speed, turn clips may play too. */
  readonly turningSpeed: number;
  readonly turnRate: number;
  readonly standingTurnRate: number;
  /** Model space. It is the unit of length for whatever must not depend on the model's own unit. */
  readonly hipHeight: number;
  readonly perHipHeight: number;
  /** 1 over gravity, in model space. */
  readonly perGravity: number;
  /** Model space: the radius at which the feet go round in a turn on the spot. 0 if the table has no turns. */
  readonly turnRadius: number;
  readonly halfLife: number;
  readonly lean: number;
  /** Says which gait repeats the velocity of another. Such a gait is left out. */
  duplicate: Error | undefined = undefined;

  /** @param instances One for each request. */
  constructor(
    options: LocomotionOptions,
    skeleton: Skeleton,
    requests: readonly GaitRequest[],
    readonly instances: readonly ClipInstance[],
  ) {
    const all = measureGaits(requests, instances, options.footsteps);
    const turns = all.filter((_, i) => requests[i].isTurn);
    const groups: Gait[][] = [];
    for (const gait of all.filter((_, i) => !requests[i].isTurn)) {
      const group = groups.find(([first]) => angleBetween(headingOf(first), headingOf(gait)) <= RAY_WIDTH);
      if (group) group.push(gait);
      else groups.push([gait]);
    }
    const rays = groups.map((group) => rayAlong(this.bySpeed(group, 'velocity')));
    this.rays = rays.toSorted((a, b) => headingOf(a) - headingOf(b));
    this.rays.forEach((ray, i) => join(ray, this.rays[(i + 1) % rays.length]));
    const turnsToward = (sign: number): Gait[] =>
      this.bySpeed(
        turns.filter(({ x }) => x * sign > 0),
        'rate of turn',
      );
    this.turns = [turnsToward(1), turnsToward(-1)];
    this.maxGaits = maxGaits(this.rays, this.turns);

    const { forward, hipHeight } = stanceOf(skeleton);
    const off = (ray: Ray): number =>
      forward ? angleBetween(headingOf(ray), Math.atan2(...forward)) : Math.PI;
    const nearest = rays.reduce((a, b) => (off(b) < off(a) ? b : a));
    const ahead = off(nearest) <= FORWARD_TOLERANCE ? nearest : rays[0];
    this.forwardRay = ahead;
    this.forwardX = ahead.x;
    this.forwardZ = ahead.z;
    this.forwardRate = new ForwardRate(ahead.gaits);
    this.slowestSpeed = ahead.gaits[0].speed;
    this.slowestTurn = Math.min(...turns.map(({ speed }) => speed));
    this.turningSpeed = turns.length > 0 ? this.slowestSpeed : 0;
    const fastestTurn = Math.max(...turns.map(({ speed }) => speed * MAX_TURN_PACE), 0) || Infinity;
    this.turnRate = options.turnRate ?? DEFAULT_TURN_RATE;
    this.standingTurnRate = options.turnRate ?? Math.min(fastestTurn, DEFAULT_TURN_RATE);
    this.hipHeight = hipHeight;
    this.perHipHeight = 1 / hipHeight;
    this.perGravity = 1 / (GRAVITY * hipHeight);
    this.turnRadius = turns.length > 0 ? hipHeight / 4 : 0;
    // The compiler has turned `halfLife` into a time constant.
    const { smoothing } = options as SmoothingOptions;
    this.halfLife = smoothing === undefined ? DEFAULT_HALF_LIFE : smoothing * Math.LN2;
    this.lean = options.lean ?? DEFAULT_LEAN;
  }

  private bySpeed(gaits: readonly Gait[], quantity: string): Gait[] {
    const kept: Gait[] = [];
    for (const gait of gaits) {
      const same = kept.find(({ speed }) => Math.abs(gait.speed / speed - 1) < SPEED_TOLERANCE);
      if (!same) kept.push(gait);
      else
        this.duplicate ??= graphError(
          gait.request.path,
          `clips "${same.instance.name}" and "${gait.instance.name}" have the same ${quantity}, ` +
            `${gait.speed.toPrecision(3)} a second, so nothing could choose between them. Leave one out.`,
        );
    }
    return kept.sort((a, b) => a.speed - b.speed);
  }
}

/** Two neighbouring rays and one list of turns can play at once, each with up to two gaits. */
function maxGaits(rays: readonly Ray[], turns: GaitTable['turns']): number {
  const count = ({ length }: readonly Gait[]): number => Math.min(length, 2);
  const pairs = rays.map(
    ({ gaits }, i) => count(gaits) + (rays.length > 1 ? count(rays.at(i - 1)!.gaits) : 0),
  );
  return Math.max(...pairs) + Math.max(...turns.map(count));
}
