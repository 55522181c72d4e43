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
        Math.max(wanted, this.solver.contact!.footLift(side, this.solver.allowedDepth())) / to.length;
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
      drops.push(Math.max(this.drop(0, frame), this.drop(1, frame)));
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
    this.solver.levelSoles();
    for (let round = 0; round < CONTACT_ROUNDS; round++) if (!this.raiseOutOfGround(goals)) break;
  }

  /** Raises the body for a knee that is in the ground, and the goal of a foot that is. Returns whether any was. */
  private raiseOutOfGround(goals: readonly Vector[]): boolean {
    const { solver, legs } = this;
    const allowed = solver.allowedDepth();
    const knees = Math.max(solver.contact!.kneeLift(0, allowed), solver.contact!.kneeLift(1, allowed), 0);
    const feet = goals.map((_, side) => Math.max(solver.contact!.footLift(side, allowed), 0));
    if (Math.max(knees, ...feet) === 0) return false;
    solver.shiftBody(vec3d.scale(legs.up, knees));
    goals.forEach((goal, side) => this.reach(side, vec3d.addScaled(goal, legs.up, feet[side], goal)));
    solver.updateTarget();
    return true;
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

  /** How far the hips must sink for a leg to reach its goal. */
  private drop(side: number, frame: number): number {
    const [hip, knee, ankle] = this.legs.joints[side];
    const reach = this.solver.target.distance(hip, knee) + this.solver.target.distance(knee, ankle);
    const line = vec3d.subtract(
      vec3d.scale(this.samples[side][frame].hip, this.legs.length),
      this.goal(side, frame),
    );
    const above = vec3d.dot(line, this.legs.up);
    const room = reach ** 2 - (vec3d.lengthSq(line) - above ** 2);
    return Math.min(Math.max(above - Math.sqrt(Math.max(room, 0)), 0), MAX_HIP_DROP * reach);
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
