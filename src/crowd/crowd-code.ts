// Fetches in parallel the code for the large features that a new crowd can use.
import { loadCode } from '../common/load-code.js';
import { loadControllerCode, type ControllerCode } from '../control/controller-code.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import type { Crowd } from './crowd.js';
import type { CrowdModifiers } from './crowd-modifiers.js';
import type { CrowdOptions } from './crowd-options.js';
import type { MorphOverrides } from './morph-overrides.js';

export type AttachmentCode = typeof import('./attachment-code.js');

export interface CrowdCode extends ControllerCode {
  readonly Locomotion?: typeof Locomotion;
  /** Undefined for a crowd without modifiers. */
  readonly createStack?: (crowd: Crowd) => CrowdModifiers;
  /** Undefined for a character without morphs or expressions. */
  readonly createMorphOverrides?: () => MorphOverrides;
  /** Undefined for an engine's first crowd. */
  readonly attachments?: AttachmentCode;
}

export async function loadCrowdCode(options: CrowdOptions, isFirstCrowd: boolean): Promise<CrowdCode> {
  const [code, createStack, createMorphOverrides, attachments] = await Promise.all([
    loadWithLocomotion(options),
    loadStack(options),
    loadMorphOverrides(options),
    isFirstCrowd ? undefined : loadCode('createCrowd', import('./attachment-code.js')),
  ]);
  return { ...code, createStack, createMorphOverrides, attachments };
}

/** Only the code of graphs can tell whether a graph has a `locomotion` node. */
async function loadWithLocomotion(options: CrowdOptions): Promise<CrowdCode> {
  const { graph, motion } = await loadControllerCode(options);
  if (!graph?.hasLocomotion(options.graph)) return { graph, motion };
  const { Locomotion } = await loadCode('createCrowd', import('../locomotion/locomotion.js'));
  return { graph, motion, Locomotion };
}

async function loadStack(options: CrowdOptions): Promise<CrowdCode['createStack']> {
  const modifiers = options.modifiers ?? [];
  if (Array.isArray(modifiers) && modifiers.length === 0) return undefined;
  const { loadModifiers } = await loadCode('createCrowd', import('./crowd-modifiers.js'));
  return loadModifiers(modifiers);
}

async function loadMorphOverrides({
  character: { skeleton },
}: CrowdOptions): Promise<CrowdCode['createMorphOverrides']> {
  if (skeleton.morphs.length === 0 && skeleton.expressionRules.size === 0) return undefined;
  const { MorphOverrides } = await loadCode('createCrowd', import('./morph-overrides.js'));
  return () => new MorphOverrides(skeleton);
}
