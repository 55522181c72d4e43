// The rows that shaders/ragdoll and the CPU both use.

/** Word offsets in the shaders' `RagdollControl`. */
export const CONTROL = { poseRow: 0, serial: 1, dynamicBodies: 2, strength: 3, words: 4 } as const;

/** The vec4s at the start of an awake ragdoll's state. shaders/ragdoll/state.wgsl says what they hold. */
export const HEADER = { origin: 0, remainder: 1, previousRoot: 2, status: 3, vectors: 4 } as const;

/** The vec4s of each body, after the header. */
export const BODY = {
  center: 0,
  rotation: 1,
  velocity: 2,
  angularVelocity: 3,
  anchor: 4,
  previousRotation: 5,
  parentRotation: 6,
  targetCenter: 7,
  targetRotation: 8,
  targetVelocity: 9,
  targetAngularVelocity: 10,
  lastTargetRotation: 11,
  lastTargetVelocity: 12,
  lastTargetAngularVelocity: 13,
  vectors: 14,
} as const;

/** The states of this many ragdolls are interleaved. */
export const RAGDOLLS_PER_BLOCK = 8;

export function stateBytes(ragdollCount: number, bodyCount: number): number {
  const blockCount = Math.ceil(ragdollCount / RAGDOLLS_PER_BLOCK);
  return blockCount * RAGDOLLS_PER_BLOCK * (HEADER.vectors + bodyCount * BODY.vectors) * 16;
}
