import { grown } from '../../../common/grow.js';
import type { Sliced } from '../../../common/sliced.js';
import { TRANSFORM_ROW } from '../../../control/characters/transform-table.js';
import type { Order } from '../../agent-table.js';
import { FLAG, STATUS } from '../../layout.js';
import type { Members } from '../../members.js';
import { DEFAULT_SETTINGS } from '../../settings.js';
import type { Point } from '../nearest-point.js';
import { TURN, type Job } from '../planner.js';
import { ROUTE } from '../route-word.js';
import { matchLayouts, selectByKey, type Layout } from './ranking.js';
import { openDestination, type Heading, type Spots } from './spots.js';

/** An order of `moveAsGroup`, as it was given. */
interface Group {
  readonly slots: Uint32Array;
  /** The serial of each agent's order. An agent with another has left the group. */
  readonly serials: Uint16Array;
  /** xyz each, in world space. */
  readonly starts: Float64Array;
  readonly order: Order;
  readonly spacing: number;
  readonly maxRadius: number;
  readonly hash: number;
}

/** In radii of the largest agent. It leaves room for a latecomer to pass between two that stand. */
const DEFAULT_SPACING = 4;
/** How many agents are asked whether they can reach the goal. */
const SAMPLE_COUNT = 8;
const AGENTS_PER_SLICE = 512;

/** Sends groups of one crowd to a goal. They set off for the goal itself, and a job gives each agent a spot near it. */
export class GroupOrders {
  /** By slot: a hash of its group's order and its own serial, by which a repeated order is known. */
  private stamps = new Int32Array(0);
  /** By slot: its group's spacing, in metres. */
  private spacings = new Float64Array(0);

  constructor(private readonly members: Members) {}

  /** @param spacing Undefined for the default. */
  give(slots: Uint32Array, order: Order, spacing: number | undefined): void {
    const { members } = this;
    const { table } = members;
    const hash = hashOf([order.x, order.y, order.z, order.yaw, spacing, slots.length].join());
    const isRepeat = slots.every((slot) => this.stamps[slot] === this.stampOf(slot, hash));
    if (
      slots.length === 0 ||
      (isRepeat && slots.some((slot) => table.get(slot, FLAG.status) === STATUS.moving))
    )
      return;

    const serials = new Uint16Array(slots.length);
    const starts = new Float64Array(slots.length * 3);
    let maxRadius = 0;
    this.stamps = grown(this.stamps, table.rows.capacity);
    slots.forEach((slot, i) => {
      const row = members.controller.transformCommands.rowAt(slot);
      for (let axis = 0; axis < 3; axis++) starts[i * 3 + axis] = row[TRANSFORM_ROW.position + axis];
      members.command(slot, order);
      table.setRoute(slot, table.route(slot) | ROUTE.awaitsSpot);
      serials[i] = table.get(slot, FLAG.serial);
      this.stamps[slot] = this.stampOf(slot, hash);
      maxRadius = Math.max(maxRadius, table.setting(slot, 'radius'));
    });
    // Agents without bodies need some spacing too.
    maxRadius ||= DEFAULT_SETTINGS.radius;
    spacing ??= DEFAULT_SPACING * maxRadius;
    this.spacings = grown(this.spacings, table.rows.capacity);
    for (const slot of slots) this.spacings[slot] = spacing;
    members.space.planner.add(
      this.spread({ slots: slots.slice(), serials, starts, order, spacing, maxRadius, hash }),
    );
  }

  /** The spacing of the group in which an agent has yet to be given a spot, or else 0. */
  awaitedSpacing(slot: number): number {
    return this.members.table.route(slot) & ROUTE.awaitsSpot ? this.spacings[slot] : 0;
  }

  private stampOf(slot: number, hash: number): number {
    return hash ^ this.members.table.get(slot, FLAG.serial);
  }

  private isWaiting({ slots, serials, hash }: Group, index: number): boolean {
    const { table, isDestroyed } = this.members;
    const slot = slots[index];
    return (
      !isDestroyed &&
      table.get(slot, FLAG.serial) === serials[index] &&
      this.stamps[slot] === this.stampOf(slot, hash)
    );
  }

  private *spread(group: Group): Job {
    const { members } = this;
    const { slots, order: goal, spacing } = group;
    const count = slots.length;
    // An order in every frame must not pile up work.
    if (!slots.some((_, index) => this.isWaiting(group, index))) return;
    const samples = yield* samplesOf(group.starts);
    const { routes } = members.space;
    const { spots, departure, isShort } = yield* routes
      ? routes.destination(samples, goal, count, spacing, Math.min(spacing, 2 * group.maxRadius))
      : openDestination(samples[0], goal, count, spacing);
    yield TURN;
    const agents = yield* layoutOf(group.starts, samples[0], departure);
    const places = yield* nearestSpots(spots, count);
    yield* matchLayouts(agents, places);

    const order = { ...goal };
    for (let i = 0; i < count; i++) {
      if (i % AGENTS_PER_SLICE === 0) yield TURN;
      if (!this.isWaiting(group, agents.items[i])) continue;
      const [slot, spot] = [slots[agents.items[i]], places.items[i]];
      order.x = spots.xOf(spots.along[spot], spots.across[spot]);
      order.y = spots.center.y + spots.heights[spot];
      order.z = spots.zOf(spots.along[spot], spots.across[spot]);
      members.setOrder(slot, order);
      const route = members.table.route(slot) & ~ROUTE.awaitsSpot;
      members.table.setRoute(slot, route | (isShort ? ROUTE.isGroupShort : 0));
      this.stamps[slot] = this.stampOf(slot, group.hash);
    }
  }
}

function hashOf(text: string): number {
  return [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5);
}

/** Some of the starts. The first is the nearest to their mean. */
function* samplesOf(starts: Float64Array): Sliced<Point[]> {
  const count = starts.length / 3;
  let [meanX, meanZ, middle, least] = [0, 0, 0, Infinity];
  for (let i = 0; i < count; i++) {
    if (i % (16 * AGENTS_PER_SLICE) === 0) yield;
    meanX += starts[i * 3] / count;
    meanZ += starts[i * 3 + 2] / count;
  }
  for (let i = 0; i < count; i++) {
    if (i % (16 * AGENTS_PER_SLICE) === 0) yield;
    const squared = (starts[i * 3] - meanX) ** 2 + (starts[i * 3 + 2] - meanZ) ** 2;
    if (squared < least) [middle, least] = [i, squared];
  }
  const others = Array.from({ length: SAMPLE_COUNT }, (_, i) => Math.floor((i * count) / SAMPLE_COUNT));
  return [...new Set([middle, ...others])].map((i) => ({
    x: starts[i * 3],
    y: starts[i * 3 + 1],
    z: starts[i * 3 + 2],
  }));
}

function* layoutOf(starts: Float64Array, middle: Point, [headingX, headingZ]: Heading): Sliced<Layout> {
  const count = starts.length / 3;
  const [along, across, items] = [new Float32Array(count), new Float32Array(count), new Uint32Array(count)];
  for (let i = 0; i < count; i++) {
    if (i % (16 * AGENTS_PER_SLICE) === 0) yield;
    const x = starts[i * 3] - middle.x;
    const z = starts[i * 3 + 2] - middle.z;
    along[i] = x * headingX + z * headingZ;
    across[i] = z * headingX - x * headingZ;
    items[i] = i;
  }
  return { along, across, items };
}

/** If there are too few spots, some are taken twice. */
function* nearestSpots(spots: Spots, count: number): Sliced<Layout> {
  const items = new Uint32Array(Math.max(count, spots.count));
  for (let i = 0; i < items.length; i++) items[i] = i % spots.count;
  if (count < items.length) yield* selectByKey(items, spots.distances, 0, items.length, count);
  return { along: spots.along, across: spots.across, items: items.subarray(0, count) };
}
