import contact from '../../../shaders/modifiers/retarget/follow-contact.wgsl?raw';
import footing from '../../../shaders/modifiers/retarget/follow-footing.wgsl?raw';
import wgsl from '../../../shaders/modifiers/retarget/follow-pose.wgsl?raw';
import type { Crowd } from '../../crowd/crowd.js';
import type { RetargetOptions } from '../../retarget/retarget-options.js';
import { planBetween } from '../../retarget/run-retarget.js';
import { defineModifier, type ModifierOptions, type ModifierSetup } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import { LeaderList } from './leaders.js';
import { planValues } from './plan-values.js';

export interface FollowPoseOptions
  extends ModifierOptions, Pick<RetargetOptions, 'boneMap' | 'axes' | 'profile'> {
  /** The crowd that the leaders belong to, of the same engine. It is the bone map's source. */
  leaders: Crowd;
}

/**
 * Retargets live, on the GPU. A character takes the pose of a leader with another skeleton, after the leader's
 * modifiers, and keeps its own world transform. The input 'leader' is the leader's id. With 0, or once the leader is
 * despawned, the modifier does nothing. Joints that the bone map leaves out keep their own animation.
 *
 * @example
 * const robots = await engine.createCrowd({ character: robot, modifiers: [followPose({ leaders: knights })] });
 * robots.modifier('followPose').set(robotIds, 'leader', knightId);
 */
export const followPose = /* @__PURE__ */ defineModifier<FollowPoseOptions>({
  kind: 'followPose',
  options: ['leaders', 'boneMap', 'axes', 'profile'],
  setup,
});

function setup(
  { leaders: crowd, boneMap, axes, profile }: FollowPoseOptions,
  rig: ModifierRig,
): ModifierSetup {
  if (!crowd?.poser) throw rig.error('leaders must be a crowd.');
  const { character, poser } = crowd;
  const plan = planBetween('followPose', character, rig.character, { boneMap, axes, profile });
  for (const warning of plan.warnings) console.warn(`Phalanx: followPose: ${warning}`);
  const { settings, steps, solePoints, hulls } = planValues(
    plan,
    character.skeleton,
    poser.data.layout,
    rig.skeleton,
  );
  const leaders = new LeaderList(crowd);
  return {
    wgsl: [wgsl, footing, contact],
    writes: steps.map(({ joint }) => joint as number),
    settings,
    lists: { Step: steps, SolePoint: solePoints, Hull: hulls },
    inputs: { leader: 0 },
    leaders,
    buffers: () => ({ leaderIds: leaders.sortedIds }),
    boundsMargin: () => (poser.gpu?.boundsRadius ?? 0) * plan.scale,
    checkInput: (_, ids, operation) => leaders.add(ids, operation),
    noteRestored: (inputs) => leaders.addRestored(inputs[0]),
  };
}
