import { PhalanxError } from '../common/errors.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';

/** A buffer that could not be allocated would invalidate the commands of every crowd, so its users are left out. */
export function lacksMemory(gpu: CrowdGpu): boolean {
  return gpu.context.memory.failedOwners.has(gpu) || gpu.plan.links.carrierGpus().some(lacksMemory);
}

/** Keeps a failure in one crowd's part of a pose from stopping the other crowds. It goes to the engine's `onError`. */
export class PoseGuard {
  /** A step that fails in every pose is reported once. */
  private readonly failingSteps = new Set<string>();

  /** Returns whether `work` succeeded. */
  run(gpu: CrowdGpu | undefined, step: string, work: () => void): boolean {
    if (!gpu) return false;
    const { memory } = gpu.context;
    memory.owner = gpu;
    try {
      work();
      if (this.failingSteps.size > 0) this.failingSteps.delete(step);
      return true;
    } catch (cause) {
      // After the pose, since the handler may destroy a crowd.
      if (!this.failingSteps.has(step)) queueMicrotask(() => memory.onError?.(poseError(gpu, cause)));
      this.failingSteps.add(step);
      return false;
    } finally {
      memory.owner = undefined;
    }
  }
}

function poseError(gpu: CrowdGpu, cause: unknown): PhalanxError {
  const isOurs = cause instanceof PhalanxError;
  return new PhalanxError(
    isOurs ? cause.code : 'invalid-state',
    `pose: a crowd of ${gpu.plan.shape.skeleton.name} was not posed in full. ${isOurs ? cause.message : String(cause)}`,
    { cause },
  );
}
