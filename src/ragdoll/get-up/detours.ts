// In: the two poses between which a ragdoll fades, in a model space whose ground is at height 0.
// Out: what to add on the way, so that it stays above that ground. shaders/ragdoll/overlay/overlay.wgsl adds it.
import { DEGREE } from '../../common/angles.js';
import { quatd } from '../../common/math/index.js';
import type { RagdollSetup } from '../setup.js';
import { capsOf, centerIn, type BodyFrames, type Cap } from './body-pose.js';
import {
  about,
  dot,
  minus,
  plus,
  product,
  quaternionAt,
  rotated,
  scaled,
  slerp,
  transformed,
  untransformed,
  UP,
  vector,
  vectorAt,
  xyz,
  yawRotation,
  ZERO,
} from './frames.js';
import type { Frame, Vector } from './frames.js';
import { findTrunk } from './pose-match.js';

/** Model space, as of the middle of the fade. Both grow from nothing and shrink to nothing, by `detourShare`. */
export interface Detours {
  /** By the first body of a limb: a rotation about its pivot, as the axis times the tangent of half the angle. */
  readonly turns: ReadonlyMap<number, Vector>;
  /** Moves the whole body, for what no turn can clear, such as the shoulder that it rolls over. */
  readonly lift: Vector;
}

export const NO_DETOURS: Detours = { turns: new Map(), lift: ZERO };

/** How far the fade has come in each of the poses that are checked. */
const SAMPLES = [0.1, 0.3, 0.5, 0.7, 0.9];
/** The sizes of the turns that are tried. */
const ANGLES = [12, 25, 40, 55, 75, 95, 115].map((angle) => angle * DEGREE);
/** A limb turns by a radian to save a lift of this share of the rig's radius. */
const LIFT_PER_RADIAN = 0.04;
/** A share of the rig's radius. A body that rose farther would seem to jump. */
const MAX_LIFT = 0.1;
/** The share of its radius by which a capsule may sink in. */
const SINK = 0.5;

const detourShare = (progress: number): number => 4 * progress * (1 - progress);

interface Turn {
  readonly vector: Vector;
  /** As a lift. */
  readonly cost: number;
  /** By sample: the direction that the turn takes to up. */
  readonly ups: readonly Vector[];
}

/** One cap of a capsule, in one sample. */
interface Probe {
  readonly sample: number;
  /** From the pivot of its limb. */
  readonly offset: Vector;
  /** The least height above that pivot. */
  readonly floor: number;
}

export class DetourFinder {
  private readonly up: Vector;
  private readonly maxLift: number;
  private readonly caps: readonly Cap[];
  /** The cheapest first, which is no turn. */
  private readonly turns: readonly Turn[];
  /** By body: whether it fades in model space, and not against its parent. */
  private readonly isFree: boolean[] = [];
  /** By body: the first body of its limb, or 0 if no turn moves it. */
  private readonly limbs: readonly number[];

  constructor(private readonly setup: RagdollSetup) {
    const { rig, model, driven } = setup;
    const up = (this.up = vectorAt(rig.up));
    const { radius } = rig;
    this.maxLift = MAX_LIFT * radius;
    this.caps = capsOf(model.bodies);
    const turnOf = (axis: Vector, angle: number): Turn => {
      const tangent = Math.tan(angle / 2);
      const ups = SAMPLES.map((progress) =>
        rotated(about(axis, -2 * Math.atan(tangent * detourShare(progress))), up),
      );
      return { vector: scaled(axis, tangent), cost: angle * LIFT_PER_RADIAN * radius, ups };
    };
    this.turns = [
      turnOf(up, 0),
      ...ANGLES.flatMap((angle) => axesAcross(up).map((axis) => turnOf(axis, angle))),
    ];

    for (const { body, isBetween, isFree } of driven) if (!isBetween) this.isFree[body] = isFree;
    const trunk = findTrunk(model.bodies);
    const limbs: number[] = [];
    model.bodies.forEach(({ parent }, body) => limbs.push(trunk.includes(body) ? 0 : limbs[parent] || body));
    // A turn would take a leg away from a foot that is not its child.
    const broken = limbs.filter((_, body) => this.isFree[body]);
    this.limbs = limbs.map((limb) => (broken.includes(limb) ? 0 : limb));
  }

  find(from: BodyFrames, to: BodyFrames): Detours {
    const turns = new Map<number, Vector>();
    let lift = 0;
    this.probesByLimb(from, to).forEach((probes, limb) => {
      let best = { cost: Infinity, lift, turn: this.turns[0] };
      for (const turn of limb === 0 ? [best.turn] : this.turns) {
        if (turn.cost + lift >= best.cost) break;
        const needed = Math.max(liftFor(probes, turn), lift);
        if (turn.cost + needed < best.cost) best = { cost: turn.cost + needed, lift: needed, turn };
      }
      lift = best.lift;
      turns.set(limb, best.turn.vector);
    });
    return { turns, lift: scaled(this.up, Math.min(lift, this.maxLift)) };
  }

  private probesByLimb(from: BodyFrames, to: BodyFrames): Probe[][] {
    const { up, limbs } = this;
    const poses = this.samplePoses(from, to);
    const byLimb: Probe[][] = [];
    for (const cap of this.caps) {
      const limb = limbs[cap.body];
      const probes = (byLimb[limb] ??= []);
      // What is lower in either pose, as on stairs, may stay so.
      const floor = Math.min(
        cap.radius * (1 - SINK),
        dot(centerIn(from, cap), up),
        dot(centerIn(to, cap), up),
      );
      poses.forEach((pose, sample) => {
        const pivot = pose[limb].position;
        probes.push({ sample, offset: minus(centerIn(pose, cap), pivot), floor: floor - dot(pivot, up) });
      });
    }
    return byLimb;
  }

  /** The fade as the overlay draws it without detours. */
  private samplePoses(from: BodyFrames, to: BodyFrames): BodyFrames[] {
    const poses = SAMPLES.map((): Frame[] => []);
    this.setup.model.bodies.forEach(({ parent }, body) => {
      const isFree = this.isFree[body];
      const a = isFree ? from[body] : untransformed(from[body], from[parent], 1);
      const b = isFree ? to[body] : untransformed(to[body], to[parent], 1);
      const travel = minus(b.position, a.position);
      poses.forEach((pose, sample) => {
        const frame = {
          position: plus(a.position, travel, SAMPLES[sample]),
          rotation: slerp(a.rotation, b.rotation, SAMPLES[sample]),
        };
        pose.push(isFree ? frame : transformed(frame, pose[parent], 1));
      });
    });
    return poses;
  }
}

function liftFor(probes: readonly Probe[], { ups }: Turn): number {
  let lift = 0;
  for (const { sample, offset, floor } of probes)
    lift = Math.max(lift, (floor - dot(offset, ups[sample])) / detourShare(SAMPLES[sample]));
  return lift;
}

/** Unit vectors all round, at right angles to `up`. A turn about `up` itself would raise nothing. */
function axesAcross(up: Vector): Vector[] {
  const toModel = quaternionAt(quatd.rotationTo(xyz(UP), xyz(up)));
  return Array.from({ length: 12 }, (_, i) =>
    rotated(product(toModel, yawRotation(i * 30 * DEGREE)), vector(1, 0, 0)),
  );
}
