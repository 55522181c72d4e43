import { defineBuiltIn } from '../stack/define-modifier.js';
import { STYLE_OPTIONS, type SpringBonesOptions } from './spring-options.js';

/**
 * Swings hair, tails, capes and straps behind the body's motion. It steps 60 times a second whatever the frame rate,
 * and starts afresh on a spawn or a teleport. `configure({ wind, gusts })` changes the crowd's wind, and the input
 * 'wind' adds a character's own. Only rotations change.
 *
 * @example
 * springBones({
 *   chains: [{ root: 'Ponytail', preset: 'ponytail' }],
 *   colliders: [{ shape: 'sphere', joint: 'Head', offset: [0, 0.1, 0], radius: 0.11 }],
 * });
 */
export const springBones = /* @__PURE__ */ defineBuiltIn<SpringBonesOptions>({
  kind: 'springBones',
  options: [
    ...STYLE_OPTIONS,
    'chains',
    'colliders',
    'mode',
    'wind',
    'gusts',
    'unit',
    'maxSteps',
    'teleportDistance',
  ],
  load: () => import('./spring-bones-setup.js'),
});
