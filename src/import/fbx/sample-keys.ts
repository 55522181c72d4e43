// In: a signal. Out: linear or step keys that follow it. They lie at the file's own keys, and at frames between those
// where a straight line would stray. Frames, and not any times, so that a clip's tracks share their times.
import { TRACK_WIDTH, type Track, type TrackPath } from '../../assets/clip.js';
import { sampleTrack } from '../../assets/sample-clip.js';
import { quote, type LoadJob } from '../load-job.js';
import type { FBXCurveData } from './babylon.js';
import type { Signal } from './signal.js';
import type { Take } from './takes.js';

export type Keys = Pick<Track, 'interpolation' | 'times' | 'values'>;

interface Sample {
  readonly time: number;
  readonly value: number[];
}

/**
 * Keys closer than this, in seconds, were baked frame by frame. The Euler angles between such keys mean nothing: they
 * may go from 179° to -179°.
 */
const BAKED_INTERVAL = 1 / 19;
/** A jump among linear keys takes this many seconds. */
const JUMP_SECONDS = 1e-4;
/** Where in an interval the straight line is tested. Uneven, so that whole turns do not go unseen. */
const PROBES = [0.5, 0.21, 0.83];
/** How far a component may stray, as a part of the larger of its values. For a quaternion it is 0.02°. */
const RELATIVE_ERROR = 2e-4;
/** Metres. A long walk must be as exact as a short one. */
const MAX_TRANSLATION_ERROR = 1e-4;
const UNIT_INTERVAL = Float32Array.of(0, 1);
const FRAME_DIVISIONS = [1, 2, 4];
const SAMPLES_PER_PAUSE = 128;

export class KeySampler {
  readonly duration: number;

  constructor(
    private readonly job: LoadJob,
    private readonly take: Take,
    private readonly framesPerSecond: number,
  ) {
    this.duration = Math.fround(take.end - take.start);
  }

  /** 'morph' serves for any single number. */
  async sample(signal: Signal, path: TrackPath): Promise<Keys> {
    const { job } = this;
    await job.pause();
    const width = TRACK_WIDTH[path];
    const isStepped = signal.curves.length > 0 && signal.curves.every(isStepCurve);
    const fileTimes = await this.keyTimes(signal.curves, isStepped);
    job.spend('tracks', 1);
    job.spend('keys', fileTimes.length);
    const times: number[] = [];
    const values: number[] = [];
    let last: Sample | undefined;
    let steps = 0;
    for (const fileTime of fileTimes) {
      const waiting = [{ time: fileTime, value: signal.at(fileTime) }];
      const needsTest = !isStepped && last && fileTime - last.time >= BAKED_INTERVAL;
      while (waiting.length > 0) {
        const split = needsTest ? this.splitTime(signal, path, last!, waiting.at(-1)!) : undefined;
        if (split === undefined) {
          last = waiting.pop()!;
          // Of two keys whose times are equal in 32 bits, the later one stays.
          if (Math.fround(last.time) === times.at(-1)) values.length -= width;
          else times.push(Math.fround(last.time));
          for (let i = 0; i < width; i++) values.push(last.value[i]);
        } else {
          job.spend('keys', 1);
          waiting.push({ time: split, value: signal.at(split) });
        }
        if (++steps % SAMPLES_PER_PAUSE === 0) await job.pause();
      }
    }
    const keys = { times: new Float32Array(times), values: new Float32Array(values) };
    if (!keys.values.every(Number.isFinite))
      throw job.damaged(`the take ${quote(this.take.name)} has keys that are not finite`);
    return { interpolation: isStepped ? 'step' : 'linear', ...keys };
  }

  /** In the clip's time, in order. */
  private async keyTimes(curves: readonly FBXCurveData[], isStepped: boolean): Promise<Float64Array> {
    const { start, end } = this.take;
    const times = new Set(curves.length === 0 ? [0] : [0, end - start]);
    const add = (time: number): unknown => time > start && time < end && times.add(time - start);
    for (const curve of curves) {
      const { keys } = curve;
      keys.forEach(({ time, value, interpolation, constantMode }, index) => {
        add(time);
        const next = keys[index + 1];
        if (isStepped || interpolation !== 'constant' || !next || next.value === value) return;
        // Twice the spacing of 32-bit times, late in a long clip.
        const jump = Math.max(JUMP_SECONDS, (next.time - start) * 2 ** -22);
        add(constantMode === 'next' ? time + jump : next.time - jump);
      });
      if (isExtrapolated(curve)) {
        for (let frame = 1; frame < (end - start) * this.framesPerSecond; frame++)
          add(start + frame / this.framesPerSecond);
      }
      await this.job.pause();
    }
    return Float64Array.from(times).sort();
  }

  /** The frame at which to add a key between two, or undefined if a straight line will do. */
  private splitTime(signal: Signal, path: TrackPath, from: Sample, to: Sample): number | undefined {
    const interval = to.time - from.time;
    if (isStraight(signal, path, from, to)) return undefined;
    for (const division of FRAME_DIVISIONS) {
      const rate = this.framesPerSecond * division;
      const time = Math.round((from.time + interval / 2) * rate) / rate;
      if (Math.min(time - from.time, to.time - time) > 0.25 / rate) return time;
    }
    return undefined;
  }
}

function isStraight(signal: Signal, path: TrackPath, from: Sample, to: Sample): boolean {
  const [first, last] = [from, to].map(({ value }) => value.slice(0, TRACK_WIDTH[path]));
  const values = Float32Array.of(...first, ...last);
  const line: Track = { path, target: 0, interpolation: 'linear', times: UNIT_INTERVAL, values };
  const size = Math.max(Math.hypot(...first), Math.hypot(...last), 1e-3);
  const tolerance = Math.min(
    RELATIVE_ERROR * size,
    path === 'translation' ? MAX_TRANSLATION_ERROR : Infinity,
  );
  const straight: number[] = [];
  return PROBES.every((part) => {
    sampleTrack(line, part, straight);
    const actual = signal.at(from.time + part * (to.time - from.time));
    const isNear = (sign: number): boolean =>
      straight.every((value, i) => Math.abs(value - sign * actual[i]) <= tolerance);
    return isNear(1) || (path === 'rotation' && isNear(-1));
  });
}

function isExtrapolated({ preExtrapolation, postExtrapolation }: FBXCurveData): boolean {
  return [preExtrapolation, postExtrapolation].some((side) => side && side.mode !== 'constant');
}

function isStepCurve(curve: FBXCurveData): boolean {
  const holds = curve.keys.every(
    ({ interpolation, constantMode }, index, keys) =>
      index === keys.length - 1 || (interpolation === 'constant' && constantMode !== 'next'),
  );
  return holds && !isExtrapolated(curve);
}
