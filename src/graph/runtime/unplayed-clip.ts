import { raiseArrivalEvents } from './active-clips.js';
import { ARRIVAL, type Playhead } from './clip-time.js';
import type { EvaluationContext } from './evaluation-context.js';
import type { Playback } from './playback.js';

/** Fires the events of a clip of length 0 that is being left before any evaluation has played it. */
export function playUnplayedClip(
  context: EvaluationContext,
  playback: Playback,
  { unplayed, arrivalAt }: Playhead,
): void {
  if (!unplayed) return;
  context.state[arrivalAt] = ARRIVAL.sought;
  if (!playback.firesEvents || context.clipEvents === 'none') return;
  const time = { instance: unplayed, phase: 0, rate: 0, isBackward: false, arrival: ARRIVAL.started };
  raiseArrivalEvents(context, time, playback.weight);
}
