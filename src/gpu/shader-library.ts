// Joins the files in shaders/ into whole shaders, with the constants that TypeScript defines.
import attachClassify from '../../shaders/attach/inherit-visibility.wgsl?raw';
import attachPlace from '../../shaders/attach/inherit-transform.wgsl?raw';
import blend from '../../shaders/pose/blend.wgsl?raw';
import cells from '../../shaders/common/cells.wgsl?raw';
import clipTable from '../../shaders/pose/clip-table.wgsl?raw';
import copyRecords from '../../shaders/pose/copy-records.wgsl?raw';
import cullAdmit from '../../shaders/cull/compact.wgsl?raw';
import cullClassify from '../../shaders/cull/classify.wgsl?raw';
import cullRation from '../../shaders/cull/budget.wgsl?raw';
import frame from '../../shaders/common/frame.wgsl?raw';
import job from '../../shaders/common/dispatch.wgsl?raw';
import links from '../../shaders/attach/attachment.wgsl?raw';
import math from '../../shaders/common/math.wgsl?raw';
import morphOverrides from '../../shaders/pose/morph-overrides.wgsl?raw';
import palette from '../../shaders/common/palette.wgsl?raw';
import peekRoster from '../../shaders/readback/find-records.wgsl?raw';
import place from '../../shaders/pose/record-header.wgsl?raw';
import placement from '../../shaders/common/transform.wgsl?raw';
import pose from '../../shaders/pose/pose.wgsl?raw';
import readVertices from '../../shaders/readback/read-vertices.wgsl?raw';
import blendList from '../../shaders/common/blend-list.wgsl?raw';
import rig from '../../shaders/common/rig.wgsl?raw';
import skinning from '../../shaders/skinning.wgsl?raw';
import tally from '../../shaders/cull/counters.wgsl?raw';
import { ALIVE, BLEND_LIST, REST_CLIP, BLEND_ENTRY, ENTRY_KIND } from '../blend-list/layout.js';
import type { PoseSource } from '../blend-list/pose-source.js';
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
import type { GpuContext } from './context.js';
import type { Kernel } from './passes/kernel.js';
import { MAX_LEVELS, MAX_LISTS } from './pose/palette-page.js';
import { RECORD } from '../bake/rig/palette-layout.js';
import { JOINT_FLAG } from '../bake/rig/rig-data.js';
import { MAX_VIEWS } from './views.js';

export const FRAME_WGSL: string = frame;

/** `{ turnRate: 3 }` with the prefix `BLEND_LIST_` becomes `const BLEND_LIST_TURN_RATE = 3u;`. */
export function wgslConstants(values: Readonly<Record<string, number | boolean>>, prefix = ''): string {
  return Object.entries(values)
    .map(([key, value]) => {
      const name = key.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase();
      return `const ${prefix}${name} = ${typeof value === 'number' ? `${value}u` : value};\n`;
    })
    .join('');
}

/** Constants, math.wgsl and frame.wgsl: the start of every crowd shader. */
function basePrelude(): string {
  const keyOffsetMask = 2 ** KEY_OFFSET_BITS - 1;
  const widthMask = 2 ** WIDTH_BITS - 1;
  return [
    wgslConstants(BLEND_LIST, 'BLEND_LIST_'),
    wgslConstants(BLEND_ENTRY, 'BLEND_ENTRY_'),
    wgslConstants(ENTRY_KIND, 'ENTRY_KIND_'),
    wgslConstants(TABLE, 'TABLE_'),
    wgslConstants(CHANNEL, 'CHANNEL_'),
    wgslConstants(RECORD, 'RECORD_'),
    wgslConstants(JOINT_FLAG, 'JOINT_'),
    wgslConstants({
      ALIVE,
      REST_CLIP,
      ENTRIES_PER_LISTING,
      MORPHS_PER_ENTRY,
      HOLD,
      SEGMENTED,
      keyOffsetMask,
      widthMask,
    }),
    wgslConstants({ MAX_VIEWS, MAX_LEVELS, MAX_LISTS }),
    math,
    frame,
  ].join('\n');
}

/** The base, job.wgsl and palette.wgsl. Two storage buffers. */
export function jobPrelude(): string {
  return [basePrelude(), job, palette].join('\n');
}

/** The job prelude, and all that it takes to blend a joint's local pose. Six storage buffers. */
export function blendPrelude({ maxBlendEntries, masks, hasAdditive }: PoseSource): string {
  return blendSources({ maxBlendEntries, hasMasks: masks.length > 0, hasAdditive, isPlain: false });
}

/** The most steps in a blend list that the plain pose kernel reads. */
const PLAIN_STEPS = 2;

/** `blendPrelude` for while `hasPlainBlendLists` holds. */
export function plainBlendPrelude(): string {
  return blendSources({ maxBlendEntries: PLAIN_STEPS, hasMasks: false, hasAdditive: false, isPlain: true });
}

/** Whether a crowd has so far needed no more than a cross-fade. */
export function hasPlainBlendLists({ blendLists, masks, hasAdditive }: PoseSource): boolean {
  return (
    blendLists.stride < BLEND_LIST.words + (PLAIN_STEPS + 1) * BLEND_ENTRY.words &&
    masks.length === 0 &&
    !hasAdditive
  );
}

function blendSources(features: Record<string, number | boolean>): string {
  return [wgslConstants(features), jobPrelude(), blendList, rig, clipTable, blend].join('\n');
}

type KernelName =
  | 'attachClassify'
  | 'attachPlace'
  | 'classify'
  | 'ration'
  | 'admit'
  | 'place'
  | 'pose'
  | 'plainPose'
  | 'morphOverrides'
  | 'peekRoster'
  | 'copyPrevious'
  | 'copyNewcomers'
  | 'readVertices';

function crowdSources(source: PoseSource): Record<KernelName, string[]> {
  const base = basePrelude();
  return {
    attachClassify: [base, links, attachClassify],
    attachPlace: [jobPrelude(), rig, links, attachPlace],
    classify: [base, cells, blendList, placement, links, tally, cullClassify],
    ration: [base, tally, cullRation],
    admit: [base, blendList, tally, cullAdmit],
    place: [jobPrelude(), blendList, placement, place],
    pose: [blendPrelude(source), pose],
    plainPose: [plainBlendPrelude(), pose],
    morphOverrides: [jobPrelude(), morphOverrides],
    peekRoster: [base, blendList, peekRoster],
    copyPrevious: [base, wgslConstants({ forNewcomers: false }), copyRecords],
    copyNewcomers: [base, wgslConstants({ forNewcomers: true }), copyRecords],
    readVertices: [cells, skinning, readVertices],
  };
}

export type CrowdKernels = Readonly<Record<KernelName, Kernel>>;

export async function compileCrowdKernels(context: GpuContext, source: PoseSource): Promise<CrowdKernels> {
  const compiled = Object.entries(crowdSources(source)).map(async ([name, parts]) => [
    name,
    await context.kernel(name, parts.join('\n')),
  ]);
  return Object.fromEntries(await Promise.all(compiled));
}
