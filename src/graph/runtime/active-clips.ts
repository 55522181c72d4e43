// In: a clip that an evaluation has reached. Out: a blend entry for the GPU, a root-motion source and an event source.
import { ENTRY_KIND } from '../../blend-list/layout.js';
import type { BlendEntry } from './blend-list-builder.js';
import { ARRIVAL, PHASE_TOLERANCE, type ClipTime, type PlayingClip } from './clip-time.js';
import type { EvaluationContext } from './evaluation-context.js';
import type { Playback } from './playback.js';

/** The last phase of a loop that the GPU's 32-bit time does not wrap to the start. */
const LAST_PHASE = 1 - 1e-6;

export function addActiveClip(context: EvaluationContext, playback: Playback, time: ClipTime): void {
  const { instance } = time;
  const hasWeight = playback.weight !== 0 || playback.slope !== 0;
  if (instance.loops) time.phase -= Math.floor(time.phase);
  if (hasWeight) addBlendEntry(context, playback, time);
  if (hasWeight && instance.motion !== undefined && time.rate !== 0)
    addMotionSource(context, playback, time, instance.motion.joint);
  const { clipEvents } = context;
  const firesEvents = clipEvents !== 'none' && (playback.firesEvents || (clipEvents === 'all' && hasWeight));
  if (firesEvents && instance.startedEvent !== undefined && !context.mode.isDry)
    addEventSource(context, playback, time);
}

function addBlendEntry(context: EvaluationContext, playback: Playback, time: ClipTime): void {
  const { instance } = time;
  const entry = context.blendList.addSample(instance, playback);
  if (instance.isSection) return timeSection(context, entry, time);
  const isAtLoopEnd = time.isBackward && time.phase === 0 && instance.kind === ENTRY_KIND.repeat;
  entry.time = (isAtLoopEnd ? LAST_PHASE : time.phase) * instance.period;
  entry.rate = time.rate * instance.period;
}

/** The GPU loops whole clips only, so a section is evaluated again for each sweep from one end to the other. */
function timeSection(context: EvaluationContext, entry: BlendEntry, time: ClipTime): void {
  const { kind, loops, start, length } = time.instance;
  const sweepsPerCycle = kind === ENTRY_KIND.pingPong ? 2 : 1;
  const position = time.phase * sweepsPerCycle;
  const rate = time.rate * sweepsPerCycle;
  const sweep = Math.floor(position + (rate < 0 ? -PHASE_TOLERANCE : PHASE_TOLERANCE));
  entry.kind = ENTRY_KIND.none;
  if (loops || sweep === 0) {
    const isReturning = sweepsPerCycle === 2 && sweep % 2 !== 0;
    entry.time = start + length * (isReturning ? 1 - (position - sweep) : position - sweep);
    entry.rate = length * (isReturning ? -rate : rate);
    if (rate !== 0) context.expireIn((sweep + (rate > 0 ? 1 : 0) - position) / rate);
  } else {
    entry.time = start + (sweep > 0 ? length : 0);
    entry.rate = 0;
    if (sweep * rate < 0) context.expireIn(((sweep > 0 ? 1 : 0) - position) / rate);
  }
}

function addMotionSource(
  context: EvaluationContext,
  playback: Playback,
  time: ClipTime,
  joint: number,
): void {
  if (!time.instance.loops) {
    const left = time.rate > 0 ? 1 - time.phase : time.phase;
    if (left <= PHASE_TOLERANCE) return;
    context.expireIn(left / Math.abs(time.rate));
  }
  const source = fill(context.motionSources.add(), playback, time);
  context.blendList.overlays?.applyMasks(context, source, playback.mask, joint);
  if (source.weight === 0 && source.slope === 0) context.motionSources.count--;
}

function addEventSource(context: EvaluationContext, playback: Playback, time: ClipTime): void {
  const source = fill(context.eventSources.add(), playback, time);
  context.blendList.overlays?.applyMasks(context, source, playback.mask);
  if (time.arrival !== ARRIVAL.played) raiseArrivalEvents(context, time, source.weight);
  if (time.rate === 0) context.eventSources.count--;
}

function fill(clip: PlayingClip, playback: Playback, { instance, phase, rate }: ClipTime): PlayingClip {
  clip.instance = instance.id;
  clip.phase = phase;
  clip.rate = rate;
  clip.weight = playback.weight;
  clip.slope = playback.slope;
  clip.isEnding = playback.isEnding && instance.loops;
  clip.silentKeys = 0;
  return clip;
}

/** Fires 'started', and the events that lie exactly where a start or a seek has landed. */
export function raiseArrivalEvents(context: EvaluationContext, time: ClipTime, weight: number): void {
  const { eventKeys, eventPhases, tolerance, startedEvent, period, loops, kind } = time.instance;
  const hasStarted = time.arrival === ARRIVAL.started;
  if (hasStarted && startedEvent) context.raise(startedEvent, weight);
  if (period === 0 ? !hasStarted : time.rate === 0) return;
  const isReversed = time.rate < 0;
  // On a loop's boundary, the clip has landed on the side that it is about to play.
  const isOnBoundary = loops && (time.phase < tolerance || time.phase > 1 - tolerance);
  const phase = isOnBoundary ? Number(isReversed && kind === ENTRY_KIND.repeat) : time.phase;
  for (let n = 0; n < eventKeys.length; n++) {
    const key = isReversed ? eventKeys.length - 1 - n : n;
    const { type } = eventKeys[key];
    const isReached = period === 0 || Math.abs(eventPhases[key] - phase) <= tolerance;
    if (isReached && (type === 'event' || (type === 'finished' && n > 0)))
      context.raise(eventKeys[key], weight);
  }
}
