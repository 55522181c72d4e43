import { loadCode } from '../common/load-code.js';
import type { ControllerOptions } from './controller-options.js';

export type GraphCode = typeof import('./graph-code.js');

/** The parts of the controller that only some crowds need. Each is there if the crowd's options call for it. */
export interface ControllerCode {
  readonly graph?: GraphCode;
  readonly motion?: typeof import('./motion/root-motion.js');
}

export async function loadControllerCode(options: ControllerOptions): Promise<ControllerCode> {
  const { graph: source, rootMotion = false } = options;
  const [graph, motion] = await Promise.all([
    source === undefined ? undefined : loadCode('createCrowd', import('./graph-code.js')),
    rootMotion === false ? undefined : loadCode('createCrowd', import('./motion/root-motion.js')),
  ]);
  return { graph, motion };
}
