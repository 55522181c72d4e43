import wgsl from '../../shaders/modifiers/spline-ik.wgsl?raw';
import { checkInteger } from '../common/check.js';
import { chainBones } from './chain.js';
import type { SplineIkOptions } from './spline-ik.js';
import type { ModifierSetup, TargetOption } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

const MAX_POINTS = 32;

export function setUp(options: SplineIkOptions, rig: ModifierRig): ModifierSetup {
  const { points = 3, tilt } = options;
  const root = rig.joint(options.root, 'root');
  const bones = chainBones(rig, root, options);
  const defaults: readonly TargetOption[] = Array.isArray(points) ? points : [];
  const given = Array.isArray(points) ? points.length : (points as number);
  const pointCount = checkInteger(rig.operation, 'the number of points', given, 1, MAX_POINTS);
  return {
    wgsl,
    writes: bones.map(({ joint }) => joint),
    turnsOnly: true,
    work: pointCount + 1,
    constants: { pointCount },
    settings: { base: rig.skeleton.parents[root] },
    inputs: { tilt },
    lists: { Bone: bones },
    targets: Array.from({ length: pointCount }, (_, i) => ({ name: `point${i}`, default: defaults[i] })),
  };
}
