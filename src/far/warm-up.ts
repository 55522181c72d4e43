import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { MIN_SHARING_COUNT } from '../gpu/pose/far-field.js';
import { MAX_SMALL_CROWD } from '../gpu/pose/mark-layout.js';
import { farKernels } from './far-shaders.js';

/** The counts from which a crowd runs more kernels. */
const STAGES = [MAX_SMALL_CROWD + 1, MIN_SHARING_COUNT];
/** A crowd this near to one of them may soon reach it. */
const NEARLY = 0.75;

/** Compiles a large crowd's kernels in the background. Otherwise the GPU waits for them in the first pose that runs them. */
export class WarmUp {
  private gpu: CrowdGpu | undefined = undefined;
  private stage = 0;

  /** For a crowd that grows. One that jumps past a stage needs its kernels in this very pose. */
  anticipate(gpu: CrowdGpu, count: number): void {
    const stage = STAGES.find((each) => count < each) ?? Infinity;
    if (count < stage * NEARLY || (gpu === this.gpu && stage <= this.stage)) return;
    this.gpu = gpu;
    this.stage = stage;
    void this.compileFor(gpu, stage);
  }

  /** A kernel that does not compile is reported when it is dispatched. */
  async compileFor({ kernels, context, data }: CrowdGpu, count: number): Promise<void> {
    if (count <= MAX_SMALL_CROWD) return;
    const wanted = [kernels.compact, kernels.sumMarks, kernels.startChunks];
    if (count < MIN_SHARING_COUNT || data.settings.minOwnPoseSize === 0) {
      wanted.push(kernels.classifyAndAdmit);
    } else {
      const far = farKernels(context);
      wanted.push(far.classifyAndAdmit, far.farLists, far.beginFirstAttempt, far.beginNextAttempt);
      wanted.push(far.findPoses, far.writeLists, far.writeFarHeaders);
    }
    await Promise.allSettled(wanted.map((kernel) => kernel.compile()));
  }
}
