import { withinSection } from '../../assets/clip-section.js';
import type { Clip } from '../../assets/clip.js';
import { PhalanxError } from '../../common/errors.js';
import type { ClipInstance, ClipRequest } from '../../graph/runtime/clip-instance.js';
import { KEY_TOLERANCE } from './create-instance.js';

/** `ClipInstance.markerPhases`, for a clip in a blend that is synced by markers. Throws if they are out of turn. */
export function markerPhasesOf(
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
