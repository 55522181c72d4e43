import { grown } from '../../common/grow.js';
import type { Sliced } from '../../common/sliced.js';
import { createOrder, hasTarget } from '../agent-table.js';
import { FLAG, ORDER } from '../layout.js';
import type { Members } from '../members.js';
import type { EnemyFields } from './enemy-fields.js';
import type { Escapes } from './escapes.js';
import type { Field } from './field.js';
import type { Fields } from './fields.js';
import type { Level } from './level.js';
import type { Point } from './nearest-point.js';
import { TURN, type Job } from './planner.js';
import type { Pursuits } from './pursuits.js';
import { ROUTE } from './route-word.js';

/** What a space's groups share to find routes. */
export interface RouteFinders {
  readonly level: Level;
  readonly fields: Fields;
  readonly pursuits: Pursuits;
  readonly escapes: Escapes;
  readonly enemyFields: EnemyFields;
}

/** The answer to an order, which serves any agent with the same order on the same island. */
interface Answer {
  readonly kind: number;
  /** A member, or for `chaseEnemy` the agent's team. */
  readonly target: number;
  readonly distance: number;
  readonly island: number;
  /** World space. */
  readonly asked: Point;
  /** Replaces the order's goal. World space. */
  readonly goal: Point | undefined;
  readonly field: Field | undefined;
  /** Bits of `ROUTE`. */
  readonly flags: number;
}

const MAX_KEPT_ANSWERS = 256;
const AGENTS_PER_SLICE = 256;
const KEPT_BITS = ROUTE.awaitsSpot | ROUTE.isGroupShort;

export const needsRoute = (kind: number): boolean =>
  kind === ORDER.move || kind === ORDER.flee || kind >= ORDER.follow;

/** The agents of one crowd that wait for a route. */
export class Requests {
  private slots: number[] = [];
  /** By slot: 1 if it is in `slots`, or in a job that has not come to it yet. */
  private isListed = new Uint8Array(0);
  /** By slot: where an agent is whose goal seems to be on another island. */
  private readonly starts = new Map<number, Point>();
  private readonly order = createOrder(ORDER.stop);

  constructor(
    private readonly members: Members,
    private readonly finders: RouteFinders,
  ) {}

  /** @param start Where the agent is, if its goal seems to be on another island. Level space. */
  add(slot: number, start?: Point): void {
    if (start) this.starts.set(slot, start);
    else if (this.starts.size > 0) this.starts.delete(slot);
    this.isListed = grown(this.isListed, slot + 1);
    if (this.isListed[slot]) return;
    this.isListed[slot] = 1;
    this.slots.push(slot);
  }

  /** The work for the requests so far, if any. */
  take(): Job | undefined {
    const { slots } = this;
    if (slots.length === 0) return undefined;
    this.slots = [];
    return this.answerAll(slots);
  }

  private *answerAll(slots: readonly number[]): Job {
    const { members, starts, order } = this;
    const { table } = members;
    const exactGoals = yield* this.fewGoalsOf(slots);
    const answers = new Map<number, Answer>();
    for (let i = 0; i < slots.length && !members.isDestroyed; i++) {
      if (i % AGENTS_PER_SLICE === AGENTS_PER_SLICE - 1) yield TURN;
      const slot = slots[i];
      const serial = table.get(slot, FLAG.serial);
      const start = starts.size > 0 ? starts.get(slot) : undefined;
      this.isListed[slot] = 0;
      if (start) starts.delete(slot);
      const island = start ? yield* this.finders.level.islandAt(start) : 0;
      if (!needsRoute(table.readOrder(slot, order).kind)) continue;
      if (order.kind === ORDER.chaseEnemy) order.target = table.get(slot, FLAG.team);

      const isExact = exactGoals.has(this.hashOfOrder());
      const hash = this.hashOfOrder() ^ island;
      let answer = answers.get(hash);
      const isNew = !answer || !this.isAnswered(answer, island);
      if (!answer || isNew) {
        if (answers.size === MAX_KEPT_ANSWERS) answers.clear();
        answers.set(hash, (answer = yield* this.answer(island, start, isExact)));
      }
      this.give(slot, serial, answer);
      if (isNew) yield TURN;
    }
  }

  /** The hashes of the goals if they are so few that each can have an exact field, and otherwise none. */
  private *fewGoalsOf(slots: readonly number[]): Sliced<Set<number>> {
    const { maxExactGoals } = this.finders.fields;
    const hashes = new Set<number>();
    for (let i = 0; i < slots.length && hashes.size <= maxExactGoals; i++) {
      if (this.members.table.readOrder(slots[i], this.order).kind === ORDER.move)
        hashes.add(this.hashOfOrder());
      if (i % AGENTS_PER_SLICE === AGENTS_PER_SLICE - 1) yield;
    }
    return hashes.size <= maxExactGoals ? hashes : new Set();
  }

  /** A small integer, which a `Map` finds quickly. */
  private hashOfOrder(): number {
    const { x, y, z, target } = this.order;
    return (
      (Math.imul(x * 64, 73_856_093) ^
        Math.imul(y * 64, 19_349_663) ^
        Math.imul(z * 64, 83_492_791) ^
        target) &
      0x3fffffff
    );
  }

  private isAnswered(answer: Answer, island: number): boolean {
    const { kind, target, distance, x, y, z } = this.order;
    const { asked, field } = answer;
    const isSamePoint = asked.x === x && asked.y === y && asked.z === z;
    const isSameOrder =
      isSamePoint && answer.kind === kind && answer.target === target && answer.distance === distance;
    return (
      isSameOrder && answer.island === island && field !== undefined && !field.isRetired && !field.isStale
    );
  }

  private *answer(island: number, start: Point | undefined, isExact: boolean): Sliced<Answer> {
    const { level, fields, pursuits, escapes, enemyFields } = this.finders;
    const { kind, target, distance, x, y, z } = this.order;
    const asked = { x, y, z };
    let field: Field | undefined;
    let goal: Point | undefined;
    let flags = 0;
    if (hasTarget(kind)) field = yield* pursuits.fieldTo(target, start);
    else if (kind === ORDER.chaseEnemy) field = enemyFields.fieldFor(target);
    else if (kind === ORDER.flee) field = yield* escapes.from(level.fromWorld(asked), distance);
    else {
      const found = yield* level.goalFor(level.fromWorld(asked), island);
      const gap = found?.gap ?? Infinity;
      field = found && (yield* fields.toward(found, isExact));
      goal = found && level.toWorld(found);
      flags = (gap > 0 ? ROUTE.isStandIn : 0) | (gap > distance ? ROUTE.isShort : 0);
    }
    return { kind, target, distance, island, asked, goal, field, flags };
  }

  /** An agent that has had a similar order meanwhile uses the field until it has the next, in case orders never stop. */
  private give(slot: number, serial: number, { kind, goal, field, flags }: Answer): void {
    const { table } = this.members;
    if (table.get(slot, FLAG.order) !== kind) return;
    const isReplaced = table.get(slot, FLAG.serial) !== serial;
    if (goal && !isReplaced) table.moveGoal(slot, goal.x, goal.y, goal.z);
    table.setRoute(
      slot,
      (table.route(slot) & KEPT_BITS) | (field?.address ?? 0) | (isReplaced ? ROUTE.isPending : flags),
    );
  }
}
