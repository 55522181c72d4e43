import { grown } from '../common/grow.js';
import type { TransformOwner } from '../control/commands/transform-commands.js';
import type { Controller } from '../control/controller.js';
import { OWNER, SIMULATED } from '../gpu/simulate/layout.js';
import { orderEvents } from '../locomotion/event-order.js';
import { GAIT_ROW } from '../locomotion/gait-row.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import { GaitMirror } from './gait-mirror.js';
import { ReportBlocks } from './report-blocks.js';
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
  /** The characters that the CPU does not own. */
  count = 0;
  listener: HandoverListener | undefined = undefined;
  private readonly countsByOwner: number[] = [];
  private received = new Int32Array(0);

  constructor(private readonly controller: Controller) {
    const locomotion = controller.locomotion as Locomotion | undefined;
    this.transforms = new TransformMirror(controller.mover.table, controller.clock);
    this.gaits = locomotion && new GaitMirror(locomotion);
    controller.watchSlots({ despawned: (slot) => this.release(slot) });
    controller.transformCommands.otherOwner = this;
    if (locomotion) locomotion.state.onEvaluated = (slot) => this.passEvaluation(slot);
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
      this.blocks.count(slot, 1);
      this.count++;
    }
    this.setOwner(slot, owner, systemRow);
  }

  /** Stops a system from writing a character's rows. The next report of them is then final, and hands them to the CPU. */
  stop(slot: number): void {
    this.setOwner(slot, OWNER.nobody);
  }

  /** The CPU goes on from the mirror, at once. */
  takeBack(slot: number): void {
    this.controller.transformCommands.bringToPresent(slot);
  }

  owns(slot: number): boolean {
    return this.transforms.isSimulated(slot);
  }

  read(slot: number, rows: Float64Array, row: number): void {
    this.transforms.extrapolate(slot, rows, row);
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

  /** Brings the mirrors up to a report. */
  receive({ first, end, transforms, gaits }: ReportedRows): void {
    const { log, mover } = this.controller;
    const words = new Uint32Array(transforms);
    const gaitWords = new Uint32Array(gaits ?? new ArrayBuffer(0));
    const gaitFloats = new Float32Array(gaitWords.buffer);
    const received = (this.received = grown(this.received, end - first));
    const logLength = log.length;
    let count = 0;
    for (let slot = first; slot < end; slot++) {
      const from = (slot - first) * SIMULATED.words;
      if (!this.transforms.receive(slot, words, from)) continue;
      this.gaits?.receive(slot, gaitWords, gaitFloats, (slot - first) * GAIT_ROW.words);
      received[count++] = slot;
      if (words[from + SIMULATED.owner] === OWNER.nobody) this.takeBack(slot);
    }
    if (log.length > logLength) orderEvents(log, log.count, logLength, log.length);
    mover.watchSpeeds?.(received.subarray(0, count));
    this.controller.transformCommands.onMove?.(received.subarray(0, count));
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
