// In: how a ragdoll lies, and the motions that it may use. Out: which of them it plays, and from where.
import { cached } from '../../common/cached.js';
import { quatd } from '../../common/math/index.js';
import type { RagdollSetup } from '../setup.js';
import { capsOf, restPose, type BodyFrames, type Cap } from './body-pose.js';
import {
  inverse,
  NO_ROTATION,
  plus,
  product,
  quaternionAt,
  rotated,
  transformed,
  UP,
  vector,
  xyz,
  yawRotation,
  ZERO,
} from './frames.js';
import type { Frame, Quaternion } from './frames.js';
import type { Stance } from './held-transforms.js';
import type { GetUpMotion } from './motions.js';
import { PoseMatch, twistBetween } from './pose-match.js';
import { findSurface } from './surface.js';

export interface Plan {
  /** Undefined for a character that fades straight to its animation. */
  readonly motion: GetUpMotion | undefined;
  readonly stance: Stance;
  /** Radians that the body must roll to take the first pose. */
  readonly roll: number;
}

export class Planner {
  /** Takes the model's up to +Y. */
  readonly upright: Quaternion;
  private readonly match: PoseMatch;
  private readonly caps: readonly Cap[];
  private readonly rest: BodyFrames;
  private readonly uprightPoses = new WeakMap<BodyFrames, BodyFrames>();

  constructor(private readonly setup: RagdollSetup) {
    this.upright = quaternionAt(quatd.rotationTo(setup.rig.up, xyz(UP)));
    this.match = new PoseMatch(setup.model.bodies);
    this.caps = capsOf(setup.model.bodies);
    this.rest = restPose(setup);
  }

  /** @param pose In the model space of a character with this transform and scale. */
  plan(
    slot: number,
    pose: BodyFrames,
    transform: Frame,
    scale: number,
    motions: readonly GetUpMotion[],
  ): Plan {
    const { setup, match } = this;
    const inWorld = pose.map((frame) => transformed(frame, transform, scale));
    const surface = findSurface(setup, this.caps, inWorld, scale);
    const tilt = motions.length > 0 ? surface.tilt : NO_ROTATION;
    const lying = turned(pose, product(inverse(tilt), transform.rotation));

    const [{ motion, first, roll }] = (motions.length > 0 ? motions : [undefined])
      .map((motion) => {
        const first = this.stoodUp(motion?.firstPose(slot) ?? this.rest);
        return { motion, first, roll: match.rollBetween(first, lying) };
      })
      .sort((a, b) => a.roll - b.roll);
    const yaw = motion ? match.yawBetween(first, lying) : twistBetween(first, lying);

    const hips = inWorld[0].position;
    const offset = rotated(product(tilt, yawRotation(yaw)), first[0].position);
    const { x, z } = plus(hips, offset, -scale);
    const tiltShare = tilt.w < 1 ? 1 : 0;
    return { motion, roll, stance: { position: vector(x, surface.heightAt(x, z), z), yaw, tilt, tiltShare } };
  }

  private stoodUp(pose: BodyFrames): BodyFrames {
    return cached(this.uprightPoses, pose, () => turned(pose, this.upright));
  }
}

function turned(pose: BodyFrames, rotation: Quaternion): BodyFrames {
  const transform = { position: ZERO, rotation };
  return pose.map((frame) => transformed(frame, transform, 1));
}
