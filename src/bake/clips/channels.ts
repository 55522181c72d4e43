// Groups a clip's tracks into a table's channels, and samples them in the form that the table stores.
import type { Track } from '../../assets/clip.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { TrackCursor } from '../../assets/track-keys.js';
import { bindRotation, NO_BIND } from '../rig/bind-frame.js';
import type { CharacterShape } from '../rig/character-shape.js';
import { layOutPalette } from '../rig/palette-layout.js';
import { CHANNEL, MORPHS_PER_ENTRY } from './table-layout.js';

/** Three numbers that a table stores together: a joint's rotation, translation or scale, or three morphs. */
export interface Channel {
  readonly entry: number;
  /** One of `CHANNEL`. */
  readonly kind: number;
  /** One track for a joint, up to three for morphs, and none for a channel that stays at rest. */
  readonly tracks: Track[];
}

/** In a table's order: a rotation for every joint, then those translations and scales that have tracks. */
export function groupIntoChannels(skeleton: Skeleton, tracks: readonly Track[]): Channel[] {
  const channels = new Map<number, Channel>(
    Array.from(skeleton.names, (_, entry) => [entry, { entry, kind: CHANNEL.rotation, tracks: [] }]),
  );
  for (const track of tracks) {
    const entry =
      track.path === 'morph'
        ? skeleton.jointCount + Math.floor(track.target / MORPHS_PER_ENTRY)
        : track.target;
    const kind = CHANNEL[track.path === 'morph' ? 'translation' : track.path];
    const key = kind === CHANNEL.rotation ? entry : skeleton.jointCount + entry * 2 + kind;
    const channel = channels.get(key) ?? { entry, kind, tracks: [] };
    channels.set(key, channel);
    channel.tracks.push(track);
  }
  return [...channels].sort(([a], [b]) => a - b).map(([, channel]) => channel);
}

const quaternion = new Float64Array(4);

/** Returns a function that writes `quaternion`, a local rotation, as a table holds it: see table-layout.ts. */
function rotationEncoder(shape: CharacterShape, joint: number): (out: Float64Array, at: number) => void {
  const { frames } = layOutPalette(shape);
  const parent = frames[shape.skeleton.parents[joint]] ?? NO_BIND;
  return (out, at) => {
    const q = bindRotation(quaternion, parent, frames[joint]);
    const factor = (q[3] < 0 ? -1 : 1) / (1 + Math.abs(q[3]));
    for (let i = 0; i < 3; i++) out[at + i] = q[i] * factor;
  };
}

/** The channel's three numbers at rest. */
export function restValues(shape: CharacterShape, { entry, kind }: Channel): Float64Array {
  const { jointCount, rest } = shape.skeleton;
  const values = new Float64Array(3);
  if (entry >= jointCount) {
    const first = (entry - jointCount) * MORPHS_PER_ENTRY;
    values.set(rest.morphs.subarray(first, first + MORPHS_PER_ENTRY));
  } else if (kind === CHANNEL.rotation) {
    quaternion.set(rest.rotations.subarray(entry * 4, entry * 4 + 4));
    rotationEncoder(shape, entry)(values, 0);
  } else {
    values.set((kind === CHANNEL.scale ? rest.scales : rest.translations).subarray(entry * 3, entry * 3 + 3));
  }
  return values;
}

/** The channel's three numbers at each of `times`. */
export function sampleChannel(shape: CharacterShape, channel: Channel, times: Float32Array): Float64Array {
  const values = new Float64Array(times.length * 3);
  if (channel.kind === CHANNEL.rotation) {
    const encode = rotationEncoder(shape, channel.entry);
    const cursor = new TrackCursor(channel.tracks[0]);
    for (let frame = 0; frame < times.length; frame++) {
      cursor.sample(times[frame], quaternion);
      encode(values, frame * 3);
    }
    return values;
  }
  const rest = restValues(shape, channel);
  for (let at = 0; at < values.length; at++) values[at] = rest[at % 3];
  for (const track of channel.tracks) {
    const cursor = new TrackCursor(track);
    const offset = track.path === 'morph' ? track.target % MORPHS_PER_ENTRY : 0;
    for (let frame = 0; frame < times.length; frame++)
      cursor.sample(times[frame], values, frame * 3 + offset);
  }
  return values;
}
