import eachSimulated from '../../shaders/simulate/each-simulated.wgsl?raw';
import stepWgsl from '../../shaders/simulate/step.wgsl?raw';
import type { StateTable } from '../gpu/buffers/character-store.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import { FRAME_WGSL } from '../gpu/shader-library.js';
import { SIMULATED } from '../gpu/simulate/layout.js';
import { WorldTransforms, worldTransformsWgsl } from '../gpu/simulate/world-transforms.js';
import type { GaitMirror } from './gait-mirror.js';
import { KernelSet } from './kernel-set.js';
import type { SlotRange } from './report-blocks.js';
import { sendRows } from './send-rows.js';
import { SimulatedGaits } from './simulated-gaits.js';
import { STEP_SECONDS, type SimulationSystem, type SystemPasses } from './system.js';
import type { TransformMirror } from './transform-mirror.js';

/** The GPU's rows for a range of slots. */
export interface ReportedRows extends SlotRange {
  readonly transforms: ArrayBuffer;
  readonly gaits: ArrayBuffer | undefined;
}

/** What any simulated crowd needs, whatever its systems. */
export const TABLE_KERNELS = /* @__PURE__ */ new KernelSet(() => ({
  worldTransforms: [worldTransformsWgsl()],
  copyGaits: SimulatedGaits.source(),
}));

/** What a simulated crowd keeps on one device: its tables, its uniforms and its systems' passes. */
export class SimulatedGpu {
  /** Of the systems that are built. */
  readonly passes = new Map<SimulationSystem, SystemPasses>();
  private readonly systemUniforms = new Map<SimulationSystem, UniformBlock>();
  private readonly transforms: StateTable;
  private readonly gaits: SimulatedGaits | undefined;
  private readonly frame: UniformBlock;
  private readonly step: UniformBlock;
  /** Whether the mirrors have been sent whole. */
  private isFilled = false;

  /** `TABLE_KERNELS` must be compiled. */
  constructor(
    readonly gpu: CrowdGpu,
    private readonly mirror: TransformMirror,
    private readonly gaitMirror: GaitMirror | undefined,
  ) {
    const { uniforms } = gpu.context;
    const kernels = TABLE_KERNELS.on(gpu.context);
    const worldTransforms = WorldTransforms.of(gpu, kernels.worldTransforms);
    this.transforms = worldTransforms.simulated;
    this.transforms.rowBytes = SIMULATED.words * 4;
    this.gaits = gaitMirror && new SimulatedGaits(gpu, worldTransforms, gaitMirror, kernels.copyGaits);
    this.frame = uniforms.create(FRAME_WGSL, 'Frame');
    this.step = uniforms.create(stepWgsl, 'Step');
    gpu.dependants.push(this.frame, this.step, this);
  }

  /** The system's kernels must be compiled. */
  addSystem(system: SimulationSystem, owner: number): void {
    const { frame, step, gpu } = this;
    const uniform = gpu.context.uniforms.create(eachSimulated, 'System').set({ owner });
    this.systemUniforms.set(system, uniform);
    this.passes.set(system, system.build(gpu, { ...this.gaits?.bindings, frame, step, system: uniform }));
  }

  removeSystem(system: SimulationSystem): void {
    this.systemUniforms.get(system)?.destroy();
    this.systemUniforms.delete(system);
    this.passes.get(system)?.destroy?.();
    this.passes.delete(system);
  }

  /** Sends the handovers. A new device gets every row, and so goes on from the last report. */
  upload(): void {
    const { gpu, mirror, gaitMirror, gaits } = this;
    for (let slot = 0; !this.isFilled && slot < mirror.table.capacity; slot++) {
      mirror.table.touch(slot);
      if (mirror.isSimulated(slot)) gaitMirror?.send(slot);
    }
    this.isFilled = true;
    sendRows(gpu.context, mirror.table, this.transforms);
    if (gaitMirror && gaits) sendRows(gpu.context, gaitMirror.handovers, gaits.table);
  }

  /**
   * @param dt Seconds of the update.
   * @param endStamp The crowd time at which the last fixed step ends.
   */
  beginUpdate(dt: number, endStamp: number): void {
    this.frame.copy(this.gpu.frame).set({ dt });
    this.step.set({ dt: STEP_SECONDS, endStamp });
  }

  /** The range is cut at the borders of pages, and at the last slot in use. */
  readRows(commands: Commands, range: SlotRange): Promise<ReportedRows>[] {
    const { store, context } = this.gpu;
    return store.pages.flatMap(({ index, rowCount }) => {
      const pageStart = index * store.pageRows;
      const first = Math.max(range.first, pageStart);
      const end = Math.min(range.end, pageStart + rowCount);
      if (first >= end) return [];
      const read = (table: StateTable): Promise<ArrayBuffer> => {
        const offset = (first - pageStart) * table.rowBytes;
        return context.channel.read(
          commands,
          table.page(index).buffer,
          (end - first) * table.rowBytes,
          offset,
        );
      };
      const reads = Promise.all([read(this.transforms), this.gaits && read(this.gaits.table)]);
      return reads.then(([transforms, gaits]) => ({ first, end, transforms, gaits }));
    });
  }

  destroy(): void {
    for (const system of [...this.passes.keys()]) this.removeSystem(system);
  }
}
