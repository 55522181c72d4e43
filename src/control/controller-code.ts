import type { CurveSet } from '../bake/curves/curve-set.js';
import { loadCode } from '../common/load-code.js';
import type { ControllerOptions } from './controller-options.js';
import type { Controller } from './controller.js';
import type { LocomotionPart } from './movement/locomotion-part.js';

export type GraphCode = typeof import('./graph-code.js');
export type MotionCode = typeof import('./motion-code.js');
export type FixedStepCode = typeof import('./fixed-step-code.js');

/** The parts of the controller that are downloaded only if the crowd's options call for them. */
export interface ControllerCode {
  readonly graph?: GraphCode;
  readonly motion?: MotionCode;
  readonly steps?: FixedStepCode;
  readonly Locomotion?: new (controller: Controller) => LocomotionPart;
  /** Undefined for a crowd without curves. */
  readonly curves?: CurveSet;
}

export async function loadControllerCode(options: ControllerOptions): Promise<ControllerCode> {
  const { graph: source, rootMotion = false, fixedStep } = options;
  const [graph, motion, steps] = await Promise.all([
    source === undefined ? undefined : loadCode('createCrowd', import('./graph-code.js')),
    rootMotion === false ? undefined : loadCode('createCrowd', import('./motion-code.js')),
    fixedStep === undefined ? undefined : loadCode('createCrowd', import('./fixed-step-code.js')),
  ]);
  return { graph, motion, steps };
}
