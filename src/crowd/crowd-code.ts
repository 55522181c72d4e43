// Fetches the code that a crowd's options call for, all at once.
import { loadCode } from '../common/load-code.js';
import { loadControllerCode, type ControllerCode } from '../control/controller-code.js';
import type { Controller } from '../control/controller.js';
import type * as posingCode from '../gpu/index.js';
import { loadModifiers } from '../modifiers/stack/load-modifiers.js';
import type { CrowdModifiers } from './crowd-modifiers.js';
import type { CrowdOptions } from './crowd-options.js';

export type PosingCode = typeof posingCode;

export interface CrowdCode extends ControllerCode {
  readonly posing: PosingCode;
  /** Undefined for a crowd without modifiers. */
  readonly createStack?: (crowd: Controller) => CrowdModifiers;
}

export async function loadCrowdCode(options: CrowdOptions): Promise<CrowdCode> {
  const [code, createStack, posing] = await Promise.all([
    loadControllerCode(options),
    loadStack(options),
    loadPosingCode(),
  ]);
  return { ...code, createStack, posing };
}

export function loadPosingCode(): Promise<PosingCode> {
  return loadCode('createCrowd', import('../gpu/index.js'));
}

async function loadStack(options: CrowdOptions): Promise<CrowdCode['createStack']> {
  const modifiers = options.modifiers ?? [];
  if (Array.isArray(modifiers) && modifiers.length === 0) return undefined;
  const [loaded, { CrowdModifiers }] = await Promise.all([
    loadModifiers(modifiers),
    loadCode('createCrowd', import('./crowd-modifiers.js')),
  ]);
  return (crowd) => new CrowdModifiers(crowd, loaded);
}
