import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import inheritTransform from '../../../shaders/attach/inherit-transform.wgsl?raw';
import inheritVisibility from '../../../shaders/attach/inherit-visibility.wgsl?raw';
import socket from '../../../shaders/attach/socket.wgsl?raw';
import writeSockets from '../../../shaders/attach/write-sockets.wgsl?raw';
import recordReaders from '../../../shaders/common/record.wgsl?raw';
import rig from '../../../shaders/common/rig.wgsl?raw';
import type { GpuContext } from '../context.js';
import type { Kernel } from '../passes/kernel.js';
import { basePrelude, characterPrelude, compileKernels, visiblePrelude } from '../shader-library.js';

export type SocketKernels = Readonly<
  Record<'inheritVisibility' | 'inheritTransform' | 'writeSockets', Kernel>
>;

export function compileSocketKernels(context: GpuContext): Promise<SocketKernels> {
  return compileKernels(context, {
    inheritVisibility: [characterPrelude(), attachment, socket, inheritVisibility],
    inheritTransform: [visiblePrelude(), attachment, socket, inheritTransform],
    writeSockets: [basePrelude(), rig, socket, recordReaders, writeSockets],
  });
}
