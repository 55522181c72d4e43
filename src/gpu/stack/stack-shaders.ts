// Joins the stack's WGSL files into whole shaders.
import cells from '../../../shaders/common/cells.wgsl?raw';
import rig from '../../../shaders/common/rig.wgsl?raw';
import transform from '../../../shaders/common/transform.wgsl?raw';
import character from '../../../shaders/modifiers/stack/character.wgsl?raw';
import clearPose from '../../../shaders/modifiers/stack/clear-pose.wgsl?raw';
import geometry from '../../../shaders/modifiers/stack/geometry.wgsl?raw';
import influence from '../../../shaders/modifiers/stack/influence.wgsl?raw';
import joints from '../../../shaders/modifiers/stack/joints.wgsl?raw';
import noState from '../../../shaders/modifiers/stack/no-state.wgsl?raw';
import noWeights from '../../../shaders/modifiers/stack/no-weights.wgsl?raw';
import runModifier from '../../../shaders/modifiers/stack/run-modifier.wgsl?raw';
import runRootModifier from '../../../shaders/modifiers/stack/run-root-modifier.wgsl?raw';
import sample from '../../../shaders/modifiers/stack/sample.wgsl?raw';
import state from '../../../shaders/modifiers/stack/state.wgsl?raw';
import targets from '../../../shaders/modifiers/stack/targets.wgsl?raw';
import weights from '../../../shaders/modifiers/stack/weights.wgsl?raw';
import work from '../../../shaders/modifiers/stack/work.wgsl?raw';
import writePalette from '../../../shaders/modifiers/stack/write-palette.wgsl?raw';
import type { StackEntry } from '../../modifiers/stack/stack.js';
import type { PoseSource } from '../../blend-list/pose-source.js';
import { wgslConstants } from '../../wgsl/constants.js';
import { USAGE, type GpuMemory } from '../buffers/memory.js';
import { blendPrelude, characterPrelude, visiblePrelude, plainBlendPrelude } from '../shader-library.js';
import { modifierSource } from './modifier-source.js';

export { character as CHARACTER_WGSL };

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

/** The live joints and their scratch memory. */
export function stackPrelude(data: Uint32Array): string {
  const length = uniformLength(data);
  const binding = length
    ? `var<uniform> stackData: array<vec4u, ${length}>`
    : 'var<storage, read> stackData: array<vec4u>';
  return [`@group(0) @binding(0) ${binding};`, geometry, joints].join('\n');
}

export function sampleShader(source: PoseSource, data: Uint32Array, blendsWeights: boolean): string {
  return [wgslConstants({ blendsWeights }), blendPrelude(source), stackPrelude(data), sample].join('\n');
}

/** For while no blend list has more than two blend entries, a mask or an additive layer. */
export function plainSampleShader(data: Uint32Array, blendsWeights: boolean): string {
  return [wgslConstants({ blendsWeights }), plainBlendPrelude(), stackPrelude(data), sample].join('\n');
}

export function clearPoseShader(data: Uint32Array): string {
  return [visiblePrelude(), stackPrelude(data), clearPose].join('\n');
}

export function writePaletteShader(data: Uint32Array): string {
  return [visiblePrelude(), rig, stackPrelude(data), writePalette].join('\n');
}

/** Four storage buffers, one more with targets and one more with state. The modifier's own buffers are extra. */
export function modifierShader(entry: StackEntry): string {
  return joinModifier(entry, [
    visiblePrelude(),
    entry.program.usesWeights ? weights : noWeights,
    runModifier,
  ]);
}

/** A root modifier's WGSL, to run for every character before culling. Three storage buffers. */
export function rootModifierShader(entry: StackEntry): string {
  return joinModifier(entry, [characterPrelude(), transform, runRootModifier]);
}

function joinModifier({ program, data }: StackEntry, kernelParts: readonly string[]): string {
  const library = [
    ...kernelParts,
    stackPrelude(data),
    cells,
    character,
    influence,
    work,
    program.targets.length > 0 ? targets : '',
    program.stateStride > 0 ? state : noState,
    modifierSource(program),
  ];
  return program.userWgsl.join(library.join('\n'));
}
