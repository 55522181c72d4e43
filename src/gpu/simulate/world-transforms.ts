import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import blendList from '../../../shaders/common/blend-list.wgsl?raw';
import cells from '../../../shaders/common/cells.wgsl?raw';
import cpuTransform from '../../../shaders/common/cpu-transform.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import views from '../../../shaders/cull/views.wgsl?raw';
import simulatedTransform from '../../../shaders/simulate/simulated-transform.wgsl?raw';
import worldTransforms from '../../../shaders/simulate/world-transforms.wgsl?raw';
import { wgslConstants } from '../../wgsl/constants.js';
import type { StateTable } from '../buffers/character-store.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { Pass } from '../passes/pass.js';
import { characterPrelude } from '../shader-library.js';
import { OWNER, WORLD_TRANSFORM } from './layout.js';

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
  private isCurrent = false;

  private constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
  ) {
    this.simulated = gpu.store.addState({ label: 'simulated transforms', binding: 'simulatedTransforms' }, 0);
    gpu.worldTransformTable.rowBytes = WORLD_TRANSFORM.words * 4;
  }

  /** Gives the crowd this pass, if it has none yet. */
  static async enable(gpu: CrowdGpu): Promise<WorldTransforms> {
    const parts = [characterPrelude(), cells, blendList, transform, cpuTransform, views, attachment];
    const source = [...parts, simulatedTransformWgsl(), worldTransforms].join('\n');
    const kernel = await gpu.context.kernel('world transforms', source);
    return (gpu.worldTransforms ??= new WorldTransforms(gpu, kernel));
  }

  /** Call when any of its inputs may have changed. */
  invalidate(): void {
    this.isCurrent = false;
    this.gpu.frame.set({
      hasWorldTransforms: 1,
      hasSimulatedTransforms: Number(this.simulated.rowBytes > 0),
    });
  }

  encode(commands: Commands): void {
    const { gpu } = this;
    if (this.isCurrent || !gpu.canEncode) return;
    gpu.canEncode = gpu.guard.run(this.name, () => {
      for (const page of gpu.store.pages) {
        commands.dispatch(this.name, this.kernel, page.rowCount, page.bindings);
        gpu.stack?.encodeRootModifiers(commands, page);
      }
    });
    this.isCurrent = !commands.isSubmittedByUser;
  }

  /** Per slot, a row laid out as `WORLD_TRANSFORM`. */
  async read(): Promise<Float32Array> {
    const { context, store, worldTransformTable } = this.gpu;
    const commands = new Commands(context);
    this.encode(commands);
    const reads = store.pages.map(({ index, rowCount }) =>
      context.channel.read(
        commands,
        worldTransformTable.page(index).buffer,
        rowCount * WORLD_TRANSFORM.words * 4,
      ),
    );
    commands.submit();
    const pages = (await Promise.all(reads)).map((bytes) => new Float32Array(bytes));
    const rows = new Float32Array(pages.reduce((sum, page) => sum + page.length, 0));
    pages.forEach((page, index) => rows.set(page, index * store.pageRows * WORLD_TRANSFORM.words));
    return rows;
  }
}

/** Declares `simulatedTransforms` and the `OWNER_` constants. */
export function simulatedTransformWgsl(): string {
  return wgslConstants(OWNER, 'OWNER_') + simulatedTransform;
}
