// Foot pinning. Legs of different proportions that point the same way land in different spots, so feet slide.
// While the source's foot is planted, this holds the target's foot on the source's scaled path, and bends the leg
// to reach it.
import { quatd, vec3d } from '../common/math/index.js';
import { groundVelocity, newPoint, solveFootPath, type FootPath, type FootSample } from './foot-path.js';
import { ankleRise, footClearance, SPARE_DIP, stiffSole, toePoint, wantedClearance } from './footing.js';
import type { PoseSolver } from './pose-solver.js';
import type { Vector } from './posture.js';
import { smoothstep } from './smoothstep.js';
import type { Legs } from './rig.js';

/** In leg lengths. */
const MAX_HIP_DROP = 0.3;
/** A stiff foot's ankle may rise or sink from a flat stance by at most this many times as much as the source's. */
const MAX_RISE = 1.5;
/** Seconds over which the hips ease down. */
const EASE_TIME = 0.15;
/** A knee over a pinned foot rises less than the hips do, so the hips are raised again for what is left. */
const CONTACT_ROUNDS = 4;
/** In leg lengths: how far the hips may pull a planted foot from its spot, and how deep it may stay in the ground. */
const [MAX_STRETCH, MAX_PLANTED_DEPTH] = [0.003, 0.08];

/** Pins the feet in one clip: `observe` every frame, `decide`, and then `apply` to every frame. */
export class FootPins {
  /** By side, then by frame. */
  private readonly samples: FootSample[][] = [[], []];
  /** By side, then by frame: the height of the source's ankle over a flat stance, in leg lengths. */
  private readonly sourceRises: number[][] = [[], []];
  private readonly paths: FootPath[] = [];
  private drops: number[] = [];
  private readonly legs: Legs;

  constructor(
    private readonly solver: PoseSolver,
    private readonly times: Float32Array,
  ) {
    this.legs = solver.plan.legs!.target;
  }

  /** First pass: call after each frame has been solved, in order. */
  observe(): void {
    const { source, target, plan } = this.solver;
    const { source: from, target: to } = plan.legs!;
    to.joints.forEach(([hip, , ankle], side) => {
      const clearance = footClearance(source, from, side);
      const height = clearance / from.length;
      const wanted = wantedClearance(from, to, clearance) - footClearance(target, to, side);
      const rise =
        Math.max(wanted, this.solver.contact!.footLift(side, this.solver.allowedDepth)) / to.length;
      const [theirs, ours] = [source.positions[from.joints[side][2]], target.positions[ankle]];
      const [theirToe, ourToe] = [toePoint(source, from, side), toePoint(target, to, side)];
      this.sourceRises[side].push(ankleRise(source, from, side) / from.length);
      this.samples[side].push({
        hip: vec3d.divScalar(target.positions[hip], to.length, newPoint()),
        points: [ours, (theirToe && ourToe) ?? ours].map((point) =>
          vec3d.divScalar(point, to.length, newPoint()),
        ),
        guides: [theirs, (ourToe && theirToe) ?? theirs].map((point) =>
          vec3d.divScalar(vec3d.transformQuat(point, plan.pre, newPoint()), from.length, newPoint()),
        ),
        height,
        rise: vec3d.scale(to.up, rise * smoothstep(height, 0.3, 0.05), newPoint()),
      });
    });
  }

  /** Between the passes: works out where each ankle and the hips should be in each frame. */
  async decide(pause: () => Promise<void>): Promise<void> {
    const { times, legs } = this;
    const ground = groundVelocity(this.samples, times, legs.up);
    for (const samples of this.samples) this.paths.push(await solveFootPath(samples, times, ground, pause));
    const drops = [];
    for (let frame = 0; frame < times.length; frame++) {
      if (frame % 256 === 0) await pause();
      const [left, right] = this.samples.map((samples, side) =>
        this.drop(side, vec3d.scale(samples[frame].hip, legs.length), this.goal(side, frame)),
      );
      drops.push(Math.max(left, right, 0));
    }
    this.drops = this.easeDrops(drops);
  }

  /** Second pass: call after the frame has been solved again. */
  apply(frame: number): void {
    this.solver.shiftBody(vec3d.scale(this.legs.up, -this.drops[frame]));
    const goals = [0, 1].map((side) => this.goal(side, frame));
    this.legs.joints.forEach(([, , ankle, toe], side) => {
      this.reach(side, goals[side]);
      for (const rotation of new Set([ankle, toe].map((joint) => this.solver.boneRotations[joint])))
        if (rotation) quatd.multiply(this.paths[side].rotations[frame], rotation, rotation);
    });
    this.solver.updateTarget();
    // Levelling a heel moves the toe.
    this.solver.levelSoles(this.paths.map((path) => path.toeFreedom[frame]));
    this.raiseOutOfGround(frame, goals);
  }

  /** Raises a foot that is in the ground, unless it is planted, and then the body for a knee that is. */
  private raiseOutOfGround(frame: number, goals: readonly Vector[]): void {
    const { solver, legs } = this;
    const [contact, allowed] = [solver.contact!, solver.allowedDepth];
    const { length } = legs;
    const freedom = this.paths.map((path) => path.freedom[frame]);
    let feet = goals.map((_, side) => {
      const lift = contact.footLift(side, allowed);
      return Math.max(lift * freedom[side], lift - MAX_PLANTED_DEPTH * length, 0);
    });
    for (let round = 0; round < CONTACT_ROUNDS; round++, feet = [0, 0]) {
      const room = goals.map(
        (goal, side) =>
          freedom[side] * length -
          this.drop(side, solver.target.positions[legs.joints[side][0]], goal, MAX_STRETCH),
      );
      const knees = Math.max(
        Math.min(Math.max(contact.kneeLift(0, allowed), contact.kneeLift(1, allowed)), ...room),
        0,
      );
      if (Math.max(knees, ...feet) === 0) return;
      solver.shiftBody(vec3d.scale(legs.up, knees));
      for (const [side, goal] of goals.entries())
        this.reach(side, vec3d.addScaled(goal, legs.up, feet[side], goal));
      solver.updateTarget();
    }
  }

  private goal(side: number, frame: number): Vector {
    const { up, length, levels } = this.legs;
    const goal = vec3d.copy(this.paths[side].ankles[frame]);
    if (stiffSole(this.legs, side)) {
      // Soles of other shapes roll to other heights, so the source's path must not sink this sole or leave it floating.
      // The bounds move only with the source's ankle, and so cannot make a planted foot slide.
      const bound = MAX_RISE * this.sourceRises[side][frame];
      const rise = vec3d.dot(goal, up) - levels.ankle / length;
      const bounded = Math.min(Math.max(rise, Math.min(bound, 0)), Math.max(bound, 0) + SPARE_DIP);
      vec3d.addScaled(goal, up, bounded - rise, goal);
    }
    return vec3d.scale(goal, length, goal);
  }

  /** How far a hip joint must sink for its leg, longer by `stretch` leg lengths, to reach `goal`. Negative if it may rise. */
  private drop(side: number, from: Vector, goal: Vector, stretch = 0): number {
    const { joints, up, length } = this.legs;
    const [hip, knee, ankle] = joints[side];
    const reach =
      this.solver.target.distance(hip, knee) + this.solver.target.distance(knee, ankle) + stretch * length;
    const line = vec3d.subtract(from, goal);
    const above = vec3d.dot(line, up);
    const room = reach ** 2 - (vec3d.lengthSq(line) - above ** 2);
    return Math.min(above - Math.sqrt(Math.max(room, 0)), MAX_HIP_DROP * reach);
  }

  /** A smooth curve that is nowhere below `drops`, and that leaves the clip's ends as they are. */
  private easeDrops(drops: readonly number[]): number[] {
    const { times } = this;
    const eased = [...drops];
    drops.forEach((drop, peak) => {
      for (const step of drop > 0 ? [-1, 1] : []) {
        const time = Math.min(EASE_TIME, Math.abs(times[step < 0 ? 0 : times.length - 1] - times[peak]));
        for (let frame = peak + step; Math.abs(times[frame] - times[peak]) < time; frame += step) {
          const fade = Math.cos(((times[frame] - times[peak]) / time) * (Math.PI / 2)) ** 2;
          eased[frame] = Math.max(eased[frame], drop * fade);
        }
      }
    });
    return eased;
  }

  /** Two-bone IK that keeps the knee's bend plane and the foot's rotation. */
  private reach(side: number, goal: Vector): void {
    const { target, boneRotations } = this.solver;
    const [hip, knee, ankle] = this.legs.joints[side];
    const [thigh, shin] = [target.distance(hip, knee), target.distance(knee, ankle)];
    const line = vec3d.subtract(goal, target.positions[hip]);
    const distance = Math.min(Math.max(vec3d.length(line), Math.abs(thigh - shin)), thigh + shin);
    if (!(distance > 0 && thigh > 0 && shin > 0)) return;
    const axis = vec3d.normalize(line);
    const [upper, lower, whole] = [
      target.direction(hip, knee),
      target.direction(knee, ankle),
      target.direction(hip, ankle),
    ];

    // The knee keeps its side of the leg; a straight leg has none, so it bends the way its kneecap faces.
    const kneecap = vec3d.transformQuat(this.legs.kneeAxes[side], boneRotations[hip]!);
    const added = vec3d.distance(goal, target.positions[ankle]) / (thigh + shin);
    const pole = vec3d.addScaled(upper, kneecap, Math.min(Math.sqrt(added), 0.3));
    vec3d.transformQuat(
      vec3d.addScaled(pole, whole, -vec3d.dot(pole, whole)),
      quatd.rotationTo(whole, axis),
      pole,
    );
    const along = (distance ** 2 + thigh ** 2 - shin ** 2) / (2 * distance);
    const toKnee = vec3d.addScaled(
      vec3d.scale(axis, along),
      vec3d.normalize(pole),
      Math.sqrt(Math.max(thigh ** 2 - along ** 2, 0)),
    );
    const toAnkle = vec3d.subtract(vec3d.scale(axis, distance), toKnee);
    quatd.multiply(quatd.rotationTo(upper, vec3d.normalize(toKnee)), boneRotations[hip]!, boneRotations[hip]);
    quatd.multiply(
      quatd.rotationTo(lower, vec3d.normalize(toAnkle)),
      boneRotations[knee]!,
      boneRotations[knee],
    );
  }
}
