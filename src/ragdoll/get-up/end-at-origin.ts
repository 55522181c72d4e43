import type { Clip } from '../../assets/clip.js';
import { DEGREE } from '../../common/angles.js';
import { finish } from '../../common/sliced.js';
import { yawOf } from '../../common/yaw.js';
import { withoutPath } from '../../root-motion/strip-root.js';
import type { RagdollSetup } from '../setup.js';
import { clipPose } from './body-pose.js';
import { minus, rotated, UP, vectorAt, xyzw, yawRotation } from './frames.js';

/** A clip that ends this near to the rest pose was made to lead into an idle with that stance. A share of the rig's radius. */
const MAX_STANCE_OFFSET = 0.06;
const MAX_STANCE_YAW = 28 * DEGREE;
/** The cosine of the most that the first body may lean at the end. Past it, the rest pose says nothing of how it stands. */
const MIN_UPRIGHTNESS = 0.5;

/**
 * A get-up clip, moved and turned as a whole so that it ends where the graph's clips stand. The character can then be put
 * at once where it will stand, and neither root motion nor the fade to the graph has to move it.
 */
export function endAtOrigin(setup: RagdollSetup, clip: Clip): Clip {
  const [{ joint, pivot }] = setup.model.bodies;
  const [{ position, rotation }] = clipPose(setup, clip, clip.duration);
  if (setup.rig.up[1] !== 1 || rotated(rotation, UP).y < MIN_UPRIGHTNESS) return clip;

  const turn = yawOf(xyzw(rotation), 0);
  const yaw = Math.abs(turn) > MAX_STANCE_YAW ? turn : 0;
  const { x, z } = minus(position, rotated(yawRotation(yaw), vectorAt(pivot)));
  if (yaw === 0 && Math.hypot(x, z) < MAX_STANCE_OFFSET * setup.rig.radius) return clip;
  const frames = Float64Array.of(x, 0, z, yaw, x, 0, z, yaw);
  return finish(withoutPath(clip, { joint, intervals: 1, times: Float32Array.of(0, clip.duration), frames }));
}
