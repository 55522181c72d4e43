import own from '../../../shaders/modifiers/stand-on-ground.wgsl?raw';
import type { Heightfield } from '../../assets/heightfield.js';
import { statureOf } from '../../assets/stature.js';
import { defineModifier, type Modifier, type ModifierOptions } from '../stack/define-modifier.js';
import { setUpGround, type Ground } from './ground.js';

export interface StandOnGroundOptions extends ModifierOptions {
  ground: Ground;
  /**
   * Model space: the farthest that it moves a character. The culling bounds grow by as much. Needed with `wgsl`.
   * Default: enough to reach any height of the field from y = 0, for a character at least 1 m in size.
   */
  range?: number;
}

const define = /* @__PURE__ */ defineModifier<StandOnGroundOptions>({
  kind: 'standOnGround',
  options: ['ground', 'range'],
  setup(options, rig) {
    const ground = setUpGround(rig, options.ground);
    const { size } = statureOf(rig.skeleton);
    const findRange = (): number =>
      options.range ?? Math.min(farthestHeight(ground.heightfield as Heightfield) * size, 1e12);
    if (options.range !== undefined || !ground.heightfield)
      rig.number('range', options.range as number, 0, 1e12);
    let range = findRange();
    const { configure } = ground;
    return {
      wgsl: [own, ...ground.wgsl],
      writes: [],
      settings: { ground: ground.values, range },
      boundsMargin: () => range,
      buffers: ground.buffers,
      configure:
        configure &&
        ((changes, operation) => ({ ...configure(changes, operation), range: (range = findRange()) })),
    };
  },
});

function farthestHeight({ heights }: Heightfield): number {
  return heights.reduce((most, height) => Math.max(most, Math.abs(height)), 0);
}

/**
 * Moves each character up or down onto the ground, on the GPU, so that a crowd can walk over hills while the game
 * keeps it at y = 0. Put it first in the stack. What is drawn, attached and read back moves; `crowd.position` does
 * not. `lod` is false by default.
 *
 * @example
 * modifiers: [standOnGround({ ground: hills }), footPlacement({ ground: hills })]
 */
export function standOnGround(options: StandOnGroundOptions): Modifier {
  return define({ lod: false, ...options });
}
