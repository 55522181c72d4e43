import type { StateMatch } from './match-state.js';
import type { SavedPart, StateSchema } from './state-schema.js';

/**
 * `matchState` for a crowd without a graph, whose page need not download the rules for edited graphs. No group of such a
 * crowd has two parts of one kind, or two inputs of one name.
 */
export function matchPlayerState(saved: StateSchema, own: StateSchema): StateMatch {
  const parts = new Map<SavedPart, SavedPart>();
  const groups = new Map([[0, 0]]);
  // The map grows while it is iterated.
  for (const [savedGroup, ownGroup] of groups) {
    for (const ownPart of own.groups[ownGroup].parts) {
      const savedPart = saved.groups[savedGroup].parts.find(({ kind }) => kind === ownPart.kind);
      if (!savedPart) continue;
      parts.set(savedPart, ownPart);
      for (const ownInput of ownPart.inputs ?? []) {
        const savedInput = savedPart.inputs?.find(
          (input) => saved.groups[input].name === own.groups[ownInput].name,
        );
        if (savedInput !== undefined && !groups.has(savedInput)) groups.set(savedInput, ownInput);
      }
    }
  }
  return { parts, groups };
}
