import type { LoopMode } from '../assets/clip.js';
import { finish, type Sliced } from '../common/sliced.js';
import { forEachInSlices } from './for-each-in-slices.js';
import { appendMotion, MOTION_SIZE, type Motion } from './motion.js';
import { frameAt, type RootPath } from './root-path.js';

export interface MotionCurveOptions {
  readonly path: RootPath | undefined;
  /** Metres per second to add, in the moving frame. */
  readonly velocity: readonly number[];
  /** The joint whose mask weight decides how much of the motion counts. */
  readonly joint: number;
  /** Seconds: the clip's length, and the part of it that is played. */
  readonly duration: number;
  readonly start: number;
  readonly length: number;
  readonly loop: LoopMode;
}

/** As a share of a cycle's distance: a few roundings to 32 bits, of times and of values. */
const KEY_ROUNDING = 1e-6;
const SECTION_OVERSAMPLING = 4;
const MAX_OVERSAMPLED_INTERVALS = 2 ** 17;

const scratch = new Float64Array(MOTION_SIZE);
const wholePaths = new WeakMap<RootPath, Float64Array>();

/** Replaces `to` with the motion that leads from `from` to `to`, relative to `from`. */
function makeRelative(to: Float64Array, from: ArrayLike<number>): void {
  const x = to[0] - from[0];
  const z = to[2] - from[2];
  const sine = from[3] === 0 ? 0 : Math.sin(from[3]);
  const cosine = from[3] === 0 ? 1 : Math.cos(from[3]);
  to[0] = cosine * x - sine * z;
  to[1] -= from[1];
  to[2] = cosine * z + sine * x;
  to[3] -= from[3];
}

/** If the frames lie evenly along a line, but for the rounding of their keys, puts them on it and returns true. */
function straighten(frames: Float64Array, intervals: number): boolean {
  const last = frames.slice(intervals * MOTION_SIZE, (intervals + 1) * MOTION_SIZE);
  const tolerance = KEY_ROUNDING * Math.hypot(...last);
  const onLine = (i: number): number =>
    last[i % MOTION_SIZE] * Math.min(Math.floor(i / MOTION_SIZE) / intervals, 1);
  for (let i = 0; i < frames.length; i++) if (Math.abs(onLine(i) - frames[i]) > tolerance) return false;
  for (let i = 0; i < frames.length; i++) frames[i] = onLine(i);
  return true;
}

/** `intervals + 1` frames of a path, as seen from the first. `start` and `length` are shares of the clip. */
function* tracePath(path: RootPath, start: number, length: number, intervals: number): Sliced<Float64Array> {
  const frames = new Float64Array((intervals + 1) * MOTION_SIZE);
  const first = frameAt(path, start);
  const step = length / intervals;
  yield* forEachInSlices(intervals + 1, (i) => {
    makeRelative(frameAt(path, start + step * i, scratch), first);
    for (let k = 0; k < MOTION_SIZE; k++) frames[i * MOTION_SIZE + k] = scratch[k];
  });
  return frames;
}

/** The result is kept, so that `preload` can work it out ahead. */
export function* traceWholePath(path: RootPath): Sliced<Float64Array> {
  const frames = wholePaths.get(path) ?? (yield* tracePath(path, 0, 1, path.intervals));
  wholePaths.set(path, frames);
  return frames;
}

/** A section's frames fall between the path's, so a section is oversampled, unless the path has very many frames. */
function traceSection(path: RootPath, start: number, length: number): Sliced<Float64Array> {
  const own = path.intervals * length;
  const intervals = Math.max(Math.min(own * SECTION_OVERSAMPLING, MAX_OVERSAMPLED_INTERVALS), own);
  return tracePath(path, start, length, Math.ceil(intervals - 1e-6) || 1);
}

/** Adds the distance covered at `velocity`, which rotates with the frames. They are `seconds` apart. */
function addVelocity(
  frames: Float64Array,
  velocity: readonly number[],
  seconds: number,
  intervals: number,
): void {
  const step = Float64Array.of(velocity[0] * seconds, velocity[1] * seconds, velocity[2] * seconds, 0);
  const covered = new Float64Array(MOTION_SIZE);
  for (let i = 1; i <= intervals; i++) {
    covered[3] = frames[(i - 1) * MOTION_SIZE + 3];
    appendMotion(covered, 0, step);
    for (let k = 0; k < 3; k++) frames[i * MOTION_SIZE + k] += covered[k];
  }
}

/** Whether one of the frames' four numbers is ever other than 0. */
function hasAny(frames: Float64Array, component: number): boolean {
  for (let at = component; at < frames.length; at += MOTION_SIZE) if (frames[at] !== 0) return true;
  return false;
}

/** A clip's root motion. Each frame is the `Motion` from phase 0 to one of a cycle's evenly spaced phases. */
export class MotionCurve {
  readonly joint: number;
  readonly loops: boolean;
  readonly intervals: number;
  /** `intervals + 1` frames, and the last once more, so that a look-up at the very end needs no test. */
  readonly frames: Float64Array;
  /** The motion of one whole cycle. */
  readonly cycle: Motion;
  readonly rotates: boolean;
  readonly climbs: boolean;
  readonly hasConstantVelocity: boolean;

  constructor({ path, velocity, joint, duration, start, length, loop }: MotionCurveOptions) {
    const traced =
      path &&
      finish(
        length < duration ? traceSection(path, start / duration, length / duration) : traceWholePath(path),
      );
    const oneWay = traced ? traced.length / MOTION_SIZE - 1 : 1;
    this.joint = joint;
    this.loops = loop !== 'none';
    this.intervals = loop === 'pingPong' ? oneWay * 2 : oneWay;
    const frames = (this.frames = new Float64Array((this.intervals + 2) * MOTION_SIZE));
    if (traced) frames.set(traced);
    if (velocity.some((speed) => speed !== 0)) addVelocity(frames, velocity, length / oneWay, oneWay);
    for (let i = oneWay + 1; i <= this.intervals + 1; i++) {
      const source = i > this.intervals ? i - 1 : this.intervals - i;
      for (let k = 0; k < MOTION_SIZE; k++) frames[i * MOTION_SIZE + k] = frames[source * MOTION_SIZE + k];
    }
    this.rotates = hasAny(frames, 3);
    this.climbs = hasAny(frames, 1);
    this.hasConstantVelocity = !this.rotates && straighten(frames, this.intervals);
    this.cycle = frames.slice(-MOTION_SIZE);
  }

  /** Writes the motion between two phases, which may be any number of cycles apart. */
  between(from: number, to: number, out: Motion): void {
    const fromCycle = this.frameAt(from, scratch);
    const cycles = this.frameAt(to, out) - fromCycle;
    if (cycles !== 0) this.prependCycles(cycles, out);
    makeRelative(out, scratch);
  }

  /** Writes the frame within its cycle, and returns the cycle's number. */
  private frameAt(given: number, out: Motion): number {
    const { frames } = this;
    const phase = this.loops ? given : Math.min(Math.max(given, 0), 1);
    const cycle = this.loops ? Math.floor(phase) : 0;
    const position = (phase - cycle) * this.intervals;
    const before = position | 0;
    for (let k = 0, at = before * MOTION_SIZE; k < MOTION_SIZE; k++, at++)
      out[k] = frames[at] + (frames[at + MOTION_SIZE] - frames[at]) * (position - before);
    return cycle;
  }

  /** Whole cycles that each rotate by the same angle lie on a circle, so their sum has a closed form. */
  private prependCycles(cycles: number, frame: Float64Array): void {
    const { frames } = this;
    const last = this.intervals * MOTION_SIZE;
    const yaw = frames[last + 3];
    const half = (yaw - 2 * Math.PI * Math.round(yaw / (2 * Math.PI))) / 2;
    const chord = Math.abs(half) < 1e-12 ? cycles : Math.sin(cycles * half) / Math.sin(half);
    const [chordSine, chordCosine] = [Math.sin((cycles - 1) * half), Math.cos((cycles - 1) * half)];
    const [sine, cosine] = [Math.sin(2 * cycles * half), Math.cos(2 * cycles * half)];
    const x = frame[0];
    const z = frame[2];
    frame[0] = chord * (chordCosine * frames[last] + chordSine * frames[last + 2]) + cosine * x + sine * z;
    frame[1] += cycles * frames[last + 1];
    frame[2] = chord * (chordCosine * frames[last + 2] - chordSine * frames[last]) + cosine * z - sine * x;
    frame[3] += cycles * yaw;
  }
}
