import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import blendList from '../../../shaders/common/blend-list.wgsl?raw';
import cells from '../../../shaders/common/cells.wgsl?raw';
import cpuTransform from '../../../shaders/common/cpu-transform.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import views from '../../../shaders/cull/views.wgsl?raw';
import keepLifts from '../../../shaders/simulate/keep-lifts.wgsl?raw';
import ownersTransform from '../../../shaders/simulate/owners-transform.wgsl?raw';
import simulatedTransform from '../../../shaders/simulate/simulated-transform.wgsl?raw';
import worldTransforms from '../../../shaders/simulate/world-transforms.wgsl?raw';
import { TRANSFORM } from '../../blend-list/layout.js';
import { wgslConstants } from '../../wgsl/constants.js';
import type { CharacterPage, StateTable } from '../buffers/character-store.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { Pass } from '../passes/pass.js';
import { characterPrelude, FRAME_WGSL } from '../shader-library.js';
import { OWNER } from './layout.js';

const ROW_BYTES = TRANSFORM.words * 4;
const LIFT_BYTES = 4;

/** Work on every character that comes after its world transform, and before the root modifiers. */
export interface TransformStep {
  /** Called with each upload of the crowd. */
  upload(): void;
  encode(commands: Commands, page: CharacterPage, bindings: Bindings): void;
}

/**
 * The pass that says where every character is, visible or not, in a crowd whose transforms the GPU changes.
 * In: each transform from its owner, the CPU or a simulation. Out: the world transforms, after the root modifiers.
 * Culling, LOD and drawing all read those.
 */
export class WorldTransforms implements Pass {
  readonly name = 'world transforms';
  readonly after = [];
  /** Takes no memory until a simulation uses it. */
  readonly simulated: StateTable;
  readonly steps: TransformStep[] = [];
  /** The `frame` of a readback, which has no views. */
  private readonly readback: { readonly frame: UniformBlock };
  /** Whether the table is as a readback needs it. */
  private isCurrent = false;
  /**
   * A crowd of several pages that is only lifted has just the lifts in its table. The kernels then work on one page after
   * another, in this buffer.
   */
  private shared: { readonly worldTransforms: GrowingBuffer } | undefined = undefined;
  private keepLifts: Kernel | undefined = undefined;

  private constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
  ) {
    this.simulated = gpu.store.addState({ label: 'simulated transforms', binding: 'simulatedTransforms' }, 0);
    this.readback = { frame: gpu.context.uniforms.create(FRAME_WGSL, 'Frame') };
    gpu.worldTransformTable.rowBytes = ROW_BYTES;
  }

  /** Gives the crowd this pass, if it has none yet. */
  static async enable(gpu: CrowdGpu): Promise<WorldTransforms> {
    return WorldTransforms.of(gpu, await gpu.context.kernel('world transforms', worldTransformsWgsl()));
  }

  /** `enable`, with a kernel that has been compiled from `worldTransformsWgsl`. */
  static of(gpu: CrowdGpu, kernel: Kernel): WorldTransforms {
    return (gpu.worldTransforms ??= new WorldTransforms(gpu, kernel));
  }

  /** Call when any of its inputs may have changed. */
  invalidate(): void {
    this.isCurrent = false;
    for (const step of this.steps) step.upload();
    this.chooseTable();
    this.shared?.worldTransforms.reserve(this.gpu.store.pageRows * ROW_BYTES);
    this.gpu.frame.set({
      hasWorldTransforms: Number(!this.shared),
      hasLifts: Number(!!this.shared),
      hasSimulatedTransforms: Number(this.simulated.rowBytes > 0),
    });
  }

  /** @param afterPage Gets each page's world transforms, before the next page can overwrite them. */
  encode(commands: Commands, afterPage?: (page: CharacterPage, rows: GPUBuffer) => void): void {
    const { gpu, shared } = this;
    if ((this.isCurrent && !afterPage) || !gpu.isUploaded) return;
    const { isPose, isSubmittedByUser } = commands;
    if (!isPose) this.readback.frame.copy(gpu.frame).set({ viewCount: 0, dt: 0 });
    const isDone = gpu.attempt(commands, this.name, () => {
      for (const page of gpu.store.pages) {
        let bindings = isPose ? page.bindings : joinBindings(page.bindings, this.readback);
        if (shared) bindings = joinBindings(bindings, shared);
        commands.dispatch(this.name, this.kernel, page.rowCount, bindings);
        for (const step of this.steps) step.encode(commands, page, bindings);
        gpu.stack?.encodeRootModifiers(commands, page, bindings);
        const table = gpu.worldTransformTable;
        if (shared) {
          this.keepLifts ??= gpu.context.kernelOnDemand(
            'lifts',
            [ownersTransformPrelude(), keepLifts].join('\n'),
          );
          commands.dispatch(this.name, this.keepLifts, page.rowCount, bindings, table.asRows(page.index));
        }
        afterPage?.(page, (shared?.worldTransforms ?? table.page(page.index)).buffer);
      }
    });
    // With views, root modifiers may fade with distance, but a readback is in full detail.
    const hasLod = isPose && gpu.context.views.count > 0;
    commands.afterSubmit.push(() => (this.isCurrent = isDone && !isSubmittedByUser && !hasLod));
  }

  release(): void {
    this.shared?.worldTransforms.release();
  }

  destroy(): void {
    this.readback.frame.destroy();
    this.shared?.worldTransforms.destroy();
  }

  /** Per slot, a row laid out as `TRANSFORM`, except for its last word. */
  async read(): Promise<Float32Array> {
    const { context, store } = this.gpu;
    const commands = new Commands(context);
    const reads: Promise<ArrayBuffer>[] = [];
    this.encode(commands, ({ rowCount }, rows) =>
      reads.push(context.channel.read(commands, rows, rowCount * ROW_BYTES)),
    );
    commands.submit();
    const pages = (await Promise.all(reads)).map((bytes) => new Float32Array(bytes));
    const rows = new Float32Array(pages.reduce((sum, page) => sum + page.length, 0));
    pages.forEach((page, index) => rows.set(page, index * store.pageRows * TRANSFORM.words));
    return rows;
  }

  private chooseTable(): void {
    const { context, data, stack, store, worldTransformTable } = this.gpu;
    const onlyLifts = stack?.onlyLifts === true && this.steps.length === 0 && this.simulated.rowBytes === 0;
    const keepsLifts = onlyLifts && data.source.slotCount > store.pageRows;
    if (keepsLifts === (this.shared !== undefined)) return;
    this.shared?.worldTransforms.destroy();
    this.shared = keepsLifts
      ? { worldTransforms: new GrowingBuffer(context.memory, 'world transforms') }
      : undefined;
    worldTransformTable.release();
    worldTransformTable.rowBytes = keepsLifts ? LIFT_BYTES : ROW_BYTES;
  }
}

export function worldTransformsWgsl(): string {
  return [ownersTransformPrelude(), views, attachment, worldTransforms].join('\n');
}

/** `characterPrelude`, and `ownersTransform`. Three storage buffers. */
export function ownersTransformPrelude(): string {
  const parts = [characterPrelude(), cells, blendList, transform, cpuTransform];
  return [...parts, simulatedTransformWgsl(), ownersTransform].join('\n');
}

/** Declares `simulatedTransforms` and the `OWNER_` constants. */
export function simulatedTransformWgsl(): string {
  return wgslConstants(OWNER, 'OWNER_') + simulatedTransform;
}
