// The modifier stack on the GPU: blend the live joints into scratch memory, run each modifier on them, and write their
// skinning matrices.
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
import { hasPlainBlendLists } from '../shader-library.js';
import { WorldTransforms } from '../simulate/world-transforms.js';
import type { GpuStack, StackData } from './gpu-stack.js';
import { ModifierKernel } from './modifier-kernel.js';
import { ScratchPose } from './scratch-pose.js';
import {
  CHARACTER_WGSL,
  clearPoseShader,
  createDataBuffer,
  modifierShader,
  plainSampleShader,
  rootModifierShader,
  sampleShader,
  writePaletteShader,
} from './stack-shaders.js';

type SharedKernels = Readonly<Record<'clear' | 'sample' | 'plainSample' | 'writePalette', Kernel>>;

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
    widestRowBytes: Math.max(
      ...entries.map(({ rowWords, program }) => Math.max(rowWords * 4, program.stateStride * 16)),
    ),
    scratchBytesPerSlot: scratchBytesPerSlot(stack),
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

/** The live joints; then, for one modifier at a time, the earlier pose of its joints and its working memory. */
function scratchBytesPerSlot({ entries, live }: Stack): number {
  const own = entries.map(
    ({ program: { writes, rotationOnly, setup } }) =>
      writes.length * (rotationOnly ? 1 : 3) + (setup.work ?? 0),
  );
  return (live.joints.length * 3 + Math.max(...own)) * 16;
}

export async function compileStack(gpu: CrowdGpu, stack: Stack): Promise<StackKernels> {
  const { context } = gpu;
  const data = stack.sharedData();
  const shared = Promise.all([
    context.kernel('stack clearing', clearPoseShader(data)),
    context.kernel('stack sampling', sampleShader(gpu.data.source, data, stack.blendsWeights)),
    context.kernel('stack sampling', plainSampleShader(data, stack.blendsWeights)),
    context.kernel('stack palette', writePaletteShader(data)),
  ]);
  const own = stack.entries.map((entry) => {
    const label = `modifier "${entry.program.modifier.name}"`;
    const { isRoot } = entry.program.setup;
    return Promise.all([
      context.kernel(label, modifierShader(entry)),
      isRoot ? context.kernel(label, rootModifierShader(entry)) : undefined,
      isRoot && WorldTransforms.enable(gpu),
    ]);
  });
  const [[clear, sample, plainSample, writePalette], ...compiled] = await Promise.all([shared, ...own]);
  const modifiers = compiled.map(
    ([kernel, root], at) => new ModifierKernel(gpu, stack.entries[at], kernel, root),
  );
  return new StackKernels(gpu, stack, data, { clear, sample, plainSample, writePalette }, modifiers);
}

export class StackKernels implements GpuStack {
  readonly leaderPoses: readonly Pass[];
  private readonly data: { readonly buffer: GPUBuffer };
  private readonly clock: UniformBlock;
  /** One for each target, since a readback pose may run between the encoding and the submission of another pose. */
  private readonly scratches = new Map<PoseTarget, ScratchPose>();
  /** The number of the pose that the last upload was for. */
  private pose = 0;
  private clipsVersion = 0;
  private isPlain = false;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly stack: Stack,
    data: Uint32Array<ArrayBuffer>,
    private readonly kernels: SharedKernels,
    private readonly modifiers: readonly ModifierKernel[],
  ) {
    const { memory } = gpu.context;
    this.data = { buffer: createDataBuffer(memory, data) };
    this.clock = gpu.context.uniforms.create(CHARACTER_WGSL, 'StackClock');
    this.leaderPoses = modifiers.flatMap(({ leaderPoses }) => leaderPoses ?? []);
  }

  upload(): void {
    const { source } = this.gpu.data;
    this.isPlain = hasPlainBlendLists(source);
    this.clipsVersion = source.clips.version;
    this.pose = this.stack.poses;
    this.clock.set({ seconds: Math.floor(source.time), fraction: source.time % 1, pose: this.pose });
    for (const modifier of this.modifiers) modifier.upload();
  }

  encodeRootModifiers(commands: Commands, page: CharacterPage, shared: Bindings): void {
    const { target } = this.gpu;
    // A root modifier has no joints, but the modifier API declares their buffers.
    const bindings = joinBindings(shared, this.scratchFor(target).bindings);
    for (const modifier of this.modifiers)
      if (modifier.rootKernel)
        modifier.dispatch(commands, modifier.rootKernel, page.rowCount, page, bindings);
  }

  encode(commands: Commands, target: PoseTarget, insert?: StackInsert): void {
    const { clear, sample, plainSample, writePalette } = this.kernels;
    const { hasParents } = this.gpu.data.attachments;
    const overrides =
      this.stack.blendsWeights && this.gpu.hasMorphOverrides && this.gpu.kernels.morphOverrides;
    const scratch = this.scratchFor(target);
    // Batches run one after another, so they share the scratch memory.
    for (const { characterPage, palettePage, bindings: batch } of target.batches) {
      const { slotCount, capacity } = palettePage;
      if (slotCount === 0) continue;
      if (!target.isReadback) this.stack.poses = this.pose + 1;
      scratch.prepare(capacity, this.clipsVersion, clear, batch);
      const bindings = joinBindings(batch, scratch.bindings);
      commands.dispatch('stack sampling', this.isPlain ? plainSample : sample, slotCount, bindings);
      if (overrides) commands.dispatch('stack sampling', overrides, slotCount, batch);
      for (const [index, modifier] of this.modifiers.entries()) {
        if (index === insert?.position) {
          insert.encode(bindings);
          if (insert.endsStack) break;
        }
        // A root modifier has already moved every character but the attached ones.
        if (modifier.rootKernel && !hasParents) continue;
        this.gpu.attempt(commands, `modifier ${modifier.name}`, () =>
          modifier.dispatch(commands, modifier.kernel, slotCount, characterPage, bindings),
        );
      }
      commands.dispatch('stack palette', writePalette, slotCount, bindings);
      insert?.cleanUp(bindings);
    }
  }

  releaseScratch(target: PoseTarget): void {
    this.scratches.get(target)?.destroy();
    this.scratches.delete(target);
  }

  destroy(): void {
    for (const part of [this.clock, ...this.scratches.values(), ...this.modifiers]) part.destroy();
    this.scratches.clear();
    this.gpu.context.memory.retire(this.data.buffer);
  }

  private scratchFor(target: PoseTarget): ScratchPose {
    return cached(this.scratches, target, () => {
      const shared = { stackData: this.data, stackClock: this.clock };
      return new ScratchPose(this.gpu.context, scratchBytesPerSlot(this.stack), shared);
    });
  }
}
