import { grown } from '../common/grow.js';
import type { Controller, SlotListener } from '../control/controller.js';
import type { Crowd } from '../crowd/crowd.js';
import { OWNER } from '../gpu/simulate/layout.js';
import { IS_PAUSED, PLAYS, WEIGHTS, type GaitState } from '../locomotion/gait-state.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import type { HandoverListener, Handovers } from '../simulation/handovers.js';
import type { SimulatedCrowd } from '../simulation/simulated-crowd.js';
import { Simulation } from '../simulation/simulation.js';
import { AgentTable, createOrder, hasTarget, type Order } from './agent-table.js';
import { createAgentListeners } from './events.js';
import { GroupSystem } from './gpu/group-system.js';
import { FLAG, memberOf, ORDER } from './layout.js';
import { Pushes } from './pushes.js';
import { GroupOrders } from './routes/groups/group-orders.js';
import { SavedAgents } from './saved-agents.js';
import type { AgentSettings, SettingName } from './settings.js';
import type { Space } from './space.js';
import { Relocations } from './surface/relocations.js';

const STOP = createOrder(ORDER.stop);
const GAME = createOrder(ORDER.game);

/** The values of `waits`: how many updates must begin before a member becomes an agent. */
const NEXT_UPDATE = 1;
const UPDATE_AFTER_NEXT = 2;

/** Seconds. An agent is held by the weight that its `locomotion` nodes will have this much later. */
const HOLD_LOOK_AHEAD = 1;

/**
 * One crowd's part in a space: which of its characters are agents, and with what orders. A member whose order is not
 * `game` is an agent. The simulation owns its transform, or will once it has stopped waiting, or has got up.
 */
export class Members implements HandoverListener, SlotListener {
  readonly table: AgentTable;
  readonly pushes = new Pushes();
  readonly relocations = new Relocations();
  readonly groupOrders: GroupOrders = new GroupOrders(this);
  readonly listeners = createAgentListeners();
  readonly system: GroupSystem;
  readonly simulated: SimulatedCrowd;
  readonly controller: Controller;
  readonly handovers: Handovers;
  readonly owner: number;
  /** Metres. No member with a body has had a smaller or a larger radius. */
  minRadius = Infinity;
  maxRadius = 0;
  isDestroyed = false;
  private readonly gaits: GaitState | undefined;
  private readonly saved = new SavedAgents(this);
  /** By slot: the updates until the simulation takes it over, or 0. */
  private waits = new Uint8Array(0);
  /** Holds every slot that waits, and may hold some that no longer do. */
  private readonly waiting = new Set<number>();

  /** @param steers Whether new members become agents without an order. */
  constructor(
    readonly space: Space,
    readonly index: number,
    readonly crowd: Crowd,
    defaults: Required<AgentSettings>,
    readonly steers: boolean,
  ) {
    const controller = (this.controller = crowd.controller);
    this.table = new AgentTable(defaults);
    this.includeRadius(defaults.radius);
    this.gaits = (controller.locomotion as Locomotion | undefined)?.state;
    this.simulated = Simulation.of(crowd.engine).partOf(crowd);
    this.handovers = this.simulated.handovers;
    this.system = new GroupSystem(this);
    this.owner = this.simulated.addSystem(this.system);
    this.handovers.listener = this;
    controller.watchSlots(this);
    controller.savedValues.push(this.saved);
    this.table.rows.reserve(controller.ids.slotCount);
    for (const slot of controller.ids.liveSlots()) this.spawned(slot);
  }

  isAgent(slot: number): boolean {
    return this.table.get(slot, FLAG.order) !== ORDER.game;
  }

  setSetting(slot: number, name: SettingName, value: number): void {
    this.table.setSetting(slot, name, value);
    if (name === 'radius') this.includeRadius(value);
    if (name === 'team') this.space.routes?.changeTeam(this, slot);
  }

  /** Gives an order, which makes the member an agent at once. */
  command(slot: number, order: Order): void {
    this.setOrder(slot, order);
    this.waits[slot] = 0;
    this.handovers.takeOver(slot, this.owner, 0);
  }

  /** Every change of an order comes through here. */
  setOrder(slot: number, order: Order): void {
    if (!this.table.setOrder(slot, order)) return;
    if (order.kind === ORDER.chaseEnemy) this.space.enemies.noteChaser(this, slot);
    this.space.targets.set(memberOf(this.index, slot), hasTarget(order.kind) ? order.target : undefined);
    this.space.routes?.request(this, slot, order);
  }

  updatesToWait(slot: number): number {
    return this.waits[slot];
  }

  /** Has the simulation take an agent over after this many updates have begun. With 0, it waits for `resume`. */
  wait(slot: number, updates: number): void {
    this.waits[slot] = updates;
    if (updates > 0) this.waiting.add(slot);
  }

  /** Has the simulation take a member over now, if it is an agent that does not wait. */
  resume(slot: number): void {
    if (this.isAgent(slot) && this.waits[slot] === 0) this.handovers.takeOver(slot, this.owner, 0);
  }

  /** Resolves when the CPU has their exact transforms. */
  release(slots: Iterable<number>): Promise<void> {
    const owned = [];
    for (const slot of slots) {
      if (this.handovers.transforms.ownerOf(slot) === this.owner) owned.push(slot);
      this.leave(slot);
    }
    return this.simulated.handBack(this.system, owned);
  }

  /** Call in each update, before the upload. Takes over the members whose wait has ended. */
  prepare(): void {
    const { waits, crowd } = this;
    this.saved.findTargets();
    for (const slot of this.waiting) {
      if (waits[slot] > NEXT_UPDATE) {
        waits[slot]--;
        continue;
      }
      // One that a destroyed group is still handing back waits until the CPU has it.
      if (this.handovers.transforms.ownerOf(slot) === OWNER.halted) continue;
      this.waiting.delete(slot);
      if (waits[slot] === 0) continue;
      waits[slot] = 0;
      const isGameMoved =
        this.controller.mover.table.velocity(slot, 0) || this.controller.mover.table.velocity(slot, 2);
      if (this.handovers.fallen.has(slot)) this.resume(slot);
      else if (isGameMoved || crowd.attachments.socketOf(slot) || this.handovers.owns(slot)) this.leave(slot);
      else this.handovers.takeOver(slot, this.owner, 0);
    }
  }

  spawned(slot: number): void {
    this.waits = grown(this.waits, slot + 1);
    this.space.targets.set(memberOf(this.index, slot), undefined);
    this.pushes.forget(slot);
    this.table.reset(slot);
    this.table.set(slot, FLAG.fallen, Number(this.handovers.fallen.has(slot)));
    this.space.enemies.births.spawned(this, slot);
    this.waits[slot] = 0;
    this.evaluated(slot);
    if (!this.steers) return;
    this.setOrder(slot, STOP);
    this.wait(slot, NEXT_UPDATE);
  }

  despawned(slot: number): void {
    this.leave(slot);
    this.space.loseTarget(memberOf(this.index, slot));
  }

  /** An agent keeps its order, but waits for an update in which the game leaves it alone. */
  placing(slots: Uint32Array): void {
    for (const slot of slots) {
      if (!this.isAgent(slot)) continue;
      this.wait(slot, UPDATE_AFTER_NEXT);
      this.handovers.takeBack(slot);
    }
  }

  ownerChanged(slot: number, oldOwner: number, newOwner: number): void {
    if (newOwner === this.owner) this.relocations.add(slot);
    const comesBack = this.waits[slot] > 0 || this.handovers.fallen.has(slot);
    if (oldOwner === this.owner && !comesBack) this.leave(slot);
    // It would otherwise walk on for ever, through any wall. A `setMotion` that takes it back sets its velocity after this.
    if (newOwner === OWNER.cpu && (oldOwner === this.owner || oldOwner === OWNER.halted))
      this.controller.mover.table.clear(slot);
  }

  /** A fallen agent keeps its order, but to the others it is gone. */
  fallenChanged(slot: number): void {
    const { fallen, transforms } = this.handovers;
    this.table.set(slot, FLAG.fallen, Number(fallen.has(slot)));
    this.pushes.forget(slot);
    if (fallen.has(slot)) this.space.loseTarget(memberOf(this.index, slot));
    // Another system has claimed it meanwhile.
    else if (this.handovers.owns(slot) && transforms.ownerOf(slot) !== this.owner) this.leave(slot);
  }

  evaluated(slot: number): void {
    const { gaits, table } = this;
    if (!gaits || slot >= table.rows.capacity) return;
    const at = slot * WEIGHTS.size;
    const { weights } = gaits;
    const weight = weights[at + WEIGHTS.weight] + weights[at + WEIGHTS.secondWeight];
    const slope = weights[at + WEIGHTS.slope] + weights[at + WEIGHTS.secondSlope];
    const walks =
      (gaits.modes[slot] & (PLAYS | IS_PAUSED)) === PLAYS && weight + slope * HOLD_LOOK_AHEAD > 0.5;
    if (walks && table.get(slot, FLAG.held)) this.relocations.add(slot);
    table.set(slot, FLAG.held, Number(!walks));
  }

  /** Hands every agent back. */
  destroy(): void {
    if (this.isDestroyed) return;
    this.isDestroyed = true;
    const { controller } = this;
    this.listeners.clear();
    controller.slotListeners.splice(controller.slotListeners.indexOf(this), 1);
    controller.savedValues.splice(controller.savedValues.indexOf(this.saved), 1);
    void this.simulated.removeSystem(this.system).then(() => {
      if (this.handovers.listener === this) this.handovers.listener = undefined;
    });
  }

  private includeRadius(radius: number): void {
    if (radius > 0) this.minRadius = Math.min(this.minRadius, radius);
    this.maxRadius = Math.max(this.maxRadius, radius);
  }

  private leave(slot: number): void {
    this.waits[slot] = 0;
    this.pushes.forget(slot);
    this.handovers.dropClaim(slot, this.owner);
    this.setOrder(slot, GAME);
  }
}
