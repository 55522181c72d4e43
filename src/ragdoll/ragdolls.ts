import type { HeightfieldOptions } from '../assets/heightfield.js';
import { checkOptions } from '../common/check.js';
import type { Ids } from '../common/ids.js';
import type { Doll } from './doll.js';
import type { Dolls } from './dolls.js';
import type { RagdollEventType, RagdollListener } from './events.js';
import { describeRigidBodies, type RigidBodyData } from './external/rigid-bodies.js';
import {
  checkBodyTransforms,
  checkJointTransforms,
  checkRelease,
  type ReleaseOptions,
  type WorldMatrices,
  type WorldTransforms,
} from './external/transform-input.js';
import type { GetUpOptions } from './get-up/options.js';
import { checkHit, checkStrengths, HIT_OPTIONS, type Hit } from './hits.js';
import type { RagdollBody } from './model.js';
import {
  checkFlinch,
  checkLimb,
  checkRecovery,
  type FlinchOptions,
  type RecoverOptions,
} from './reactions/options.js';
import type { Reactions } from './reactions/reactions.js';
import type { RagdollCollider } from './solver/colliders.js';

export interface StartOptions extends Hit {
  /**
   * From 0, limp, to 1: how firmly the joints keep to the animation as the body falls. Above 0 the animation goes on, and
   * the ragdoll does not sleep. One for all the characters, or one each. Default 0.
   */
  strength?: number | ArrayLike<number>;
}

/** How many of a crowd's characters are ragdolls. */
export interface RagdollCounts {
  /** Being simulated, or about to be. Flinches and limp limbs count. */
  readonly awake: number;
  readonly asleep: number;
  /** All that have so far been put to sleep early, because `maxAwake` were awake. */
  readonly evicted: number;
}

/** A crowd's ragdolls, from `crowd.ragdoll()`. A command takes effect in the next update, as of the time of the call. */
export class Ragdolls {
  /** @internal */
  constructor(
    private readonly dolls: Dolls,
    private readonly reactions: Reactions,
  ) {}

  /** The capsules, masses and joint limits, in model space and the rest pose. */
  get bodies(): readonly RagdollBody[] {
    return this.dolls.setup.model.bodies;
  }

  get counts(): RagdollCounts {
    let [awake, asleep] = [0, 0];
    for (const doll of this.dolls.bySlot.values()) {
      if (this.dolls.written.poses.has(doll) || doll.isGettingUp) continue;
      if (doll.isAsleep) asleep++;
      else if (this.dolls.awake.dolls.has(doll) || this.dolls.starting.has(doll)) awake++;
    }
    return { awake, asleep, evicted: this.dolls.evictedCount };
  }

  /**
   * Lets characters fall, from the pose and the velocities that they have, visible or not. Their animation stands still
   * until they get up. One that is down already wakes, and takes the hit.
   *
   * @example crowd.ragdoll().start(id, { impulse: [0, 0, -60], joint: 'humanoid:Head' });
   */
  start(ids: Ids, options: StartOptions = {}): void {
    const { dolls } = this;
    const slots = this.slotsOf(ids, 'start');
    checkOptions('start', options, [...HIT_OPTIONS, 'strength']);
    const pushesOf = checkHit(dolls.setup, 'start', options, slots.length);
    const strengthOf = checkStrengths('start', options.strength ?? 0, slots.length);
    dolls.checkRoom('start', slots);
    slots.forEach((slot, index) => dolls.fall(slot, strengthOf(index), pushesOf(index)));
  }

  /**
   * Changes the `strength` of falls, to one for all the characters or one each. At 0 a character goes limp, its animation
   * stands still, and it can sleep. Characters that are not down are left alone.
   */
  setStrength(ids: Ids, strength: number | ArrayLike<number>): void {
    const { dolls } = this;
    const slots = this.slotsOf(ids, 'setStrength');
    const strengthOf = checkStrengths('setStrength', strength, slots.length);
    slots.forEach((slot, index) => {
      const doll = dolls.get(slot);
      if (doll?.isDown && doll.strength !== strengthOf(index) && !dolls.written.holds(slot))
        dolls.fall(slot, strengthOf(index), []);
    });
  }

  /**
   * Pushes a part of each character, which springs back to the animation. The hips, and all else about the character, go
   * on as they were. A hit during a flinch adds to it. A character that is down wakes, and takes the hit. One that
   * is getting up ignores it.
   *
   * @example crowd.ragdoll().flinch(id, { impulse: [0, 0, -30], joint: 'humanoid:Head' });
   */
  flinch(ids: Ids, options: FlinchOptions): void {
    const slots = this.slotsOf(ids, 'flinch');
    const { pushOf, strengthOf } = checkFlinch(this.dolls.setup, options, slots.length);
    this.dolls.checkRoom('flinch', slots);
    slots.forEach((slot, index) => this.reactions.flinch(slot, pushOf(index), strengthOf(index)));
  }

  /**
   * Lets a joint's body and all below it hang, while the rest goes on with the animation. It stays limp until `recover` or
   * `stop`, even if the character falls and gets up.
   *
   * @example crowd.ragdoll().goLimp(id, 'humanoid:LeftUpperArm');
   */
  goLimp(ids: Ids, joint: string): void {
    const slots = this.slotsOf(ids, 'goLimp');
    const body = checkLimb(this.dolls.setup, joint);
    this.dolls.checkRoom('goLimp', slots);
    for (const slot of slots) this.reactions.goLimp(slot, body);
  }

  /**
   * Fades limp limbs back to the animation.
   *
   * @param joint Recovers the limp limb that it is a part of, and those below it. Default: all of them.
   */
  recover(ids: Ids, joint?: string, options: RecoverOptions = {}): void {
    const slots = this.slotsOf(ids, 'recover');
    const { body, fade } = checkRecovery(this.dolls.setup, joint, options);
    for (const slot of slots) this.reactions.recover(slot, body, fade);
  }

  /** Gives characters back to their animation at once, where they are, as for a respawn. Others are left alone. */
  stop(ids: Ids): void {
    for (const slot of this.slotsOf(ids, 'stop')) {
      this.reactions.forget(slot);
      const doll = this.dolls.get(slot);
      if (doll) this.dolls.remove(doll);
    }
  }

  /**
   * Gets fallen characters up, with the clip that suits how each lies, and then fires 'up'. One that is still falling
   * waits until it is asleep, unless it is hit again. Others are left alone.
   *
   * @param options Each replaces the one that `ragdoll({ getUp })` was given.
   * @example ragdolls.getUp(ids, { faceUp: 'StandUp_Back', faceDown: 'StandUp_Front' });
   */
  getUp(ids: Ids, options: GetUpOptions = {}): void {
    this.dolls.getUps.request(this.slotsOf(ids, 'getUp'), options);
  }

  /** Whether a character has begun to get up, and is not yet up. */
  isGettingUp(id: number): boolean {
    return this.dollOf(id, 'isGettingUp')?.isGettingUp ?? false;
  }

  /** Whether a character is falling, lying or getting up. */
  isDown(id: number): boolean {
    return this.dollOf(id, 'isDown')?.isDown ?? false;
  }

  /** Whether a fallen character has come to rest. The CPU learns of that a few frames late, or at `engine.sync`. */
  isAsleep(id: number): boolean {
    const doll = this.dollOf(id, 'isAsleep');
    if (!doll?.isDown || doll.isGettingUp) return false;
    return doll.isAsleep && !this.dolls.written.holds(doll.slot);
  }

  /**
   * A character's bodies as they are now, for your own physics: where each is and how it moves, its capsule and its joint.
   * The pose is the CPU's, which leaves out modifiers.
   *
   * @param matrices From `crowd.readJoints(id)`, to take the pose from, modifiers included.
   */
  rigidBodies(id: number, matrices?: ArrayLike<number>): RigidBodyData[] {
    return describeRigidBodies(this.dolls, this.dolls.crowd.slotOf(id, 'rigidBodies'), matrices);
  }

  /**
   * Puts bodies where your own physics has them, from the next pose on and until `release`. The transforms are those of
   * `rigidBodies`. A character whose first body is written is down. Any other goes on with its animation.
   *
   * @param joints The names of the bodies. Default: all, in their order.
   * @example ragdolls.setBodies(id, { positions: bodies.map((b) => b.translation()), rotations: bodies.map((b) => b.rotation()) });
   */
  setBodies(ids: Ids, transforms: WorldTransforms, joints?: readonly string[]): void {
    const { setup, written } = this.dolls;
    const slots = this.slotsOf(ids, 'setBodies');
    written.write('setBodies', slots, checkBodyTransforms(setup, joints, transforms, slots.length));
  }

  /** Like `setBodies`, but with the world transforms of the bodies' joints, as `crowd.readJoints` gives them. */
  setJoints(ids: Ids, joints: readonly string[], transforms: WorldTransforms | WorldMatrices): void {
    const { setup, written } = this.dolls;
    const slots = this.slotsOf(ids, 'setJoints');
    written.write('setJoints', slots, checkJointTransforms(setup, joints, transforms, slots.length));
  }

  /** Fades what `setBodies` or `setJoints` has written back to the animation. Other characters are left alone. */
  release(ids: Ids, options: ReleaseOptions = {}): void {
    const slots = this.slotsOf(ids, 'release');
    const { bodies, fade } = checkRelease(this.dolls.setup, options);
    for (const slot of slots) this.dolls.written.release(slot, bodies, fade);
  }

  /** Replaces the boxes, spheres and capsules that ragdolls collide with. It wakes none of them. */
  setColliders(colliders: readonly RagdollCollider[]): void {
    this.dolls.crowd.controller.checkLive('setColliders');
    this.dolls.setup.physics.setColliders('setColliders', colliders);
  }

  /** Replaces the heightfield that ragdolls lie on. It wakes none of them. */
  setGround(ground: HeightfieldOptions): void {
    this.dolls.crowd.controller.checkLive('setGround');
    this.dolls.setup.physics.setGround('setGround', ground);
  }

  /**
   * Calls a listener for each event of one type, in an update or in `engine.sync`.
   *
   * @returns A function that removes the listener.
   * @example ragdolls.on('asleep', ({ id }) => ragdolls.getUp(id));
   */
  on(type: RagdollEventType, listener: RagdollListener): () => void {
    this.dolls.crowd.controller.checkLive('on');
    return this.dolls.events.listeners.add(type, listener);
  }

  private slotsOf(ids: Ids, operation: string): Uint32Array {
    return this.dolls.crowd.controller.slotsOf(ids, operation).slice();
  }

  private dollOf(id: number, operation: string): Doll | undefined {
    return this.dolls.get(this.dolls.crowd.slotOf(id, operation));
  }
}
