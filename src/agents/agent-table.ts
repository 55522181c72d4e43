import { grown } from '../common/grow.js';
import { RowTable } from '../common/row-table.js';
import { AGENT, FIXED_PER_METRE, FLAG, ORDER, STATUS, YAW_STEPS, type BitField } from './layout.js';
import { NEUTRAL_TEAM } from './queries/layout.js';
import { ROUTE } from './routes/route-word.js';
import { SETTING_NAMES, SETTINGS, type AgentSettings, type SettingName } from './settings.js';

/** One order, as `AgentTable.setOrder` takes it. */
export interface Order {
  /** One of `ORDER`. */
  kind: number;
  /** World space: a point, or a velocity. For an order with a target, 0. */
  x: number;
  y: number;
  z: number;
  /** The member to follow or chase. */
  target: number;
  /** Radians to turn to at the end, or NaN for none. */
  yaw: number;
  /** Metres: how close to come, or how far to flee. */
  distance: number;
}

export function createOrder(kind: number, fields: Partial<Order> = {}): Order {
  return { kind, x: 0, y: 0, z: 0, target: 0, yaw: NaN, distance: 0, ...fields };
}

export const hasTarget = (kind: number): boolean => kind === ORDER.follow || kind === ORDER.chase;

const FULL_TURN = 2 * Math.PI;
const toFixed = (metres: number): number => Math.round(metres * FIXED_PER_METRE) >>> 0;

function packYaw(yaw: number): number {
  if (Number.isNaN(yaw)) return 0;
  const turns = yaw / FULL_TURN + 0.5;
  return Math.round((turns - Math.floor(turns)) * YAW_STEPS) || YAW_STEPS;
}

/** The settings, order and status of each of a crowd's members: the rows of shaders/agents/agent.wgsl. */
export class AgentTable {
  readonly rows = new RowTable(AGENT.words);
  /** By slot: the order's three words from `AGENT.goal`. The row may hold a point of the mesh instead. */
  private askedGoals = new Uint32Array(0);
  /** The first three words of a new member's row. */
  private readonly defaultWords = new Uint32Array(AGENT.flags + 1);

  constructor(readonly defaults: Required<AgentSettings>) {
    for (const name of SETTING_NAMES) {
      const { word, shift, scale } = SETTINGS[name];
      this.defaultWords[word] |= Math.round(defaults[name] * scale) << shift;
    }
  }

  /** Gives a slot the default settings and the order `game`. Its serial counts on, so that a late event is ignored. */
  reset(slot: number): void {
    const at = this.rows.edit(slot);
    const serial = this.get(slot, FLAG.serial);
    const { u32 } = this.rows;
    for (let word = 0; word < AGENT.words; word++)
      u32[at + word] = word <= AGENT.flags ? this.defaultWords[word] : 0;
    this.askedGoals = grown(this.askedGoals, (slot + 1) * 3).fill(0, slot * 3, slot * 3 + 3);
    this.put(slot, FLAG.serial, serial + 1);
    this.put(slot, FLAG.status, STATUS.idle);
  }

  get(slot: number, { word, shift, bits }: BitField): number {
    return (this.rows.u32[slot * AGENT.words + word] >>> shift) & ((1 << bits) - 1);
  }

  /** Changes a field, without sending it to the GPU. */
  put(slot: number, { word, shift, bits }: BitField, value: number): void {
    const { u32 } = this.rows;
    const mask = ((1 << bits) - 1) << shift;
    const at = slot * AGENT.words + word;
    u32[at] = (u32[at] & ~mask) | ((value << shift) & mask);
  }

  set(slot: number, field: BitField, value: number): void {
    if (this.get(slot, field) === value) return;
    this.put(slot, field, value);
    this.rows.touch(slot, field.word + 1);
  }

  /** The team that decides whose enemy a member is. */
  sideOf(slot: number): number {
    return this.get(slot, FLAG.fallen) ? NEUTRAL_TEAM : this.get(slot, FLAG.team);
  }

  setting(slot: number, name: SettingName): number {
    return this.get(slot, SETTINGS[name]) / SETTINGS[name].scale;
  }

  setSetting(slot: number, name: SettingName, value: number): void {
    this.set(slot, SETTINGS[name], Math.round(value * SETTINGS[name].scale));
  }

  /** Returns false, having changed nothing, if the agent is already busy with this very order. */
  setOrder(slot: number, { kind, x, y, z, target, yaw, distance }: Order): boolean {
    const { u32 } = this.rows;
    const at = slot * AGENT.words;
    const { askedGoals } = this;
    const yawAndDistance = (packYaw(yaw) | (Math.round(distance * 100) << 16)) >>> 0;
    const goalX = hasTarget(kind) ? target : toFixed(x);
    const status = this.get(slot, FLAG.status);
    const isSame =
      this.get(slot, FLAG.order) === kind &&
      // Only an order that is over starts again.
      (status === STATUS.moving || status === STATUS.idle || kind >= ORDER.follow) &&
      u32[at + AGENT.yawAndDistance] === yawAndDistance &&
      askedGoals[slot * 3] === goalX &&
      askedGoals[slot * 3 + 1] === toFixed(z) &&
      askedGoals[slot * 3 + 2] === toFixed(y);
    if (isSame) return false;
    u32[at + AGENT.yawAndDistance] = yawAndDistance;
    u32[at + AGENT.goal] = askedGoals[slot * 3] = goalX;
    u32[at + AGENT.goal + 1] = askedGoals[slot * 3 + 1] = toFixed(z);
    u32[at + AGENT.goalHeight] = askedGoals[slot * 3 + 2] = toFixed(y);
    // The field of a like order serves until the new one is ready, so that an order in every frame does not stop an agent.
    u32[at + AGENT.route] &= this.get(slot, FLAG.order) === kind ? ROUTE.field : 0;
    this.put(slot, FLAG.order, kind);
    this.put(slot, FLAG.status, kind <= ORDER.stop ? STATUS.idle : STATUS.moving);
    this.put(slot, FLAG.serial, this.get(slot, FLAG.serial) + 1);
    this.rows.touch(slot);
    return true;
  }

  /** The bits of `ROUTE`. */
  route(slot: number): number {
    return this.rows.u32[slot * AGENT.words + AGENT.route];
  }

  setRoute(slot: number, route: number): void {
    this.setWord(slot, AGENT.route, route);
  }

  /** The point that the GPU heads for, in world space. */
  goal(slot: number): { x: number; y: number; z: number } {
    const metres = (word: number): number => (this.rows.u32[slot * AGENT.words + word] | 0) / FIXED_PER_METRE;
    return { x: metres(AGENT.goal), y: metres(AGENT.goalHeight), z: metres(AGENT.goal + 1) };
  }

  /** Changes the point that the GPU heads for. The order still has the one that was asked for. */
  moveGoal(slot: number, x: number, y: number, z: number): void {
    this.setWord(slot, AGENT.goal, toFixed(x));
    this.setWord(slot, AGENT.goal + 1, toFixed(z));
    this.setWord(slot, AGENT.goalHeight, toFixed(y));
  }

  readOrder(slot: number, out: Order): Order {
    const { u32 } = this.rows;
    const at = slot * AGENT.words;
    const yawSteps = u32[at + AGENT.yawAndDistance] & 0xffff;
    out.kind = this.get(slot, FLAG.order);
    out.target = hasTarget(out.kind) ? this.askedGoals[slot * 3] : 0;
    out.x = hasTarget(out.kind) ? 0 : (this.askedGoals[slot * 3] | 0) / FIXED_PER_METRE;
    out.y = (this.askedGoals[slot * 3 + 2] | 0) / FIXED_PER_METRE;
    out.z = (this.askedGoals[slot * 3 + 1] | 0) / FIXED_PER_METRE;
    out.yaw = yawSteps === 0 ? NaN : (yawSteps / YAW_STEPS - 0.5) * FULL_TURN;
    out.distance = (u32[at + AGENT.yawAndDistance] >>> 16) / 100;
    return out;
  }

  private setWord(slot: number, word: number, value: number): void {
    const { rows } = this;
    if (rows.u32[slot * AGENT.words + word] === value) return;
    rows.u32[slot * AGENT.words + word] = value;
    rows.touch(slot);
  }
}
