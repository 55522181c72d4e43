// Keeps the target's knees and feet out of the ground. follow-contact.wgsl does the same on the GPU.
import { clamp } from '../common/clamp.js';
import { quatd, vec3d } from '../common/math/index.js';
import { ankleRise } from './footing.js';
import type { Posture } from './posture.js';
import type { Hull, Legs, TargetLegs } from './rig.js';
import { smoothstep } from './smoothstep.js';

// In leg lengths.
/** Less depth than this is left alone. Flesh gives, and a body that stands should not bob. */
const TOLERANCE = 0.005;
/** Heights beyond this are not measured. */
const CLEAR = 0.1;
/** A knee joint is kept this high, if the source's is, even without a mesh. */
const KNEE_RADIUS = 0.04;
/** The source may be kneeling if its knee is lower than this, or than its standing ankle. */
const KNEELING_HEIGHT = 0.25;
/** For each unit that the source's knee is higher still, the target's may reach this much deeper. */
const KNEE_RELEASE = 3;
/** A flat foot of the source that is less deep than the first has sagged. From the second on, it has stepped down. */
const [MAX_SAG, MIN_STEP] = [0.03, 0.07];
/** A toe joint may graze the ground by this much. Any other joint that is under it shows that there is no ground. */
const TOE_GRAZE = 0.1;
/** From this depth of such a joint on, the ground is ignored altogether. */
const IGNORING_DEPTH = 0.15;
/** How much deeper than the source's joints the target's mesh may then reach. */
const FLESH = 0.4;

const heightOf = ({ positions }: Posture, { up }: Legs, joint: number): number =>
  vec3d.dot(positions[joint], up);

/** Compares the legs of two poses, which it reads afresh at each call. Lengths are in the target's units. */
export class GroundContact {
  private readonly upInJoint = vec3d.create();
  private readonly inverse = quatd.create();

  constructor(
    private readonly source: Posture,
    private readonly from: Legs,
    private readonly target: Posture,
    private readonly to: TargetLegs,
  ) {}

  /**
   * How far under its floor the target may reach: as far as the source has stepped down, or without limit if the source
   * swims or climbs there. Without a mesh to show the fault, joints may also graze the ground as the source's do.
   *
   * @param uprightness From 0 to 1: whether the source is over its feet.
   */
  allowedDepth(uprightness: number): number {
    const { source, from, to } = this;
    let [step, deepest, buried] = [0, 0, 0];
    from.joints.forEach((leg, side) => {
      const toeRise = heightOf(source, from, leg[3]) - from.levels.toe;
      step = Math.max(step, -Math.max(ankleRise(source, from, side), toeRise) / from.length);
      leg.forEach((joint, i) => {
        const depth = (from.levels.ground - heightOf(source, from, joint)) / from.length;
        deepest = Math.max(deepest, depth);
        buried = Math.max(buried, i === 3 ? depth - TOE_GRAZE : depth);
      });
    });
    const ignored = smoothstep(buried, 0, IGNORING_DEPTH) * (deepest + FLESH);
    return (
      Math.max(step * smoothstep(step, MAX_SAG, MIN_STEP) * uprightness, ignored, to.hasMesh ? 0 : deepest) *
      to.length
    );
  }

  /** The rise that brings one side's knee up to the floor less `allowed`. Negative if it is higher. */
  kneeLift(side: number, allowed: number): number {
    const { source, from, target, to } = this;
    const theirs = (heightOf(source, from, from.joints[side][1]) - from.levels.ground) / from.length;
    const ours = heightOf(target, to, to.joints[side][1]) - to.floor;
    const bare = clamp(theirs, 0, KNEE_RADIUS) * to.length - ours - allowed;
    return Math.max(bare, this.hullLift(to.knees[side], allowed));
  }

  /** The same for a foot. */
  footLift(side: number, allowed: number): number {
    return this.hullLift(this.to.feet[side], allowed);
  }

  /**
   * The least rise of the body that brings both legs up to the floor less `allowed`. The feet rise with it, so a knee
   * does not count where the source stands or crouches on its feet.
   */
  lift(allowed: number, uprightness: number): number {
    const { source, from, to } = this;
    const kneeling = Math.max(from.levels.ground + KNEELING_HEIGHT * from.length, from.levels.ankle);
    let lift = 0;
    for (let side = 0; side < 2; side++) {
      const spare = Math.max(heightOf(source, from, from.joints[side][1]) - kneeling, 0) / from.length;
      const released = KNEE_RELEASE * spare * uprightness * to.length;
      lift = Math.max(lift, this.kneeLift(side, allowed + released), this.footLift(side, allowed));
    }
    return lift;
  }

  private hullLift(hulls: readonly Hull[], allowed: number): number {
    const { target, to, upInJoint } = this;
    let bottom = to.floor + CLEAR * to.length;
    for (const { joint, points, radius } of hulls) {
      const height = heightOf(target, to, joint);
      if (height - radius > bottom) continue;
      vec3d.transformQuat(to.up, quatd.conjugate(target.rotations[joint], this.inverse), upInJoint);
      // Written out, since this runs for every point in every frame.
      const x = upInJoint[0];
      const y = upInJoint[1];
      const z = upInJoint[2];
      for (let i = 0; i < points.length; i++) {
        const point = points[i];
        const pointHeight = height + point[0] * x + point[1] * y + point[2] * z;
        if (pointHeight < bottom) bottom = pointHeight;
      }
    }
    return to.floor - allowed - TOLERANCE * to.length - bottom;
  }
}
