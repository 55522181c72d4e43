import transform from '../../shaders/common/transform.wgsl?raw';
import gaitRow from '../../shaders/locomotion/gait-row.wgsl?raw';
import packGait from '../../shaders/locomotion/pack-gait.wgsl?raw';
import packReport from '../../shaders/simulate/pack-report.wgsl?raw';
import { GrowingBuffer } from '../gpu/buffers/growing-buffer.js';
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
import { Readbacks, type Mapped } from './readbacks.js';
import { splitAtPages, type SlotRange } from './report-blocks.js';

/** Packs the rows that a step reports, and brings them to the CPU. */
export class ReportPacker {
  private readonly report: GrowingBuffer;
  /** For each dispatch of a report. */
  private readonly bindings: (Bindings & { readonly reportRange: UniformBlock })[] = [];
  private readonly readbacks: Readbacks;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
    private readonly frame: UniformBlock,
  ) {
    this.report = new GrowingBuffer(gpu.context.memory, 'report');
    this.readbacks = new Readbacks(gpu.context.memory);
  }

  /** The parts of the kernel that the constructor takes. */
  static source(hasGaits: boolean): string[] {
    const constants = wgslConstants(PACKED, 'PACKED_') + wgslConstants({ STRIDE_MASK, STRIDE_PERIOD });
    const gaits = hasGaits ? [gaitRow, packGait] : ['fn packGait(at: u32) {}'];
    return [characterPrelude(), constants, transform, simulatedTransformWgsl(), packReport, ...gaits];
  }

  /** Records the work. The ranges that come back are those that have rows, in the order of the words. The promise is rejected if the device is lost. */
  async read(commands: Commands, wanted: readonly SlotRange[]): Promise<Mapped & { ranges: SlotRange[] }> {
    const { report, frame, gpu } = this;
    const ranges = splitAtPages(wanted, gpu.store);
    const size = ranges.reduce((sum, { first, end }) => sum + end - first, 0) * PACKED.words * 4;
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
    return { ranges, ...(await this.readbacks.read(commands, report.buffer, size)) };
  }

  /** Frees the memory until the next `read`. */
  release(): void {
    this.report.release();
    this.readbacks.release();
  }

  destroy(): void {
    this.readbacks.release();
    this.report.destroy();
    for (const { reportRange } of this.bindings) reportRange.destroy();
  }
}
