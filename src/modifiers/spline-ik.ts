import type { ChainTipOptions } from './chain-options.js';
import { defineBuiltIn, type ModifierOptions, type TargetOption } from './stack/define-modifier.js';

export interface SplineIkOptions extends ModifierOptions, Omit<ChainTipOptions, 'target'> {
  /** The first joint that turns. The curve starts there. */
  root: string;
  /** How many points the curve passes through after the root, up to 32, or a default target for each. Default 3. */
  points?: number | readonly TargetOption[];
  /** Per point: radians of twist about the curve. It is 0 at the root. Default: all 0. */
  tilt?: ArrayLike<number>;
}

/**
 * Lays a chain along a smooth curve from its root through its targets, 'point0', 'point1' and so on. Points that
 * are not set are left out. Bones keep their lengths: a short chain stops early, and a long one runs straight on.
 * Its input is 'tilt'.
 *
 * @example
 * splineIk({ name: 'trunk', root: 'Trunk1', tip: 'Trunk9', points: 2 });
 * crowd.modifier('trunk').setTarget(id, [0, 2, 1], { target: 'point1' });
 */
export const splineIk = /* @__PURE__ */ defineBuiltIn<SplineIkOptions>({
  kind: 'splineIk',
  options: ['root', 'tip', 'tipOffset', 'points', 'tilt'],
  load: () => import('./spline-ik-setup.js'),
});
