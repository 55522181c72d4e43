import transform from '../../shaders/common/transform.wgsl?raw';
import gaitRow from '../../shaders/locomotion/gait-row.wgsl?raw';
import packGait from '../../shaders/locomotion/pack-gait.wgsl?raw';
import packReport from '../../shaders/simulate/pack-report.wgsl?raw';
import { GrowingBuffer } from '../gpu/buffers/growing-buffer.js';
import { USAGE } from '../gpu/buffers/memory.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { characterPrelude } from '../gpu/shader-library.js';
import { simulatedTransformWgsl } from '../gpu/simulate/world-transforms.js';
import { STRIDE_MASK, STRIDE_PERIOD } from '../locomotion/gait-row.js';
import { wgslConstants } from '../wgsl/constants.js';
import { PACKED } from './packed-row.js';
import { splitAtPages, type SlotRange } from './report-blocks.js';

/** GPUMapMode.READ. */
const MAP_READ = 0x1;

/** Packed rows in mapped memory. */
export interface MappedRows {
  readonly ranges: readonly SlotRange[];
  readonly words: Uint32Array;
  /** Call when `words` has been read. */
  unmap(): void;
}

/**
 * Packs the rows that a step reports, and brings them to the CPU. That happens in every frame, so unlike the engine's
 * `Channel` it reuses its readback buffers, and does not copy what they hold.
 */
export class ReportPacker {
  private readonly report: GrowingBuffer;
  /** For each dispatch of a report. */
  private readonly bindings: (Bindings & { readonly reportRange: UniformBlock })[] = [];
  /** Those that are not on their way. Each has the size of `report`. */
  private readonly readbacks: GPUBuffer[] = [];
  private isDestroyed = false;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
    private readonly frame: UniformBlock,
  ) {
    this.report = new GrowingBuffer(gpu.context.memory, 'report');
  }

  /** The parts of the kernel that the constructor takes. */
  static source(hasGaits: boolean): string[] {
    const constants = wgslConstants(PACKED, 'PACKED_') + wgslConstants({ STRIDE_MASK, STRIDE_PERIOD });
    const gaits = hasGaits ? [gaitRow, packGait] : ['fn packGait(at: u32) {}'];
    return [characterPrelude(), constants, transform, simulatedTransformWgsl(), packReport, ...gaits];
  }

  /** Records the work. The promise is rejected if the device is lost. */
  async read(commands: Commands, wanted: readonly SlotRange[]): Promise<MappedRows> {
    const { report, frame, gpu } = this;
    const ranges = splitAtPages(wanted, gpu.store);
    const size = ranges.reduce((sum, { first, end }) => sum + end - first, 0) * PACKED.words * 4;
    if (size > report.buffer.size) this.release();
    report.reserve(size);
    let at = 0;
    for (const [index, { page, first, end }] of ranges.entries()) {
      this.bindings[index] ??= {
        report,
        frame,
        reportRange: gpu.context.uniforms.create(packReport, 'ReportRange'),
      };
      this.bindings[index].reportRange.set({ first: first % gpu.store.pageRows, count: end - first, at });
      commands.dispatch('report', this.kernel, end - first, page.bindings, this.bindings[index]);
      at += end - first;
    }
    const readback =
      this.readbacks.pop() ??
      gpu.context.memory.create('readback', report.buffer.size, USAGE.mapRead | USAGE.copyTo);
    commands.encoder.copyBufferToBuffer(report.buffer, 0, readback, 0, size);
    await new Promise((resolve) =>
      commands.afterSubmit.push(() => resolve(readback.mapAsync(MAP_READ, 0, size))),
    );
    return {
      ranges,
      words: new Uint32Array(readback.getMappedRange(0, size)),
      unmap: () => this.reuse(readback),
    };
  }

  /** Frees the memory until the next `read`. */
  release(): void {
    this.report.release();
    for (const readback of this.readbacks.splice(0)) this.gpu.context.memory.destroy(readback);
  }

  destroy(): void {
    this.isDestroyed = true;
    this.release();
    this.report.destroy();
    for (const { reportRange } of this.bindings) reportRange.destroy();
  }

  private reuse(readback: GPUBuffer): void {
    readback.unmap();
    if (!this.isDestroyed && readback.size === this.report.buffer.size) this.readbacks.push(readback);
    else this.gpu.context.memory.destroy(readback);
  }
}
