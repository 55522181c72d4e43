// The rows that shaders/ragdoll and the CPU both use.

/** Word offsets in the shaders' `RagdollControl`. */
export const CONTROL = {
  poseRow: 0,
  serial: 1,
  dynamicBodies: 2,
  strength: 3,
  limpBodies: 4,
  flinchEnd: 5,
  words: 6,
} as const;

/** The vec4s at the start of an awake ragdoll's state. shaders/ragdoll/state.wgsl says what they hold. */
export const HEADER = {
  origin: 0,
  remainder: 1,
  previousRoot: 2,
  status: 3,
  characterRotation: 4,
  startOffset: 5,
  travel: 6,
  vectors: 7,
} as const;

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
  vectors: 11,
} as const;

/** The states of this many ragdolls are interleaved. */
export const RAGDOLLS_PER_BLOCK = 8;

export function stateBytes(ragdollCount: number, bodyCount: number): number {
  const blockCount = Math.ceil(ragdollCount / RAGDOLLS_PER_BLOCK);
  return blockCount * RAGDOLLS_PER_BLOCK * (HEADER.vectors + bodyCount * BODY.vectors) * 16;
}

/** Word offsets in the shaders' `RagdollReport`. */
export const REPORT = { position: 0, status: 3, remainder: 4, serial: 7, velocity: 8, words: 12 } as const;

/** The values of a report's `status`. */
export const STATUS = { none: 0, awake: 1, asleep: 2 } as const;

/**
 * Word offsets in a pose row. shaders/ragdoll/pose-row.wgsl says what they hold. Only the CPU writes the words before
 * `report`. The entries of the driven joints follow.
 */
export const POSE = {
  character: 0,
  movesCharacter: 1,
  shownBodies: 2,
  fadingBodies: 3,
  fadeStamp: 4,
  fadeSeconds: 5,
  rotation: 8,
  anchor: 12,
  lift: 16,
  report: 20,
  entries: 32,
} as const;

/** Word offsets in a driven joint's entry. */
export const ENTRY = { rotation: 0, position: 4, space: 7, words: 8 } as const;

/** What an entry's numbers count from. An entry whose space is `none` leaves its joint to the animation. */
export const ENTRY_SPACE = { none: 0, parent: 1, model: 2, world: 3, worldRotation: 4, offset: 5 } as const;

/** What the capture kernel does with a pose. See shaders/ragdoll/capture.wgsl. */
export const CAPTURE = { ahead: 0, begin: 1, follow: 2, aim: 3 } as const;

/** The most that one binding holds within WebGPU's default limits. */
export const MAX_POOL_BYTES = 2 ** 27;
