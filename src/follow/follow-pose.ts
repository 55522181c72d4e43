import type { Crowd } from '../crowd/crowd.js';
import { defineBuiltIn, type ModifierOptions } from '../modifiers/stack/define-modifier.js';
import type { RetargetOptions } from '../retarget/retarget-options.js';

export interface FollowPoseOptions extends ModifierOptions, Pick<RetargetOptions, 'boneMap' | 'profile'> {
  /** The crowd that the leaders belong to, of the same engine. It is the bone map's source. */
  leaders: Crowd;
}

/**
 * Retargets live, on the GPU: a character takes the pose of a leader with another skeleton, after the leader's
 * modifiers, and stays in its own place. The input 'leader' is the leader's id; with 0, or once the leader is
 * despawned, the modifier is idle. Joints that play no bone keep their own animation.
 *
 * @example
 * const robots = await engine.createCrowd({ character: robot, modifiers: [followPose({ leaders: knights })] });
 * robots.modifier('followPose').set(robotIds, 'leader', knightId);
 */
export const followPose = /* @__PURE__ */ defineBuiltIn<FollowPoseOptions>({
  kind: 'followPose',
  options: ['leaders', 'boneMap', 'profile'],
  load: () => import('./follow-pose-setup.js'),
});
