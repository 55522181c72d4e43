import wgsl from '../../../shaders/modifiers/constraints/convert-transform.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkChoice, checkNumbers, checkOptions } from '../../common/check.js';
import { mat4d } from '../../common/math/index.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';

/** One number of a joint's local transform. A rotation's is its twist about the axis, in radians from -π to π. */
export interface TransformScalar {
  joint: string;
  channel: 'translation' | 'rotation' | 'scale';
  axis: 'x' | 'y' | 'z';
  /** Ascending or descending. Equal ends in `from` make a step from the first end of `to` to the second. */
  range: readonly [number, number];
}

export interface ConvertTransformOptions extends ModifierOptions {
  from: TransformScalar;
  to: TransformScalar;
  /** True, the default, measures from rest: a translation or a rotation as an offset, a scale as a factor. */
  relative?: boolean;
  /** True adds the result to the current transform. Default false. */
  additive?: boolean;
}

const CHANNELS = ['translation', 'rotation', 'scale'] as const;
const AXES = ['x', 'y', 'z'] as const;

type Scalar = { joint: number; channel: number; axis: number[]; range: readonly number[] };

/**
 * Drives one number of a joint from a number of another joint, mapping range onto range and clamping at the ends.
 *
 * @example
 * convertTransform({
 *   from: { joint: 'LeftLowerArm', channel: 'rotation', axis: 'x', range: [0, 2] },
 *   to: { joint: 'LeftBiceps', channel: 'scale', axis: 'z', range: [1, 1.4] },
 * });
 */
export const convertTransform = /* @__PURE__ */ defineModifier<
  ConvertTransformOptions,
  WithVectors<ConvertTransformOptions>
>({
  kind: 'convertTransform',
  options: ['from', 'to', 'relative', 'additive'],
  setup(options, rig) {
    const receiver = readScalar(rig, 'to', options.to);
    return {
      wgsl,
      writes: [receiver.joint],
      settings: {
        source: readScalar(rig, 'from', options.from),
        receiver,
        isRelative: rig.flag('relative', options.relative ?? true),
        isAdditive: rig.flag('additive', options.additive ?? false),
      },
      boundsMargin: margin(rig, receiver),
    };
  },
});

function readScalar(rig: ModifierRig, what: string, scalar: TransformScalar): Scalar {
  const { operation } = rig;
  checkOptions(`${operation}: ${what}`, scalar, ['joint', 'channel', 'axis', 'range']);
  const channel = checkChoice(operation, `${what}.channel`, scalar.channel, CHANNELS);
  const axis = checkChoice(operation, `${what}.axis`, scalar.axis, AXES);
  const { range } = scalar;
  checkNumbers(operation, `${what}.range`, range, 2);
  if (channel === 'rotation')
    for (const end of range) rig.number(`${what}.range`, end, -4 * Math.PI, 4 * Math.PI);
  return {
    joint: rig.joint(scalar.joint, `${what}.joint`),
    channel: CHANNELS.indexOf(channel),
    axis: AXES.map((each) => Number(each === axis)),
    range,
  };
}

function margin(rig: ModifierRig, { joint, channel, range }: Scalar): number {
  const largest = Math.max(Math.abs(range[0]), Math.abs(range[1]));
  if (CHANNELS[channel] === 'scale') return Math.max(largest - 1, 0) * rig.radius;
  if (CHANNELS[channel] === 'rotation') return 0;
  return largest * Math.max(...mat4d.getScaling(rig.restMatrix(rig.skeleton.parents[joint])));
}
