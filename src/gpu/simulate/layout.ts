// The rows that shaders/simulate and the CPU both use.

/** Word offsets in the shaders' `SimulatedTransform`. Only the CPU writes the words before `stamp`. */
export const enum SIMULATED {
  owner = 0,
  handover = 1,
  systemRow = 2,
  stamp = 3,
  position = 4,
  yawRate = 7,
  remainder = 8,
  goalYaw = 11,
  rotation = 12,
  velocity = 16,
  turnRate = 19,
  words = 20,
}

/**
 * Who may write a character's transform. While it goes back to the CPU nobody does: it keeps its velocity, or is `halted`.
 * Each of a crowd's systems has a number of its own, from `firstSystem` up.
 */
export const OWNER = { cpu: 0, nobody: 1, halted: 2, firstSystem: 3 } as const;

export const isGoingBack = (owner: number): boolean => owner === OWNER.nobody || owner === OWNER.halted;

/** The `goalYaw` of a character that faces the way it goes. Any other lies from -π to π. */
export const NO_YAW = 4;
