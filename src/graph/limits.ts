export const GRAPH_LIMITS = {
  /** Nodes within nodes. */
  depth: 64,
  /** A node that is used twice counts twice. */
  nodes: 16384,
  points: 256,
  states: 1024,
  transitions: 8192,
  curvePoints: 256,
  /** Characters in a condition. */
  expression: 1024,
  /** The size of any number: seconds, a speed, a position, a parameter's value. */
  number: 1e9,
} as const;
