import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import { cached } from '../common/cached.js';
import type { Crowd } from '../crowd/crowd.js';
import type { SimulatedPart } from '../crowd/poser.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import { EVENT, OWNER } from '../gpu/simulate/layout.js';
import { Handovers } from './handovers.js';
import type { SlotRange } from './report-blocks.js';
import { Reports, type Report } from './reports.js';
import { SimulatedGpu } from './simulated-gpu.js';
import type { SimulationSystem, SystemPasses } from './system.js';

/**
 * Joins the systems that move a crowd's characters to the crowd. While a system owns a character, the crowd's reads use
 * a mirror, and any command that moves the character takes it back at once.
 */
export class SimulatedCrowd implements SimulatedPart {
  readonly handovers: Handovers;
  private readonly reports = new Reports((report) => this.receive(report));
  /** Each system's number as an owner. */
  private readonly owners = new Map<SimulationSystem, number>();
  private nextOwner: number = OWNER.firstSystem;
  private readonly builds = new WeakMap<CrowdGpu, Promise<SimulatedGpu>>();
  private readonly devices = new WeakMap<CrowdGpu, SimulatedGpu>();
  /** The characters that have been stopped in this task, and the promise that they are back with the CPU. */
  private returning: { readonly slots: number[]; readonly done: Promise<void> } | undefined = undefined;

  constructor(readonly crowd: Crowd) {
    this.handovers = new Handovers(crowd.controller);
    crowd.poser.simulated = this;
  }

  /** The characters that the CPU does not own. */
  get count(): number {
    return this.handovers.count;
  }

  /** Returns the system's number as an owner. */
  async addSystem(operation: string, system: SimulationSystem): Promise<number> {
    const { poser, engine } = this.crowd;
    const owner = this.nextOwner++;
    // In turn with `recover`, which could otherwise leave the system on the old device.
    await engine.inTurn(operation, async () => {
      await (await this.buildTables(poser.liveGpu(operation))).addSystem(system, owner);
      this.owners.set(system, owner);
    });
    return owner;
  }

  /** Hands the system's characters back, and frees what it has on the GPU. */
  removeSystem(system: SimulationSystem): Promise<void> {
    const slots = this.handovers.slotsOf(this.owners.get(system) as number);
    this.owners.delete(system);
    this.onDevice?.removeSystem(system);
    return this.handBack(slots);
  }

  /** The characters keep their velocity until the GPU has reported where they are. Then the CPU owns them again. */
  handBack(slots: Iterable<number>): Promise<void> {
    this.returning ??= { slots: [], done: Promise.resolve().then(() => this.fetchReturning()) };
    for (const slot of slots) {
      this.handovers.stop(slot);
      this.returning.slots.push(slot);
    }
    return this.returning.done;
  }

  async build(gpu: CrowdGpu): Promise<void> {
    const onDevice = await this.buildTables(gpu);
    for (const [system, owner] of this.owners) await onDevice.addSystem(system, owner);
  }

  upload(gpu: CrowdGpu): void {
    this.devices.get(gpu)?.upload();
  }

  /**
   * Returns the passes of the systems that have characters.
   *
   * @param lag Seconds from the end of the last step to the crowd's time.
   */
  beginUpdate(commands: Commands, stepCount: number, lag: number): SystemPasses[] {
    const onDevice = this.uploaded;
    if (!onDevice) return [];
    const { time, controller } = this.crowd;
    // By stamps, so that the age of a row from the update before is exactly this.
    const dt = secondsBetween(clockStamp(controller.dispatcher.updateStart), controller.clock.stamp);
    onDevice.beginUpdate(Math.max(dt, 0), clockStamp(time - lag));
    if (stepCount > 0 && this.hasEvents) onDevice.clearEvents(commands, this.count * stepCount);
    return [...this.owners]
      .filter(([, owner]) => this.handovers.countOf(owner) > 0)
      .flatMap(([system]) => onDevice.passes.get(system) ?? []);
  }

  /** Call after an update's fixed steps. Sends their events, and the rows whose turn it is, to the CPU. */
  reportSteps(commands: Commands): void {
    const { reports, uploaded } = this;
    if (!uploaded) return;
    reports.request(commands, uploaded, reports.isBehind ? [] : this.handovers.blocks.next(), this.hasEvents);
  }

  /** Resolves when these rows, and all reports before them, have reached the mirrors. */
  async fetch(ranges: readonly SlotRange[] = this.handovers.blocks.all()): Promise<void> {
    if (ranges.length > 0)
      this.crowd.poser.frameLoop.upload((commands) => {
        if (this.uploaded) this.reports.request(commands, this.uploaded, ranges);
      });
    await this.reports.received;
  }

  private get onDevice(): SimulatedGpu | undefined {
    const { gpu } = this.crowd.poser;
    return gpu && this.devices.get(gpu);
  }

  /** Undefined unless there is something to simulate, and the GPU's tables are up to date. */
  private get uploaded(): SimulatedGpu | undefined {
    return this.count > 0 && this.crowd.poser.gpu?.isUploaded ? this.onDevice : undefined;
  }

  private get hasEvents(): boolean {
    return [...this.owners.keys()].some((system) => system.onEvent);
  }

  private buildTables(gpu: CrowdGpu): Promise<SimulatedGpu> {
    return cached(this.builds, gpu, async () => {
      const onDevice = await SimulatedGpu.create(gpu, this.handovers.transforms, this.handovers.gaits);
      this.devices.set(gpu, onDevice);
      return onDevice;
    });
  }

  private async fetchReturning(): Promise<void> {
    const { handovers } = this;
    const { transforms } = handovers;
    const slots = this.returning?.slots ?? [];
    const handoversThen = slots.map((slot) => transforms.handoverOf(slot));
    this.returning = undefined;
    await this.fetch(handovers.blocks.around(slots));
    if (this.crowd.poser.isDestroyed) return;
    // Without a device no report comes, and the mirror is all that there is.
    for (const [index, slot] of slots.entries())
      if (transforms.ownerOf(slot) === OWNER.nobody && transforms.handoverOf(slot) === handoversThen[index])
        handovers.takeBack(slot);
  }

  private receive({ from, events, rows }: Report): void {
    // Events come first, so that a character that this report hands back has had its last events.
    if (events && from === this.onDevice) this.receiveEvents(new Uint32Array(events));
    if (from === this.onDevice) for (const part of rows) this.handovers.receive(part);
  }

  private receiveEvents(words: Uint32Array): void {
    const count = Math.min(words[0], Math.floor((words.length - 1) / EVENT.words));
    const events = Array.from({ length: count }, (_, index) => words.subarray(1 + index * EVENT.words));
    // Invocations run in no fixed order. The sort is stable, so one character's events stay in the order of the steps.
    for (const event of events.sort((a, b) => a[EVENT.character] - b[EVENT.character])) {
      const slot = event[EVENT.character];
      if (event[EVENT.handover] !== this.handovers.transforms.handoverOf(slot)) continue;
      for (const system of this.owners.keys())
        system.onEvent?.(this.crowd.controller.idOf(slot), event[EVENT.kind]);
    }
  }
}
