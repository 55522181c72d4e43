import type { WithVectors } from '../assets/vector-inputs.js';
import { checkOptions } from '../common/check.js';
import type { Modifier } from '../modifiers/stack/define-modifier.js';
import { CrowdRagdolls } from './crowd-ragdolls.js';
import { RAGDOLL_OPTIONS, type RagdollOptions } from './setup.js';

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
  checkOptions('ragdoll', options, RAGDOLL_OPTIONS);
  const own = { ...options } as RagdollOptions;
  return {
    kind: 'ragdoll',
    name: 'ragdoll',
    createRagdolls: (crowd, modifiers) => new CrowdRagdolls(crowd, own, modifiers),
  };
}
