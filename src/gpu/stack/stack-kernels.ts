// The modifier stack on the GPU: blend the live joints into scratch memory, run each modifier on them, and write their
// skinning matrices.
import type { ClipMotion } from '../../bake/clips/clip-motion.js';
import { writeStackSections } from '../../bake/rig/stack-sections.js';
import { cached } from '../../common/cached.js';
import type { Stack } from '../../modifiers/stack/stack.js';
import type { CharacterPage } from '../buffers/character-store.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import type { Pass } from '../passes/pass.js';
import type { PoseTarget } from '../pose/pose-target.js';
import { WorldTransforms } from '../simulate/world-transforms.js';
import type { GpuStack, StackData } from './gpu-stack.js';
import { ModifierKernel } from './modifier-kernel.js';
import { needsScales } from './modifier-features.js';
import { ScratchPose } from './scratch-pose.js';
import { CLOCK_WGSL, createDataBuffer, sharedShaders, type SharedKernelName } from './stack-shaders.js';

type SharedKernels = Readonly<Record<SharedKernelName, Kernel>>;

/** Work of the ragdolls between two modifiers. Each function gets the bindings of a batch and of its scratch memory. */
export interface StackInsert {
  /** The index of the modifier that it comes before. */
  readonly position: number;
  /** True to leave out that modifier and the later ones. */
  readonly endsStack: boolean;
  encode(bindings: Bindings): void;
  /** Called once the skinning matrices are written. */
  cleanUp(bindings: Bindings): void;
}

export function describeStack(
  stack: Stack,
  createGpu: StackData['createGpu'] = (gpu) => compileStack(gpu, stack),
): StackData {
  const { entries, live } = stack;
  return {
    joints: new Set(live.joints),
    blendsWeights: stack.blendsWeights,
    widestRowBytes: Math.max(...entries.map(({ rowWords }) => rowWords * 4)),
    scratchBytesPerSlot: Math.max(
      scratchBytesPerSlot(stack, true),
      ...entries.map(({ program }) => program.stateStride * 16),
    ),
    get boundsMargin() {
      return stack.boundsMargin(false);
    },
    get rootReach() {
      return stack.boundsMargin(true);
    },
    writeStackSections,
    createGpu,
  };
}

/** The live joints and the forks; then, for one modifier at a time, the earlier pose of its joints and its working memory. */
function scratchBytesPerSlot({ entries, live }: Stack, hasScales: boolean): number {
  const parts = hasScales ? 3 : 2;
  const own = entries.map(
    ({ program: { writes, rotationOnly, setup } }) =>
      writes.length * (rotationOnly ? 1 : parts) + (setup.work ?? 0),
  );
  return ((live.joints.length + (hasScales ? 0 : live.forks.length)) * parts + Math.max(...own)) * 16;
}

/** @param hasInsert Whether `encode` will get a `StackInsert`. Its kernels expect scratch memory with scales. */
export async function compileStack(gpu: CrowdGpu, stack: Stack, hasInsert = false): Promise<StackKernels> {
  const kernels = new StackKernels(gpu, stack, hasInsert || needsScales(gpu, stack));
  try {
    await kernels.compile();
  } catch (error) {
    kernels.destroy();
    throw error;
  }
  return kernels;
}

export class StackKernels implements GpuStack {
  readonly leaderPoses: readonly Pass[];
  readonly onlyLifts = true;
  private readonly modifiers: readonly ModifierKernel[];
  private kernels: SharedKernels;
  private readonly words: Uint32Array<ArrayBuffer>;
  private readonly shared: { readonly stackData: { buffer: GPUBuffer }; readonly stackClock: UniformBlock };
  /** One for each target, since a readback pose may run between the encoding and the submission of another pose. */
  private readonly scratches = new Map<PoseTarget, ScratchPose>();
  /** The number of the pose that the last upload was for. */
  private pose = 0;
  private clipsVersion = 0;
  /** The clips' motion that `hasScales` allows for. */
  private motion: ClipMotion | undefined = undefined;

  /** @param hasScales See `ModifierFeatures`. */
  constructor(
    private readonly gpu: CrowdGpu,
    private readonly stack: Stack,
    private hasScales: boolean,
  ) {
    const { memory, uniforms } = gpu.context;
    this.words = stack.sharedData();
    this.shared = {
      stackData: { buffer: createDataBuffer(memory, this.words) },
      stackClock: uniforms.create(CLOCK_WGSL, 'StackClock'),
    };
    this.kernels = this.sharedKernels();
    this.modifiers = stack.entries.map((entry) => new ModifierKernel(gpu, entry, hasScales));
    this.leaderPoses = this.modifiers.flatMap(({ leaderPoses }) => leaderPoses ?? []);
  }

  /** Compiles the kernels that the crowd's options call for. */
  compile(): Promise<unknown> {
    const { gpu, modifiers } = this;
    const { clear, sample, plainSample, writePalette } = this.kernels;
    const ahead = [clear, plainSample, writePalette, ...(gpu.data.source.hasGraph ? [sample] : [])];
    return Promise.all([
      ...[...ahead, ...modifiers].map((each) => each.compile()),
      modifiers.some(({ rootKernel }) => rootKernel) && WorldTransforms.enable(gpu),
    ]);
  }

  upload(): void {
    const { source } = this.gpu.data;
    this.clipsVersion = source.clips.version;
    this.pose = this.stack.poses;
    this.shared.stackClock.set({
      seconds: Math.floor(source.time),
      fraction: source.time % 1,
      pose: this.pose,
    });
    this.allowForClips();
    for (const modifier of this.modifiers) modifier.upload(this.hasScales);
  }

  encodeRootModifiers(commands: Commands, page: CharacterPage, shared: Bindings): void {
    // A root modifier has no joints, but the modifier API declares their buffers.
    const bindings = joinBindings(shared, this.scratchFor(this.gpu.target).bindings);
    for (const modifier of this.modifiers) modifier.dispatchRoot(commands, page, bindings);
  }

  encode(commands: Commands, target: PoseTarget, insert?: StackInsert): void {
    const { clear, sample, plainSample, writePalette } = this.kernels;
    const { hasParents } = this.gpu.data.attachments;
    const overrides =
      this.stack.blendsWeights && this.gpu.hasMorphOverrides && this.gpu.kernels.morphOverrides;
    const scratch = this.scratchFor(target);
    for (const modifier of insert?.endsStack ? this.modifiers.slice(0, insert.position) : this.modifiers)
      modifier.state?.prepare(commands, target, this.shared);
    // Batches run one after another, so they share the scratch memory.
    for (const batch of target.batches) {
      const { slotCount, capacity } = batch.palettePage;
      if (slotCount === 0) continue;
      if (!target.isReadback) this.stack.poses = this.pose + 1;
      scratch.prepare(capacity, this.clipsVersion, clear, batch.bindings);
      const bindings = joinBindings(batch.bindings, scratch.bindings);
      const { isSplit, hasGeneralLists } = this.gpu.kernelChoice;
      if (isSplit) commands.dispatch('stack sampling', plainSample, slotCount, bindings);
      commands.dispatch('stack sampling', hasGeneralLists ? sample : plainSample, slotCount, bindings);
      if (overrides) commands.dispatch('stack sampling', overrides, slotCount, batch.bindings);
      for (const [index, modifier] of this.modifiers.entries()) {
        if (index === insert?.position) {
          insert.encode(bindings);
          if (insert.endsStack) break;
        }
        // A root modifier has already moved every character but the attached ones.
        if (modifier.rootKernel && !hasParents) continue;
        this.gpu.attempt(commands, `modifier ${modifier.name}`, () =>
          modifier.dispatch(commands, target, batch, bindings),
        );
      }
      commands.dispatch('stack palette', writePalette, slotCount, bindings);
      insert?.cleanUp(bindings);
    }
  }

  releaseScratch(target: PoseTarget): void {
    this.scratches.get(target)?.destroy();
    this.scratches.delete(target);
    for (const modifier of this.modifiers) modifier.release(target);
  }

  shrink(target: PoseTarget): void {
    this.scratches.get(target)?.destroy();
    this.scratches.delete(target);
    for (const modifier of this.modifiers) modifier.state?.shrink(target);
  }

  destroy(): void {
    const { stackClock, stackData } = this.shared;
    for (const part of [stackClock, ...this.scratches.values(), ...this.modifiers]) part.destroy();
    this.scratches.clear();
    this.gpu.context.memory.retire(stackData.buffer);
  }

  /** The first clip that scales a live joint changes the layout of the scratch memory, and so every kernel. */
  private allowForClips(): void {
    const { motion } = this.gpu.rig.streamer.resident;
    if (this.hasScales || motion === this.motion) return;
    this.motion = motion;
    this.hasScales = needsScales(this.gpu, this.stack);
    if (!this.hasScales) return;
    this.kernels = this.sharedKernels();
    for (const scratch of this.scratches.values()) scratch.destroy();
    this.scratches.clear();
  }

  private sharedKernels(): SharedKernels {
    const { context, data } = this.gpu;
    const features = { blendsWeights: this.stack.blendsWeights, hasScales: this.hasScales };
    const shaders = sharedShaders(data.source, this.words, features);
    return {
      clear: context.kernelOnDemand('stack clearing', shaders.clear),
      sample: context.kernelOnDemand('stack sampling', shaders.sample),
      plainSample: context.kernelOnDemand('stack sampling', shaders.plainSample),
      writePalette: context.kernelOnDemand('stack palette', shaders.writePalette),
    };
  }

  private scratchFor(target: PoseTarget): ScratchPose {
    return cached(this.scratches, target, () => {
      const { gpu, stack, hasScales } = this;
      const forkCount = hasScales ? 0 : stack.live.forks.length;
      return new ScratchPose(gpu.context, scratchBytesPerSlot(stack, hasScales), forkCount, this.shared);
    });
  }
}
