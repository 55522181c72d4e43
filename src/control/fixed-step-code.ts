// The entry to the code of fixed steps, which is downloaded only for a crowd that has `fixedStep`.
import type { Controller } from './controller.js';
import { callListeners, type ListenerFailure } from './events/listeners.js';
import type { FixedSteps } from './time/fixed-steps.js';

export { FixedSteps } from './time/fixed-steps.js';

/** Seconds. Fixed steps of different crowds that end this close together count as one step. */
const SAME_STEP = 1e-7;

type FixedStepController = Controller & { readonly fixedSteps: FixedSteps };

function hasStepsLeft(controller: Controller): controller is FixedStepController {
  return controller.fixedSteps?.isEmpty === false && !controller.ids.isDestroyed;
}

/** The controllers whose next fixed step ends first. */
function nextToStep(controllers: readonly FixedStepController[]): FixedStepController[] {
  const lag = controllers.reduce((max, { fixedSteps }) => Math.max(max, fixedSteps.nextLag), -Infinity);
  return controllers.filter(({ fixedSteps }) => fixedSteps.nextLag > lag - SAME_STEP);
}

/** Takes the fixed steps of all crowds in order of time, and calls the listeners after each step. */
export function takeFixedSteps(controllers: readonly Controller[]): ListenerFailure | undefined {
  let failure: ListenerFailure | undefined;
  for (let left = controllers.filter(hasStepsLeft); left.length > 0; left = left.filter(hasStepsLeft)) {
    const stepping = nextToStep(left);
    for (const controller of stepping) controller.step(controller.fixedSteps.take());
    // The listeners of a step that ends with the update run together with those of the other crowds.
    if (stepping[0].fixedSteps.lag < SAME_STEP) continue;
    const failed = callListeners(stepping);
    failure ??= failed;
  }
  return failure;
}
