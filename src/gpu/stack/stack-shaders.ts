// Joins the stack's WGSL files into whole shaders.
import cells from '../../../shaders/common/cells.wgsl?raw';
import rig from '../../../shaders/common/rig.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import visibleCount from '../../../shaders/common/visible-count.wgsl?raw';
import blocks from '../../../shaders/modifiers/stack/blocks.wgsl?raw';
import carryState from '../../../shaders/modifiers/stack/carry-state.wgsl?raw';
import character from '../../../shaders/modifiers/stack/character.wgsl?raw';
import clearPose from '../../../shaders/modifiers/stack/clear-pose.wgsl?raw';
import clock from '../../../shaders/modifiers/stack/clock.wgsl?raw';
import geometry from '../../../shaders/modifiers/stack/geometry.wgsl?raw';
import influence from '../../../shaders/modifiers/stack/influence.wgsl?raw';
import joints from '../../../shaders/modifiers/stack/joints.wgsl?raw';
import noState from '../../../shaders/modifiers/stack/no-state.wgsl?raw';
import noWeights from '../../../shaders/modifiers/stack/no-weights.wgsl?raw';
import runModifier from '../../../shaders/modifiers/stack/run-modifier.wgsl?raw';
import runRootModifier from '../../../shaders/modifiers/stack/run-root-modifier.wgsl?raw';
import sample from '../../../shaders/modifiers/stack/sample.wgsl?raw';
import stateSlots from '../../../shaders/modifiers/stack/state-slots.wgsl?raw';
import state from '../../../shaders/modifiers/stack/state.wgsl?raw';
import targets from '../../../shaders/modifiers/stack/targets.wgsl?raw';
import weights from '../../../shaders/modifiers/stack/weights.wgsl?raw';
import work from '../../../shaders/modifiers/stack/work.wgsl?raw';
import writePalette from '../../../shaders/modifiers/stack/write-palette.wgsl?raw';
import type { StackEntry } from '../../modifiers/stack/stack.js';
import type { PoseSource } from '../../blend-list/pose-source.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { USAGE, type GpuMemory } from '../buffers/memory.js';
import {
  basePrelude,
  blendPrelude,
  characterPrelude,
  visiblePrelude,
  plainBlendPrelude,
} from '../shader-library.js';
import type { ModifierFeatures } from './modifier-features.js';
import { modifierSource } from './modifier-source.js';
import { EDIT_RECORD_WGSL } from '../record-wgsl.js';

export { clock as CLOCK_WGSL };

/** Rounds a number of palette slots up to the blocks of blocks.wgsl. */
export function inWholeBlocks(slots: number): number {
  return Math.ceil(slots / 8) * 8;
}

/** In vec4s. Uniform arrays have a fixed length; few lengths mean that few skeletons need pipelines of their own. */
const UNIFORM_LENGTHS = [512, 4096];

function uniformLength(data: Uint32Array): number | undefined {
  return UNIFORM_LENGTHS.find((length) => length * 4 >= data.length);
}

/** A uniform where the data fits, which reads faster and leaves a storage binding to the modifier. */
export function createDataBuffer(memory: GpuMemory, data: Uint32Array<ArrayBuffer>): GPUBuffer {
  const length = uniformLength(data);
  const usage = (length ? USAGE.uniform : USAGE.storage) | USAGE.copyTo;
  const buffer = memory.create('modifier settings', length ? length * 16 : data.byteLength, usage);
  memory.write(buffer, 0, data);
  return buffer;
}

/**
 * The live joints and their scratch memory.
 *
 * @param hasScales See `ModifierFeatures`. All kernels that share the memory must agree.
 */
export function stackPrelude(data: Uint32Array, hasScales: boolean): string {
  const length = uniformLength(data);
  const binding = length
    ? `var<uniform> stackData: array<vec4u, ${length}>`
    : 'var<storage, read> stackData: array<vec4u>';
  return [wgslConstants({ hasScales }), `@group(0) @binding(0) ${binding};`, geometry, blocks, joints].join(
    '\n',
  );
}

/** `plainSample` is for while no blend list has more than two blend entries, a mask or an additive layer. */
export type SharedKernelName = 'clear' | 'sample' | 'plainSample' | 'writePalette';

/** The kernels before and after the modifiers. */
export function sharedShaders(
  source: PoseSource,
  data: Uint32Array,
  { blendsWeights, hasScales }: { blendsWeights: boolean; hasScales: boolean },
): Record<SharedKernelName, string> {
  const prelude = stackPrelude(data, hasScales);
  const sampling = [wgslConstants({ blendsWeights }), prelude, sample];
  return {
    clear: [visiblePrelude(), prelude, clearPose].join('\n'),
    sample: [blendPrelude(source), ...sampling].join('\n'),
    plainSample: [plainBlendPrelude(), ...sampling].join('\n'),
    writePalette: [visiblePrelude(), rig, prelude, writePalette].join('\n'),
  };
}

export function carryStateShader(): string {
  return [basePrelude(), visibleCount, clock, blocks, stateSlots, carryState].join('\n');
}

/** Four storage buffers, one more with targets and one more with state. The modifier's own buffers are extra. */
export function modifierShader(entry: StackEntry, features: ModifierFeatures): string {
  const { usesWeights, stateStride } = entry.program;
  return joinModifier(entry, features, [
    visiblePrelude(),
    EDIT_RECORD_WGSL,
    usesWeights ? weights : noWeights,
    ...(stateStride > 0 ? [stateSlots, state] : [noState]),
    runModifier,
  ]);
}

/** A root modifier's WGSL, to run for every character before culling. It has no state. Three storage buffers. */
export function rootModifierShader(entry: StackEntry): string {
  const features = { hasScales: false, usedTargetCount: entry.program.targets.length, hasTargetBuffer: true };
  return joinModifier(entry, features, [characterPrelude(), transform, noState, runRootModifier]);
}

function joinModifier(
  { program, data }: StackEntry,
  { hasScales, ...targetFeatures }: ModifierFeatures,
  kernelParts: readonly string[],
): string {
  const library = [
    ...kernelParts,
    stackPrelude(data, hasScales),
    cells,
    clock,
    character,
    influence,
    work,
    ...(program.targets.length > 0 ? [wgslConstants(targetFeatures), targets] : []),
    modifierSource(program),
  ];
  return program.userWgsl.join(library.join('\n'));
}
