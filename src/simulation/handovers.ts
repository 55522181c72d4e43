import { grown } from '../common/grow.js';
import type { TransformOwner } from '../control/commands/transform-commands.js';
import type { Controller } from '../control/controller.js';
import { isGoingBack, OWNER, SIMULATED } from '../gpu/simulate/layout.js';
import { orderEvents } from '../locomotion/event-order.js';
import { GAIT_ROW } from '../locomotion/gait-row.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import { GaitMirror } from './gait-mirror.js';
import { LatestReports, type PackedReport } from './latest-reports.js';
import { PACKED, unpackGait, viewsOf } from './packed-row.js';
import { ReportBlocks, type SlotRange } from './report-blocks.js';
import type { ReportedRows } from './simulated-gpu.js';
import { TransformMirror } from './transform-mirror.js';

/** For a system that must know what the game does with a crowd's characters. */
export interface HandoverListener {
  /** The game is about to set these characters' positions or rotations, which takes them back to the CPU. */
  placing(slots: Uint32Array): void;
  /** A character's transform has a new owner. */
  ownerChanged(slot: number, oldOwner: number, newOwner: number): void;
  /** A character's graph, which has a `locomotion` node, has been evaluated. */
  evaluated(slot: number): void;
}

/**
 * Hands a crowd's characters between the CPU and the simulation, so that each transform and gait row has one owner at a
 * time, and neither handover makes a character jump. It needs no GPU.
 */
export class Handovers implements TransformOwner {
  readonly transforms: TransformMirror;
  /** Undefined unless the graph has a `locomotion` node. */
  readonly gaits: GaitMirror | undefined;
  readonly blocks = new ReportBlocks();
  readonly latest = new LatestReports();
  /** The characters that the CPU does not own. */
  count = 0;
  listener: HandoverListener | undefined = undefined;
  private readonly countsByOwner: number[] = [];
  private received = new Int32Array(0);
  private readonly gaitRow = viewsOf(new ArrayBuffer(GAIT_ROW.words * 4));

  constructor(private readonly controller: Controller) {
    const locomotion = controller.locomotion as Locomotion | undefined;
    this.transforms = new TransformMirror(controller.mover.table, controller.clock);
    this.gaits = locomotion && new GaitMirror(locomotion);
    controller.watchSlots({ despawned: (slot) => this.release(slot) });
    controller.transformCommands.otherOwner = this;
    if (!locomotion) return;
    locomotion.state.onEvaluated = (slot) => this.passEvaluation(slot);
    locomotion.state.catchUp = (slot) => this.catchUp(slot);
  }

  countOf(owner: number): number {
    return this.countsByOwner[owner] ?? 0;
  }

  slotsOf(owner: number): number[] {
    const slots: number[] = [];
    for (let slot = 0; slots.length < this.countOf(owner); slot++)
      if (this.transforms.ownerOf(slot) === owner) slots.push(slot);
    return slots;
  }

  /** A system moves the character from the next update on, starting where it is and with the velocity that it has. */
  takeOver(slot: number, owner: number, systemRow: number): void {
    const { transforms, controller } = this;
    if (transforms.ownerOf(slot) === owner && transforms.systemRowOf(slot) === systemRow) return;
    if (!this.owns(slot)) {
      controller.mover.reserve(controller.ids.slotCount);
      controller.transformCommands.bringToPresent(slot);
      transforms.copyFromCpu(slot);
      this.gaits?.takeOver(slot);
      this.latest.ignoreRequested(slot);
      this.blocks.count(slot, 1);
      this.count++;
    }
    this.setOwner(slot, owner, systemRow);
  }

  /** Stops a system from writing a character's rows. The next report of them is then final, and hands them to the CPU. */
  stop(slot: number, halts: boolean): void {
    this.setOwner(slot, halts ? OWNER.halted : OWNER.nobody);
  }

  /** The CPU goes on from the mirror, at once. */
  takeBack(slot: number): void {
    this.controller.transformCommands.bringToPresent(slot);
  }

  owns(slot: number): boolean {
    return this.transforms.isSimulated(slot);
  }

  read(slot: number, rows: Float64Array, row: number): void {
    this.takeNews(slot, false);
    this.transforms.extrapolate(slot, rows, row);
  }

  /** Like `read`, but writes only xyz. */
  readPosition(slot: number, out: Float64Array, at: number): void {
    this.takeNews(slot, false);
    this.transforms.extrapolatePosition(slot, out, at);
  }

  beforePlacing(slots: Uint32Array): void {
    this.listener?.placing(slots);
  }

  release(slot: number): void {
    if (!this.owns(slot)) return;
    this.setOwner(slot, OWNER.cpu);
    this.gaits?.release(slot);
    this.blocks.count(slot, -1);
    this.count--;
  }

  /** Brings a character's mirrors up to the latest report of a step, without footsteps. Reads call it first. */
  catchUp(slot: number): void {
    if (this.owns(slot)) this.takeNews(slot, false);
  }

  /** Keeps a step's report. The mirrors take in a row when it is read, unless footsteps or conditions depend on it. */
  receivePacked(report: PackedReport): void {
    const { dispatcher, mover, transformCommands } = this.controller;
    const firesEvents = dispatcher.isObserved && this.gaits !== undefined;
    if (firesEvents) for (const range of report.ranges) this.skipUnheard(range);
    this.latest.store(report);
    for (const range of report.ranges) {
      if (firesEvents || mover.watchSpeeds)
        this.receiveEach(range, (slot) => this.owns(slot) && this.takeNews(slot, firesEvents));
      else transformCommands.onMove?.(this.listSlots(range));
    }
  }

  /** Brings the mirrors up to an exact report. */
  receive(report: ReportedRows): void {
    const words = new Uint32Array(report.transforms);
    const gaits = viewsOf(report.gaits ?? new ArrayBuffer(0));
    const { isObserved } = this.controller.dispatcher;
    if (isObserved) this.skipUnheard(report);
    this.receiveEach(report, (slot) => {
      const row = slot - report.first;
      if (!this.transforms.receive(slot, words, row * SIMULATED.words)) return false;
      this.gaits?.receive(slot, gaits, row * GAIT_ROW.words, isObserved);
      this.latest.ignoreStored(slot);
      if (isGoingBack(words[row * SIMULATED.words + SIMULATED.owner])) this.takeBack(slot);
      return true;
    });
  }

  /** Passes over the footsteps that were reported before the game began to read events. */
  private skipUnheard({ first, end }: SlotRange): void {
    for (let slot = first; slot < end; slot++) this.catchUp(slot);
  }

  /** The next call overwrites the result. */
  private listSlots({ first, end }: SlotRange): Int32Array {
    const slots = (this.received = grown(this.received, end - first));
    for (let slot = first; slot < end; slot++) slots[slot - first] = slot;
    return slots.subarray(0, end - first);
  }

  /** @param receive Takes in a slot's rows, and returns whether they were news. */
  private receiveEach({ first, end }: SlotRange, receive: (slot: number) => boolean): void {
    const { log, mover } = this.controller;
    const received = (this.received = grown(this.received, end - first));
    const logLength = log.length;
    let count = 0;
    for (let slot = first; slot < end; slot++) if (receive(slot)) received[count++] = slot;
    if (log.length > logLength) orderEvents(log, log.count, logLength, log.length);
    mover.watchSpeeds?.(received.subarray(0, count));
    this.controller.transformCommands.onMove?.(received.subarray(0, count));
  }

  /** Returns whether `latest` had a row that the mirrors had not taken in. */
  private takeNews(slot: number, firesEvents: boolean): boolean {
    const { latest, gaits, gaitRow } = this;
    if (!latest.takeNews(slot)) return false;
    this.transforms.receivePacked(slot, latest.rows, latest.stampOf(slot));
    if (!gaits) return true;
    unpackGait(latest.rows, slot * PACKED.words, latest.stampOf(slot), gaitRow);
    gaits.receive(slot, gaitRow, 0, firesEvents);
    return true;
  }

  private setOwner(slot: number, owner: number, systemRow?: number): void {
    const old = this.transforms.ownerOf(slot);
    if (old !== OWNER.cpu) this.countsByOwner[old]--;
    if (owner !== OWNER.cpu) this.countsByOwner[owner] = this.countOf(owner) + 1;
    this.transforms.setOwner(slot, owner, systemRow);
    if (owner !== old) this.listener?.ownerChanged(slot, old, owner);
  }

  private passEvaluation(slot: number): void {
    this.listener?.evaluated(slot);
    if (this.owns(slot)) this.gaits?.playingNodes.touch(slot);
  }
}
