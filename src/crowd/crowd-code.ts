// Fetches in parallel the code for the large features that a new crowd can use.
import { ClipLibrary } from '../assets/clip-library.js';
import { loadCode } from '../common/load-code.js';
import { loadControllerCode, type ControllerCode } from '../control/controller-code.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import type { Crowd } from './crowd.js';
import type { CrowdModifiers, LoadedModifiers } from './crowd-modifiers.js';
import type { CrowdOptions } from './crowd-options.js';
import type { WeightCode } from './weight-code.js';

export type AttachmentCode = typeof import('./attachment-code.js');

export interface CrowdCode extends ControllerCode, WeightCode {
  readonly Locomotion?: typeof Locomotion;
  /** Undefined for a crowd without modifiers. */
  readonly createStack?: (crowd: Crowd) => CrowdModifiers;
  /** Undefined for an engine's first crowd. */
  readonly attachments?: AttachmentCode;
}

export async function loadCrowdCode(options: CrowdOptions, isFirstCrowd: boolean): Promise<CrowdCode> {
  const loadingStack = loadStack(options);
  const [code, stack, weights, attachments] = await Promise.all([
    loadWithLocomotion(options),
    loadingStack,
    loadWeights(options, loadingStack),
    isFirstCrowd ? undefined : loadCode('createCrowd', import('./attachment-code.js')),
  ]);
  return { ...code, ...weights, createStack: stack?.createStack, attachments };
}

/** Only the code of graphs can tell whether a graph has a `locomotion` node. */
async function loadWithLocomotion(options: CrowdOptions): Promise<CrowdCode> {
  const code: Omit<ControllerCode, 'Locomotion'> = await loadControllerCode(options);
  if (!code.graph?.hasLocomotion(options.graph)) return code;
  const { Locomotion } = await loadCode('createCrowd', import('../locomotion/locomotion.js'));
  return { ...code, Locomotion };
}

async function loadStack(options: CrowdOptions): Promise<LoadedModifiers | undefined> {
  const modifiers = options.modifiers ?? [];
  if (Array.isArray(modifiers) && modifiers.length === 0) return undefined;
  const { loadModifiers } = await loadCode('createCrowd', import('./crowd-modifiers.js'));
  return loadModifiers(modifiers, options.character);
}

async function loadWeights(
  options: CrowdOptions,
  stack: Promise<LoadedModifiers | undefined>,
): Promise<WeightCode | undefined> {
  const { character, clips = character.clips, curves } = options;
  // The controller refuses anything else.
  if (!(clips instanceof ClipLibrary)) return undefined;
  const { morphs, expressions } = character.skeleton;
  const users = [...clips, ...character.meshes.map(({ material }) => material)];
  const isNeeded =
    curves !== undefined ||
    morphs.length + expressions.size > 0 ||
    users.some((user) => user.curves?.length) ||
    (await stack)?.curveSlots.end;
  if (!isNeeded) return undefined;
  const { describeWeights } = await loadCode('createCrowd', import('./weight-code.js'));
  return describeWeights(options, clips, (await stack)?.curveSlots);
}
