import eachSimulated from '../../shaders/simulate/each-simulated.wgsl?raw';
import stepWgsl from '../../shaders/simulate/step.wgsl?raw';
import { cached } from '../common/cached.js';
import type { StateTable } from '../gpu/buffers/character-store.js';
import { GrowingBuffer, grownCapacity } from '../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { FRAME_WGSL } from '../gpu/shader-library.js';
import { EVENT, SIMULATED } from '../gpu/simulate/layout.js';
import { WorldTransforms } from '../gpu/simulate/world-transforms.js';
import type { GaitMirror } from './gait-mirror.js';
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

/** What a simulated crowd keeps on one device: its tables, its uniforms and its systems' passes. */
export class SimulatedGpu {
  /** Of the systems that are built. */
  readonly passes = new Map<SimulationSystem, SystemPasses>();
  private readonly builds = new Map<SimulationSystem, Promise<UniformBlock>>();
  private readonly transforms: StateTable;
  private readonly gaits: SimulatedGaits | undefined;
  private readonly frame: UniformBlock;
  private readonly step: UniformBlock;
  private readonly simulationEvents: GrowingBuffer;
  /** Whether the mirrors have been sent whole. */
  private isFilled = false;

  private constructor(
    readonly gpu: CrowdGpu,
    private readonly mirror: TransformMirror,
    private readonly gaitMirror: GaitMirror | undefined,
    [worldTransforms, copyGaits]: [WorldTransforms, Kernel | undefined],
  ) {
    const { uniforms, memory } = gpu.context;
    this.transforms = worldTransforms.simulated;
    this.transforms.rowBytes = SIMULATED.words * 4;
    this.gaits = gaitMirror && copyGaits && new SimulatedGaits(gpu, worldTransforms, gaitMirror, copyGaits);
    this.frame = uniforms.create(FRAME_WGSL, 'Frame');
    this.step = uniforms.create(stepWgsl, 'Step');
    this.simulationEvents = new GrowingBuffer(memory, 'simulation events');
    gpu.dependants.push(this.frame, this.step, this.simulationEvents, this);
  }

  static async create(
    gpu: CrowdGpu,
    mirror: TransformMirror,
    gaitMirror: GaitMirror | undefined,
  ): Promise<SimulatedGpu> {
    const parts = await Promise.all([WorldTransforms.enable(gpu), gaitMirror && SimulatedGaits.compile(gpu)]);
    return new SimulatedGpu(gpu, mirror, gaitMirror, parts);
  }

  /** Builds a system, unless that has been done. */
  async addSystem(system: SimulationSystem, owner: number): Promise<void> {
    const { frame, step, simulationEvents, gpu } = this;
    await cached(this.builds, system, async () => {
      const uniform = gpu.context.uniforms.create(eachSimulated, 'System').set({ owner });
      const bindings = { ...this.gaits?.bindings, frame, step, simulationEvents, system: uniform };
      this.passes.set(system, await system.build(gpu, bindings));
      return uniform;
    });
  }

  removeSystem(system: SimulationSystem): void {
    const destroy = (uniform: UniformBlock): void => {
      uniform.destroy();
      this.passes.get(system)?.destroy?.();
      this.passes.delete(system);
    };
    this.builds.get(system)?.then(destroy, () => undefined);
    this.builds.delete(system);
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

  /** Empties the list of events, and makes room for this many. */
  clearEvents(commands: Commands, count: number): void {
    const { simulationEvents } = this;
    simulationEvents.reserve(grownCapacity(simulationEvents.buffer.size, (1 + count * EVENT.words) * 4));
    commands.encoder.clearBuffer(simulationEvents.buffer, 0, 4);
  }

  readEvents(commands: Commands): Promise<ArrayBuffer> {
    const { buffer } = this.simulationEvents;
    return this.gpu.context.channel.read(commands, buffer, buffer.size);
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
    for (const system of [...this.builds.keys()]) this.removeSystem(system);
  }
}
