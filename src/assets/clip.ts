import { invalidArgument } from '../common/check.js';
import type { Pose } from './pose.js';
import { Skeleton } from './skeleton.js';

export type TrackPath = 'translation' | 'rotation' | 'scale' | 'morph';
export type Interpolation = 'step' | 'linear' | 'cubic';
export type LoopMode = 'repeat' | 'none' | 'pingPong';

/** The keys of one property. Before the first key and after the last, the nearest key's value holds. */
export interface Track {
  readonly path: TrackPath;
  /** A joint's index, or for 'morph' an index into `Skeleton.morphs`. */
  readonly target: number;
  readonly interpolation: Interpolation;
  /** Seconds, strictly increasing, none negative; at least one. */
  readonly times: Float32Array;
  /** One value per key, in the parent's space. For 'cubic': in-tangent, value, out-tangent, as in glTF. */
  readonly values: Float32Array;
}

/** The keys of a named number, such as the strength of a flash. Curves blend and layer as morph weights do. */
export interface ClipCurve extends Pick<Track, 'interpolation' | 'times' | 'values'> {
  readonly name: string;
  /** The value where no clip has this curve. Default 0. */
  readonly rest?: number;
}

/** Fires each time that playback crosses it. */
export interface ClipEvent {
  readonly name: string;
  /** Seconds from the clip's start. */
  readonly time: number;
  readonly payload?: unknown;
}

/** A named time in a clip. It bounds a section, or serves as a sync marker that lines up gaits in a blend. */
export interface ClipMarker {
  readonly name: string;
  /** Seconds from the clip's start. */
  readonly time: number;
}

/** One motion of one skeleton. Never changes: an edit makes a new clip. */
export interface Clip {
  readonly name: string;
  readonly skeleton: Skeleton;
  /** Seconds; 0 for a still pose. */
  readonly duration: number;
  /** At most one per path and target. A joint or morph without a track stays at rest. */
  readonly tracks: readonly Track[];
  /** At most one per name. They belong to no skeleton, so they survive binding and retargeting. */
  readonly curves?: readonly ClipCurve[];
  /** In order of time. */
  readonly events: readonly ClipEvent[];
  /** In order of time. */
  readonly markers: readonly ClipMarker[];
}

export const LOOP_MODES: readonly LoopMode[] = ['repeat', 'none', 'pingPong'];

/** Numbers per value. */
export const TRACK_WIDTH: Readonly<Record<TrackPath, number>> = {
  translation: 3,
  rotation: 4,
  scale: 3,
  morph: 1,
};

/** Where a path's values lie in a pose. */
export const POSE_FIELD: Readonly<Record<TrackPath, keyof Pose>> = {
  translation: 'translations',
  rotation: 'rotations',
  scale: 'scales',
  morph: 'morphs',
};

const isListOf = <T>(list: readonly T[], fits: (item: T) => boolean): boolean =>
  Array.isArray(list) && list.every(fits);

export function checkClip(operation: string, clip: Clip): Clip {
  const isClip =
    clip?.skeleton instanceof Skeleton &&
    typeof clip.name === 'string' &&
    Number.isFinite(clip.duration) &&
    isListOf(clip.tracks, (track) => track?.times?.length > 0) &&
    isListOf(clip.curves ?? [], (curve) =>
      [curve?.times, curve?.values].every((keys) => keys instanceof Float32Array),
    ) &&
    [clip.events, clip.markers].every((list) => isListOf(list, (item) => Number.isFinite(item?.time)));
  if (isClip) return clip;
  throw invalidArgument(operation, 'the clip', 'a Clip, such as clips.get() returns', clip);
}
