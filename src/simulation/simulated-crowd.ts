import { clockStamp, secondsBetween } from '../blend-list/layout.js';
import { cached } from '../common/cached.js';
import type { Crowd } from '../crowd/crowd.js';
import type { SimulatedPart } from '../crowd/poser.js';
import type { GpuContext } from '../gpu/context.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import { isGoingBack, OWNER } from '../gpu/simulate/layout.js';
import { Handovers } from './handovers.js';
import type { KernelSet } from './kernel-set.js';
import type { SlotRange } from './report-blocks.js';
import { Reports } from './reports.js';
import { SimulatedGpu, TABLE_KERNELS } from './simulated-gpu.js';
import type { SimulationSystem, SystemPasses } from './system.js';

/** Longer than a report usually takes, and short enough that a walker stays near its way. */
const MAX_CARRY_SECONDS = 0.25;

/** Compiles all that a crowd needs in order to build a system with these kernels. */
export async function compileSystem(context: GpuContext, kernels: KernelSet): Promise<void> {
  await Promise.all([TABLE_KERNELS.compile(context), kernels.compile(context)]);
}

/**
 * Joins the systems that move a crowd's characters to the crowd. While a system owns a character, the crowd's reads use
 * a mirror, and any command that moves the character takes it back at once.
 */
export class SimulatedCrowd implements SimulatedPart {
  readonly handovers: Handovers;
  private readonly reports = new Reports();
  /** Each system's number as an owner. */
  private readonly owners = new Map<SimulationSystem, number>();
  private nextOwner: number = OWNER.firstSystem;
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

  /** Returns the system's number as an owner. It runs from the next update on, if `compileSystem` has finished. */
  addSystem(system: SimulationSystem): number {
    this.owners.set(system, this.nextOwner);
    if (system.avoidsWalls) this.handovers.transforms.maxAges[this.nextOwner] = MAX_CARRY_SECONDS;
    return this.nextOwner++;
  }

  /** Hands the system's characters back, and frees what it has on the GPU. */
  removeSystem(system: SimulationSystem): Promise<void> {
    const owner = this.owners.get(system) as number;
    const slots = this.handovers.slotsOf(owner);
    for (const slot of this.handovers.claims.keys()) this.handovers.dropClaim(slot, owner);
    this.owners.delete(system);
    this.onDevice?.removeSystem(system);
    return this.handBack(system, slots);
  }

  /** Stops a system from moving these characters. The CPU owns them again once the GPU has reported where they are. */
  handBack(system: SimulationSystem, slots: Iterable<number>): Promise<void> {
    this.returning ??= { slots: [], done: Promise.resolve().then(() => this.fetchReturning()) };
    for (const slot of slots) {
      this.handovers.stop(slot, system.avoidsWalls);
      this.returning.slots.push(slot);
    }
    return this.returning.done;
  }

  async build(gpu: CrowdGpu): Promise<void> {
    await Promise.all(Array.from(this.owners.keys(), ({ kernels }) => compileSystem(gpu.context, kernels)));
  }

  upload(gpu: CrowdGpu): void {
    this.buildSystems(gpu);
    this.devices.get(gpu)?.upload();
  }

  /**
   * Returns the passes of the systems that have characters.
   *
   * @param lag Seconds from the end of the last step to the crowd's time.
   */
  beginUpdate(lag: number): SystemPasses[] {
    const onDevice = this.crowd.poser.gpu?.isUploaded ? this.onDevice : undefined;
    if (!onDevice) return [];
    const { time, controller } = this.crowd;
    // By stamps, so that the age of a row from the update before is exactly this.
    const dt = secondsBetween(clockStamp(controller.dispatcher.updateStart), controller.clock.stamp);
    onDevice.beginUpdate(Math.max(dt, 0), clockStamp(time - lag));
    return [...this.owners]
      .filter(([, owner]) => this.handovers.countOf(owner) > 0)
      .flatMap(([system]) => onDevice.passes.get(system) ?? []);
  }

  /** Call after an update's fixed steps. Sends the rows whose turn it is to the CPU. */
  reportSteps(commands: Commands): void {
    const { reports, uploaded, handovers } = this;
    if (!uploaded || reports.isBehind) return;
    const serial = handovers.intake.latest.nextSerial();
    const { stamp } = this.crowd.controller.clock;
    reports.add(uploaded.packer.read(commands, handovers.blocks.next()), ({ ranges, words, unmap }) => {
      if (uploaded === this.onDevice && words.length > 0)
        handovers.intake.receivePacked({ serial, stamp, ranges, words });
      unmap();
    });
  }

  /** Call in each update. */
  freeIfIdle(): void {
    if (this.count === 0) this.onDevice?.packer.release();
  }

  /** Resolves when these rows have reached the mirrors exactly, after all reports before them. */
  async fetch(ranges: readonly SlotRange[] = this.handovers.blocks.all()): Promise<void> {
    if (ranges.length > 0)
      this.crowd.poser.frameLoop.upload((commands) => {
        const { uploaded } = this;
        if (!uploaded) return;
        this.reports.add(Promise.all(uploaded.readRows(commands, ranges)), (parts) => {
          if (uploaded === this.onDevice) for (const part of parts) this.handovers.intake.receiveExact(part);
        });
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

  /** Builds the systems that are new on this device. One whose kernels are not compiled yet waits for a later upload. */
  private buildSystems(gpu: CrowdGpu): void {
    const { context } = gpu;
    for (const [system, owner] of this.owners) {
      if (this.devices.get(gpu)?.passes.has(system)) continue;
      if (TABLE_KERNELS.isCompiled(context) && system.kernels.isCompiled(context)) {
        cached(this.devices, gpu, () => new SimulatedGpu(gpu, this.handovers)).addSystem(system, owner);
        // The store has new tables.
        gpu.upload();
      } else compileSystem(context, system.kernels).catch(context.memory.onError);
    }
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
      if (isGoingBack(transforms.ownerOf(slot)) && transforms.handoverOf(slot) === handoversThen[index])
        handovers.takeBack(slot);
  }
}
