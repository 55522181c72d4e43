import blendList from '../../shaders/common/blend-list.wgsl?raw';
import drawCounts from '../../shaders/cull/draw-counts.wgsl?raw';
import copyKeptRecords from '../../shaders/still/copy-kept-records.wgsl?raw';
import keepRecords from '../../shaders/still/keep-records.wgsl?raw';
import pinnedOrNextSlot from '../../shaders/still/pinned-or-next-slot.wgsl?raw';
import pins from '../../shaders/still/pins.wgsl?raw';
import type { GpuContext } from '../gpu/context.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import {
  basePrelude,
  compileKernels,
  cullSources,
  visiblePrelude,
  COPY_RECORD_WGSL,
} from '../gpu/shader-library.js';
import { wgslConstants } from '../wgsl/constants.js';

export type StillKernels = Readonly<Record<'cull' | 'compact' | 'keepRecords' | 'copyKeptRecords', Kernel>>;

export function compileStillKernels(context: GpuContext, hasRootModifiers: boolean): Promise<StillKernels> {
  const { cull, compact } = cullSources(pinnedOrNextSlot);
  const constants = wgslConstants({ hasRootModifiers });
  return compileKernels(context, {
    cull,
    compact,
    keepRecords: [basePrelude(), constants, blendList, pins, drawCounts, keepRecords],
    copyKeptRecords: [visiblePrelude(), blendList, pins, COPY_RECORD_WGSL, copyKeptRecords],
  });
}
