// Chooses a table's frames: every key of every animated track, and more wherever the GPU's interpolation
// between two frames would deviate from the track's own curve.
import { TRACK_WIDTH, type Track } from '../../assets/clip.js';
import { sampleTrack } from '../../assets/sample-clip.js';
import { TrackCursor } from '../../assets/track-keys.js';

/** Interpolation error is brief and seldom adds up along a chain, so it may be this many times a track's tolerance. */
const INTERPOLATION_ALLOWANCE = 8;
const MAX_PIECES = 256;

/** @param keys The times of all the tracks' keys, with the table's start and end. */
export function chooseFrames(
  keys: Float32Array,
  animated: readonly Track[],
  tolerance: (track: Track) => number,
): Float32Array {
  const pieces = new Uint16Array(keys.length).fill(1);
  for (const track of animated) {
    const allowed = tolerance(track) * INTERPOLATION_ALLOWANCE;
    if (track.interpolation === 'cubic') splitSpline(track, keys, allowed, pieces);
    else if (track.interpolation === 'linear' && track.path === 'rotation')
      splitLargeRotations(track, keys, allowed, pieces);
  }
  if (pieces.every((count) => count === 1)) return keys;
  const frames = new Set([keys[keys.length - 1]]);
  for (let key = 0; key + 1 < keys.length; key++) {
    for (let piece = 0; piece < pieces[key]; piece++) {
      frames.add(Math.fround(keys[key] + ((keys[key + 1] - keys[key]) * piece) / pieces[key]));
    }
  }
  return Float32Array.from(frames).sort();
}

function requirePieces(pieces: Uint16Array, key: number, count: number): void {
  pieces[key] = Math.max(pieces[key], Math.min(Math.ceil(count), MAX_PIECES));
}

/** The shader's trig-free slerp is off by at most 0.015 (1 - |dot|)^2.5 radians: the fifth power of the angle. */
function splitLargeRotations(track: Track, keys: Float32Array, allowed: number, pieces: Uint16Array): void {
  const pair = new Float64Array(8);
  const cursor = new TrackCursor(track);
  cursor.sample(keys[0], pair, 0);
  for (let key = 0; key + 1 < keys.length; key++) {
    cursor.sample(keys[key + 1], pair, key % 2 ? 0 : 4);
    const gap = Math.max(
      0,
      1 - Math.abs(pair[0] * pair[4] + pair[1] * pair[5] + pair[2] * pair[6] + pair[3] * pair[7]),
    );
    const error = 0.015 * gap * gap * Math.sqrt(gap);
    if (error > allowed) requirePieces(pieces, key, (error / allowed) ** 0.2);
  }
}

/** A chord deviates from a curve by an eighth of its second difference, which falls with the square of the step. */
function splitSpline(track: Track, keys: Float32Array, allowed: number, pieces: Uint16Array): void {
  const PROBES = 16;
  const width = TRACK_WIDTH[track.path];
  const points = new Float64Array((PROBES + 1) * width);
  // A quaternion moves half as far as the angle.
  const toUnit = track.path === 'rotation' ? 2 : 1;
  for (let key = 0; key + 1 < keys.length; key++) {
    for (let probe = 0; probe <= PROBES; probe++) {
      sampleTrack(track, keys[key] + ((keys[key + 1] - keys[key]) * probe) / PROBES, points, probe * width);
    }
    let bend = 0;
    for (let at = width; at < PROBES * width; at++) {
      bend = Math.max(bend, Math.abs(points[at - width] - 2 * points[at] + points[at + width]));
    }
    requirePieces(pieces, key, PROBES * Math.sqrt((bend * toUnit) / 8 / allowed));
  }
}

/** For step tracks that share a channel with an interpolated track: adds a frame just before each step. */
export function addFramesBeforeJumps(frames: Float32Array, held: readonly Track[]): Float32Array {
  if (held.length === 0) return frames;
  const [start, end] = [frames[0], frames[frames.length - 1]];
  const before = held.flatMap(({ times }) =>
    [...times]
      .filter((time) => time > start && time <= end)
      .map((time) => Math.fround(time * (1 - 2 ** -23))),
  );
  return Float32Array.from(new Set([...frames, ...before])).sort();
}
