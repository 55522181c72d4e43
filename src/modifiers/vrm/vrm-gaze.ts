import anglesWgsl from '../../../shaders/modifiers/vrm/gaze-angles.wgsl?raw';
import expressionWgsl from '../../../shaders/modifiers/vrm/vrm-expression-gaze.wgsl?raw';
import eyesWgsl from '../../../shaders/modifiers/vrm/vrm-gaze.wgsl?raw';
import type { MorphBinding, Skeleton } from '../../assets/skeleton.js';
import type { VrmLookAt } from '../../assets/vrm.js';
import { vec3d } from '../../common/math/index.js';
import {
  defineModifier,
  type ModifierOptions,
  type ModifierSetup,
  type StructValues,
} from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** The gaze expressions, each with the yaw and pitch that it stands for, and its range. */
const LOOKS = [
  { name: 'lookLeft', direction: [1, 0], range: 'outer' },
  { name: 'lookRight', direction: [-1, 0], range: 'outer' },
  { name: 'lookDown', direction: [0, 1], range: 'down' },
  { name: 'lookUp', direction: [0, -1], range: 'up' },
] as const;

/** Whether the skeleton has what its kind of gaze moves. */
export function canGaze({ humanoid, expressions }: Skeleton, { type }: VrmLookAt): boolean {
  if (!humanoid.has('Head')) return false;
  if (type === 'bone') return humanoid.has('LeftEye') || humanoid.has('RightEye');
  return LOOKS.some(({ name }) => expressions.has(name));
}

/** Turns a VRM's eyes toward the target, by bones or by expressions. Without a target, they are left as animated. */
export const vrmGaze = /* @__PURE__ */ defineModifier<ModifierOptions & { lookAt: VrmLookAt }>({
  kind: 'vrmGaze',
  options: ['lookAt'],
  setup({ lookAt }, rig) {
    const head = rig.joint('humanoid:Head');
    const own = lookAt.type === 'bone' ? eyeBones(lookAt, rig) : eyeExpressions(lookAt, rig);
    return {
      ...own,
      settings: { head, origin: lookAt.offset, facing: facingIn(rig, head), ...own.settings },
      rotationOnly: true,
      targets: [{ name: 'target' }],
    };
  },
});

/** A loaded VRM of either version faces +Z. */
function facingIn(rig: ModifierRig, joint: number): StructValues {
  return {
    left: vec3d.normalize(rig.toJointSpace(joint, [1, 0, 0])),
    up: vec3d.normalize(rig.toJointSpace(joint, [0, 1, 0])),
  };
}

function eyeBones({ inner, outer, up, down }: VrmLookAt, rig: ModifierRig): ModifierSetup {
  const { humanoid, parents } = rig.skeleton;
  const eyes = [
    { joint: humanoid.get('LeftEye') ?? -1, left: { ...outer }, right: { ...inner } },
    { joint: humanoid.get('RightEye') ?? -1, left: { ...inner }, right: { ...outer } },
  ].flatMap((eye) => (eye.joint < 0 ? [] : { ...eye, facing: facingIn(rig, parents[eye.joint]) }));
  return {
    wgsl: [anglesWgsl, eyesWgsl],
    writes: eyes.map(({ joint }) => joint),
    settings: { up: { ...up }, down: { ...down } },
    lists: { Eye: eyes },
  };
}

function eyeExpressions(lookAt: VrmLookAt, rig: ModifierRig): ModifierSetup {
  const present = LOOKS.flatMap((look) => {
    const expression = rig.skeleton.expressionRules.get(look.name);
    return expression ? { ...look, expression } : [];
  });
  const bindings: MorphBinding[] = [];
  const looks = present.map(({ name, direction, range, expression }) => {
    bindings.push(...expression.bindings);
    const { isBinary } = expression;
    return {
      curve: rig.curve(name),
      direction,
      range: { ...lookAt[range] },
      isBinary,
      bindingsEnd: bindings.length,
    };
  });
  // The four are one group, so they have the same overriders.
  const overriders = (present[0]?.expression.overriders ?? []).map(({ expression, blocks }) => ({
    curve: rig.curve(expression.name),
    blocks,
  }));
  return {
    wgsl: [anglesWgsl, expressionWgsl],
    writes: [],
    lists: { Look: looks, Binding: bindings.map((binding) => ({ ...binding })), Overrider: overriders },
  };
}
