import footing from '../../shaders/modifiers/follow-footing.wgsl?raw';
import wgsl from '../../shaders/modifiers/follow-pose.wgsl?raw';
import { Crowd } from '../crowd/crowd.js';
import type { ModifierSetup } from '../modifiers/stack/define-modifier.js';
import type { ModifierRig } from '../modifiers/stack/modifier-rig.js';
import { planBetween } from '../retarget/run-retarget.js';
import type { FollowPoseOptions } from './follow-pose.js';
import { Leaders } from './leaders.js';
import { planValues } from './plan-values.js';

export function setUp(
  { leaders: crowd, boneMap, profile }: FollowPoseOptions,
  rig: ModifierRig,
): ModifierSetup {
  if (!(crowd instanceof Crowd)) throw rig.error('leaders must be a crowd.');
  const plan = planBetween('followPose', crowd.character, rig.character, { boneMap, profile });
  const { settings, steps, solePoints } = planValues(
    plan,
    crowd.character.skeleton,
    crowd.poser.plan.layout,
    rig.skeleton,
  );
  const leaders = new Leaders(crowd);
  return {
    wgsl: [wgsl, footing],
    writes: steps.map(({ joint }) => joint as number),
    settings,
    lists: { Step: steps, SolePoint: solePoints },
    inputs: { leader: 0 },
    boundsMargin: () => (crowd.poser.gpu?.boundsRadius ?? 0) * plan.scale,
    checkInput: (_, ids, operation) => leaders.add(ids, operation),
    noteRestored: (inputs) => leaders.addRestored(inputs[0]),
    buffers: (device) => leaders.buffers(device),
  };
}
