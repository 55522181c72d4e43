import type { ModifierBuffers } from '../../modifiers/stack/define-modifier.js';
import { DATA } from '../../modifiers/stack/stack-data.js';
import type { StackEntry } from '../../modifiers/stack/stack.js';
import type { CharacterPage } from '../buffers/character-store.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import { OwnBuffers } from '../buffers/own-buffers.js';
import type { PagedBuffer } from '../buffers/paged-buffer.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import type { Binding, Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import { LeaderPoses } from './leader-poses.js';
import { createDataBuffer } from './stack-shaders.js';

const NO_BUFFERS: ModifierBuffers = {};

/** One modifier on the GPU: its kernel, and the buffers that belong to it alone. */
export class ModifierKernel {
  readonly leaderPoses: LeaderPoses | undefined;
  private readonly data: { readonly buffer: GPUBuffer };
  private readonly inputs: PagedBuffer;
  private readonly state: PagedBuffer;
  private readonly noTargets: GrowingBuffer;
  private readonly own: OwnBuffers;
  private readonly targets: { buffer: GPUBuffer | undefined } = { buffer: undefined };
  private version = -1;

  /** @param rootKernel Only for a root modifier: the same WGSL, run for every character before culling. */
  constructor(
    private readonly gpu: CrowdGpu,
    private readonly entry: StackEntry,
    readonly kernel: Kernel,
    readonly rootKernel: Kernel | undefined,
  ) {
    const { context, store } = gpu;
    const { setup, stateStride } = entry.program;
    this.data = { buffer: createDataBuffer(context.memory, entry.data) };
    this.inputs = store.addUploaded({ label: 'modifier inputs' }, entry.rows.table);
    this.state = store.addState({ label: 'modifier state' }, stateStride * 16);
    this.own = new OwnBuffers(context.memory);
    this.noTargets = new GrowingBuffer(context.memory, 'no targets');
    this.leaderPoses = setup.leaders && new LeaderPoses(gpu, setup.leaders);
  }

  get name(): string {
    return this.entry.program.modifier.name;
  }

  upload(): void {
    const { entry } = this;
    const { device, memory } = this.gpu.context;
    const { program, rows, data, targetBuffer } = entry;
    rows.expire();
    this.leaderPoses?.update();
    // A buffer is lost with its device.
    if (targetBuffer && (targetBuffer.device ??= device) !== device)
      entry.setTargetBuffer(undefined, () => undefined);

    const inputStride = rows.table.stride / 4;
    if (this.version === entry.version && data[DATA.strides * 4] === inputStride) return;
    this.version = entry.version;
    data[DATA.strides * 4] = inputStride;
    memory.write(this.data.buffer, 0, data, 0, program.inputsAt * 4);
  }

  /**
   * @param kernel `kernel` or `rootKernel`.
   * @param shared The crowd's buffers and the stack's.
   */
  dispatch(
    commands: Commands,
    kernel: Kernel,
    invocations: number,
    page: CharacterPage,
    shared: Bindings,
  ): void {
    const { program, targetBuffer } = this.entry;
    const leaderPalette = this.leaderPoses?.palette;
    if (invocations === 0 || (this.leaderPoses && !leaderPalette)) return;
    this.targets.buffer = (targetBuffer ?? this.noTargets).buffer;
    const hasUserTargets = !this.gpu.context.memory.owns(this.targets.buffer);
    for (const given of [program.setup.buffers?.(this.gpu.context.device) ?? NO_BUFFERS].flat()) {
      const hasUserBuffer = this.own.fill(leaderPalette ? { ...given, leaderPalette } : given);
      const record = (): void =>
        commands.dispatch(this.name, kernel, invocations, this.bindingsFor(page, shared));
      if (hasUserBuffer || hasUserTargets) commands.isolate(record);
      else record();
    }
  }

  /** The store destroys the per-character tables. */
  destroy(): void {
    const { memory } = this.gpu.context;
    this.noTargets.destroy();
    this.leaderPoses?.destroy();
    this.own.destroy();
    memory.retire(this.data.buffer);
  }

  private bindingsFor(page: CharacterPage, shared: Bindings): Bindings {
    return this.own.bindingsFor(shared, (own) => {
      const library = {
        ...shared,
        stackData: this.data,
        stackInputs: this.inputs.page(page.index),
        stackState: this.state.page(page.index),
        stackTargets: this.targets,
      };
      return this.entry.program.userWgsl.bindings<Binding>(library, own);
    });
  }
}
