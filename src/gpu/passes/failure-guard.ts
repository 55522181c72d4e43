import { PhalanxError } from '../../common/errors.js';
import type { GpuMemory } from '../buffers/memory.js';

/** Keeps a failure in one crowd's part of a frame from stopping the other crowds. It goes to the engine's `onError`. */
export class FailureGuard {
  /** The error of each step that is failing. An error is reported once, however many frames and steps it stops. */
  private readonly failingSteps = new Map<string, string>();

  /** @param crowdName For the message. */
  constructor(
    private readonly memory: GpuMemory,
    private readonly crowdName: string,
  ) {}

  /** Whether a buffer that was made inside `run` could not be allocated. WebGPU tells of that only later. */
  get isOutOfMemory(): boolean {
    return this.memory.failedOwners.has(this);
  }

  /** Returns whether `work` succeeded. */
  run(step: string, work: () => void): boolean {
    const { memory, failingSteps } = this;
    const outerOwner = memory.owner;
    memory.owner = this;
    try {
      work();
      if (failingSteps.size > 0) failingSteps.delete(step);
      return true;
    } catch (cause) {
      const isNew = !failingSteps.has(step) && ![...failingSteps.values()].includes(String(cause));
      // After the frame, since the handler may destroy a crowd.
      if (isNew) queueMicrotask(() => memory.onError?.(this.toError(cause)));
      failingSteps.set(step, String(cause));
      return false;
    } finally {
      memory.owner = outerOwner;
    }
  }

  private toError(cause: unknown): PhalanxError {
    const isOurs = cause instanceof PhalanxError;
    return new PhalanxError(
      isOurs ? cause.code : 'invalid-state',
      `pose: a crowd of ${this.crowdName} was not posed in full. ${isOurs ? cause.message : String(cause)}`,
      { cause },
    );
  }
}
