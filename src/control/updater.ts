import { PhalanxError } from '../common/errors.js';
import type { Controller } from './controller.js';
import { callListeners, type ListenerFailure } from './events/listeners.js';
import { MAX_STEP } from './time/clock.js';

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
      const stepping = controllers.find(({ fixedSteps }) => fixedSteps);
      const earlyFailure = stepping?.code.steps?.takeFixedSteps(controllers);
      const failure = callListeners(controllers);
      for (const controller of controllers) controller.endUpdate();
      return earlyFailure ?? failure;
    } finally {
      this.isUpdating = false;
    }
  }
}
