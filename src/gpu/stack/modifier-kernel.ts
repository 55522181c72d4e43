import type { ModifierBuffers } from '../../modifiers/stack/define-modifier.js';
import { DATA } from '../../modifiers/stack/stack-data.js';
import type { StackEntry } from '../../modifiers/stack/stack.js';
import type { CharacterPage } from '../buffers/character-store.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import { OwnBuffers } from '../buffers/own-buffers.js';
import { UploadedTable } from '../buffers/uploaded-table.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { joinBindings, type Binding, type Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import type { Batch, PoseTarget } from '../pose/pose-target.js';
import { LeaderPoses } from './leader-poses.js';
import { usedTargetCount, type ModifierFeatures } from './modifier-features.js';
import { ModifierState } from './modifier-state.js';
import { createDataBuffer, modifierShader, rootModifierShader } from './stack-shaders.js';

const NO_BUFFERS: ModifierBuffers = {};

/** One modifier on the GPU: its kernel, and the buffers that belong to it alone. */
export class ModifierKernel {
  readonly leaderPoses: LeaderPoses | undefined;
  /** Only for a root modifier: the same WGSL, run for every character before culling. */
  readonly rootKernel: Kernel | undefined;
  readonly state: ModifierState | undefined;
  private kernel: Kernel;
  private features: ModifierFeatures;
  private readonly data: { readonly buffer: GPUBuffer };
  /** It ends with the last slot that has had an input, so it is not one of the store's tables. */
  private readonly inputs: UploadedTable;
  private readonly noTargets: GrowingBuffer;
  private readonly own: OwnBuffers;
  private readonly targets: { buffer: GPUBuffer | undefined } = { buffer: undefined };
  private version = -1;

  /** @param hasScales See `ModifierFeatures`. */
  constructor(
    private readonly gpu: CrowdGpu,
    private readonly entry: StackEntry,
    hasScales: boolean,
  ) {
    const { context, store } = gpu;
    const { program } = entry;
    const { setup } = program;
    this.features = this.findFeatures(hasScales);
    this.kernel = this.kernelFrom(modifierShader(entry, this.features));
    this.rootKernel = setup.isRoot ? this.kernelFrom(rootModifierShader(entry)) : undefined;
    this.data = { buffer: createDataBuffer(context.memory, entry.data) };
    this.inputs = new UploadedTable(context, 'modifier inputs', entry.rows.table, store.pageRows);
    this.state = program.stateStride > 0 ? new ModifierState(gpu, program) : undefined;
    this.own = new OwnBuffers(context.memory);
    this.noTargets = new GrowingBuffer(context.memory, 'no targets');
    this.leaderPoses = setup.leaders && new LeaderPoses(gpu, setup.leaders);
  }

  get name(): string {
    return this.entry.program.modifier.name;
  }

  compile(): Promise<unknown> {
    return Promise.all([this.kernel.compile(), this.rootKernel?.compile()]);
  }

  upload(hasScales: boolean): void {
    const { entry } = this;
    const { device, memory } = this.gpu.context;
    const { program, rows, data, targetBuffer } = entry;
    rows.expire();
    this.leaderPoses?.update();
    // A buffer is lost with its device.
    if (targetBuffer && (targetBuffer.device ??= device) !== device)
      entry.setTargetBuffer(undefined, () => undefined);

    const { stride, capacity } = rows.table;
    this.inputs.update(Math.min(capacity, this.gpu.data.source.slotCount));
    // The table's first vector moves only when its rows grow.
    const at = DATA.inputTable * 4;
    const isSameTable = data[at + 1] === stride / 4 && data[at + 2] === capacity;
    if (isSameTable && this.version === entry.version && hasScales === this.features.hasScales) return;
    this.version = entry.version;
    data.set([rows.first / 4, stride / 4, capacity], at);
    memory.write(this.data.buffer, 0, data, 0, program.inputsAt * 4);
    this.useFeatures(this.findFeatures(hasScales));
  }

  /** @param shared The batch's buffers and the stack's. */
  dispatch(commands: Commands, target: PoseTarget, batch: Batch, shared: Bindings): void {
    const { characterPage, palettePage } = batch;
    const bindings = this.state ? joinBindings(shared, this.state.bindingsFor(target, palettePage)) : shared;
    this.dispatchKernel(commands, this.kernel, palettePage.slotCount, characterPage, bindings);
  }

  /** Does nothing unless this is a root modifier. */
  dispatchRoot(commands: Commands, page: CharacterPage, shared: Bindings): void {
    if (this.rootKernel) this.dispatchKernel(commands, this.rootKernel, page.rowCount, page, shared);
  }

  /** The pose that is drawn is released when the crowd is empty, so the inputs go with it. */
  release(target: PoseTarget): void {
    this.state?.release(target);
    if (!target.isReadback) this.inputs.release();
  }

  destroy(): void {
    for (const part of [this.inputs, this.state, this.noTargets, this.leaderPoses, this.own]) part?.destroy();
    this.gpu.context.memory.retire(this.data.buffer);
  }

  private findFeatures(hasScales: boolean): ModifierFeatures {
    const { entry } = this;
    return {
      hasScales,
      usedTargetCount: usedTargetCount(entry),
      hasTargetBuffer: entry.targetBuffer !== undefined,
    };
  }

  private useFeatures(features: ModifierFeatures): void {
    const names = Object.keys(features) as (keyof ModifierFeatures)[];
    if (names.every((name) => features[name] === this.features[name])) return;
    this.features = features;
    this.kernel = this.kernelFrom(modifierShader(this.entry, features));
  }

  private kernelFrom(source: string): Kernel {
    return this.gpu.context.kernelOnDemand(`modifier "${this.name}"`, source);
  }

  private dispatchKernel(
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

  private bindingsFor(page: CharacterPage, shared: Bindings): Bindings {
    return this.own.bindingsFor(shared, (own) => {
      const library = {
        ...shared,
        stackData: this.data,
        stackInputs: this.inputs.page(page.index),
        stackTargets: this.targets,
      };
      return this.entry.program.userWgsl.bindings<Binding>(library, own);
    });
  }
}
