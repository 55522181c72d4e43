import type { Modifier } from '../modifiers/stack/define-modifier.js';

/** These add to a finished pose. Listed before a ragdoll, as `vrmModifiers` may put them, they would not follow it. */
const SECONDARY_KINDS = ['vrmConstraints', 'springBones', 'correctiveShapes'];

export interface StackOrder {
  /** The crowd's other modifiers, in the order in which they run. */
  readonly modifiers: readonly Modifier[];
  /** How many of them run before the ragdoll. */
  readonly position: number;
}

export function orderStack(listed: readonly Modifier[]): StackOrder {
  const index = listed.findIndex(({ loadRagdolls }) => loadRagdolls);
  const earlier = listed.slice(0, index);
  const before = earlier.filter(({ kind }) => !SECONDARY_KINDS.includes(kind));
  const moved = earlier.filter(({ kind }) => SECONDARY_KINDS.includes(kind));
  return { modifiers: [...before, ...moved, ...listed.slice(index + 1)], position: before.length };
}
