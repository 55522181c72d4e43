/** What went wrong, for code that handles some failures and not others. */
export type PhalanxErrorCode =
  /** A value of the wrong type, length or range. */
  | 'invalid-argument'
  /** A clip, joint, state, parameter or modifier that does not exist. */
  | 'unknown-name'
  /** A character that was despawned, or never spawned in this crowd. */
  | 'stale-id'
  /** A call that does not suit the object's present state, such as one after `destroy`. */
  | 'invalid-state'
  | 'invalid-graph'
  | 'invalid-modifier'
  /** A file that is damaged, or in a format that cannot be read. */
  | 'invalid-file'
  /** A file that could not be fetched or opened. */
  | 'load-failed'
  | 'not-humanoid'
  /** More than the engine or the device can hold. */
  | 'limit-exceeded'
  /** No WebGPU, no adapter, or a three.js or Babylon.js renderer that is not supported. */
  | 'unsupported'
  /** The device refused a shader, or was lost. */
  | 'gpu-failed'
  | 'out-of-memory';

/** Every error that Phalanx throws. The message names the operation, the thing, the value and the remedy. */
export class PhalanxError extends Error {
  override readonly name = 'PhalanxError';

  constructor(
    readonly code: PhalanxErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
