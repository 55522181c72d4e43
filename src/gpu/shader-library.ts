// Joins the files in shaders/ into whole shaders, with the constants that TypeScript defines.
import attachment from '../../shaders/attach/attachment.wgsl?raw';
import blendList from '../../shaders/common/blend-list.wgsl?raw';
import cells from '../../shaders/common/cells.wgsl?raw';
import copyRecord from '../../shaders/common/copy-record.wgsl?raw';
import cpuTransform from '../../shaders/common/cpu-transform.wgsl?raw';
import currentTransform from '../../shaders/common/current-transform.wgsl?raw';
import eachCharacter from '../../shaders/common/each-character.wgsl?raw';
import eachVisible from '../../shaders/common/each-visible.wgsl?raw';
import frame from '../../shaders/common/frame.wgsl?raw';
import math from '../../shaders/common/math.wgsl?raw';
import palette from '../../shaders/common/palette.wgsl?raw';
import recordReaders from '../../shaders/common/record.wgsl?raw';
import rig from '../../shaders/common/rig.wgsl?raw';
import transform from '../../shaders/common/transform.wgsl?raw';
import visibleCount from '../../shaders/common/visible-count.wgsl?raw';
import writeHeader from '../../shaders/common/write-header.wgsl?raw';
import admit from '../../shaders/cull/admit.wgsl?raw';
import budget from '../../shaders/cull/budget.wgsl?raw';
import classify from '../../shaders/cull/classify.wgsl?raw';
import compact from '../../shaders/cull/compact.wgsl?raw';
import countSizes from '../../shaders/cull/count-sizes.wgsl?raw';
import counters from '../../shaders/cull/counters.wgsl?raw';
import cull from '../../shaders/cull/cull.wgsl?raw';
import culling from '../../shaders/cull/culling.wgsl?raw';
import drawLists from '../../shaders/cull/draw-lists.wgsl?raw';
import enlist from '../../shaders/cull/enlist.wgsl?raw';
import pinnedSlot from '../../shaders/cull/pinned-slot.wgsl?raw';
import readMarks from '../../shaders/cull/read-marks.wgsl?raw';
import sameSlot from '../../shaders/cull/same-slot.wgsl?raw';
import startChunks from '../../shaders/cull/start-chunks.wgsl?raw';
import sumMarks from '../../shaders/cull/sum-marks.wgsl?raw';
import views from '../../shaders/cull/views.wgsl?raw';
import blend from '../../shaders/pose/blend.wgsl?raw';
import blendEntry from '../../shaders/pose/blend-entry.wgsl?raw';
import clipTable from '../../shaders/pose/clip-table.wgsl?raw';
import copyRecords from '../../shaders/pose/copy-records.wgsl?raw';
import pose from '../../shaders/pose/pose.wgsl?raw';
import recordHeader from '../../shaders/pose/record-header.wgsl?raw';
import samples from '../../shaders/pose/samples.wgsl?raw';
import findRecords from '../../shaders/readback/find-records.wgsl?raw';
import {
  CHANNEL,
  ENTRIES_PER_LISTING,
  HOLD,
  KEY_OFFSET_BITS,
  MORPHS_PER_ENTRY,
  SEGMENTED,
  TABLE,
  WIDTH_BITS,
} from '../bake/clips/table-layout.js';
import { BLOCK_SLOTS, ENTRY_STRIDE, HEADER_COLUMN } from '../bake/rig/record-layout.js';
import { JOINT_FLAG } from '../bake/rig/rig-data.js';
import { SIDE } from '../blend-list/blend-side.js';
import {
  ALIVE,
  BLEND_ENTRY,
  BLEND_LIST,
  DRIVERS,
  EASING_WORDS,
  ENTRY_KIND,
  REST_CLIP,
} from '../blend-list/layout.js';
import { MAX_PLAIN_ENTRIES } from '../blend-list/plain-lists.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import { wgslConstants, type Constants } from '../wgsl/constants.js';
import type { GpuContext } from './context.js';
import type { CrowdData } from './crowd-data.js';
import type { Kernel } from './passes/kernel.js';
import { BUCKET_COUNT, CULL_COUNTER_WORDS } from './pose/cull-counters.js';
import { MAX_LEVELS, MAX_LISTS } from './pose/draw-lists.js';
import { SCAN_WIDTH } from './pose/mark-layout.js';
import { MAX_VIEWS } from './views.js';

export const FRAME_WGSL: string = frame;
/** Declares `palette`, with its readers and writers. `visiblePrelude` has it. */
export const PALETTE_WGSL: string = recordReaders + palette;
/** Declares `copyHeader` and `copyPose`. It needs PALETTE_WGSL. */
export const COPY_RECORD_WGSL: string = copyRecord;
/** Declares `storeRecordHeader`. It needs PALETTE_WGSL and the transforms. */
export const WRITE_HEADER_WGSL: string = writeHeader;

/** Constants, math.wgsl and frame.wgsl: the start of every crowd shader. */
export function basePrelude(): string {
  const keyOffsetMask = 2 ** KEY_OFFSET_BITS - 1;
  const widthMask = 2 ** WIDTH_BITS - 1;
  return [
    wgslConstants(BLEND_LIST, 'BLEND_LIST_'),
    wgslConstants(BLEND_ENTRY, 'BLEND_ENTRY_'),
    wgslConstants(DRIVERS, 'DRIVERS_'),
    wgslConstants({ MAX_PLAIN_ENTRIES }),
    wgslConstants(ENTRY_KIND, 'ENTRY_KIND_'),
    wgslConstants(TABLE, 'TABLE_'),
    wgslConstants(CHANNEL, 'CHANNEL_'),
    wgslConstants(HEADER_COLUMN, 'COLUMN_'),
    wgslConstants({ BLOCK_SLOTS, ENTRY_STRIDE }),
    wgslConstants(JOINT_FLAG, 'JOINT_'),
    wgslConstants({ ALIVE, EASING_WORDS, REST_CLIP, ENTRIES_PER_LISTING, MORPHS_PER_ENTRY, HOLD, SEGMENTED }),
    wgslConstants({ keyOffsetMask, widthMask, MAX_VIEWS, MAX_LEVELS, MAX_LISTS }),
    math,
    frame,
  ].join('\n');
}

/** For a kernel with an invocation per character, visible or not. No storage buffers. */
export function characterPrelude(): string {
  return [basePrelude(), eachCharacter].join('\n');
}

/** For a kernel with an invocation per visible character. Two storage buffers. */
export function visiblePrelude(): string {
  return [basePrelude(), visibleCount, eachVisible, PALETTE_WGSL].join('\n');
}

/** `visiblePrelude`, and all that it takes to blend a joint's local pose. Six storage buffers. */
export function blendPrelude({ maxBlendEntries, masks, hasAdditive }: PoseSource): string {
  return blendSources({ maxBlendEntries, hasMasks: masks.length > 0, hasAdditive, isPlain: false });
}

/** A faster `blendPrelude`, for plain blend lists. */
export function plainBlendPrelude(): string {
  return blendSources({
    maxBlendEntries: MAX_PLAIN_ENTRIES,
    hasMasks: false,
    hasAdditive: false,
    isPlain: true,
  });
}

function blendSources(features: Constants): string {
  const constants = [wgslConstants(features), wgslConstants(SIDE, 'SIDE_')];
  return [...constants, visiblePrelude(), blendList, blendEntry, rig, clipTable, samples, blend].join('\n');
}

type KernelName =
  | 'cull'
  | 'classify'
  | 'classifyAndAdmit'
  | 'budget'
  | 'admit'
  | 'compact'
  | 'compactInBudget'
  | 'sumMarks'
  | 'startChunks'
  | 'recordHeader'
  | 'pose'
  | 'plainPose'
  | 'copyLastRecords'
  | 'copyNewRecords'
  | 'findRecords';

/** Declares `currentTransform`. Three storage buffers. */
export const TRANSFORMS: readonly string[] = [blendList, transform, cpuTransform, currentTransform];

const NEVER_SHARES = 'fn mayShare(row: u32) -> bool { return false; }';
const CLASSIFIED = 'fn classify(found: VisibilityRecord) -> VisibilityRecord { return found; }';
const LATER_STEP = [eachCharacter, CLASSIFIED, cull, pinnedSlot].join('\n');

const markConstants = (): string => wgslConstants({ SCAN_WIDTH, BUCKET_COUNT, CULL_COUNTER_WORDS });

/** For a kernel that counts the marks of culling. One storage buffer. */
export function markReaderPrelude(): string {
  return [markConstants(), culling, readMarks].join('\n');
}

function cullKernel(hasBudget: boolean, ...parts: string[]): string[] {
  return [wgslConstants({ hasBudget }), markConstants(), basePrelude(), culling, counters, ...parts];
}

const classifying = (mayShare: string): string =>
  [eachCharacter, cells, ...TRANSFORMS, attachment, views, mayShare, classify, cull].join('\n');

/** @param mayShare Declares `fn mayShare(row: u32) -> bool`, with one storage buffer at most. */
export function classifySources(mayShare: string): Record<'classify' | 'classifyAndAdmit', string[]> {
  return {
    classify: cullKernel(true, classifying(mayShare), countSizes),
    classifyAndAdmit: cullKernel(false, classifying(mayShare), pinnedSlot, blendEntry, admit),
  };
}

function crowdSources(source: PoseSource): Record<KernelName, string[]> {
  const base = basePrelude();
  return {
    cull: cullKernel(false, classifying(NEVER_SHARES), enlist, sameSlot),
    ...classifySources(NEVER_SHARES),
    budget: cullKernel(true, budget),
    admit: cullKernel(true, LATER_STEP, blendList, blendEntry, admit),
    compact: cullKernel(false, LATER_STEP, enlist, compact),
    compactInBudget: cullKernel(true, LATER_STEP, enlist, compact),
    sumMarks: cullKernel(false, sumMarks),
    startChunks: cullKernel(false, startChunks),
    recordHeader: [
      visiblePrelude(),
      ...TRANSFORMS,
      markReaderPrelude(),
      drawLists,
      writeHeader,
      recordHeader,
    ],
    pose: [blendPrelude(source), pose],
    plainPose: [plainBlendPrelude(), pose],
    copyLastRecords: [
      base,
      wgslConstants({ fillsNewRecords: false }),
      visibleCount,
      PALETTE_WGSL,
      copyRecord,
      copyRecords,
    ],
    copyNewRecords: [
      base,
      wgslConstants({ fillsNewRecords: true }),
      visibleCount,
      PALETTE_WGSL,
      copyRecord,
      copyRecords,
    ],
    findRecords: [base, blendList, attachment, findRecords],
  };
}

export type CrowdKernels = Readonly<Record<KernelName, Kernel>> & { readonly morphOverrides?: Kernel };

export function compileCrowdKernels(
  context: GpuContext,
  { source, settings, morphOverridesWgsl }: CrowdData,
): Promise<CrowdKernels> {
  const optional = morphOverridesWgsl
    ? { morphOverrides: [visiblePrelude(), morphOverridesWgsl] }
    : undefined;
  const ahead: KernelName[] = ['cull', 'recordHeader', 'plainPose'];
  if (source.hasGraph) ahead.push('pose');
  if (settings.triangleBudget > 0) ahead.push('classify', 'budget', 'admit', 'compactInBudget');
  return compileKernels<KernelName>(context, { ...crowdSources(source), ...optional }, ahead);
}

/**
 * @param sources The parts of each kernel's WGSL, by the kernel's name.
 * @param ahead The kernels to compile now: by default, all. Any other is compiled at its first dispatch.
 */
export async function compileKernels<Name extends string>(
  context: GpuContext,
  sources: Record<Name, string[]>,
  ahead = Object.keys(sources) as Name[],
): Promise<Record<Name, Kernel>> {
  const kernels = {} as Record<Name, Kernel>;
  for (const name in sources) kernels[name] = context.kernelOnDemand(name, sources[name].join('\n'));
  await Promise.all(ahead.map((name) => kernels[name].compile()));
  return kernels;
}
