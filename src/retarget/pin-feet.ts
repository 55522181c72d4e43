// Legs of other proportions that point the same way do not land in the same places. While the source's foot is
// planted, this holds the target's on the source's scaled path, and bends the leg to reach it.
import { quatd, vec3d } from 'wgpu-matrix';
import { clearance, type PoseSolver } from './pose-solver.js';
import type { Vector } from './posture.js';
import type { Legs } from './rig.js';

// Distances are in leg lengths, speeds in leg lengths a second.
/** A foot this low is planted if it is slower than `PLANTED_SPEED`; at any height, if slower than `STILL_SPEED`. */
const PLANTED_HEIGHT = 0.08;
const PLANTED_SPEED = 0.6;
const STILL_SPEED = 0.15;
/** How much of a still foot's creep is taken for noise and removed. */
const MOST_CREEP = 0.06;
const MOST_HIP_DROP = 0.25;
/** Seconds over which speeds are measured, and over which the hips ease down. */
const SPEED_WINDOW = 1 / 30;
const EASE_TIME = 0.15;

/** One foot in one frame, before pinning. Points are in the target's model space. */
interface FootSample {
  readonly hip: Vector;
  /** The target's ankle and toe. */
  readonly points: readonly Vector[];
  /** The source's ankle and toe, turned and scaled. */
  readonly guides: readonly Vector[];
  /** Which of the two is nearer the ground in the source, and how near, in leg lengths. */
  readonly pivot: number;
  readonly height: number;
  readonly reach: number;
}

export class FootPins {
  private readonly samples: FootSample[][] = [[], []];
  private goals: Vector[][] = [];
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
    const sourceLegs = plan.legs!.source;
    this.legs.joints.forEach(([hip, knee, ankle, toe], side) => {
      const heights = [2, 3].map((place) => clearance(source, sourceLegs, side, place) / sourceLegs.length);
      const guides = sourceLegs.joints[side].slice(2);
      const hasToes = toe !== ankle && guides[0] !== guides[1];
      this.samples[side].push({
        hip: vec3d.clone(target.positions[hip]),
        points: [ankle, toe].map((joint) => vec3d.clone(target.positions[joint])),
        guides: guides.map((joint) =>
          vec3d.scale(vec3d.transformQuat(source.positions[joint], plan.pre), plan.scale),
        ),
        pivot: hasToes && heights[1] < heights[0] ? 1 : 0,
        height: Math.min(...heights),
        reach: target.distance(hip, knee) + target.distance(knee, ankle),
      });
    });
  }

  /** Between the passes: finds the contacts, and where each ankle should be in each frame. */
  async decide(pause: () => Promise<void>): Promise<void> {
    const velocities: Vector[][][] = [];
    for (const samples of this.samples) {
      velocities.push(samples.map((_, frame) => [0, 1].map((point) => this.velocity(samples, frame, point))));
      await pause();
    }
    const ground = this.groundVelocity(velocities);
    this.goals = [];
    for (const [side, samples] of this.samples.entries()) {
      const offsets = this.offsets(samples, velocities[side], ground);
      this.goals.push(offsets.map((offset, frame) => vec3d.add(samples[frame].points[0], offset)));
      await pause();
    }
    this.drops = this.easeDrops(
      Array.from(this.times, (_, frame) => Math.max(this.drop(0, frame), this.drop(1, frame))),
    );
  }

  /** Second pass: call after the frame has been solved again. */
  apply(frame: number): void {
    this.solver.shiftBody(vec3d.scale(this.legs.up, -this.drops[frame]));
    for (let side = 0; side < 2; side++) this.reach(side, this.goals[side][frame]);
    this.solver.arrange();
  }

  /** The slower of the ways in and out, so that the frames of landing and lifting count as planted. */
  private velocity(samples: readonly FootSample[], frame: number, point: number): Vector {
    const { times } = this;
    const ways = [-1, 1].flatMap((step) => {
      let other = frame + step;
      while (other + step in times && Math.abs(times[other] - times[frame]) < SPEED_WINDOW * 0.9)
        other += step;
      if (!(other in times)) return [];
      const move = vec3d.subtract(samples[other].guides[point], samples[frame].guides[point]);
      return [vec3d.divScalar(move, (times[other] - times[frame]) * this.legs.length)];
    });
    return ways.sort((a, b) => vec3d.lengthSq(a) - vec3d.lengthSq(b))[0] ?? vec3d.create();
  }

  /** Zero, unless the clip walks on the spot: then the speed at which the ground goes by. */
  private groundVelocity(velocities: readonly Vector[][][]): Vector {
    const [left, right] = this.samples;
    const low = left.flatMap((_, frame) => {
      const side = left[frame].height < right[frame].height ? 0 : 1;
      const { height, pivot } = this.samples[side][frame];
      return height < PLANTED_HEIGHT ? [velocities[side][frame][pivot]] : [];
    });
    const median = vec3d
      .create()
      .map((_, axis) => Float64Array.from(low, (v) => v[axis]).sort()[low.length >> 1] ?? 0);
    vec3d.addScaled(median, this.legs.up, -vec3d.dot(median, this.legs.up), median);
    return vec3d.length(median) < PLANTED_SPEED / 2 ? vec3d.create() : median;
  }

  /** Per frame, how far the foot is moved from where its leg's directions put it. */
  private offsets(samples: readonly FootSample[], velocities: readonly Vector[][], ground: Vector): Vector[] {
    const slip = (frame: number, point: number): number => vec3d.distance(velocities[frame][point], ground);
    const limit = (frame: number): number =>
      samples[frame].height < PLANTED_HEIGHT ? PLANTED_SPEED + vec3d.length(ground) / 3 : STILL_SPEED;
    const isPlanted = (frame: number): boolean => Math.min(slip(frame, 0), slip(frame, 1)) < limit(frame);

    const last = samples.length - 1;
    const offsets: (Vector | undefined)[] = samples.map(() => undefined);
    for (let start = 0, end = 0; start <= last; start = end + 1) {
      end = start;
      if (!isPlanted(start)) continue;
      const span = [vec3d.create()];
      const creep = vec3d.create();
      for (; end < last && isPlanted(end + 1); end++) {
        const [from, to] = [samples[end], samples[end + 1]];
        const point = this.heldPoint(from, to, ground, this.times[end + 1] - this.times[end]);
        const step = vec3d.subtract(to.guides[point], from.guides[point]);
        const isStill =
          vec3d.lengthSq(ground) === 0 && Math.max(slip(end, point), slip(end + 1, point)) < STILL_SPEED;
        if (isStill) {
          const held = vec3d.truncate(vec3d.add(creep, step), MOST_CREEP * this.legs.length);
          vec3d.subtract(step, vec3d.subtract(held, creep), step);
          creep.set(held);
        }
        const natural = vec3d.subtract(to.points[point], from.points[point]);
        span.push(vec3d.add(span[span.length - 1], vec3d.subtract(step, natural)));
      }
      this.settle(span, samples, start).forEach((offset, i) => (offsets[start + i] = offset));
    }

    // In the air, one contact's offset gives way to the next.
    offsets[0] ??= vec3d.create();
    offsets[last] ??= vec3d.create();
    for (let before = 0, after = 1; after <= last; after++) {
      if (!offsets[after]) continue;
      for (let frame = before + 1; frame < after; frame++) {
        const t = (this.times[frame] - this.times[before]) / (this.times[after] - this.times[before]);
        offsets[frame] = vec3d.lerp(offsets[before]!, offsets[after]!, t * t * (3 - 2 * t));
      }
      before = after;
    }
    return offsets as Vector[];
  }

  /** The point that the foot turns about between two frames: the one that moves less over the ground. */
  private heldPoint(from: FootSample, to: FootSample, ground: Vector, seconds: number): number {
    if (vec3d.equals(from.points[0], from.points[1])) return 0;
    const [ankle, toe] = [0, 1].map((point) =>
      vec3d.distance(
        vec3d.addScaled(from.guides[point], ground, seconds * this.legs.length),
        to.guides[point],
      ),
    );
    return toe < ankle ? 1 : 0;
  }

  /** Places a contact to disturb the leg least. At a clip's ends it is not disturbed at all, so loops stay closed. */
  private settle(span: Vector[], samples: readonly FootSample[], start: number): Vector[] {
    const [isFirst, isLast] = [start === 0, start + span.length === samples.length];
    const final = span[span.length - 1];
    if (isFirst && isLast) {
      const returns =
        vec3d.distance(samples[0].points[0], samples[samples.length - 1].points[0]) <
        0.002 * this.legs.length;
      return returns
        ? span.map((offset, i) => vec3d.addScaled(offset, final, -i / (span.length - 1 || 1)))
        : span;
    }
    if (isFirst) return span;
    const mean = span.reduce(
      (sum, offset) => vec3d.addScaled(sum, offset, 1 / span.length, sum),
      vec3d.create(),
    );
    return span.map((offset) => vec3d.subtract(offset, isLast ? final : mean));
  }

  /** How far the hips must sink for a leg to reach its goal. */
  private drop(side: number, frame: number): number {
    const { hip, reach } = this.samples[side][frame];
    const line = vec3d.subtract(hip, this.goals[side][frame]);
    const above = vec3d.dot(line, this.legs.up);
    const room = reach ** 2 - (vec3d.lengthSq(line) - above ** 2);
    return room > 0 ? Math.min(Math.max(above - Math.sqrt(room), 0), MOST_HIP_DROP * reach) : 0;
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
    const { target, wanted } = this.solver;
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
    const kneecap = vec3d.transformQuat(this.legs.kneeAxes[side], wanted[hip]!);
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
    quatd.multiply(quatd.rotationTo(upper, vec3d.normalize(toKnee)), wanted[hip]!, wanted[hip]);
    quatd.multiply(quatd.rotationTo(lower, vec3d.normalize(toAnkle)), wanted[knee]!, wanted[knee]);
  }
}
