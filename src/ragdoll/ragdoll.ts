import type { WithVectors } from '../assets/vector-inputs.js';
import { checkOptions } from '../common/check.js';
import { loadCode } from '../common/load-code.js';
import type { Modifier } from '../modifiers/stack/define-modifier.js';
import type { RagdollFitOptions } from './fit/options.js';
import type { GetUpOptions } from './get-up/options.js';
import type { PhysicsOptions } from './solver/physics.js';

export interface RagdollOptions extends RagdollFitOptions, PhysicsOptions {
  /**
   * How many of the crowd's ragdolls can be awake at once, flinches and limp limbs included. Past it, the oldest is put
   * to sleep where it is. Default 4,096, and at most 16,384.
   */
  maxAwake?: number;
  /** The defaults for `getUp`. */
  getUp?: GetUpOptions;
}

const OPTIONS: readonly (keyof RagdollOptions)[] = [
  'bodies',
  'mass',
  'ground',
  'gravity',
  'friction',
  'colliders',
  'maxAwake',
  'getUp',
];

/**
 * Lets a crowd's characters fall, flinch and go limp, through `crowd.ragdoll()`. It fits capsules, masses and joint limits
 * to any humanoid. Other creatures list their `bodies`. A character that is not a ragdoll costs no more than without it.
 *
 * A ragdoll replaces what the modifiers before it have done, and the modifiers after it work on its pose. Springs always
 * come after it.
 *
 * @example
 * const crowd = await engine.createCrowd({ character, modifiers: [footPlacement({ ground }), ragdoll({ ground })] });
 * crowd.ragdoll().start(ids, { velocity: [3, 2, 0] });
 */
export function ragdoll(options: WithVectors<RagdollOptions> = {}): Modifier {
  checkOptions('ragdoll', options, OPTIONS);
  const own = { ...options } as RagdollOptions;
  return {
    kind: 'ragdoll',
    name: 'ragdoll',
    async loadRagdolls() {
      const { CrowdRagdolls } = await loadCode('createCrowd', import('./crowd-ragdolls.js'));
      return (crowd, modifiers) => new CrowdRagdolls(crowd, own, modifiers);
    },
  };
}
