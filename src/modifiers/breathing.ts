import type { BodyAxesOptions } from './body-axes.js';
import { defineBuiltIn, type ModifierOptions } from './stack/define-modifier.js';

export interface BreathingOptions extends ModifierOptions, BodyAxesOptions {
  /** Default: a humanoid's chest, or else its spine. */
  chest?: string;
  /** Turned the other way, so that the gaze holds. Default: a humanoid's neck or head, if it hangs on the chest. */
  neck?: string;
  /** Breaths per second, up to 100. Default 0.25. */
  rate?: number;
  /** Radians that the chest rocks each way, up to 1. Default 0.02. */
  depth?: number;
}

/**
 * Rocks the chest, each character at its own phase. Its inputs are 'rate' and 'depth'.
 *
 * @example
 * crowd.modifier('breathing').set(runnerId, 'rate', 0.8);
 */
export const breathing = /* @__PURE__ */ defineBuiltIn<BreathingOptions>({
  kind: 'breathing',
  options: ['chest', 'neck', 'rate', 'depth', 'forward', 'up'],
  load: () => import('./breathing-setup.js'),
});
