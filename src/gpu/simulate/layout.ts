// The rows that shaders/simulate and the CPU both use.

/** Word offsets in the shaders' `SimulatedTransform`. */
export const SIMULATED = {
  owner: 0,
  handover: 1,
  stamp: 2,
  yawRate: 3,
  position: 4,
  remainder: 8,
  rotation: 12,
  velocity: 16,
  words: 20,
} as const;

/** Who may write a character's transform. While it goes back to the CPU nobody does, and it keeps its velocity. */
export const OWNER = { cpu: 0, simulation: 1, nobody: 2 } as const;

/** Word offsets in the shaders' `SimulationEvent`. The list starts with one word that counts them. */
export const EVENT = { character: 0, handover: 1, kind: 2, words: 3 } as const;
