import blendList from '../../shaders/common/blend-list.wgsl?raw';
import rig from '../../shaders/common/rig.wgsl?raw';
import visibleCount from '../../shaders/common/visible-count.wgsl?raw';
import beginAttempt from '../../shaders/far/begin-attempt.wgsl?raw';
import eachFar from '../../shaders/far/each-far.wgsl?raw';
import farLists from '../../shaders/far/far-lists.wgsl?raw';
import farPage from '../../shaders/far/far-page.wgsl?raw';
import findPoses from '../../shaders/far/find-poses.wgsl?raw';
import inheritTransforms from '../../shaders/far/inherit-transforms.wgsl?raw';
import mayShare from '../../shaders/far/may-share.wgsl?raw';
import parentRecord from '../../shaders/far/parent-record.wgsl?raw';
import poseTable from '../../shaders/far/pose-table.wgsl?raw';
import copyPoses from '../../shaders/far/previous/copy-poses.wgsl?raw';
import fillNew from '../../shaders/far/previous/fill-new.wgsl?raw';
import keepFar from '../../shaders/far/previous/keep-far.wgsl?raw';
import keepForNear from '../../shaders/far/previous/keep-for-near.wgsl?raw';
import keepFromNear from '../../shaders/far/previous/keep-from-near.wgsl?raw';
import quantize from '../../shaders/far/quantize.wgsl?raw';
import writeHeaders from '../../shaders/far/write-headers.wgsl?raw';
import writeLists from '../../shaders/far/write-lists.wgsl?raw';
import blendEntry from '../../shaders/pose/blend-entry.wgsl?raw';
import clipTable from '../../shaders/pose/clip-table.wgsl?raw';
import type { SocketTable } from '../gpu/attach/socket-table.js';
import type { GpuContext } from '../gpu/context.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import {
  basePrelude,
  characterPrelude,
  classifySources,
  COPY_RECORD_WGSL,
  markReaderPrelude,
  PALETTE_WGSL,
  TRANSFORMS,
  WRITE_HEADER_WGSL,
} from '../gpu/shader-library.js';
import { wgslConstants } from '../wgsl/constants.js';
import { READ_HEADER_WGSL } from '../gpu/record-wgsl.js';

export const FAR_PAGE_WGSL: string = farPage;
export const POSE_TABLE_WGSL: string = poseTable;

/** Of shaders/far/begin-attempt.wgsl. The last always fits. */
export const ATTEMPT_COUNT = 6;
export const MAX_SHARED_POSES = 2 ** 14;

type KernelName =
  | 'classify'
  | 'classifyAndAdmit'
  | 'farLists'
  | 'beginFirstAttempt'
  | 'beginNextAttempt'
  | 'findPoses'
  | 'writeLists'
  | 'writeFarHeaders'
  | 'copyLastPoses'
  | 'copyPresentPoses'
  | 'keepFar'
  | 'keepFromNear'
  | 'keepForNear'
  | 'fillNew';

function farSources(): Record<KernelName, string[]> {
  const table = [wgslConstants({ ATTEMPT_COUNT, MAX_SHARED_POSES }), poseTable];
  const quantizing = [characterPrelude(), ...table, blendList, blendEntry, rig, clipTable, quantize];
  const onePage = [characterPrelude(), farPage, PALETTE_WGSL];
  const copying = [...onePage, COPY_RECORD_WGSL];
  const copyingPoses = [basePrelude(), farPage, PALETTE_WGSL, COPY_RECORD_WGSL, ...table, copyPoses];
  return {
    ...classifySources(mayShare),
    farLists: [basePrelude(), markReaderPrelude(), farLists],
    beginFirstAttempt: [wgslConstants({ isFirst: true }), basePrelude(), ...table, beginAttempt],
    beginNextAttempt: [wgslConstants({ isFirst: false }), basePrelude(), ...table, beginAttempt],
    findPoses: [...quantizing, findPoses],
    writeLists: [...quantizing, writeLists],
    writeFarHeaders: [...onePage, eachFar, ...table, ...TRANSFORMS, WRITE_HEADER_WGSL, writeHeaders],
    copyLastPoses: [wgslConstants({ isPresent: false }), ...copyingPoses],
    copyPresentPoses: [wgslConstants({ isPresent: true }), ...copyingPoses],
    keepFar: [...copying, eachFar, keepFar],
    keepFromNear: [...copying, eachFar, ...table, keepFromNear],
    keepForNear: [basePrelude(), farPage, PALETTE_WGSL, COPY_RECORD_WGSL, visibleCount, keepForNear],
    fillNew: [...copying, READ_HEADER_WGSL, eachFar, fillNew],
  };
}

export type FarKernels = Readonly<Record<KernelName, Kernel>>;
export type FarSocketKernels = Readonly<Record<'inheritFarTransforms' | 'writeFarSockets', Kernel>>;

/** Each is compiled at its first dispatch, since a crowd may share in the very pose after its spawn. */
export function farKernels(context: GpuContext): FarKernels {
  return onDemand(context, farSources());
}

/** The WGSL of attachments comes with their code, which only an engine with several crowds has. */
export function farSocketKernels(context: GpuContext): FarSocketKernels {
  const { sources } = context.sockets as SocketTable;
  const headers = [characterPrelude(), farPage, PALETTE_WGSL, eachFar];
  return onDemand(context, {
    inheritFarTransforms: [...headers, sources.placeChild, inheritTransforms],
    writeFarSockets: [sources.writeSockets, farPage, parentRecord],
  });
}

function onDemand<Name extends string>(
  context: GpuContext,
  sources: Record<Name, string[]>,
): Record<Name, Kernel> {
  const kernels = {} as Record<Name, Kernel>;
  for (const name in sources) kernels[name] = context.kernelOnDemand(name, sources[name].join('\n'));
  return kernels;
}
