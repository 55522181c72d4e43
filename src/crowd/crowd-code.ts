// Fetches in parallel the code for the large features that a crowd's options choose.
import { loadCode } from '../common/load-code.js';
import { loadControllerCode, type ControllerCode } from '../control/controller-code.js';
import type { Controller } from '../control/controller.js';
import type { CrowdModifiers } from './crowd-modifiers.js';
import type { CrowdOptions } from './crowd-options.js';

export interface CrowdCode extends ControllerCode {
  /** Undefined for a crowd without modifiers. */
  readonly createStack?: (controller: Controller) => CrowdModifiers;
}

export async function loadCrowdCode(options: CrowdOptions): Promise<CrowdCode> {
  const [code, createStack] = await Promise.all([loadControllerCode(options), loadStack(options)]);
  return { ...code, createStack };
}

async function loadStack(options: CrowdOptions): Promise<CrowdCode['createStack']> {
  const modifiers = options.modifiers ?? [];
  if (Array.isArray(modifiers) && modifiers.length === 0) return undefined;
  const { CrowdModifiers } = await loadCode('createCrowd', import('./crowd-modifiers.js'));
  return (controller) => new CrowdModifiers(controller, modifiers);
}
