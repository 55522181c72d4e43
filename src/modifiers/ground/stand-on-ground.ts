import type { WithVectors } from '../../assets/vector-inputs.js';
import { defineBuiltIn, type Modifier, type ModifierOptions } from '../stack/define-modifier.js';
import type { Ground } from './ground.js';

export interface StandOnGroundOptions extends ModifierOptions {
  ground: Ground;
  /**
   * Model space: the farthest that it moves a character. The culling bounds grow by as much. Needed with `wgsl`.
   * Default: enough to reach any height of the field from y = 0, for a character at least 1 m in size.
   */
  range?: number;
}

const define = /* @__PURE__ */ defineBuiltIn<StandOnGroundOptions>({
  kind: 'standOnGround',
  options: ['ground', 'range'],
  load: () => import('./stand-on-ground-setup.js'),
});

/**
 * Moves each character up or down onto the ground, on the GPU, so that a crowd can walk over hills while the game
 * keeps it at y = 0. Put it first in the stack. What is drawn, attached and read back moves; `crowd.position` does
 * not. `lod` is false by default.
 *
 * @example
 * modifiers: [standOnGround({ ground: hills }), footPlacement({ ground: hills })]
 */
export function standOnGround(options: WithVectors<StandOnGroundOptions>): Modifier {
  return define({ lod: false, ...options });
}
