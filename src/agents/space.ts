import { PhalanxError } from '../common/errors.js';
import type { ListenerFailure } from '../control/events/listeners.js';
import type { Crowd } from '../crowd/crowd.js';
import type { Engine } from '../crowd/engine.js';
import type { GpuContext } from '../gpu/context.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Navigation } from '../navigation/navigation.js';
import type { SimulationEvent } from '../simulation/event-list.js';
import { Simulation } from '../simulation/simulation.js';
import type { SharedSystem } from '../simulation/system.js';
import { createOrder } from './agent-table.js';
import { agentKernels, type AgentKernelSet } from './gpu/kernels.js';
import { SpaceGpu } from './gpu/space-gpu.js';
import { checkMemberCount, FLAG, groupOfMember, MAX_GROUPS, ORDER, slotOfMember, STATUS } from './layout.js';
import { Members } from './members.js';
import { Enemies } from './queries/enemies.js';
import { ENEMY_EVENT } from './queries/layout.js';
import { Planner } from './routes/planner.js';
import { EVENT_LOST } from './routes/route-word.js';
import type { Routes } from './routes/routes.js';
import type { AgentSettings } from './settings.js';
import { Surface } from './surface/surface.js';
import { Targets } from './targets.js';

/** A crowd is in one space at most. */
const membersByCrowd = new WeakMap<Crowd, Members>();

const STOP = createOrder(ORDER.stop);

/** The crowds whose characters avoid each other, and their part in the engine's frame. `Agents` is its public face. */
export class Space implements SharedSystem {
  /** By their index, which is part of a member's name. */
  readonly groups = new Map<number, Members>();
  readonly targets = new Targets();
  readonly enemies: Enemies = new Enemies(this);
  readonly kernels: AgentKernelSet;
  /** Undefined on open ground. */
  readonly surface: Surface | undefined;
  /** Undefined on open ground. */
  routes: Routes | undefined = undefined;
  readonly planner = new Planner();
  isDestroyed = false;
  /** What has come back from the GPU, and has not been given to the listeners. */
  private received: SimulationEvent[] = [];
  private gpu: SpaceGpu | undefined = undefined;
  private nextIndex = 0;

  constructor(
    readonly engine: Engine,
    readonly navigation: Navigation | undefined,
  ) {
    this.kernels = agentKernels(navigation !== undefined);
    this.surface = navigation && new Surface(navigation);
  }

  /** Call once the kernels are compiled. */
  start(): void {
    Simulation.of(this.engine).sharedSystems.add(this);
  }

  add(crowd: Crowd, defaults: Required<AgentSettings>, steers: boolean): Members {
    this.removeDestroyedCrowds();
    if (membersByCrowd.get(crowd)?.isDestroyed === false)
      throw new PhalanxError(
        'invalid-state',
        'add: the crowd already has agents. Destroy their group first.',
      );
    if (this.groups.size === MAX_GROUPS)
      throw new PhalanxError('limit-exceeded', `add: a space holds at most ${MAX_GROUPS} crowds.`);
    const crowds = [crowd, ...Array.from(this.groups.values(), (members) => members.crowd)];
    checkMemberCount(
      'add',
      crowds.reduce((sum, { count }) => sum + count, 0),
    );
    // An index is reused as late as possible, so that a late event does not reach another group.
    while (this.groups.has(this.nextIndex)) this.nextIndex = (this.nextIndex + 1) % MAX_GROUPS;
    const members = new Members(this, this.nextIndex, crowd, defaults, steers);
    this.nextIndex = (this.nextIndex + 1) % MAX_GROUPS;
    this.groups.set(members.index, members);
    membersByCrowd.set(crowd, members);
    return members;
  }

  /** Undefined unless the crowd is in this space. */
  membersOf(crowd: Crowd): Members | undefined {
    const members = membersByCrowd.get(crowd);
    return members?.space === this && !members.isDestroyed ? members : undefined;
  }

  remove(members: Members): void {
    if (members.isDestroyed) return;
    members.destroy();
    for (const target of [...this.targets.pursuersByTarget.keys()])
      if (groupOfMember(target) === members.index) this.loseTarget(target);
    this.groups.delete(members.index);
  }

  /** Call when a member is gone, for those who follow or chase it. */
  loseTarget(target: number): void {
    const pursuers = this.targets.pursuersByTarget.get(target);
    if (pursuers) for (const pursuer of [...pursuers]) this.block(pursuer);
  }

  /** Stops an agent, and has it fire `'blocked'`. */
  block(member: number): void {
    const members = this.groups.get(groupOfMember(member)) as Members;
    const slot = slotOfMember(member);
    members.setOrder(slot, STOP);
    this.received.push({
      subject: member,
      kind: STATUS.blocked,
      detail: members.table.get(slot, FLAG.serial),
    });
  }

  callListeners(): ListenerFailure | undefined {
    const events = this.received;
    if (events.length === 0) return undefined;
    this.received = [];
    let failure: ListenerFailure | undefined;
    // Invocations run in no fixed order. The sort is stable, so one agent's events keep theirs.
    for (const event of events.sort((a, b) => a.subject - b.subject)) {
      const failed = event.kind >= ENEMY_EVENT ? this.enemies.deliver(event) : this.deliver(event);
      failure ??= failed;
    }
    return failure;
  }

  prepare(): boolean {
    this.removeDestroyedCrowds();
    for (const members of this.groups.values()) members.prepare();
    return [...this.groups.values()].some(({ controller }) => controller.count > 0);
  }

  encode(commands: Commands, stepCount: number): void {
    if (stepCount > 0) this.onDevice()?.encodeSteps(commands, stepCount);
    commands.afterSubmit.push(() => {
      this.routes?.capture(true);
      this.planner.start();
    });
  }

  async sync(): Promise<void> {
    const { frameLoop } = this.engine;
    await this.navigation?.settled();
    await this.planner.finish(() => this.routes?.capture(false));
    while (await this.gpu?.events.hasOverflowed) {
      if (!frameLoop.context) return;
      frameLoop.upload((commands) => this.onDevice()?.encodeReport(commands));
    }
  }

  /** The space's buffers on a device. */
  gpuOn(context: GpuContext): SpaceGpu {
    if (this.gpu?.context !== context) {
      this.gpu?.destroy();
      this.gpu = new SpaceGpu(this, context, (event) => this.received.push(event));
    }
    return this.gpu;
  }

  destroy(): void {
    this.isDestroyed = true;
    for (const members of this.groups.values()) this.remove(members);
    Simulation.of(this.engine).sharedSystems.delete(this);
    this.surface?.destroy();
    this.routes?.destroy();
    this.planner.clear();
    this.gpu?.destroy();
    this.gpu = undefined;
  }

  /** Undefined while there is no device, or its kernels are being compiled. */
  private onDevice(): SpaceGpu | undefined {
    const { context } = this.engine.frameLoop;
    return context && this.kernels.isCompiled(context) ? this.gpuOn(context) : undefined;
  }

  private removeDestroyedCrowds(): void {
    for (const members of this.groups.values()) if (members.crowd.poser.isDestroyed) this.remove(members);
  }

  /** An event of an earlier order, or of an earlier character in the slot, has another serial. */
  private deliver({ subject, kind: status, detail: serial }: SimulationEvent): ListenerFailure | undefined {
    const members = this.groups.get(groupOfMember(subject));
    const slot = slotOfMember(subject);
    if (!members || members.crowd.poser.isDestroyed) return undefined;
    const { table, crowd, controller } = members;
    // Its state on the GPU starts afresh when it is up, so what still holds then is reported again.
    if (table.get(slot, FLAG.fallen)) return undefined;
    if (status === EVENT_LOST) return void this.routes?.receiveLost(members, slot, serial);
    if (table.get(slot, FLAG.serial) !== serial || table.get(slot, FLAG.status) === status) return undefined;
    table.set(slot, FLAG.status, status);
    if (status !== STATUS.arrived && status !== STATUS.blocked) return undefined;
    const type = status === STATUS.arrived ? 'arrived' : 'blocked';
    return members.listeners.call({ type, crowd, id: controller.idOf(slot) });
  }
}
