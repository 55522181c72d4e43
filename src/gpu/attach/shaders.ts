import attachment from '../../../shaders/attach/attachment.wgsl?raw';
import inheritTransform from '../../../shaders/attach/inherit-transform.wgsl?raw';
import inheritVisibility from '../../../shaders/attach/inherit-visibility.wgsl?raw';
import parentRecord from '../../../shaders/attach/parent-record.wgsl?raw';
import placeChild from '../../../shaders/attach/place-child.wgsl?raw';
import socket from '../../../shaders/attach/socket.wgsl?raw';
import writeSockets from '../../../shaders/attach/write-sockets.wgsl?raw';
import recordReaders from '../../../shaders/common/record.wgsl?raw';
import rig from '../../../shaders/common/rig.wgsl?raw';
import type { GpuContext } from '../context.js';
import type { Kernel } from '../passes/kernel.js';
import { basePrelude, characterPrelude, compileKernels, visiblePrelude } from '../shader-library.js';
import { EDIT_RECORD_WGSL, READ_HEADER_WGSL } from '../record-wgsl.js';

export type SocketKernels = Readonly<
  Record<'inheritVisibility' | 'inheritTransform' | 'writeSockets', Kernel>
>;

/** The parts that src/far builds its own kernels from. */
export interface SocketSources {
  /** Declares `attachments` and `placeChild`. */
  readonly placeChild: string;
  /** A whole kernel, but for its `parentRecord`. */
  readonly writeSockets: string;
}

export function socketSources(): SocketSources {
  return {
    placeChild: [EDIT_RECORD_WGSL, attachment, socket, placeChild].join('\n'),
    writeSockets: [basePrelude(), rig, socket, recordReaders, READ_HEADER_WGSL, writeSockets].join('\n'),
  };
}

export function compileSocketKernels(context: GpuContext): Promise<SocketKernels> {
  const parts = socketSources();
  return compileKernels(context, {
    inheritVisibility: [characterPrelude(), attachment, socket, inheritVisibility],
    inheritTransform: [visiblePrelude(), parts.placeChild, inheritTransform],
    writeSockets: [parts.writeSockets, parentRecord],
  });
}
