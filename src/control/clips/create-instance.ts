// In: a clip request, and the library's clips that answer it. Out: a `ClipInstance`.
import { resolveSection, withinSection } from '../../assets/clip-section.js';
import type { Clip, LoopMode } from '../../assets/clip.js';
import { segmentsOf } from '../../bake/clips/clip-segments.js';
import { ENTRY_KIND } from '../../blend-list/layout.js';
import { PhalanxError } from '../../common/errors.js';
import { ClipInstance, type ClipRequest, type SourceClips } from '../../graph/runtime/clip-instance.js';
import { eventKind, type EventKind } from '../../graph/runtime/event-kind.js';
import type { RootMotionExtractor } from '../../root-motion/root-motion-extractor.js';
import { additiveClip } from './additive-clip.js';

/** Seconds. Key times are 32-bit, so playback this near a key has reached it. */
const KEY_TOLERANCE = 1e-6;

type EventKey = { readonly phase: number; readonly kind: EventKind };

/** @param extractor Undefined in a crowd without root motion. */
export function createInstance(
  request: ClipRequest,
  sources: SourceClips,
  extractor: RootMotionExtractor | undefined,
): ClipInstance {
  const { operation, name, loop, section, reference, velocity, rootMotion } = request;
  const { clip } = sources;
  const [start, end] = section ? resolveSection(operation, clip, ...section) : [0, clip.duration];
  const length = end - start;
  const instance = new ClipInstance();
  instance.name = name;
  instance.sources = sources;
  instance.kind = ENTRY_KIND[loop];
  instance.loops = loop !== 'none';
  instance.start = start;
  instance.length = length;
  instance.isSection = length < clip.duration;
  instance.period = length * (loop === 'pingPong' ? 2 : 1);
  instance.tolerance = Math.min(KEY_TOLERANCE / instance.period, 1e-3);
  instance.startedEvent = eventKind('started', name, name);
  const keys = eventKeysOf(instance, clip, loop);
  const { isMuted } = request;
  instance.eventKeys = keys.map(({ kind }) =>
    isMuted && kind.type !== 'finished' ? { ...kind, isMuted } : kind,
  );
  instance.eventPhases = Float64Array.from(keys, ({ phase }) => phase);
  if (request.markers && loop === 'repeat') instance.markerPhases = markerPhasesOf(instance, clip, request);

  instance.sampledClip = sampledClipOf(request, sources, extractor);
  // This refuses a clip with too many keys.
  segmentsOf(operation, instance.sampledClip);
  if (!reference && length > 0)
    instance.motion = extractor?.curveOf(clip, { start, length, loop, velocity, rootMotion });
  return instance;
}

/** The clip that the GPU samples: without its root motion, and as an offset from rest if it is additive. */
export function sampledClipOf(
  { operation, section, reference, rootMotion, inPlace: ownInPlace }: ClipRequest,
  sources: SourceClips,
  extractor: RootMotionExtractor | undefined,
): Clip {
  const inPlace = (source: Clip): Clip => extractor?.strip(source, rootMotion).clip ?? source;
  const clip = (ownInPlace ?? inPlace)(sources.clip);
  if (typeof reference === 'object')
    return additiveClip(clip, inPlace(sources.reference as Clip), reference.time ?? 0);
  if (reference !== 'firstFrame') return clip;
  return additiveClip(clip, clip, section ? resolveSection(operation, clip, ...section)[0] : 0);
}

/** The clip's own events in one cycle, and 'finished' or 'looped' at the cycle's ends. */
function eventKeysOf(instance: ClipInstance, clip: Clip, loop: LoopMode): EventKey[] {
  const { name, start, length, period, tolerance } = instance;
  const events = withinSection(clip.events, start, start + length).map((event) => ({
    phase: event.time / period || 0,
    kind: eventKind('event', event.name, name, event.payload),
  }));
  const kind = eventKind(loop === 'none' ? 'finished' : 'looped', name, name);
  if (loop === 'none') return [{ phase: 0, kind }, ...events, { phase: 1, kind }];
  if (loop === 'repeat') return [...events, { phase: 1, kind }];
  // An event at either end of a ping-pong is met once at each reversal, not twice.
  const inner = events.filter(({ phase }) => phase > tolerance && phase < 0.5 - tolerance);
  const returning = inner.map((event) => ({ ...event, phase: 1 - event.phase })).reverse();
  return [...events, { phase: 0.5, kind }, ...returning, { phase: 1, kind }];
}

function markerPhasesOf(
  { name: clipName, start, length, period }: ClipInstance,
  clip: Clip,
  { operation, markers: names = [] }: ClipRequest,
): Float64Array<ArrayBuffer> {
  const markers = withinSection(clip.markers, start, start + length).filter(({ name }) =>
    names.includes(name),
  );
  const [head, tail] = [markers[0], markers.at(-1)];
  if (!tail || period === 0) return new Float64Array(0);
  if (tail.name === head.name && tail.time - head.time > length - KEY_TOLERANCE) markers.pop();
  const first = Math.max(
    markers.findIndex(({ name }) => name === names[0]),
    0,
  );
  const phases = Float64Array.from({ length: markers.length + 1 }, (_, i) => {
    const at = first + i;
    return Math.floor(at / markers.length) + markers[at % markers.length].time / period;
  });
  const isInOrder = markers.every(
    (_, i) =>
      markers[(first + i) % markers.length].name === names[i % names.length] && phases[i + 1] > phases[i],
  );
  if (isInOrder && markers.length % names.length === 0) return phases;
  throw new PhalanxError(
    'invalid-argument',
    `${operation}: to be synced, clip "${clipName}" must have the markers ${names.join(', ')} in turn and at ` +
      `different times, or none of them. It has ${markers.map(({ name }) => name).join(', ')}.`,
  );
}
