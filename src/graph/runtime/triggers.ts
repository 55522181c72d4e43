import { TRIGGER } from './character-state.js';
import type { EvaluationContext } from './evaluation-context.js';

/** Moves a graph's trigger parameters from one `TRIGGER` value to the next, round each evaluation. */
export class Triggers {
  /** @param offsets In a character's state. */
  constructor(readonly offsets: readonly number[]) {}

  /** Before a pass. Time has not moved on since the lapsing triggers found no use, so they get another chance. */
  revive({ state }: EvaluationContext): void {
    const { offsets } = this;
    for (let i = 0; i < offsets.length; i++)
      if (state[offsets[i]] === TRIGGER.lapsing) state[offsets[i]] = TRIGGER.fired;
  }

  /** After a pass. */
  retire({ state, rootPlayback }: EvaluationContext): void {
    const { offsets } = this;
    for (let i = 0; i < offsets.length; i++) {
      const at = offsets[i];
      if (state[at] === TRIGGER.used) state[at] = TRIGGER.clear;
      else if (state[at] === TRIGGER.awaited) state[at] = TRIGGER.fired;
      else if (state[at] === TRIGGER.fired && rootPlayback.isLive) state[at] = TRIGGER.lapsing;
    }
  }

  /** Once time has moved on. */
  expire({ state }: EvaluationContext): void {
    const { offsets } = this;
    for (let i = 0; i < offsets.length; i++)
      if (state[offsets[i]] === TRIGGER.lapsing) state[offsets[i]] = TRIGGER.clear;
  }
}
