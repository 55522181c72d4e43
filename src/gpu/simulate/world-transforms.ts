import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import blendList from '../../../shaders/common/blend-list.wgsl?raw';
import cells from '../../../shaders/common/cells.wgsl?raw';
import cpuTransform from '../../../shaders/common/cpu-transform.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import views from '../../../shaders/cull/views.wgsl?raw';
import ownersTransform from '../../../shaders/simulate/owners-transform.wgsl?raw';
import simulatedTransform from '../../../shaders/simulate/simulated-transform.wgsl?raw';
import worldTransforms from '../../../shaders/simulate/world-transforms.wgsl?raw';
import { TRANSFORM } from '../../blend-list/layout.js';
import { wgslConstants } from '../../wgsl/constants.js';
import type { CharacterPage, StateTable } from '../buffers/character-store.js';
import type { UniformBlock } from '../buffers/uniform-block.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { Pass } from '../passes/pass.js';
import { characterPrelude, FRAME_WGSL } from '../shader-library.js';
import { OWNER } from './layout.js';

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

  private constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
  ) {
    this.simulated = gpu.store.addState({ label: 'simulated transforms', binding: 'simulatedTransforms' }, 0);
    this.readback = { frame: gpu.context.uniforms.create(FRAME_WGSL, 'Frame') };
    gpu.worldTransformTable.rowBytes = TRANSFORM.words * 4;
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
    this.gpu.frame.set({
      hasWorldTransforms: 1,
      hasSimulatedTransforms: Number(this.simulated.rowBytes > 0),
    });
  }

  encode(commands: Commands): void {
    const { gpu } = this;
    if (this.isCurrent || !gpu.isUploaded) return;
    const { isPose, isSubmittedByUser } = commands;
    if (!isPose) this.readback.frame.copy(gpu.frame).set({ viewCount: 0, dt: 0 });
    const isDone = gpu.attempt(commands, this.name, () => {
      for (const page of gpu.store.pages) {
        const bindings = isPose ? page.bindings : joinBindings(page.bindings, this.readback);
        commands.dispatch(this.name, this.kernel, page.rowCount, bindings);
        for (const step of this.steps) step.encode(commands, page, bindings);
        gpu.stack?.encodeRootModifiers(commands, page, bindings);
      }
    });
    // With views, root modifiers may fade with distance, but a readback is in full detail.
    const hasLod = isPose && gpu.context.views.count > 0;
    commands.afterSubmit.push(() => (this.isCurrent = isDone && !isSubmittedByUser && !hasLod));
  }

  destroy(): void {
    this.readback.frame.destroy();
  }

  /** Per slot, a row laid out as `TRANSFORM`, except for its last word. */
  async read(): Promise<Float32Array> {
    const { context, store, worldTransformTable } = this.gpu;
    const commands = new Commands(context);
    this.encode(commands);
    const reads = store.pages.map(({ index, rowCount }) =>
      context.channel.read(commands, worldTransformTable.page(index).buffer, rowCount * TRANSFORM.words * 4),
    );
    commands.submit();
    const pages = (await Promise.all(reads)).map((bytes) => new Float32Array(bytes));
    const rows = new Float32Array(pages.reduce((sum, page) => sum + page.length, 0));
    pages.forEach((page, index) => rows.set(page, index * store.pageRows * TRANSFORM.words));
    return rows;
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
