import { PhalanxError } from '../common/errors.js';
import type { Controller } from './controller.js';
import { callListeners, type ListenerFailure } from './events/listeners.js';
import type { Simulation } from './simulation.js';
import type { StepQueue } from './step-queue.js';

/** Seconds. Fixed steps of different crowds that end this close together count as one step. */
const SAME_STEP = 1e-7;

type FixedStepCrowd = Simulation & { readonly fixedSteps: StepQueue };

function hasFixedSteps(crowd: Simulation): crowd is FixedStepCrowd {
  return crowd.fixedSteps?.isEmpty === false && !crowd.isShutDown;
}

/** The crowds whose next fixed step ends first. */
function nextToStep(crowds: readonly FixedStepCrowd[]): FixedStepCrowd[] {
  const lag = crowds.reduce((most, { fixedSteps }) => Math.max(most, fixedSteps.nextLag), -Infinity);
  return crowds.filter(({ fixedSteps }) => fixedSteps.nextLag > lag - SAME_STEP);
}

/** Advances all the crowds of an engine together, so that their order changes nothing. */
export class Updater {
  private isUpdating = false;

  /**
   * A crowd without a fixed step takes all of `dt` before any listener runs, and its own listeners run last. Fixed
   * steps are taken in order of time across the crowds, and each is followed by its listeners.
   *
   * @returns The first error that a listener threw, for the caller to throw once its own work is done.
   */
  advance(operation: string, controllers: readonly Controller[], dt: number): ListenerFailure | undefined {
    if (this.isUpdating)
      throw new PhalanxError(
        'invalid-state',
        `${operation}: time cannot be advanced from an event listener.`,
      );
    for (const controller of controllers) controller.warnOnFirstPlay();
    const crowds = controllers.map(({ core }) => core);
    this.isUpdating = true;
    try {
      for (const crowd of crowds) crowd.beginUpdate(dt);
      const failure = this.runSteps(crowds);
      for (const crowd of crowds) crowd.endUpdate();
      return failure;
    } finally {
      this.isUpdating = false;
    }
  }

  private runSteps(crowds: readonly Simulation[]): ListenerFailure | undefined {
    let failure: ListenerFailure | undefined;
    for (let fixed = crowds.filter(hasFixedSteps); fixed.length > 0; fixed = fixed.filter(hasFixedSteps)) {
      const stepping = nextToStep(fixed);
      for (const crowd of stepping) crowd.step(crowd.fixedSteps.take());
      // A step that ends with the update is heard below, together with the crowds that have no fixed step.
      if (stepping[0].fixedSteps.lag < SAME_STEP) continue;
      const failed = callListeners(stepping);
      failure ??= failed;
    }
    const failed = callListeners(crowds);
    return failure ?? failed;
  }
}
