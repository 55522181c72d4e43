import wgsl from '../../../shaders/modifiers/ik/spline-ik.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkInteger } from '../../common/check.js';
import { defineModifier, type ModifierOptions, type TargetOption } from '../stack/define-modifier.js';
import { chainBones, type ChainTipOptions } from './chain.js';

export interface SplineIkOptions extends ModifierOptions, Omit<ChainTipOptions, 'target'> {
  /** The first joint that rotates. The curve starts there. */
  root: string;
  /** How many points the curve passes through after the root, up to 32, or a default target for each. Default 3. */
  points?: number | readonly TargetOption[];
  /** Per point: radians of twist about the curve. It is 0 at the root. Default: all 0. */
  tilt?: ArrayLike<number>;
}

const MAX_POINTS = 32;

/**
 * Lays a chain along a smooth curve from its root through its targets, 'point0', 'point1' and so on. Points that
 * are not set are left out. Bones keep their lengths: a short chain stops early, and a long chain continues straight.
 * Its input is 'tilt'.
 *
 * @example
 * splineIk({ name: 'trunk', root: 'Trunk1', tip: 'Trunk9', points: 2 });
 * crowd.modifier('trunk').setTarget(id, [0, 2, 1], { target: 'point1' });
 */
export const splineIk = /* @__PURE__ */ defineModifier<SplineIkOptions, WithVectors<SplineIkOptions>>({
  kind: 'splineIk',
  options: ['root', 'tip', 'tipOffset', 'points', 'tilt'],
  setup(options, rig) {
    const { points = 3, tilt } = options;
    const root = rig.joint(options.root, 'root');
    const bones = chainBones(rig, root, options);
    const defaults: readonly TargetOption[] = Array.isArray(points) ? points : [];
    const given = Array.isArray(points) ? points.length : (points as number);
    const pointCount = checkInteger(rig.operation, 'the number of points', given, 1, MAX_POINTS);
    return {
      wgsl,
      writes: bones.map(({ joint }) => joint),
      rotationOnly: true,
      work: pointCount + 1,
      constants: { pointCount },
      settings: { base: rig.skeleton.parents[root] },
      inputs: { tilt },
      lists: { Bone: bones },
      targets: Array.from({ length: pointCount }, (_, i) => ({ name: `point${i}`, default: defaults[i] })),
    };
  },
});
