import { PhalanxError } from '../common/errors.js';
import type { Crowd } from '../crowd/crowd.js';
import { KeptRecords } from '../still/kept-records.js';
import { AwakeRows } from './awake-rows.js';
import { Doll, NOT_AWAKE, type Push } from './doll.js';
import { RagdollEvents } from './events.js';
import { savedWrites } from './external/saved-writes.js';
import { WrittenDolls } from './external/written-dolls.js';
import { FallingTransforms } from './falling-transforms.js';
import { GetUps } from './get-up/get-ups.js';
import { savedGetUps } from './get-up/saved-get-ups.js';
import { STATUS } from './layout.js';
import { PoseRows } from './pose-rows.js';
import type { Report } from './reports.js';
import { SavedRagdolls } from './saved-ragdolls.js';
import type { RagdollSetup } from './setup.js';
import { velocityUnknownToGpu, worldRotation, worldVelocity } from './start-motion.js';

/**
 * One crowd's ragdolls on the CPU, and the steps of their lives. It needs no GPU.
 *
 *   wake     A command asks for it. The character goes on as it was until the next update.
 *   begin    That update has captured its pose. From then on it is awake, and if it is down, it owns its transform.
 *   settle   It lies still, or the pool needs its row. Its last pose is on its way to the CPU.
 *   sleep    That pose has arrived. The CPU owns the transform again, and can save the ragdoll or send it to a new device.
 */
export class Dolls {
  readonly poses: PoseRows;
  readonly awake = new AwakeRows();
  readonly transforms: FallingTransforms;
  readonly events: RagdollEvents;
  readonly saved = new SavedRagdolls(this);
  readonly written = new WrittenDolls(this);
  readonly getUps: GetUps;
  readonly bySlot = new Map<number, Doll>();
  /** Those that wait to begin, in the order of their commands. */
  readonly starting = new Set<Doll>();
  /** Those with pushes that wait. */
  readonly pushed = new Set<Doll>();
  /** Those whose pose the CPU needs, and has not yet asked for. */
  readonly settling = new Set<Doll>();
  /** How many have been put to sleep because the pool was full. */
  evictedCount = 0;
  private lastSerial = 0;

  constructor(
    readonly crowd: Crowd,
    readonly setup: RagdollSetup,
  ) {
    this.poses = new PoseRows(setup.driven.length);
    this.transforms = new FallingTransforms(crowd.controller, (slot) => this.restart(this.get(slot) as Doll));
    this.events = new RagdollEvents(crowd, (slot) => this.liesStill(slot));
    this.saved.parts.push(() => [savedWrites(this)]);
    crowd.controller.savedValues.push(this.saved);
    this.getUps = new GetUps(this);
    this.saved.parts.push(() => savedGetUps(this));
    crowd.controller.watchSlots({ despawned: (slot) => this.forget(slot) });
  }

  get(slot: number): Doll | undefined {
    return this.bySlot.get(slot);
  }

  /** Call before `add`, so that a call that is refused changes nothing. */
  checkRoom(operation: string, slots: Iterable<number>): void {
    const { maxRows } = this.poses;
    let count = this.bySlot.size;
    for (const slot of slots) if (!this.bySlot.has(slot)) count++;
    if (count <= maxRows) return;
    throw new PhalanxError(
      'limit-exceeded',
      `${operation}: a crowd of ${this.crowd.character.name} holds at most ${maxRows} ragdolls, and this would make ${count}. Despawn some, or use a second crowd.`,
    );
  }

  hasRoomFor(slot: number): boolean {
    return this.bySlot.has(slot) || this.bySlot.size < this.poses.maxRows;
  }

  /** The character's record, which is new if it had none. */
  add(slot: number): Doll {
    let doll = this.get(slot);
    if (!doll) this.bySlot.set(slot, (doll = new Doll(slot, this.poses.add(slot))));
    this.crowd.poser.sharing?.recheck(slot);
    return doll;
  }

  /** Lets a character's whole body fall. */
  fall(slot: number, strength: number, pushes: readonly Push[]): void {
    const doll = this.add(slot);
    this.getUps.waiting.delete(doll);
    this.wake(doll, this.setup.allBodies, strength);
    for (const push of pushes) this.push(doll, push);
  }

  /** Has the solver move these of a ragdoll's bodies. It begins from its present pose unless it is awake already. */
  wake(doll: Doll, dynamicBodies: number, strength: number): void {
    const wasDown = doll.isDown;
    this.getUps.interrupt(doll);
    doll.dynamicBodies = dynamicBodies;
    doll.strength = strength;
    doll.isAsleep = doll.isPoseFinal = false;
    doll.serial = ++this.lastSerial;
    this.written.handToSolver(doll);
    this.settling.delete(doll);
    this.setKept(doll, false);
    if (doll.awakeRow === NOT_AWAKE || doll.isDown !== wasDown) this.starting.add(doll);
    if (this.starting.has(doll)) return;
    this.awake.add(doll);
    this.show(doll);
  }

  /** The ragdoll must have been woken. */
  push(doll: Doll, push: Push): void {
    doll.unreported.push({ serial: doll.serial, push });
    this.queue(doll, push);
  }

  /** Gives the starting ragdolls their awake rows, and returns those that have one. Capture them, and then call `begin`. */
  admitStarting(): Doll[] {
    const { awake, setup } = this;
    const starting = [...this.starting];
    const admitted = starting.slice(-setup.maxAwake);
    this.starting.clear();
    for (const doll of starting) awake.remove(doll);
    for (const doll of awake.dolls) {
      if (awake.dolls.size + admitted.length <= setup.maxAwake) break;
      this.evict(doll);
    }
    for (const doll of starting.slice(0, starting.length - admitted.length)) {
      this.begin(doll);
      this.evict(doll);
    }
    for (const doll of admitted) {
      awake.add(doll);
      if (doll.isDown) this.poses.setRotation(doll.poseRow, worldRotation(this.crowd.attachments, doll.slot));
    }
    return admitted;
  }

  begin(doll: Doll): void {
    const { crowd, transforms } = this;
    const { slot } = doll;
    doll.firstSerial = doll.serial;
    // One that wakes while it settles is still the GPU's, at the place where its pose was captured.
    if (doll.isDown && !transforms.owns(slot)) {
      const velocity = velocityUnknownToGpu(crowd.attachments, slot);
      const rotation = worldRotation(crowd.attachments, slot);
      if (velocity.some(Boolean)) this.queue(doll, { kind: 'velocity', velocity });
      const wholeVelocity = worldVelocity(crowd.attachments, slot);
      if (crowd.attachments.socketOf(slot)) crowd.detach(crowd.controller.idOf(slot));
      transforms.takeOver(slot, rotation, wholeVelocity);
      this.poses.setMovesCharacter(doll.poseRow, true);
    }
    this.show(doll);
  }

  /** Has a falling ragdoll begin again, at the CPU's transform and with the velocity that it had. */
  restart(doll: Doll): void {
    const { transforms } = this;
    const velocity = transforms.owns(doll.slot) ? transforms.velocityOf(doll.slot) : undefined;
    this.handBack(doll);
    if (doll.isAsleep) return void this.settling.add(doll);
    this.awake.remove(doll);
    this.wake(doll, doll.dynamicBodies, doll.strength);
    // Reports of the fall so far no longer count.
    doll.firstSerial = doll.serial;
    if (velocity) transforms.setVelocity(doll.slot, velocity);
    doll.pushes.length = 0;
    for (const { push } of doll.unreported.splice(0)) this.push(doll, push);
  }

  /** Takes in an awake ragdoll's report. */
  receiveReport(doll: Doll, report: Report): void {
    if (report.serial < doll.firstSerial) return;
    if (doll.unreported.length > 0)
      doll.unreported = doll.unreported.filter(({ serial }) => serial > report.serial);
    this.transforms.receive(doll.slot, report);
    if (report.status === STATUS.asleep && report.serial === doll.serial) this.settle(doll);
  }

  /**
   * Takes in a ragdoll's pose row.
   *
   * @param serial Its serial when the row was asked for.
   */
  receivePose(doll: Doll, serial: number, words: Uint32Array, report: Report): void {
    if (this.get(doll.slot) !== doll || serial < doll.firstSerial) return;
    this.poses.receiveEntries(doll.poseRow, words);
    const hasReport = report.status !== STATUS.none;
    if (hasReport) this.receiveReport(doll, report);
    if (!doll.isAsleep || serial !== doll.serial) return;
    this.handBack(doll, hasReport ? report.position : undefined);
    this.sleep(doll);
  }

  /** Call when the device is lost, and the solver's state with it. */
  restartAll(): void {
    for (const doll of this.bySlot.values()) {
      const isSettling = doll.isAsleep && doll.isDown && !doll.isPoseFinal;
      // Its last pose will never arrive, and the one that the CPU has may be from the middle of its fall.
      if (isSettling) doll.isAsleep = false;
      if (isSettling || doll.awakeRow !== NOT_AWAKE || this.transforms.owns(doll.slot)) this.restart(doll);
    }
  }

  /** Lets the animation run again beneath a sleeping ragdoll's final pose. */
  beginGettingUp(doll: Doll): void {
    doll.isGettingUp = true;
    this.setKept(doll, false);
    this.crowd.controller.timeCommands.hold(doll.slot, 'ragdoll', false);
  }

  /** Gives a character back to its animation, at once and where it is. */
  remove(doll: Doll): void {
    this.getUps.end(doll);
    this.crowd.controller.timeCommands.hold(doll.slot, 'ragdoll', false);
    this.transforms.rise(doll.slot);
    this.forget(doll.slot);
  }

  /** For a character that has been despawned or restored. */
  forget(slot: number): void {
    const doll = this.get(slot);
    if (!doll) return;
    for (const set of [this.starting, this.pushed, this.settling, this.written.poses]) set.delete(doll);
    this.getUps.forget(doll);
    this.awake.remove(doll);
    this.poses.remove(doll.poseRow);
    this.transforms.forget(slot);
    this.bySlot.delete(slot);
    this.crowd.poser.sharing?.recheck(slot);
    this.setKept(doll, false);
  }

  /**
   * For a ragdoll from a snapshot, whose pose row has been filled: it is down at once.
   *
   * @param velocity Undefined if it is asleep.
   */
  resume(doll: Doll, strength: number, velocity: readonly number[] | undefined): void {
    this.wake(doll, this.setup.allBodies, strength);
    this.transforms.fallen.add(doll.slot);
    this.transforms.setVelocity(doll.slot, velocity ?? [0, 0, 0]);
    this.show(doll);
    if (velocity) return;
    this.starting.delete(doll);
    doll.isAsleep = doll.isPoseFinal = true;
    this.setKept(doll, true);
  }

  /** Like `push`, for one that neither a snapshot nor a new start repeats. */
  queue(doll: Doll, push: Push): void {
    doll.pushes.push(push);
    this.pushed.add(doll);
  }

  /** Has the pose row show the bodies that are simulated. */
  show(doll: Doll): void {
    const { poseRow, recovery } = doll;
    this.poses.show(poseRow, doll.dynamicBodies);
    if (recovery && !doll.isDown) this.poses.fade(poseRow, recovery.bodies, recovery.stamp, recovery.seconds);
    this.crowd.controller.timeCommands.hold(doll.slot, 'ragdoll', !doll.followsAnimation);
  }

  private liesStill(slot: number): boolean {
    const doll = this.get(slot);
    return doll !== undefined && doll.isDown && doll.isPoseFinal && !this.written.holds(slot);
  }

  private evict(doll: Doll): void {
    this.evictedCount++;
    doll.pushes.length = doll.unreported.length = 0;
    if (doll.isDown) doll.strength = 0;
    this.show(doll);
    this.settle(doll);
  }

  private settle(doll: Doll): void {
    if (doll.isAsleep) return;
    doll.isAsleep = true;
    this.awake.remove(doll);
    this.settling.add(doll);
  }

  private sleep(doll: Doll): void {
    this.settling.delete(doll);
    // Any other fetch that is on its way must not put it to sleep a second time.
    doll.firstSerial = doll.serial = ++this.lastSerial;
    doll.isPoseFinal = true;
    if (!doll.isDown) return;
    this.setKept(doll, true);
    this.events.add('asleep', doll.slot);
  }

  private handBack(doll: Doll, exactPosition?: readonly number[]): void {
    this.transforms.handBack(doll.slot, exactPosition);
    this.poses.setMovesCharacter(doll.poseRow, false);
  }

  private setKept({ slot }: Doll, isKept: boolean): void {
    const records = KeptRecords.of(this.crowd);
    // A ragdoll that moves is posed even if its character is frozen.
    records.suspend(slot, !isKept && this.bySlot.has(slot));
    if (isKept) records.keep(slot, 'ragdoll');
    else records.release(slot, 'ragdoll');
  }
}
