import { mat4d } from 'wgpu-matrix';
import wgsl from '../../shaders/modifiers/convert-transform.wgsl?raw';
import { checkChoice, checkNumbers, checkOptions } from '../common/check.js';
import type { TransformScalar, ConvertTransformOptions } from './convert-transform.js';
import type { ModifierSetup } from './stack/define-modifier.js';
import type { ModifierRig } from './stack/modifier-rig.js';

const CHANNELS = ['translation', 'rotation', 'scale'] as const;
const AXES = ['x', 'y', 'z'] as const;

type Scalar = { joint: number; channel: number; axis: number[]; range: readonly number[] };

export function setUp(options: ConvertTransformOptions, rig: ModifierRig): ModifierSetup {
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
}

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
  const most = Math.max(Math.abs(range[0]), Math.abs(range[1]));
  if (CHANNELS[channel] === 'scale') return Math.max(most - 1, 0) * rig.radius;
  if (CHANNELS[channel] === 'rotation') return 0;
  return most * Math.max(...mat4d.getScaling(rig.restMatrix(rig.skeleton.parents[joint])));
}
