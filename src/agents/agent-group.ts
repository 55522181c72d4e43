import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import type { ListInput, Vector3Like } from '../common/vectors.js';
import type { Crowd } from '../crowd/crowd.js';
import { createOrder } from './agent-table.js';
import type { AgentEventType, AgentListener, EnemyEvent } from './events.js';
import { FLAG, MAX_COORDINATE, MAX_DISTANCE, MAX_SPEED, memberOf, ORDER } from './layout.js';
import type { Members } from './members.js';
import { checkDistances, checkScalars, checkVectors } from './order-input.js';
import { lookAtEnemies, type LookAtEnemyOptions } from './queries/look.js';
import { readEnemies, type NearestEnemy, type NearestEnemyOptions } from './queries/read-enemies.js';
import type { Region } from './queries/regions.js';
import { memberQuery, type FindMembersOptions } from './queries/team-filter.js';
import { MAX_SPACING, MIN_SPACING } from './routes/groups/spots.js';
import { checkSettings, SETTING_NAMES, type AgentSettings, type AgentSettingsInput } from './settings.js';

export interface MoveToOptions {
  /** Radians about +Y to turn to on arrival. Default: it keeps the heading that it came with. */
  yaw?: number | ArrayLike<number>;
  /** Metres from the goal at which it stops, and has arrived. Default 0. */
  within?: number | ArrayLike<number>;
}

export interface MoveAsGroupOptions {
  /** Radians about +Y that all turn to on arrival. Default: each keeps the heading that it came with. */
  yaw?: number;
  /** Metres between the agents' spots. Default: four times the largest radius among them. */
  spacing?: number;
}

export interface FollowOptions {
  /** Metres to keep between the two bodies. Default 1 for `follow`, and 0.1 for `chase`. */
  distance?: number | ArrayLike<number>;
}

export interface ChaseEnemyOptions {
  /** Metres, from 0.01 to 650. An agent stands and waits while no enemy is this close. Default: no limit. */
  within?: number | ArrayLike<number>;
}

export interface FleeOptions {
  /** Metres from the point at which it stops, and has arrived. Default 20. */
  distance?: number | ArrayLike<number>;
}

/**
 * How far an agent is with its order, as of the last event. `'idle'` has no order or no enemy to chase, and `'released'` is moved by the game.
 */
export type AgentStatus = 'moving' | 'arrived' | 'blocked' | 'idle' | 'released';

/** In the order of `STATUS`. */
const STATUS_NAMES: readonly AgentStatus[] = ['moving', 'arrived', 'blocked', 'idle'];

/** An order's arguments. Each list has one value for all the characters, or one each. */
interface OrderLists {
  readonly points?: ArrayLike<number>;
  readonly targets?: ArrayLike<number>;
  readonly yaws?: ArrayLike<number>;
  readonly distances?: ArrayLike<number>;
}

/**
 * Gives orders to one crowd's characters. Made by `agents.add`. A new order replaces the old one, and takes a character
 * over from the game. Positions and velocities are xyz in world space: one for all the ids, or one each.
 */
export class AgentGroup {
  readonly crowd: Crowd;

  /** @internal */
  constructor(private readonly members: Members) {
    this.crowd = members.crowd;
  }

  /**
   * Sends agents to a point. Each fires `'arrived'` there, or `'blocked'` as close as it can come.
   *
   * @example walkers.moveTo(id, [4, 0, 10], { yaw: Math.PI });
   */
  moveTo(ids: Ids, goals: ListInput<Vector3Like>, options: MoveToOptions = {}): void {
    const slots = this.slotsOf(ids, 'moveTo');
    checkOptions('moveTo', options, ['yaw', 'within']);
    const { yaw, within = 0 } = options;
    this.command('moveTo', slots, ORDER.move, {
      points: checkVectors('moveTo', 'goals', goals, slots.length, MAX_COORDINATE),
      yaws: yaw === undefined ? undefined : checkScalars('moveTo', 'yaw', yaw, slots.length),
      distances: checkDistances('moveTo', 'within', within, slots.length),
    });
  }

  /**
   * Sends agents to one point, round which each gets a spot of its own. They keep their order from front to back, and from
   * left to right. Each fires `'arrived'` on its spot, or `'blocked'` if the point cannot be reached.
   *
   * @example walkers.moveAsGroup(squad, [40, 0, 12], { spacing: 1.5 });
   */
  moveAsGroup(ids: Ids, goal: ListInput<Vector3Like>, options: MoveAsGroupOptions = {}): void {
    const operation = 'moveAsGroup';
    const slots = this.slotsOf(ids, operation);
    checkOptions(operation, options, ['yaw', 'spacing']);
    const [x, y, z] = Array.from(checkVectors(operation, 'goal', goal, 1, MAX_COORDINATE));
    const yaw = options.yaw === undefined ? NaN : checkNumber(operation, 'yaw', options.yaw);
    const { spacing } = options;
    if (spacing !== undefined) checkNumber(operation, 'spacing', spacing, MIN_SPACING, MAX_SPACING);
    this.checkDetached(operation, slots);
    this.members.groupOrders.give(slots, createOrder(ORDER.move, { x, y, z, yaw }), spacing);
  }

  /**
   * Has agents keep near a character of any crowd in the space. Each fires `'arrived'` when it has caught up, and
   * `'blocked'` if the character is despawned.
   */
  follow(ids: Ids, crowd: Crowd, targetIds: Ids, options: FollowOptions = {}): void {
    this.pursue('follow', ids, crowd, targetIds, options, 1);
  }

  /** Like `follow`, but agents head for where the character is going, and come right up to it. */
  chase(ids: Ids, crowd: Crowd, targetIds: Ids, options: FollowOptions = {}): void {
    this.pursue('chase', ids, crowd, targetIds, options, 0.1);
  }

  /**
   * Has each agent go for its nearest enemy, stop within its `reach`, and face it. When that enemy is gone, it goes for
   * the next. The GPU does all of this, so the order is given only once.
   *
   * @example soldiers.chaseNearestEnemy(ids, { within: 30 });
   */
  chaseNearestEnemy(ids: Ids, options: ChaseEnemyOptions = {}): void {
    const operation = 'chaseNearestEnemy';
    const slots = this.slotsOf(ids, operation);
    checkOptions(operation, options, ['within']);
    const { within } = options;
    this.command(operation, slots, ORDER.chaseEnemy, {
      distances:
        within === undefined
          ? undefined
          : checkScalars(operation, 'within', within, slots.length, 0.01, MAX_DISTANCE),
    });
  }

  /** Sends agents away from a point. Each fires `'arrived'` once it is far enough. */
  flee(ids: Ids, points: ListInput<Vector3Like>, options: FleeOptions = {}): void {
    const slots = this.slotsOf(ids, 'flee');
    checkOptions('flee', options, ['distance']);
    const { distance = 20 } = options;
    this.command('flee', slots, ORDER.flee, {
      points: checkVectors('flee', 'points', points, slots.length, MAX_COORDINATE),
      distances: checkDistances('flee', 'distance', distance, slots.length),
    });
  }

  /** Has agents hold a velocity as well as walls and neighbours allow. Their `speed` does not limit it, and y is ignored. */
  setVelocity(ids: Ids, velocities: ListInput<Vector3Like>): void {
    const slots = this.slotsOf(ids, 'setVelocity');
    const points = checkVectors('setVelocity', 'velocities', velocities, slots.length, MAX_SPEED);
    this.command('setVelocity', slots, ORDER.velocity, { points });
  }

  /** Ends their orders. They slow down and stand, and are still agents. */
  stop(ids: Ids): void {
    this.command('stop', this.slotsOf(ids, 'stop'), ORDER.stop, {});
  }

  /**
   * Hands characters back to the game. They stand where they are, and agents still avoid them.
   *
   * @returns Resolves a few frames later, when the CPU has their exact transforms. A command that moves them before then
   * may make them jump a little. It never rejects.
   */
  release(ids: Ids): Promise<void> {
    return this.members.release(this.slotsOf(ids, 'release'));
  }

  /**
   * Adds to agents' velocities, as a shove or a blast does. They recover at their `acceleration`, and keep their orders.
   * y is ignored, and so is a character that the game moves.
   */
  push(ids: Ids, velocities: ListInput<Vector3Like>): void {
    const { members } = this;
    const slots = this.slotsOf(ids, 'push');
    const numbers = checkVectors('push', 'velocities', velocities, slots.length, MAX_SPEED);
    for (let i = 0; i < slots.length; i++) {
      const at = (i * 3) % numbers.length;
      if (members.isAgent(slots[i])) members.pushes.add(slots[i], numbers[at], numbers[at + 2]);
    }
  }

  /**
   * Changes settings that `agents.add` gave.
   *
   * @example walkers.set(ids, { speed: speeds, team: 1 });
   */
  set(ids: Ids, settings: AgentSettingsInput): void {
    const slots = this.slotsOf(ids, 'set');
    checkOptions('set', settings, SETTING_NAMES);
    for (const [name, values] of checkSettings('set', settings, slots.length))
      for (let i = 0; i < slots.length; i++)
        this.members.setSetting(slots[i], name, values[i % values.length]);
  }

  /** A character's settings. They are rounded: a radius or a speed to millimetres, and the rest to centimetres. */
  settings(id: number): Required<AgentSettings> {
    const slot = this.slotOf(id, 'settings');
    const entries = SETTING_NAMES.map((name) => [name, this.members.table.setting(slot, name)]);
    return Object.fromEntries(entries);
  }

  status(id: number): AgentStatus {
    const { members } = this;
    const slot = this.slotOf(id, 'status');
    return members.isAgent(slot) ? STATUS_NAMES[members.table.get(slot, FLAG.status)] : 'released';
  }

  /**
   * The ids of the crowd's characters within a sphere, a box or a rectangle of the screen. See the function `findWithin`.
   *
   * @example const caught = soldiers.findWithin({ center, radius: 6 }, { enemyOf: 0 });
   */
  findWithin(region: Region, options: FindMembersOptions = {}): Uint32Array {
    this.checkLive('findWithin');
    return memberQuery(region, options)(this.members);
  }

  /**
   * The nearest member of another team, in any crowd of the space, as of this call. It is undefined if there is none, or
   * if that enemy is despawned before the GPU answers, which takes a few frames.
   */
  readNearestEnemy(id: number, options?: NearestEnemyOptions): Promise<NearestEnemy | undefined>;
  /** The same for each of a list of ids. One call for a whole army costs far less than a call for each. */
  readNearestEnemy(
    ids: ArrayLike<number>,
    options?: NearestEnemyOptions,
  ): Promise<(NearestEnemy | undefined)[]>;
  async readNearestEnemy(
    ids: Ids,
    options: NearestEnemyOptions = {},
  ): Promise<NearestEnemy | undefined | (NearestEnemy | undefined)[]> {
    const enemies = await readEnemies(this.members, this.slotsOf(ids, 'readNearestEnemy').slice(), options);
    return typeof ids === 'number' ? enemies[0] : enemies;
  }

  /**
   * Has the GPU make each character's nearest enemy the target of the crowd's `lookAt` modifier. A target from `setTarget`
   * comes first. It replaces an earlier call, and the modifier's target buffer.
   *
   * @returns A function that ends it.
   */
  lookAtNearestEnemy(options: LookAtEnemyOptions = {}): () => void {
    this.checkLive('lookAtNearestEnemy');
    return lookAtEnemies(this.members, options);
  }

  /**
   * Listens for an enemy that comes within a character's `reach`. It fires again for that character only once this enemy
   * has left, is despawned, or is an enemy no longer.
   *
   * @example soldiers.on('enemy', ({ id, enemy }) => strike(id, enemy.crowd, enemy.id));
   */
  on(type: 'enemy', listener: (event: EnemyEvent) => void): () => void;
  /**
   * Listens for an event, which comes a few frames late: in a later `engine.update`, or in `engine.sync`.
   *
   * @returns A function that removes the listener.
   * @example walkers.on('arrived', ({ id }) => crowd.travel(id, 'sit'));
   */
  on(type: AgentEventType, listener: AgentListener): () => void;
  on(type: AgentEventType, listener: AgentListener | ((event: EnemyEvent) => void)): () => void {
    this.checkLive('on');
    return this.members.listeners.add(type, listener as AgentListener);
  }

  /** Takes the crowd out of the space, and releases its agents. Destroying the crowd is enough too. */
  destroy(): void {
    this.members.space.remove(this.members);
  }

  private pursue(
    operation: 'follow' | 'chase',
    ids: Ids,
    crowd: Crowd,
    targetIds: Ids,
    options: FollowOptions,
    defaultDistance: number,
  ): void {
    const slots = this.slotsOf(ids, operation).slice();
    checkOptions(operation, options, ['distance']);
    const { distance = defaultDistance } = options;
    const theirs = this.members.space.membersOf(crowd);
    if (!theirs)
      throw invalidArgument(operation, 'the crowd', 'one that has been given to agents.add', crowd);
    const targets = theirs.controller
      .slotsOf(targetIds, operation)
      .map((slot) => memberOf(theirs.index, slot));
    if (targets.length !== 1 && targets.length !== slots.length)
      throw invalidArgument(operation, 'the targets', `one id, or ${slots.length}`, targetIds);
    const distances = checkDistances(operation, 'distance', distance, slots.length);
    this.command(operation, slots, ORDER[operation], { targets, distances });
  }

  private command(operation: string, slots: Uint32Array, kind: number, lists: OrderLists): void {
    const { members } = this;
    const { points = [0, 0, 0], targets = [0], yaws = [NaN], distances = [0] } = lists;
    this.checkDetached(operation, slots);
    const order = createOrder(kind);
    for (let i = 0; i < slots.length; i++) {
      const at = (i * 3) % points.length;
      order.x = points[at];
      order.y = points[at + 1];
      order.z = points[at + 2];
      order.target = targets[i % targets.length];
      order.yaw = yaws[i % yaws.length];
      order.distance = distances[i % distances.length];
      members.command(slots[i], order);
    }
  }

  private checkDetached(operation: string, slots: Uint32Array): void {
    const { attachments, controller } = this.crowd;
    const attached = attachments.hasParents
      ? slots.find((slot) => attachments.socketOf(slot) !== undefined)
      : undefined;
    if (attached === undefined) return;
    throw new PhalanxError(
      'invalid-state',
      `${operation}: character ${controller.idOf(attached)} is attached to another, so it cannot be an agent. Detach it first.`,
    );
  }

  private slotOf(id: number, operation: string): number {
    this.checkLive(operation);
    return this.crowd.controller.slotOf(id, operation);
  }

  private slotsOf(ids: Ids, operation: string): Uint32Array {
    this.checkLive(operation);
    return this.crowd.controller.slotsOf(ids, operation);
  }

  private checkLive(operation: string): void {
    this.crowd.controller.checkLive(operation);
    if (this.members.isDestroyed)
      throw new PhalanxError('invalid-state', `${operation}: the agents were destroyed.`);
  }
}
