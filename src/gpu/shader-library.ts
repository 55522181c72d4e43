// Joins the files in shaders/ into whole shaders, with the constants that TypeScript defines.
import attachClassify from '../../shaders/attach-classify.wgsl?raw';
import attachPlace from '../../shaders/attach-place.wgsl?raw';
import blend from '../../shaders/blend.wgsl?raw';
import cells from '../../shaders/cells.wgsl?raw';
import clipTable from '../../shaders/clip-table.wgsl?raw';
import copyRecords from '../../shaders/copy-records.wgsl?raw';
import cullAdmit from '../../shaders/cull-admit.wgsl?raw';
import cullClassify from '../../shaders/cull-classify.wgsl?raw';
import cullRation from '../../shaders/cull-ration.wgsl?raw';
import frame from '../../shaders/frame.wgsl?raw';
import job from '../../shaders/job.wgsl?raw';
import links from '../../shaders/links.wgsl?raw';
import math from '../../shaders/math.wgsl?raw';
import morphOverrides from '../../shaders/morph-overrides.wgsl?raw';
import palette from '../../shaders/palette.wgsl?raw';
import peekRoster from '../../shaders/peek-roster.wgsl?raw';
import place from '../../shaders/place.wgsl?raw';
import placement from '../../shaders/placement.wgsl?raw';
import pose from '../../shaders/pose.wgsl?raw';
import readVertices from '../../shaders/read-vertices.wgsl?raw';
import recipe from '../../shaders/recipe.wgsl?raw';
import rig from '../../shaders/rig.wgsl?raw';
import skinning from '../../shaders/skinning.wgsl?raw';
import tally from '../../shaders/tally.wgsl?raw';
import { ALIVE, RECIPE, REST_CLIP, STEP, STEP_KIND } from '../recipe/layout.js';
import type { PoseSource } from '../recipe/pose-source.js';
import {
  CHANNEL,
  ENTRIES_PER_LISTING,
  HOLD,
  KEY_OFFSET_BITS,
  MORPHS_PER_ENTRY,
  SEGMENTED,
  TABLE,
  WIDTH_BITS,
} from './clips/table-layout.js';
import type { GpuContext } from './context.js';
import type { Kernel } from './kernel.js';
import { MOST_LEVELS, MOST_LISTS } from './palette-page.js';
import { RECORD } from './rig/palette-layout.js';
import { JOINT_FLAG } from './rig/rig-data.js';
import { MOST_VIEWS } from './views.js';

export const FRAME_WGSL: string = frame;

/** `{ turnRate: 3 }` with the prefix `RECIPE_` becomes `const RECIPE_TURN_RATE = 3u;`. */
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
    wgslConstants(RECIPE, 'RECIPE_'),
    wgslConstants(STEP, 'STEP_'),
    wgslConstants(STEP_KIND, 'STEP_KIND_'),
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
    wgslConstants({ MOST_VIEWS, MOST_LEVELS, MOST_LISTS }),
    math,
    frame,
  ].join('\n');
}

/** The base, job.wgsl and palette.wgsl. Two storage buffers. */
export function jobPrelude(): string {
  return [basePrelude(), job, palette].join('\n');
}

/** The job prelude, and all that it takes to blend a joint's local pose. Six storage buffers. */
export function blendPrelude({ mostSteps, masks, hasAdditive }: PoseSource): string {
  return blendSources({ mostSteps, hasMasks: masks.length > 0, hasAdditive, isPlain: false });
}

/** The most steps in a recipe that the plain pose kernel reads. */
const PLAIN_STEPS = 2;

/** `blendPrelude` for while `hasPlainRecipes` holds. */
export function plainBlendPrelude(): string {
  return blendSources({ mostSteps: PLAIN_STEPS, hasMasks: false, hasAdditive: false, isPlain: true });
}

/** Whether a crowd has so far needed no more than a cross-fade. */
export function hasPlainRecipes({ recipes, masks, hasAdditive }: PoseSource): boolean {
  return recipes.stride < RECIPE.words + (PLAIN_STEPS + 1) * STEP.words && masks.length === 0 && !hasAdditive;
}

function blendSources(features: Record<string, number | boolean>): string {
  return [wgslConstants(features), jobPrelude(), recipe, rig, clipTable, blend].join('\n');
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
    classify: [base, cells, recipe, placement, links, tally, cullClassify],
    ration: [base, tally, cullRation],
    admit: [base, recipe, tally, cullAdmit],
    place: [jobPrelude(), recipe, placement, place],
    pose: [blendPrelude(source), pose],
    plainPose: [plainBlendPrelude(), pose],
    morphOverrides: [jobPrelude(), morphOverrides],
    peekRoster: [base, recipe, peekRoster],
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
