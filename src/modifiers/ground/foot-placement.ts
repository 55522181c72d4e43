import { defineBuiltIn, type ModifierOptions } from '../stack/define-modifier.js';
import type { Ground } from './ground.js';
import type { LegOptions } from './legs.js';

export interface FootPlacementOptions extends ModifierOptions {
  /**
   * A heightfield, your own WGSL, or 'hits'. With 'hits', set the input 'hits' to a world point and a normal for each
   * leg, six numbers a leg. A normal of zero is a miss.
   */
  ground: Ground | 'hits';
  /** A name is short for `{ tip: name }`. Default: a humanoid's left and right. */
  legs?: readonly (string | LegOptions)[];
  /** The joint that is lowered and raised. Default: the lowest that all the legs hang on. */
  pelvis?: string;
  /** Model space: the height of the flat floor that the clips walk on. Default 0. */
  floor?: number;
  /**
   * Model space: how far above or below the floor a foot follows the ground. Ground half as far again is ignored.
   * Default: half the height of the hips, and more for feet that stand far apart.
   */
  maxStep?: number;
  /** The steepest ground that a foot lies along, in radians, up to 1.4. Default π/4. */
  maxSlope?: number;
  /** How far feet turn to the ground's normal, from 0 to 1. Default 1. */
  align?: number;
  /** How far the body leans with the ground, from 0 to 1. Default 0, or 1 with three legs or more. */
  bodyTilt?: number;
  /** Seconds in which the body and a lifted foot make up 63% of a sudden change. Planted feet never lag. Default 0.08. */
  smoothing?: number;
}

/**
 * Fits clips made for a flat floor to uneven ground. Each foot stays as far above the ground as it was above the
 * floor and turns to the slope, and the pelvis drops so that the legs reach. With a heightfield,
 * `configure({ ground })` swaps in another.
 *
 * @example
 * const hills = createHeightfield({ heights, columns: 256 });
 * const crowd = await engine.createCrowd({ character, modifiers: [footPlacement({ ground: hills })] });
 * crowd.spawn({ position: [x, hills.heightAt(x, z), z] });
 */
export const footPlacement = /* @__PURE__ */ defineBuiltIn<FootPlacementOptions>({
  kind: 'footPlacement',
  options: ['ground', 'legs', 'pelvis', 'floor', 'maxStep', 'maxSlope', 'align', 'bodyTilt', 'smoothing'],
  load: () => import('./foot-placement-setup.js'),
});
