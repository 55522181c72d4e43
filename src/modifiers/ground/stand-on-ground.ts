import wgsl from '../../../shaders/modifiers/ground/stand-on-ground.wgsl?raw';
import type { Heightfield } from '../../assets/heightfield.js';
import { statureOf } from '../../assets/stature.js';
import type { WithVectors } from '../../assets/vector-inputs.js';
import {
  defineModifier,
  type Modifier,
  type ModifierOptions,
  type ModifierSetup,
} from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import { setUpGround, type Ground } from './ground.js';

export interface StandOnGroundOptions extends ModifierOptions {
  ground: Ground;
  /**
   * Model space: the farthest that it moves a character. Needed with `wgsl`.
   * Default: enough to reach any height of the field from y = 0, for a character at least 1 m in size.
   */
  range?: number;
}

const MAX_RANGE = 1e12;

/**
 * Moves each character up or down onto the ground, on the GPU, so that a crowd can walk over hills while the game
 * keeps it at y = 0. It runs before culling and before the other modifiers. Drawing, culling, LOD, attachments and
 * readbacks follow the ground. `crowd.position` and `crowd.jointMatrix` do not. `lod` is false by default.
 *
 * @example
 * modifiers: [standOnGround({ ground: hills }), footPlacement({ ground: hills })]
 */
export function standOnGround(options: WithVectors<StandOnGroundOptions>): Modifier {
  return define({ lod: false, ...options });
}

const define = /* @__PURE__ */ defineModifier<StandOnGroundOptions, WithVectors<StandOnGroundOptions>>({
  kind: 'standOnGround',
  options: ['ground', 'range'],
  setup,
});

function setup(options: StandOnGroundOptions, rig: ModifierRig): ModifierSetup {
  const ground = setUpGround(rig, options.ground);
  if (options.range !== undefined || !ground.heightfield)
    rig.number('range', options.range as number, 0, MAX_RANGE);
  const { size } = statureOf(rig.skeleton);
  const findRange = (): number =>
    options.range ?? Math.min(farthestHeight(ground.heightfield as Heightfield) * size, MAX_RANGE);
  let range = findRange();
  const { configure } = ground;
  return {
    wgsl: [wgsl, ground.builtInWgsl],
    userWgsl: ground.userWgsl,
    isRoot: true,
    writes: [],
    settings: { ground: ground.values, range },
    boundsMargin: () => range,
    buffers: ground.buffers,
    configure:
      configure &&
      ((changes, operation) => ({ ...configure(changes, operation), range: (range = findRange()) })),
  };
}

function farthestHeight({ heights }: Heightfield): number {
  return heights.reduce((farthest, height) => Math.max(farthest, Math.abs(height)), 0);
}
