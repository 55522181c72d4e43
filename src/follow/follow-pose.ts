import wgsl from '../../shaders/modifiers/follow-pose.wgsl?raw';
import { Crowd } from '../crowd/crowd.js';
import { defineModifier, type ModifierOptions } from '../modifiers/stack/define-modifier.js';
import { planBetween, type RetargetOptions } from '../retarget/retarget.js';
import { Leaders } from './leaders.js';
import { planValues } from './plan-values.js';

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
export const followPose = /* @__PURE__ */ defineModifier<FollowPoseOptions>({
  kind: 'followPose',
  options: ['leaders', 'boneMap', 'profile'],
  setup({ leaders: crowd, boneMap, profile }, rig) {
    if (!(crowd instanceof Crowd)) throw rig.error('leaders must be a crowd.');
    const plan = planBetween('followPose', crowd.character, rig.character, { boneMap, profile });
    const { settings, steps } = planValues(
      plan,
      crowd.character.skeleton,
      crowd.poser.plan.layout,
      rig.skeleton,
    );
    const leaders = new Leaders(crowd);
    return {
      wgsl,
      writes: steps.map(({ joint }) => joint as number),
      settings,
      lists: { Step: steps },
      inputs: { leader: 0 },
      boundsMargin: () => (crowd.poser.gpu?.boundsRadius ?? 0) * plan.scale,
      checkInput: (_, ids, operation) => leaders.add(ids, operation),
      noteRestored: (inputs) => leaders.addRestored(inputs[0]),
      buffers: (device) => leaders.buffers(device),
    };
  },
});
