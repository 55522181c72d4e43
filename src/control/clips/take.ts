// A take is a clip made ready for one way of playing it. Its time is a phase: 0 to 1 over one cycle, which
// for ping-pong is there and back. So a clip can be swapped for a longer one without a jump in its stride.
import type { Clip, LoopMode } from '../../assets/clip.js';
import { momentsWithin, resolveSection } from '../../assets/clip-section.js';
import { PhalanxError } from '../../common/errors.js';
import type { Reference, Section, Velocity } from '../../graph/graph.js';
import { segmentsOf } from '../../bake/clips/clip-segments.js';
import { REST_CLIP, ENTRY_KIND } from '../../blend-list/layout.js';
import { eventKind, type EventKind } from '../events/event-log.js';
import type { RootMotion } from '../motion/root-motion.js';
import type { StrippedClip } from '../motion/strip-root.js';
import type { Travel } from '../motion/travel.js';
import { additiveClip } from './additive-clip.js';

/** A clip by name, and how it is to be played. Each library answers it with its own take. */
export interface ClipRequest {
  /** Starts the messages of its errors. */
  readonly operation: string;
  readonly name: string;
  readonly loop: LoopMode;
  readonly section?: Section;
  readonly velocity?: Velocity;
  readonly keepsRoot?: boolean;
  /** Present if it plays in an additive layer. */
  readonly reference?: Reference;
  /** One cycle's markers, if it plays in a blend that is synced by them. */
  readonly markers?: readonly string[];
}

/** The clips that answer a request. */
export interface TakeSources {
  readonly clip: Clip;
  readonly reference: Clip | undefined;
}

/** Seconds. Key times are 32-bit, so playback this near a moment has reached it. */
const MOMENT_TOLERANCE = 1e-6;

/** Its defaults are those of the rest pose. */
export class Take {
  /** Its index in `ClipBank.takes`. */
  id = 0;
  /** The index of the request that it answers. */
  request = 0;
  /** Its id in `ClipSlots`. */
  clipId = REST_CLIP;
  /** The last call that asked for it: see `ClipBank.beginCall`. */
  call = -1;
  name = '';
  sources: TakeSources | undefined = undefined;
  /** What the GPU samples. */
  posed: Clip | undefined = undefined;
  kind: number = ENTRY_KIND.none;
  loops = false;
  isSection = false;
  /** Seconds: where the part that is played starts, its length, and the length of a cycle. */
  start = 0;
  length = 0;
  period = 0;
  /** `MOMENT_TOLERANCE` as a phase. */
  slack = 0;
  /** One cycle's events in order, with its ends. */
  momentPhases = new Float64Array(0);
  moments: EventKind[] = [];
  started: EventKind | undefined = undefined;
  /** The phase of each sync marker, then of the first again in the next cycle. Empty if it has none. */
  beats = new Float64Array(0);
  travel: Travel | undefined = undefined;
}

export function makeTake(
  request: ClipRequest,
  sources: TakeSources,
  rootMotion: RootMotion | undefined,
): Take {
  const { operation, name, loop, section, reference } = request;
  const { clip } = sources;
  const [start, end] = section ? resolveSection(operation, clip, ...section) : [0, clip.duration];
  const take = new Take();
  take.name = name;
  take.sources = sources;
  take.kind = ENTRY_KIND[loop];
  take.loops = loop !== 'none';
  take.start = start;
  take.length = end - start;
  take.isSection = take.length < clip.duration;
  take.period = take.length * (loop === 'pingPong' ? 2 : 1);
  take.slack = Math.min(MOMENT_TOLERANCE / take.period, 1e-3);
  take.started = eventKind('started', name, name);
  listMoments(take, clip, loop);
  if (request.markers && loop === 'repeat') take.beats = beatsOf(take, clip, request);

  take.posed = posedClipOf(request, sources, rootMotion);
  // Refuses a clip with too many keys.
  segmentsOf(operation, take.posed);
  if (rootMotion && !reference)
    take.travel = rootMotion.travelOf(take, clip, request, strip(clip, request, rootMotion));
  return take;
}

function strip(clip: Clip, request: ClipRequest, rootMotion: RootMotion | undefined): StrippedClip {
  return rootMotion && !request.keepsRoot ? rootMotion.strip(clip) : { clip };
}

/** The clip that the GPU samples: without its root motion, and as an offset from rest if it is additive. */
export function posedClipOf(
  request: ClipRequest,
  sources: TakeSources,
  rootMotion: RootMotion | undefined,
): Clip {
  const { operation, section, reference } = request;
  const { clip } = strip(sources.clip, request, rootMotion);
  if (typeof reference === 'object')
    return additiveClip(
      clip,
      strip(sources.reference as Clip, request, rootMotion).clip,
      reference.time ?? 0,
    );
  if (reference !== 'firstFrame') return clip;
  return additiveClip(clip, clip, section ? resolveSection(operation, clip, ...section)[0] : 0);
}

function listMoments(take: Take, clip: Clip, loop: LoopMode): void {
  const { name, start, length, period } = take;
  const events = momentsWithin(clip.events, start, start + length).map((event) => ({
    phase: event.time / period || 0,
    kind: eventKind('event', event.name, name, event.payload),
  }));
  const edge = eventKind(loop === 'none' ? 'finished' : 'looped', name, name);
  const edgeAt = (phase: number): (typeof events)[number] => ({ phase, kind: edge });
  let moments = [...events, edgeAt(1)];
  if (loop === 'none') moments = [edgeAt(0), ...moments];
  else if (loop === 'pingPong') {
    // An event at either end is met once at each turn, not twice.
    const inner = events.filter(({ phase }) => phase > take.slack && phase < 0.5 - take.slack);
    const back = inner.map(({ phase, kind }) => ({ phase: 1 - phase, kind })).reverse();
    moments = [...events, edgeAt(0.5), ...back, edgeAt(1)];
  }
  take.momentPhases = Float64Array.from(moments, ({ phase }) => phase);
  take.moments = moments.map(({ kind }) => kind);
}

function beatsOf(
  take: Take,
  clip: Clip,
  { operation, markers: names = [] }: ClipRequest,
): Float64Array<ArrayBuffer> {
  const markers = momentsWithin(clip.markers, take.start, take.start + take.length).filter(({ name }) =>
    names.includes(name),
  );
  const [head, tail] = [markers[0], markers.at(-1)];
  if (!tail || take.period === 0) return new Float64Array(0);
  if (tail.name === head.name && tail.time - head.time > take.length - MOMENT_TOLERANCE) markers.pop();
  const first = Math.max(
    markers.findIndex(({ name }) => name === names[0]),
    0,
  );
  const beats = Float64Array.from({ length: markers.length + 1 }, (_, i) => {
    const at = first + i;
    return Math.floor(at / markers.length) + markers[at % markers.length].time / take.period;
  });
  const isInOrder = markers.every(
    (_, i) =>
      markers[(first + i) % markers.length].name === names[i % names.length] && beats[i + 1] > beats[i],
  );
  if (isInOrder && markers.length % names.length === 0) return beats;
  throw new PhalanxError(
    'invalid-argument',
    `${operation}: to be synced, clip "${take.name}" must have the markers ${names.join(', ')} in turn and at ` +
      `different times, or none of them. It has ${markers.map(({ name }) => name).join(', ')}.`,
  );
}
