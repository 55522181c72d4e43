// The stack on the GPU: sample the live joints into scratch memory, run each modifier on them, write the palette.
import type { Stack } from '../../modifiers/stack/stack.js';
import type { Kernel } from '../passes/kernel.js';
import type { PassRecorder } from '../pass-recorder.js';
import { hasPlainBlendLists } from '../shader-library.js';
import type { Job, Stage, StageHost, StagePlan } from './gpu-stack.js';
import { UniformBlock } from '../buffers/uniform-block.js';
import { ModifierPass } from './modifier-kernel.js';
import { ScratchPose } from './scratch-pose.js';
import {
  CHARACTER_WGSL,
  clearPoseShader,
  createDataBuffer,
  modifierShader,
  plainSampleShader,
  sampleShader,
  writePaletteShader,
} from './stack-shaders.js';

export function planStack(stack: Stack): StagePlan {
  const { entries, live } = stack;
  return {
    joints: new Set(live.joints),
    widestRowBytes: Math.max(
      ...entries.map(({ rowWords, program }) => Math.max(rowWords * 4, program.stateStride * 16)),
    ),
    scratchBytesPerSlot: scratchBytesPerSlot(stack),
    get boundsMargin() {
      return stack.boundsMargin;
    },
    get mayBindUserBuffer() {
      return entries.some(({ targetBuffer, program }) => targetBuffer ?? program.setup.buffers);
    },
    async create(host) {
      const { context, source } = host;
      const data = stack.sharedData();
      const [clear, sample, plainSample, writePalette, ...own] = await Promise.all([
        context.kernel('stack clearing', clearPoseShader(data)),
        context.kernel('stack sampling', sampleShader(source, data)),
        context.kernel('stack sampling', plainSampleShader(data)),
        context.kernel('stack palette', writePaletteShader(data)),
        ...entries.map((entry) =>
          context.kernel(`modifier "${entry.program.modifier.name}"`, modifierShader(entry)),
        ),
      ]);
      const modifiers = entries.map((entry, index) => new ModifierPass(host, entry, own[index]));
      const kernels = { clear, sample, plainSample, writePalette };
      return new StackStage(host, stack, createDataBuffer(context.memory, data), kernels, modifiers);
    },
  };
}

/** The live joints; then, for one modifier at a time, its joints as they were before it, and its working memory. */
function scratchBytesPerSlot({ entries, live }: Stack): number {
  const own = entries.map(
    ({ program: { writes, setup } }) => writes.length * (setup.turnsOnly ? 1 : 3) + (setup.work ?? 0),
  );
  return (live.joints.length * 3 + Math.max(...own)) * 16;
}

class StackStage implements Stage {
  private readonly scratch: ScratchPose;
  /** A peek is submitted at once, perhaps ahead of a pose that was encoded before it. */
  private readonly peekScratch: ScratchPose;
  private readonly clock: UniformBlock;
  /** The number of the pose that the last upload was for. */
  private pose = 0;
  private clipsVersion = 0;
  private hasPlainBlendLists = false;

  constructor(
    private readonly host: StageHost,
    private readonly stack: Stack,
    private readonly data: GPUBuffer,
    private readonly kernels: Readonly<Record<'clear' | 'sample' | 'plainSample' | 'writePalette', Kernel>>,
    private readonly modifiers: readonly ModifierPass[],
  ) {
    this.scratch = new ScratchPose(host, kernels.clear, scratchBytesPerSlot(stack));
    this.peekScratch = new ScratchPose(host, kernels.clear, scratchBytesPerSlot(stack));
    this.clock = new UniformBlock(host.context.memory, CHARACTER_WGSL, 'StackClock');
  }

  upload(slotCount: number): void {
    const { time, clips } = this.host.source;
    this.hasPlainBlendLists = hasPlainBlendLists(this.host.source);
    this.clipsVersion = clips.version;
    this.pose = this.stack.poses;
    this.clock.set({ seconds: Math.floor(time), fraction: time % 1, pose: this.pose }).upload();
    for (const modifier of this.modifiers) modifier.upload(slotCount);
  }

  encode(passes: PassRecorder, job: Job): void {
    if (!job.isPeek) this.stack.poses = this.pose + 1;
    const shared = { ...job.bindings, stackData: this.data, stackClock: this.clock.buffer };
    const bindings = (job.isPeek ? this.peekScratch : this.scratch).prepare(
      job.capacity,
      this.clipsVersion,
      shared,
    );
    (this.hasPlainBlendLists ? this.kernels.plainSample : this.kernels.sample).dispatch(
      passes.pass('stack sampling'),
      bindings,
      job.slots,
    );
    for (const modifier of this.modifiers) modifier.encode(passes, job, bindings);
    this.kernels.writePalette.dispatch(passes.pass('stack palette'), bindings, job.slots);
  }

  destroy(): void {
    for (const part of [this.scratch, this.peekScratch, this.clock, ...this.modifiers]) part.destroy();
    this.host.context.memory.retire(this.data);
  }
}
