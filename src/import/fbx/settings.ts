// In: a file's global settings. Out: its unit, axes and frame rate.
import { mat4d, quatd } from '../../common/math/index.js';
import type { FbxDocument } from './document.js';
import { child, textAt } from './records.js';

export interface Settings {
  /** The length of the file's unit. */
  readonly metres: number;
  /** From the file's axes to +Y up and +Z forward. */
  readonly rotation: Float64Array;
  /** -1 if the file's axes are left-handed, so that they must be negated as well as rotated. Otherwise 1. */
  readonly handedness: number;
  readonly framesPerSecond: number;
  readonly isFromBlender: boolean;
}

/** By `TimeMode`. 0 stands for the default, and for a rate that `CustomFrameRate` gives. */
const FRAME_RATES = [0, 120, 100, 60, 50, 48, 30, 30, 29.97, 29.97, 25, 24, 1000, 23.976, 0, 96, 72, 59.94];
const CUSTOM_TIME_MODE = 14;
const DEFAULT_FRAME_RATE = 30;
/** Each of our axes: its name in the settings, and the file's axis if they do not say. */
const AXES = [
  ['CoordAxis', 0],
  ['UpAxis', 1],
  ['FrontAxis', 2],
] as const;

export function readSettings(document: FbxDocument): Settings {
  const { job } = document;
  // Version 6 has them among the objects.
  const record = document.section('GlobalSettings') ?? child(document.section('Objects'), 'GlobalSettings');
  const setting = (name: string, fallback: number): number =>
    record ? document.number({ record, kind: record.name, name: record.name }, name, fallback) : fallback;

  let centimetres = setting('UnitScaleFactor', 1);
  if (!(centimetres > 1e-6 && centimetres < 1e9)) {
    job.warn(`The file's unit is ${centimetres} centimetres, which was read as 1.`);
    centimetres = 1;
  }

  const axes = mat4d.create();
  axes[15] = 1;
  AXES.forEach(([name, fallback], ours) => {
    const theirs = setting(name, fallback);
    if ([0, 1, 2].includes(theirs)) axes[theirs * 4 + ours] = setting(`${name}Sign`, 1) < 0 ? -1 : 1;
  });
  if (mat4d.determinant(axes) === 0) {
    job.warn("The file's axes are not three different ones, and were read as +Y up and +Z forward.");
    mat4d.identity(axes);
  }
  const handedness = mat4d.determinant(axes);

  const timeMode = setting('TimeMode', 0);
  const rate = timeMode === CUSTOM_TIME_MODE ? setting('CustomFrameRate', 0) : FRAME_RATES[timeMode];
  return {
    metres: centimetres / 100,
    rotation: quatd.fromMat(mat4d.uniformScale(axes, handedness)),
    handedness,
    framesPerSecond: rate >= 1 && rate <= 120 ? rate : DEFAULT_FRAME_RATE,
    isFromBlender: /Blender/.test(textAt(child(document.section('FBXHeaderExtension'), 'Creator'))),
  };
}
