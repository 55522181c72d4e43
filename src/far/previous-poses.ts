// The steps that fill the previous palettes of a crowd that shares poses, for motion vectors. See shaders/far/previous.
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { joinBindings, type Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { FarPalettePage } from './far-page.js';
import type { FarKernels } from './far-shaders.js';
import type { PoseTable } from './pose-table.js';

const LABEL = 'previous pose';

export class PreviousPoses {
  constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernels: FarKernels,
    private readonly table: PoseTable,
  ) {}

  /** Before the palette of the near characters is overwritten. */
  keepFromNear(commands: Commands, page: FarPalettePage, toPrevious: Bindings): void {
    const bindings = joinBindings(this.table.bindings, toPrevious);
    for (const source of this.gpu.target.pages)
      page.dispatch(commands, LABEL, this.kernels.keepFromNear, joinBindings(bindings, source.asSource));
  }

  /** After the near characters are posed, and before the table and the far page are overwritten. */
  keepFromFar(commands: Commands, page: FarPalettePage, toPrevious: Bindings): void {
    const { kernels, table } = this;
    const { target } = this.gpu;
    commands.dispatch(LABEL, kernels.copyLastPoses, table.capacity, this.tableBindings, toPrevious);
    page.dispatch(commands, LABEL, kernels.keepFar, toPrevious);
    for (const near of target.pages) {
      const destination = joinBindings(target.bindings, near.asPreviousDestination as Bindings);
      commands.dispatch(LABEL, kernels.keepForNear, near.slotCount, destination, page.asSource);
    }
  }

  /** After the far page is filled. */
  fillNew(commands: Commands, page: FarPalettePage, toPrevious: Bindings): void {
    const { kernels, table } = this;
    commands.dispatch(LABEL, kernels.copyPresentPoses, table.capacity, this.tableBindings, toPrevious);
    page.dispatch(commands, LABEL, kernels.fillNew, toPrevious);
  }

  private get tableBindings(): Bindings {
    return joinBindings(this.gpu.target.bindings, this.table.bindings);
  }
}
