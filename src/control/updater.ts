import { PhalanxError } from '../common/errors.js';
import type { Controller } from './controller.js';
import { callListeners, type ListenerFailure } from './events/listeners.js';
import { MAX_STEP } from './time/clock.js';
import type { FixedSteps } from './time/fixed-steps.js';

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
function takeFixedSteps(controllers: readonly Controller[]): ListenerFailure | undefined {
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

/** Advances all the crowds of an engine together, so that their order changes nothing. */
export class Updater {
  private isUpdating = false;

  /**
   * A crowd without a fixed step takes all of `dt` before any listener runs, and its listeners run after the last fixed step
   * of the other crowds.
   *
   * @returns The first error that a listener threw, for the caller to throw once its own work is done.
   */
  advance(operation: string, controllers: readonly Controller[], dt: number): ListenerFailure | undefined {
    if (this.isUpdating)
      throw new PhalanxError(
        'invalid-state',
        `${operation}: time cannot be advanced from an event listener.`,
      );
    this.isUpdating = true;
    try {
      const seconds = Math.min(dt, MAX_STEP);
      for (const controller of controllers) {
        const { fixedSteps } = controller;
        controller.beginUpdate(fixedSteps?.fill(seconds) ?? seconds);
        if (!fixedSteps) controller.step(seconds);
        else if (fixedSteps.isEmpty) controller.step(0);
      }
      const earlyFailure = takeFixedSteps(controllers);
      const failure = callListeners(controllers);
      for (const controller of controllers) controller.endUpdate();
      return earlyFailure ?? failure;
    } finally {
      this.isUpdating = false;
    }
  }
}
