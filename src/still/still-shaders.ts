import blendList from '../../shaders/common/blend-list.wgsl?raw';
import copyKeptRecords from '../../shaders/still/copy-kept-records.wgsl?raw';
import keepRecords from '../../shaders/still/keep-records.wgsl?raw';
import pins from '../../shaders/still/pins.wgsl?raw';
import type { GpuContext } from '../gpu/context.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { basePrelude, compileKernels, visiblePrelude, COPY_RECORD_WGSL } from '../gpu/shader-library.js';
import { wgslConstants } from '../wgsl/constants.js';

export type StillKernels = Readonly<Record<'keepRecords' | 'copyKeptRecords', Kernel>>;

export function compileStillKernels(context: GpuContext, hasRootModifiers: boolean): Promise<StillKernels> {
  const constants = wgslConstants({ hasRootModifiers });
  return compileKernels(context, {
    keepRecords: [basePrelude(), constants, blendList, pins, keepRecords],
    copyKeptRecords: [visiblePrelude(), blendList, pins, COPY_RECORD_WGSL, copyKeptRecords],
  });
}
