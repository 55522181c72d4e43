import eachSimulated from '../../shaders/simulate/each-simulated.wgsl?raw';
import stepWgsl from '../../shaders/simulate/step.wgsl?raw';
import type { StateTable } from '../gpu/buffers/character-store.js';
import type { PagedBuffer } from '../gpu/buffers/paged-buffer.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import { FRAME_WGSL } from '../gpu/shader-library.js';
import { SIMULATED } from '../gpu/simulate/layout.js';
import { WorldTransforms, worldTransformsWgsl } from '../gpu/simulate/world-transforms.js';
import { GAIT_ROW } from '../locomotion/gait-row.js';
import type { Handovers } from './handovers.js';
import { KernelSet } from './kernel-set.js';
import { splitAtPages, type SlotRange } from './report-blocks.js';
import { ReportPacker } from './report-packer.js';
import { sendRows } from './send-rows.js';
import { SimulatedGaits } from './simulated-gaits.js';
import { STEP_SECONDS, type SimulationSystem, type SystemPasses } from './system.js';

/** The GPU's rows for a range of slots. */
export interface ReportedRows extends SlotRange {
  readonly transforms: ArrayBuffer;
  readonly gaits: ArrayBuffer | undefined;
}

/** What any simulated crowd needs, whatever its systems. */
export const TABLE_KERNELS = /* @__PURE__ */ new KernelSet(() => ({
  worldTransforms: [worldTransformsWgsl()],
  setClipSets: SimulatedGaits.source(),
  packReport: ReportPacker.source(false),
  packReportWithGaits: ReportPacker.source(true),
}));

/** What a simulated crowd keeps on one device: its tables, its uniforms and its systems' passes. */
export class SimulatedGpu {
  /** Of the systems that are built. */
  readonly passes = new Map<SimulationSystem, SystemPasses>();
  readonly packer: ReportPacker;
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
    private readonly handovers: Handovers,
  ) {
    const { uniforms } = gpu.context;
    const kernels = TABLE_KERNELS.on(gpu.context);
    const worldTransforms = WorldTransforms.of(gpu, kernels.worldTransforms);
    this.transforms = worldTransforms.simulated;
    this.transforms.rowBytes = SIMULATED.words * 4;
    const { gaits } = handovers;
    this.gaits = gaits && new SimulatedGaits(gpu, worldTransforms, gaits, kernels.setClipSets);
    this.frame = uniforms.create(FRAME_WGSL, 'Frame');
    this.step = uniforms.create(stepWgsl, 'Step');
    this.packer = new ReportPacker(gpu, gaits ? kernels.packReportWithGaits : kernels.packReport, this.frame);
    gpu.dependants.push(this.frame, this.step, this.packer, this);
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
    const { transforms, gaits } = this.handovers;
    if (!this.isFilled) {
      for (let slot = 0; slot < transforms.table.capacity; slot++) {
        if (!transforms.isSimulated(slot)) continue;
        this.handovers.catchUp(slot);
        transforms.restamp(slot);
        transforms.table.touch(slot);
        gaits?.send(slot);
      }
      this.gaits?.upload();
    }
    this.isFilled = true;
    sendRows(this.gpu.context, transforms.table, this.transforms);
  }

  /**
   * @param dt Seconds of the update.
   * @param endStamp The crowd time at which the last fixed step ends.
   */
  beginUpdate(dt: number, endStamp: number): void {
    this.frame.copy(this.gpu.frame).set({ dt });
    this.step.set({ dt: STEP_SECONDS, endStamp });
  }

  /** Reads the exact rows. */
  readRows(commands: Commands, ranges: readonly SlotRange[]): Promise<ReportedRows>[] {
    const { store, context } = this.gpu;
    return splitAtPages(ranges, store).map(async ({ page, first, end }) => {
      const read = (table: PagedBuffer, rowBytes: number): Promise<ArrayBuffer> => {
        const offset = (first % store.pageRows) * rowBytes;
        return context.channel.read(
          commands,
          table.page(page.index).buffer,
          (end - first) * rowBytes,
          offset,
        );
      };
      const [transforms, gaits] = await Promise.all([
        read(this.transforms, SIMULATED.words * 4),
        this.gaits && read(this.gaits.table, GAIT_ROW.words * 4),
      ]);
      return { first, end, transforms, gaits };
    });
  }

  destroy(): void {
    for (const system of [...this.passes.keys()]) this.removeSystem(system);
  }
}
