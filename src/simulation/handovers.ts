import type { TransformOwner } from '../control/commands/transform-commands.js';
import type { Controller } from '../control/controller.js';
import { isGoingBack, OWNER } from '../gpu/simulate/layout.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import { Fallen, type FallListener } from './fallen.js';
import { GaitMirror } from './gait-mirror.js';
import { ReportBlocks } from './report-blocks.js';
import { ReportIntake } from './report-intake.js';
import { TransformMirror } from './transform-mirror.js';
import { addTransformOwner } from './transform-owners.js';

/** For a system that must know what the game does with a crowd's characters. */
export interface HandoverListener {
  /** The game is about to set these characters' positions or rotations, which takes them back to the CPU. */
  placing(slots: Uint32Array): void;
  /** A character's transform has a new owner. */
  ownerChanged(slot: number, oldOwner: number, newOwner: number): void;
  /** A character's graph, which has a `locomotion` node, has been evaluated. */
  evaluated(slot: number): void;
  /** A character has fallen, or is up again and back with any system that was waiting for it. */
  fallenChanged(slot: number): void;
}

/** A system that will move a fallen character once it is up. */
export interface Claim {
  readonly owner: number;
  readonly systemRow: number;
}

/**
 * Hands a crowd's characters between the CPU and the simulation, so that each transform and gait row has one owner at a
 * time, and neither handover makes a character jump. It needs no GPU.
 */
export class Handovers implements TransformOwner, FallListener {
  readonly transforms: TransformMirror;
  /** Undefined unless the graph has a `locomotion` node. */
  readonly gaits: GaitMirror | undefined;
  readonly blocks = new ReportBlocks();
  readonly intake: ReportIntake;
  readonly fallen: Fallen;
  /** By slot. */
  readonly claims = new Map<number, Claim>();
  /** The characters that the CPU does not own. */
  count = 0;
  listener: HandoverListener | undefined = undefined;
  private readonly countsByOwner: number[] = [];
  /** The slots for which the mirrors have room. */
  private reserved = 0;

  constructor(private readonly controller: Controller) {
    const locomotion = controller.locomotion as Locomotion | undefined;
    this.transforms = new TransformMirror(controller.mover.table, controller.clock);
    this.gaits = locomotion && new GaitMirror(locomotion);
    this.intake = new ReportIntake(controller, this.transforms, this.gaits);
    controller.watchSlots({ despawned: (slot) => this.release(slot) });
    addTransformOwner(controller, this);
    this.fallen = Fallen.of(controller);
    this.fallen.listener = this;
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

  /**
   * A system moves the character from the next update on, starting where it is and with the velocity that it has. For a
   * fallen character, that is put off until it is up.
   */
  takeOver(slot: number, owner: number, systemRow: number): void {
    const { transforms, controller } = this;
    if (this.fallen.has(slot)) return void this.claims.set(slot, { owner, systemRow });
    if (transforms.ownerOf(slot) === owner && transforms.systemRowOf(slot) === systemRow) return;
    if (!this.owns(slot)) {
      this.reserve();
      controller.transformCommands.bringToPresent(slot);
      transforms.copyFromCpu(slot);
      this.gaits?.takeOver(slot);
      this.intake.latest.ignoreRequested(slot);
      this.blocks.count(slot, 1);
      this.count++;
    }
    this.setOwner(slot, owner, systemRow);
  }

  /** Ends a system's wait for a fallen character, if it is waiting. */
  dropClaim(slot: number, owner: number): void {
    if (this.claims.get(slot)?.owner === owner) this.claims.delete(slot);
  }

  fell(slot: number): void {
    const owner = this.transforms.ownerOf(slot);
    if (owner !== OWNER.cpu && !isGoingBack(owner))
      this.claims.set(slot, { owner, systemRow: this.transforms.systemRowOf(slot) });
    this.takeBack(slot);
    this.listener?.fallenChanged(slot);
  }

  rose(slot: number, goesOn: boolean): void {
    const claim = this.claims.get(slot);
    this.claims.delete(slot);
    if (claim && goesOn) this.takeOver(slot, claim.owner, claim.systemRow);
    this.listener?.fallenChanged(slot);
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
    this.catchUp(slot);
    this.transforms.extrapolate(slot, rows, row);
  }

  /** Like `read`, but writes only xyz. */
  readPosition(slot: number, out: Float64Array, at: number): void {
    this.catchUp(slot);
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

  /** Brings a character's mirrors up to the latest report. Call it before reading them other than by `read`. */
  catchUp(slot: number): void {
    this.intake.catchUp(slot);
  }

  /** Makes room for every slot at once, since most handovers are of a whole crowd. */
  private reserve(): void {
    const { slotCount } = this.controller.ids;
    if (slotCount <= this.reserved) return;
    this.reserved = slotCount;
    this.controller.mover.reserve(slotCount);
    this.transforms.table.reserve(slotCount);
    this.gaits?.reserve(slotCount);
    this.intake.latest.reserve(slotCount);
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
