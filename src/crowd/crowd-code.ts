// Fetches in parallel the code for the large features that a new crowd can use.
import { loadCode } from '../common/load-code.js';
import { loadControllerCode, type ControllerCode } from '../control/controller-code.js';
import type { Controller } from '../control/controller.js';
import type { CrowdModifiers } from './crowd-modifiers.js';
import type { CrowdOptions } from './crowd-options.js';

export type AttachmentCode = typeof import('./attachment-code.js');

export interface CrowdCode extends ControllerCode {
  /** Undefined for a crowd without modifiers. */
  readonly createStack?: (controller: Controller) => CrowdModifiers;
  /** Undefined for an engine's first crowd. */
  readonly attachments?: AttachmentCode;
}

export async function loadCrowdCode(options: CrowdOptions, isFirstCrowd: boolean): Promise<CrowdCode> {
  const [code, createStack, attachments] = await Promise.all([
    loadControllerCode(options),
    loadStack(options),
    isFirstCrowd ? undefined : loadCode('createCrowd', import('./attachment-code.js')),
  ]);
  return { ...code, createStack, attachments };
}

async function loadStack(options: CrowdOptions): Promise<CrowdCode['createStack']> {
  const modifiers = options.modifiers ?? [];
  if (Array.isArray(modifiers) && modifiers.length === 0) return undefined;
  const { CrowdModifiers } = await loadCode('createCrowd', import('./crowd-modifiers.js'));
  return (controller) => new CrowdModifiers(controller, modifiers);
}
