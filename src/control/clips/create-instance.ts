// In: a clip request, and the library's clips that answer it. Out: a `ClipInstance`.
import { resolveSection, withinSection } from '../../assets/clip-section.js';
import type { Clip, LoopMode } from '../../assets/clip.js';
import { segmentsOf } from '../../bake/clips/clip-segments.js';
import { ENTRY_KIND } from '../../blend-list/layout.js';
import { ClipInstance, type ClipRequest, type SourceClips } from '../../graph/runtime/clip-instance.js';
import { eventKind, type EventKind } from '../../graph/runtime/event-kind.js';
import type { RootMotionExtractor } from '../../root-motion/root-motion-extractor.js';
import type { GraphCode } from '../controller-code.js';

/** Seconds. Key times are 32-bit, so playback this near a key has reached it. */
export const KEY_TOLERANCE = 1e-6;

type EventKey = { readonly phase: number; readonly kind: EventKind };

/** What a crowd has, beyond plain playback, to make its clips with. */
export interface ClipTools {
  /** Undefined in a crowd without root motion. */
  readonly extractor: RootMotionExtractor | undefined;
  /** Undefined in a crowd without a graph, whose requests have no `reference` and no `markers`. */
  readonly graphCode: GraphCode | undefined;
  /** The clip with its curves as morph tracks. */
  bindCurves(clip: Clip): Clip;
}

export function createInstance(request: ClipRequest, sources: SourceClips, tools: ClipTools): ClipInstance {
  const { extractor, graphCode } = tools;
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
  const { isMuted } = request;
  // An idle's loops would wake every character that walks, only to be muted.
  const keys = eventKeysOf(instance, clip, loop).filter(({ kind }) => !isMuted || kind.type !== 'looped');
  instance.eventKeys = keys.map(({ kind }) =>
    isMuted && kind.type !== 'finished' ? { ...kind, isMuted } : kind,
  );
  instance.eventPhases = Float64Array.from(keys, ({ phase }) => phase);
  if (graphCode && request.markers && loop === 'repeat')
    instance.markerPhases = graphCode.markerPhasesOf(instance, clip, request);

  instance.sampledClip = sampledClipOf(request, sources, tools);
  // This refuses a clip with too many keys.
  segmentsOf(operation, instance.sampledClip);
  if (!reference && length > 0)
    instance.motion = extractor?.curveOf(clip, { start, length, loop, velocity, rootMotion });
  return instance;
}

/** The clip that the GPU samples: without its root motion, with its curves as tracks, and as an offset from rest if it is additive. */
export function sampledClipOf(request: ClipRequest, sources: SourceClips, tools: ClipTools): Clip {
  const { extractor, graphCode } = tools;
  const inPlace = (source: Clip): Clip => extractor?.strip(source, request.rootMotion).clip ?? source;
  const clip = tools.bindCurves((request.inPlace ?? inPlace)(sources.clip));
  const reference = sources.reference && tools.bindCurves(inPlace(sources.reference));
  return graphCode?.rebasedClip(request, clip, reference) ?? clip;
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
