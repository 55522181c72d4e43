import { clockStamp } from '../../blend-list/layout.js';
import { clamp } from '../../common/clamp.js';
import { TRANSFORM_ROW } from '../../control/characters/transform-table.js';
import type { Controller } from '../../control/controller.js';
import { HEAD } from '../../graph/runtime/character-state.js';
import { TIME_EPSILON } from '../../graph/runtime/evaluation-context.js';
import type { Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import { emptyRow, keepRowInPlace, rowPose, writeDetours } from './body-pose.js';
import { SWITCH_SECONDS } from './clip-layer.js';
import { DetourFinder, NO_DETOURS } from './detours.js';
import { quaternionAt, vectorAt, ZERO } from './frames.js';
import { HeldTransforms, type Stance } from './held-transforms.js';
import { GetUpMotions, type GetUpMotion } from './motions.js';
import { checkGetUpOptions, type GetUpOptions } from './options.js';
import { Planner } from './plan.js';

/** Seconds. The default fade grows from the first to the second with the angle that the body must roll. */
const MIN_DEFAULT_FADE = 0.3;
const MAX_DEFAULT_FADE = 0.8;
/** The phases of its clip between which a character on a slope comes upright. */
const UNTILT_START = 0.25;
const UNTILT_END = 0.85;

/** One character that is getting up. */
export interface GetUp {
  readonly motion: GetUpMotion | undefined;
  readonly stance: Stance;
  /** Crowd time. */
  readonly startedAt: number;
  /** Seconds. */
  readonly fade: number;
  hasFaded: boolean;
  /** The crowd time of its last step. */
  steppedAt: number;
  /** The crowd time at which its motion ends, as of that step, or Infinity if an evaluation will tell. */
  endsAt: number;
}

interface SavedGetUp extends Pick<Stance, 'tilt' | 'tiltShare'> {
  readonly name: string | undefined;
  /** Seconds since it began. */
  readonly age: number;
  readonly fade: number;
  readonly phase: number;
}

/**
 * Gets one crowd's ragdolls up. It needs no GPU, since a sleeping ragdoll's pose is on the CPU.
 *
 *   wait     The ragdoll is still falling, or its last pose is on its way.
 *   switch   The character is put where its clip's first pose lies as the ragdoll does. Its animation changes to that clip.
 *   fade     The ragdoll's pose fades to the clip's first pose.
 *   play     The clip plays, and gives way to the graph. Then the character is up, and no ragdoll any more.
 */
export class GetUps {
  readonly waiting = new Map<Doll, GetUpOptions>();
  readonly active = new Map<Doll, GetUp>();
  /** Those that fell again. The clip stays beneath the ragdoll, as any animation does, and poses its other joints. */
  readonly interrupted = new Map<Doll, GetUpMotion>();
  readonly motions: GetUpMotions;
  private readonly controller: Controller;
  private readonly defaults: GetUpOptions;
  private readonly planner: Planner;
  private readonly detours: DetourFinder;
  private readonly transforms: HeldTransforms;

  constructor(private readonly dolls: Dolls) {
    const { setup } = dolls;
    const controller = (this.controller = dolls.crowd.controller);
    this.defaults = checkGetUpOptions(controller, `${setup.rig.operation}: getUp`, setup.getUp);
    this.motions = new GetUpMotions(controller, setup);
    this.planner = new Planner(setup);
    this.detours = new DetourFinder(setup);
    this.transforms = new HeldTransforms(controller, this.planner.upright);
  }

  /** `Ragdolls.getUp`. */
  request(slots: Uint32Array, given: GetUpOptions): void {
    const { dolls } = this;
    const options = checkGetUpOptions(this.controller, 'getUp', given, this.defaults);
    const fallen = Array.from(slots)
      .flatMap((slot) => dolls.get(slot) ?? [])
      .filter((doll) => doll.isDown && !doll.isGettingUp);
    this.controller.bank.beginCall();
    for (const motion of this.motionsOf(options)) for (const { slot } of fallen) motion.check(slot);
    for (const doll of fallen) {
      dolls.written.layDown(doll);
      // A powered ragdoll would never sleep.
      if (doll.strength > 0) dolls.wake(doll, doll.dynamicBodies, 0);
      this.waiting.set(doll, options);
    }
    this.beginThoseAtRest(fallen);
  }

  beginThoseAtRest(dolls: Iterable<Doll> = this.waiting.keys()): void {
    for (const doll of dolls) {
      const options = this.waiting.get(doll);
      if (options && doll.isPoseFinal) this.begin(doll, options);
    }
  }

  /** Call before and after the crowd's time moves. */
  update(): void {
    this.active.forEach((getUp, doll) => {
      if (this.needsStep(doll.slot, getUp)) this.step(doll, getUp);
    });
  }

  /** Goes on with a get-up from a snapshot. The ragdoll has been restored as one that sleeps. */
  restore(doll: Doll, { name, age, fade, phase, tilt, tiltShare }: SavedGetUp): void {
    const motion = name === undefined ? undefined : this.motions.get(name);
    const stance = { position: ZERO, yaw: 0, tilt, tiltShare };
    this.transforms.takeIn(doll.slot, stance, true);
    this.show(doll, { motion, stance, fade, startedAt: this.controller.clock.now - age });
    motion?.resume(doll.slot, SWITCH_SECONDS + fade, { age, phase });
  }

  /** For a character that falls again. */
  interrupt(doll: Doll): void {
    const motion = this.active.get(doll)?.motion;
    if (motion) this.interrupted.set(doll, motion);
    doll.isGettingUp = false;
    this.active.delete(doll);
    this.transforms.letGo(doll.slot);
  }

  /** For a character that goes back to its animation now. */
  end(doll: Doll): void {
    const { slot } = doll;
    const getUp = this.active.get(doll);
    this.motions.layer.stop(slot);
    if (!getUp || !this.transforms.holds(slot)) return;
    this.transforms.takeIn(slot, getUp.stance, isMovedByClip(getUp, Infinity));
    getUp.stance.tiltShare = 0;
    this.transforms.write(slot, getUp.stance);
  }

  forget(doll: Doll): void {
    this.waiting.delete(doll);
    this.interrupt(doll);
    this.interrupted.delete(doll);
  }

  /** Whatever changes a motion's course has the character evaluated. So most updates have nothing to do for a get-up. */
  private needsStep(slot: number, getUp: GetUp): boolean {
    const { motion, stance, startedAt, fade, hasFaded, steppedAt, endsAt } = getUp;
    const { clock, evaluator, rootMotion } = this.controller;
    if (evaluator.read(slot, HEAD.evaluatedAt) >= steppedAt || this.transforms.hasMoved(slot)) return true;
    if (clock.now === steppedAt) return false;
    if (hasFaded) return stance.tiltShare > 0 || clock.now >= endsAt - TIME_EPSILON;
    const showsGraph = !motion || steppedAt - startedAt <= SWITCH_SECONDS;
    return (showsGraph && rootMotion?.applies === true) || clock.now - startedAt >= SWITCH_SECONDS + fade;
  }

  private step(doll: Doll, getUp: GetUp): void {
    const { slot, poseRow } = doll;
    const { motion, stance } = getUp;
    getUp.steppedAt = this.controller.clock.now;
    const age = getUp.steppedAt - getUp.startedAt;
    if (!getUp.hasFaded && age >= SWITCH_SECONDS + getUp.fade) {
      getUp.hasFaded = true;
      this.dolls.poses.show(poseRow, 0);
      emptyRow(this.dolls.poses, poseRow);
    }
    const progress = motion?.progress(slot);
    getUp.endsAt = getUp.steppedAt + (progress?.remaining ?? Infinity);
    if (getUp.hasFaded && !progress) {
      this.dolls.remove(doll);
      this.dolls.events.add('up', slot);
    } else if (this.transforms.holds(slot)) {
      this.transforms.takeIn(slot, stance, isMovedByClip(getUp, age));
      if (getUp.hasFaded && stance.tiltShare > 0)
        stance.tiltShare = progress?.isEnding ? 0 : tiltShareAt(progress?.phase ?? 1);
      this.transforms.write(slot, stance);
      // The graph's root motion fades in with the graph.
      if (progress?.isEnding) this.transforms.letGo(slot);
    }
  }

  private begin(doll: Doll, options: GetUpOptions): void {
    const { crowd, setup, poses, events } = this.dolls;
    const { slot, poseRow } = doll;
    if (crowd.attachments.socketOf(slot)) crowd.detach(this.controller.idOf(slot));
    const pose = rowPose(setup, poses, poseRow);
    if (!pose) {
      // A full pool put it to sleep before it had left its animation.
      this.dolls.remove(doll);
      return events.add('up', slot);
    }
    const row = this.controller.transformCommands.rowAt(slot);
    const transform = { position: vectorAt(row), rotation: quaternionAt(row, TRANSFORM_ROW.rotation) };
    const scale = row[TRANSFORM_ROW.scale];
    const { motion, stance, roll } = this.planner.plan(slot, pose, transform, scale, this.motionsOf(options));
    const fade = options.fade ?? MIN_DEFAULT_FADE + (MAX_DEFAULT_FADE - MIN_DEFAULT_FADE) * (roll / Math.PI);

    keepRowInPlace(poses, poseRow, transform, this.transforms.frameOf(stance), scale);
    this.show(doll, { motion, stance, fade, startedAt: crowd.time });
    this.motions.layer.cancel(slot);
    motion?.play(slot, SWITCH_SECONDS + fade);
  }

  /** The ragdoll's row must have been made for the stance. */
  private show(
    doll: Doll,
    { motion, stance, fade, startedAt }: Omit<GetUp, 'hasFaded' | 'steppedAt' | 'endsAt'>,
  ): void {
    const { dolls } = this;
    this.waiting.delete(doll);
    this.interrupted.delete(doll);
    this.active.set(doll, {
      motion,
      stance,
      fade,
      startedAt,
      hasFaded: false,
      steppedAt: -Infinity,
      endsAt: Infinity,
    });
    dolls.beginGettingUp(doll);
    this.transforms.write(doll.slot, stance);
    const from = rowPose(dolls.setup, dolls.poses, doll.poseRow);
    const to = motion?.firstPose(doll.slot);
    writeDetours(
      dolls.setup,
      dolls.poses,
      doll.poseRow,
      from && to ? this.detours.find(from, to) : NO_DETOURS,
    );
    dolls.poses.fade(doll.poseRow, doll.dynamicBodies, clockStamp(startedAt + SWITCH_SECONDS), fade);
  }

  private motionsOf({ faceUp, faceDown }: GetUpOptions): GetUpMotion[] {
    return [faceUp, faceDown].flatMap((name) => (name === undefined ? [] : this.motions.get(name)));
  }
}

/** Until the switch is over, the root motion is that of the state before the fall. */
function isMovedByClip({ motion }: GetUp, age: number): boolean {
  return motion?.hasRootMotion === true && age > SWITCH_SECONDS;
}

function tiltShareAt(phase: number): number {
  const share = clamp((phase - UNTILT_START) / (UNTILT_END - UNTILT_START), 0, 1);
  return 1 - share * share * (3 - 2 * share);
}
