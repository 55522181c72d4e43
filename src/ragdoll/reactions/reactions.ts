import { clockStamp } from '../../blend-list/layout.js';
import { cached } from '../../common/cached.js';
import { NOT_AWAKE, type Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import { Chains, hasBody } from './chains.js';
import type { Blow } from './options.js';
import { SavedLimbs } from './saved-limbs.js';

/** At a flinch's strengths of 0 and 1: how long it lasts, and the drive that brings it to rest in that time. */
const FLINCH_SECONDS = [1.5, 0.5] as const;
const FLINCH_DRIVE = [0.13, 0.45] as const;

const between = ([weak, strong]: readonly [number, number], strength: number): number =>
  weak + (strong - weak) * strength;

/** One character's flinch and limp limbs. A set of bodies is a bit for each, and times are the crowd's. */
class Reaction {
  flinching = 0;
  flinchEnd = 0;
  drive = 0;
  limp = 0;
  /** They were limp, and are simulated so until they have faded. */
  recovering = 0;
  recoveryStart = 0;
  recoveryEnd = 0;

  constructor(readonly slot: number) {}

  get bodies(): number {
    return this.flinching | this.limp | this.recovering;
  }
}

/** Flinches and limp limbs: the ragdolls of characters that stay on their feet. shaders/ragdoll/standing.wgsl moves them. */
export class Reactions {
  readonly chains: Chains;
  /** A limp limb's record outlasts a fall. */
  private readonly bySlot = new Map<number, Reaction>();

  constructor(private readonly dolls: Dolls) {
    const { controller } = dolls.crowd;
    this.chains = new Chains(dolls.setup.model.bodies);
    controller.watchSlots({ despawned: (slot) => this.bySlot.delete(slot) });
    controller.savedValues.push(new SavedLimbs(this, dolls.setup.model.bodies));
  }

  get count(): number {
    return this.bySlot.size;
  }

  /** Without those that are recovering. */
  limpBodiesOf(slot: number): number {
    return this.bySlot.get(slot)?.limp ?? 0;
  }

  flinch(slot: number, blow: Blow, strength: number): void {
    const { dolls, chains } = this;
    const doll = dolls.get(slot);
    if (doll && (doll.isGettingUp || dolls.written.poses.has(doll))) return;
    if (doll?.isDown) return dolls.fall(slot, doll.strength, [blow]);
    // With only a point, the GPU finds the body. The chains that it does not strike stay on the animation.
    const named = blow.body ?? (blow.point ? undefined : 0);
    const body =
      named === undefined || hasBody(this.limpBodiesOf(slot), named) ? named : chains.struckFor(named);
    const reaction = this.add(slot);
    reaction.flinching |= body === undefined ? chains.all : chains.chainOf(body);
    if (reaction.bodies === 0) return;
    reaction.flinchEnd = dolls.crowd.time + between(FLINCH_SECONDS, strength);
    reaction.drive = between(FLINCH_DRIVE, strength);
    dolls.queue(this.wake(reaction), { ...blow, body });
  }

  goLimp(slot: number, body: number): void {
    const reaction = this.add(slot);
    const limb = this.chains.below[body];
    const doll = this.dolls.get(slot);
    const isNew = (limb & ~reaction.limp) !== 0;
    reaction.limp |= limb;
    if (doll && this.isTaken(doll)) return;
    if (limb & reaction.recovering)
      this.replaceRecovery(reaction, reaction.recovering & ~limb, reaction.recoveryEnd);
    else if (isNew || doll?.isAsleep) this.wake(reaction);
  }

  /** For a restore. The limb begins to hang in the next update, unless the character is down then. */
  restoreLimp(slot: number, body: number): void {
    this.add(slot).limp |= this.chains.below[body];
  }

  recover(slot: number, body: number, seconds: number): void {
    const reaction = this.bySlot.get(slot);
    if (!reaction) return;
    const { limp, recovering } = reaction;
    const limbs = this.chains.limbAround(body, limp);
    const end = this.dolls.crowd.time + seconds;
    const hastens = (limbs & recovering) !== 0 && end < reaction.recoveryEnd;
    if ((limbs & limp) === 0 && !hastens) return;
    reaction.limp &= ~limbs;
    const doll = this.dolls.get(slot);
    if (!doll || this.isTaken(doll)) return;
    if (seconds === 0) {
      reaction.recovering &= ~limbs;
      this.refresh(reaction, doll);
    } else if (recovering) {
      this.replaceRecovery(reaction, recovering | (limbs & limp), end);
    } else {
      this.setRecovery(reaction, limbs & limp, end);
      this.refresh(reaction, doll);
    }
  }

  /** Ends a character's flinch and limp limbs at once. A fall goes on. */
  forget(slot: number): void {
    const doll = this.dolls.get(slot);
    if (this.bySlot.delete(slot) && doll && !this.isTaken(doll)) this.dolls.remove(doll);
  }

  /** Call in each update, after the clock has advanced. It ends what is over. */
  update(): void {
    const { dolls } = this;
    const { time } = dolls.crowd;
    for (const reaction of this.bySlot.values()) {
      const doll = dolls.get(reaction.slot);
      if (!doll || this.isTaken(doll)) {
        reaction.flinching = reaction.recovering = 0;
        if (reaction.limp === 0) this.bySlot.delete(reaction.slot);
        // It has got up, or has been released or restored.
        else if (!doll && dolls.hasRoomFor(reaction.slot)) this.wake(reaction);
        continue;
      }
      // A standing ragdoll sleeps only when the pool is full. Its limp limbs then keep their last pose.
      const endsFlinch = reaction.flinching !== 0 && (time >= reaction.flinchEnd || doll.isAsleep);
      const endsRecovery = reaction.recovering !== 0 && time >= reaction.recoveryEnd;
      if (endsFlinch) reaction.flinching = 0;
      if (endsRecovery) reaction.recovering = 0;
      if (endsFlinch || endsRecovery) this.refresh(reaction, doll);
    }
  }

  /** Whether a fall or the game's physics has the character. Its limp limbs then wait. */
  private isTaken(doll: Doll): boolean {
    return doll.isDown || this.dolls.written.poses.has(doll);
  }

  private add(slot: number): Reaction {
    return cached(this.bySlot, slot, () => new Reaction(slot));
  }

  private setRecovery(reaction: Reaction, bodies: number, end: number): void {
    reaction.recovering = bodies;
    reaction.recoveryStart = this.dolls.crowd.time;
    reaction.recoveryEnd = end;
  }

  /** A pose row has one fade. So the ragdoll begins again, from the pose to which the old fade has brought it. */
  private replaceRecovery(reaction: Reaction, bodies: number, end: number): void {
    this.setRecovery(reaction, bodies, end);
    this.dolls.starting.add(this.dolls.add(reaction.slot));
    this.wake(reaction);
  }

  private wake(reaction: Reaction): Doll {
    const doll = this.dolls.add(reaction.slot);
    this.copyTo(doll, reaction);
    this.dolls.wake(doll, reaction.bodies, reaction.drive);
    return doll;
  }

  /** For a change that adds no bodies, and so wakes nothing. */
  private refresh(reaction: Reaction, doll: Doll): void {
    const { dolls } = this;
    if (reaction.bodies === 0) return this.forget(reaction.slot);
    this.copyTo(doll, reaction);
    doll.dynamicBodies = reaction.bodies;
    if (dolls.starting.has(doll)) return;
    if (doll.awakeRow !== NOT_AWAKE) dolls.awake.update(doll);
    dolls.show(doll);
  }

  private copyTo(doll: Doll, { limp, recovering, recoveryStart, recoveryEnd, flinchEnd }: Reaction): void {
    doll.limpBodies = limp | recovering;
    doll.flinchEnd = clockStamp(flinchEnd);
    doll.recovery = recovering
      ? { bodies: recovering, stamp: clockStamp(recoveryStart), seconds: recoveryEnd - recoveryStart }
      : undefined;
  }
}
