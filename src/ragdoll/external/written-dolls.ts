import { clockStamp } from '../../blend-list/layout.js';
import { vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';
import { KeptRecords } from '../../still/kept-records.js';
import type { Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import {
  animatedBodies,
  centersOf,
  characterTransform,
  fallenOverrides,
  poseBodies,
  type AnimatedBodies,
  type BodyOverride,
  type BodyOverrides,
} from './body-poses.js';
import { footprintOf, meanByMass } from './footprint.js';
import type { OverridesOf } from './transform-input.js';
import { bodiesToShow, writeEntries, writeSleepersEntries } from './written-entries.js';

/** Bodies that have not changed for longer than this are at rest. */
const REST_SECONDS = 0.25;

/** What the game has written for one character. Its pose row is made from this. */
export class WrittenPose {
  overrides: (BodyOverride | undefined)[] = [];
  /** A bit for each body that has been released, and is fading to the animation. */
  fadingBodies = 0;
  /** Crowd time. */
  fadeStart = 0;
  fadeSeconds = 0;
  /** By body, in world space: from the last two writes. Empty unless the character is down and moving. */
  velocities: Numbers[] = [];
  /** The crowd time of the last write that changed anything, and the seconds since the one before. */
  writtenAt = 0;
  interval = 0;
  /** The character's `TRANSFORM_ROW` when its pose row was made. */
  transform: Numbers = [];

  get holdsFirstBody(): boolean {
    return this.overrides[0] !== undefined && !(this.fadingBodies & 1);
  }
}

/**
 * The characters of a crowd whose joints the game writes. The solver has no part in them. One whose first body is written
 * is down, and to the rest of the ragdoll code it is a sleeper that the CPU poses again after each write.
 */
export class WrittenDolls {
  readonly poses = new Map<Doll, WrittenPose>();

  constructor(private readonly dolls: Dolls) {}

  /** Whether the game's physics has a character's whole body. */
  holds(slot: number): boolean {
    const doll = this.dolls.get(slot);
    return doll !== undefined && doll.isDown && this.poses.has(doll);
  }

  /** What the CPU knows to take the place of a character's animation. */
  overridesOf(slot: number): BodyOverrides {
    const doll = this.dolls.get(slot);
    if (!doll) return [];
    return this.poses.get(doll)?.overrides ?? (doll.isDown ? fallenOverrides(this.dolls, doll) : []);
  }

  write(operation: string, slots: Uint32Array, overridesOf: OverridesOf): void {
    const { dolls } = this;
    dolls.checkRoom(operation, slots);
    slots.forEach((slot, index) =>
      this.writeOne(slot, overridesOf(index, characterTransform(dolls, slot).scale)),
    );
  }

  /** Fades some bodies to the animation. The first body takes all the others with it. */
  release(slot: number, bodies: readonly number[], seconds: number): void {
    const doll = this.dolls.get(slot);
    const pose = doll && this.poses.get(doll);
    if (!pose) return;
    const isReleased = (body: number): boolean =>
      bodies.includes(body) || (bodies.includes(0) && doll.isDown);
    const released = pose.overrides.reduce(
      (bits, each, body) => (each && isReleased(body) ? bits | (1 << body) : bits),
      0,
    );
    const added = released & ~pose.fadingBodies;
    if (!added) return;
    // A row has one fade.
    dropFading(pose);
    Object.assign(pose, { fadingBodies: added, fadeStart: this.dolls.crowd.time, fadeSeconds: seconds });
    if (seconds === 0) dropFading(pose);
    this.show(slot, pose);
  }

  /** Call in each update, once the crowd's time has moved. */
  update(): void {
    const { crowd, transforms } = this.dolls;
    for (const [{ slot, isDown }, pose] of [...this.poses]) {
      if (pose.velocities.length > 0 && crowd.time - pose.writtenAt > REST_SECONDS) {
        pose.velocities = [];
        if (isDown) transforms.setVelocity(slot, [0, 0, 0]);
      }
      if (pose.fadingBodies) this.continueFade(slot, pose);
      else if (isDown && !isSame(pose.transform, crowd.controller.transformCommands.rowAt(slot)))
        this.show(slot, pose);
    }
  }

  /** Call once the solver has been asked to take a character. Its limbs go on at the velocities of the last writes. */
  handToSolver(doll: Doll): void {
    const { dolls } = this;
    const pose = this.poses.get(doll);
    if (!pose) return;
    if (pose.holdsFirstBody) this.layDown(doll);
    this.poses.delete(doll);
    if (pose.velocities.length === 0) return;
    // The solver gives all the bodies the character's own velocity.
    const mean = meanByMass(dolls.setup, pose.velocities);
    dolls.setup.model.bodies.forEach(({ mass }, body) => {
      const impulse = Array.from(vec3d.scale(vec3d.subtract(pose.velocities[body], mean), mass));
      dolls.push(doll, { kind: 'impulse', impulse, body, point: undefined });
    });
  }

  /** Makes an ordinary sleeper of a character whose whole body has been written. Others are left alone. */
  layDown(doll: Doll): void {
    if (!this.holds(doll.slot)) return;
    writeSleepersEntries(this.dolls, doll, this.overridesOf(doll.slot));
    this.dolls.poses.show(doll.poseRow, doll.dynamicBodies);
    this.poses.delete(doll);
  }

  /** Makes a character's record, transform and pose row agree with a pose. */
  show(slot: number, pose: WrittenPose, animated = animatedBodies(this.dolls, slot)): void {
    const { dolls } = this;
    const { crowd, setup } = dolls;
    const shown = bodiesToShow(setup, pose.overrides);
    const old = dolls.get(slot);
    const isCurrent = old && this.poses.has(old) && old.isDown === pose.holdsFirstBody;
    if (old && !(shown && isCurrent)) dolls.remove(old);
    if (!shown) return;
    const doll = isCurrent ? old : this.begin(slot, pose);
    if (doll.isDown) this.moveCharacter(slot, pose, animated);
    pose.transform = crowd.controller.transformCommands.rowAt(slot).slice();
    writeEntries(dolls, doll, pose.overrides);
    dolls.poses.show(doll.poseRow, shown);
    const fading = shown & ~bodiesToShow(setup, withoutFading(pose));
    if (fading) dolls.poses.fade(doll.poseRow, fading, clockStamp(pose.fadeStart), pose.fadeSeconds);
    KeptRecords.of(crowd).invalidate(slot);
  }

  private writeOne(slot: number, given: BodyOverrides): void {
    const { dolls } = this;
    const doll = dolls.get(slot);
    const known = doll && this.poses.get(doll);
    // A game that writes an arm in every frame must not stop its owner from falling.
    if (doll?.isDown && !known && !given[0]) return;
    const pose = known ?? new WrittenPose();
    const animated = animatedBodies(dolls, slot);
    const before = pose.holdsFirstBody ? [...pose.overrides] : undefined;
    given.forEach((override, body) => {
      const { pivot, rotation } = override as BodyOverride;
      // The character is about to be moved, so its first body needs a place of its own.
      const place =
        pivot ??
        (body === 0 ? poseBodies(dolls.setup, animated, this.overridesOf(slot))[0].pivot : undefined);
      pose.overrides[body] = { pivot: place, rotation };
      pose.fadingBodies &= ~(1 << body);
    });
    if (
      before &&
      !pose.fadingBodies &&
      given.every((_, body) => isSameOverride(before[body], pose.overrides[body]))
    )
      return;
    if (before) this.measureVelocities(slot, pose, before, animated);
    pose.writtenAt = dolls.crowd.time;
    this.show(slot, pose, animated);
  }

  private begin(slot: number, pose: WrittenPose): Doll {
    const { dolls } = this;
    const { crowd, transforms } = dolls;
    const doll = dolls.add(slot);
    if (pose.holdsFirstBody) {
      if (crowd.attachments.socketOf(slot)) crowd.detach(crowd.controller.idOf(slot));
      // This takes it from any simulation that steers it.
      transforms.takeOver(slot, Array.from(characterTransform(dolls, slot).rotation), [0, 0, 0]);
      transforms.handBack(slot);
      dolls.resume(doll, 0, undefined);
    } else KeptRecords.of(crowd).suspend(slot, true);
    this.poses.set(doll, pose);
    return doll;
  }

  private moveCharacter(slot: number, pose: WrittenPose, animated: AnimatedBodies): void {
    const { dolls } = this;
    const { transforms, transformCommands } = dolls.crowd.controller;
    const { scale } = characterTransform(dolls, slot);
    const position = footprintOf(dolls.setup, poseBodies(dolls.setup, animated, pose.overrides), scale);
    transformCommands.bringToPresent(slot);
    transforms.set(slot, { position }, 0);
    dolls.transforms.setVelocity(
      slot,
      pose.velocities.length > 0 ? meanByMass(dolls.setup, pose.velocities) : [0, 0, 0],
    );
    transformCommands.onMove?.([slot]);
  }

  private measureVelocities(
    slot: number,
    pose: WrittenPose,
    before: BodyOverrides,
    animated: AnimatedBodies,
  ): void {
    const { dolls } = this;
    const { scale } = characterTransform(dolls, slot);
    const elapsed = dolls.crowd.time - pose.writtenAt;
    // Writes at the same crowd time count as one.
    if (elapsed > 0) Object.assign(pose, { interval: elapsed, velocities: [] });
    if (pose.interval === 0) return;
    const [from, to] = [before, pose.overrides].map((each) =>
      centersOf(dolls.setup, poseBodies(dolls.setup, animated, each), scale),
    );
    pose.velocities = to.map((center, body) =>
      vec3d.addScaled(
        pose.velocities[body] ?? [0, 0, 0],
        vec3d.subtract(center, from[body]),
        1 / pose.interval,
      ),
    );
  }

  /** A released limb goes along with its character as it fades, and does not trail behind. */
  private continueFade(slot: number, pose: WrittenPose): void {
    const { crowd } = this.dolls;
    const travel = vec3d.subtract(crowd.controller.transformCommands.rowAt(slot), pose.transform);
    pose.overrides = pose.overrides.map((each, body) =>
      each?.pivot && pose.fadingBodies & (1 << body)
        ? { ...each, pivot: vec3d.add(each.pivot, travel) }
        : each,
    );
    if (crowd.time >= pose.fadeStart + pose.fadeSeconds) dropFading(pose);
    this.show(slot, pose);
  }
}

function withoutFading({ overrides, fadingBodies }: WrittenPose): (BodyOverride | undefined)[] {
  return overrides.map((each, body) => (fadingBodies & (1 << body) ? undefined : each));
}

function dropFading(pose: WrittenPose): void {
  pose.overrides = withoutFading(pose);
  pose.fadingBodies = 0;
}

function isSame(a: Numbers = [], b: Numbers = []): boolean {
  return a.length === b.length && a.every((value, i) => value === b[i]);
}

function isSameOverride(a: BodyOverride | undefined, b: BodyOverride | undefined): boolean {
  return isSame(a?.rotation, b?.rotation) && isSame(a?.pivot, b?.pivot);
}
