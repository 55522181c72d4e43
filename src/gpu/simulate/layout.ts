// The rows that shaders/simulate and the CPU both use.

/** Word offsets in the shaders' `SimulatedTransform`. Only the CPU writes the words before `stamp`. */
export const SIMULATED = {
  owner: 0,
  handover: 1,
  systemRow: 2,
  stamp: 3,
  position: 4,
  yawRate: 7,
  remainder: 8,
  goalYaw: 11,
  rotation: 12,
  velocity: 16,
  turnRate: 19,
  words: 20,
} as const;

/**
 * Who may write a character's transform. While it goes back to the CPU nobody does, and it keeps its velocity. Each of a
 * crowd's systems has a number of its own, from `firstSystem` up.
 */
export const OWNER = { cpu: 0, nobody: 1, firstSystem: 2 } as const;

/** The `goalYaw` of a character that faces the way it goes. Any other lies from -π to π. */
export const NO_YAW = 4;
