// In: a clip that a `locomotion` node names. Out: the clip in place, and how it covers the ground.
import type { Clip } from '../assets/clip.js';
import { PhalanxError } from '../common/errors.js';
import type { ClipInstance } from '../graph/runtime/clip-instance.js';
import { eventKind, type EventKind } from '../graph/runtime/event-kind.js';
import { measureGait } from '../root-motion/measure-gait.js';
import { tracePath } from '../root-motion/sole-path.js';
import { twistClip } from './twist-clip.js';

/** One item of the node's `gaits` or `turns`. */
export interface GaitRequest {
  readonly path: string;
  readonly clip: string;
  readonly isTurn: boolean;
  /** In place of the measured values. */
  readonly velocity?: readonly [x: number, y: number, z: number];
  readonly yawRate?: number;
  /** Radians by which this is a twisted copy of the clip. See twisted-gaits.ts. */
  readonly twist?: number;
  /** The joints that stand on the ground. */
  readonly feet: readonly number[];
}

/** An event of a gait. */
export interface GaitKey {
  /** Strides from phase 0, up to the gait's `cycles`. */
  readonly phase: number;
  readonly kind: EventKind;
}

/** A clip that moves or turns the character. All gaits of a node share one phase, which is counted in strides. */
export interface Gait {
  readonly request: GaitRequest;
  readonly instance: ClipInstance;
  /** Model space. For a turn, `x` is its radians per second, and `z` is 0. */
  readonly x: number;
  readonly z: number;
  /** The length of `x` and `z`. */
  readonly speed: number;
  /** The mean yaw of a humanoid's hips, up to an angle that is the same in all clips. 0 for any other body. */
  readonly hipsYaw: number;
  /** Strides per second at that speed. */
  readonly frequency: number;
  /** Strides in the clip. */
  readonly cycles: number;
  /** The phase at which the clip starts. */
  readonly offset: number;
  /** In order. */
  readonly keys: readonly GaitKey[];
}

/** By foot: the middle of its stances, in strides. Undefined for a foot that takes no step. */
type MidStances = readonly (number | undefined)[];

const TAU = 2 * Math.PI;

/** The clip without its travel and its turn. Throws if it has neither, and no number is given in their place. */
export function gaitInPlace(clip: Clip, request: GaitRequest): Clip {
  const { path, isTurn, feet, twist } = request;
  const { x, z } = motionOf(clip, request);
  if (clip.duration > 0 && (x !== 0 || z !== 0)) {
    const inPlace = measureGait(clip, feet).clip;
    return twist === undefined ? inPlace : twistClip(inPlace, twist);
  }
  const [verb, option] = isTurn ? ['turn', 'yawRate: 1.5'] : ['move', 'velocity: [0, 0, 1.4]'];
  const isGiven = (isTurn ? request.yawRate : request.velocity) !== undefined;
  const evidence = isTurn
    ? 'neither its body nor its planted feet go round'
    : 'its body and its feet stay in place';
  let reason = `${evidence}. Choose another clip, or give { clip, ${option} }`;
  if (isGiven) reason = `its ${isTurn ? 'yawRate' : 'velocity over the ground'} is given as 0`;
  if (clip.duration === 0) reason = 'it is a single pose';
  throw new PhalanxError('invalid-argument', `${path}: clip "${request.clip}" does not ${verb}: ${reason}.`);
}

function motionOf(
  clip: Clip,
  { isTurn, velocity, yawRate, feet, twist = 0 }: GaitRequest,
): { x: number; z: number } {
  if (isTurn) return { x: yawRate ?? measureGait(clip, feet).yawRate, z: 0 };
  const [x, z] = velocity ? [velocity[0], velocity[2]] : measureGait(clip, feet).velocity;
  return { x: x * Math.cos(twist) + z * Math.sin(twist), z: z * Math.cos(twist) - x * Math.sin(twist) };
}

function hipsYawOf(source: Clip, { feet, twist = 0 }: GaitRequest): number {
  const { clip } = measureGait(source, feet);
  const { humanoid } = clip.skeleton;
  if (humanoid.size === 0) return 0;
  const [left, right] = ['LeftUpperLeg', 'RightUpperLeg'].map((bone) => tracePath(clip, humanoid.get(bone)!));
  const across = (axis: 'x' | 'z'): number => left.reduce((sum, at, i) => sum + at[axis] - right[i][axis], 0);
  return Math.atan2(across('x'), across('z')) + twist;
}

/** The mean of some phases, each from 0 to 1 round a circle. */
function circularMean(phases: readonly number[]): number | undefined {
  const sum = (part: (angle: number) => number): number =>
    phases.reduce((total, phase) => total + part(phase * TAU), 0);
  return phases.length > 0 ? Math.atan2(sum(Math.sin), sum(Math.cos)) / TAU : undefined;
}

function midStancesOf(clip: Clip, feet: readonly number[]): MidStances {
  const { contacts, cycles } = measureGait(clip, feet);
  return contacts.map((stances) =>
    circularMean(
      stances
        .filter(({ start, end }) => end - start < clip.duration)
        .map(({ start, end }) => ((start + end) / 2 / clip.duration) * cycles),
    ),
  );
}

/** @param footsteps Default: only if the clip has no events of its own. */
function keysOf(
  { name, sources, eventKeys, eventPhases }: ClipInstance,
  { feet }: GaitRequest,
  offset: number,
  footsteps: boolean | undefined,
): GaitKey[] {
  const { clip } = sources!;
  const { contacts, cycles } = measureGait(clip, feet);
  const keys = eventKeys
    .map((kind, i) => ({ phase: eventPhases[i], kind }))
    .filter(({ kind }) => kind.type === 'event');
  if (footsteps ?? keys.length === 0) {
    contacts.forEach((stances, foot) => {
      const kind = eventKind('event', 'footstep', name, { foot: clip.skeleton.names[feet[foot]] });
      for (const { start, end } of stances)
        if (end - start < clip.duration) keys.push({ phase: start / clip.duration, kind });
    });
  }
  const wrap = (phase: number): number => phase - Math.floor(phase / cycles) * cycles;
  return keys
    .map(({ phase, kind }) => ({ phase: wrap(phase * cycles + offset), kind }))
    .sort((a, b) => a.phase - b.phase);
}

/**
 * Measures the gaits, and lines them up so that each foot is in the middle of its stance at the same phase in all. Phase 0
 * is the middle of a stance, where a stride is most like standing.
 */
export function measureGaits(
  requests: readonly GaitRequest[],
  instances: readonly ClipInstance[],
  footsteps: boolean | undefined,
): Gait[] {
  let reference: MidStances | undefined;
  return requests.map((request, index) => {
    const instance = instances[index];
    const { clip } = instance.sources!;
    const { cycles } = measureGait(clip, request.feet);
    const middles = midStancesOf(clip, request.feet);
    const first = middles.find((middle) => middle !== undefined);
    if (first !== undefined)
      reference ??= middles.map((middle) => (middle === undefined ? middle : middle - first));
    const shifts = middles.flatMap((middle, foot) => {
      const wanted = reference?.[foot];
      return middle === undefined || wanted === undefined ? [] : [wanted - middle];
    });
    const offset = circularMean(shifts) ?? 0;
    const { x, z } = motionOf(clip, request);
    const keys = keysOf(instance, request, offset, footsteps);
    const frequency = cycles / clip.duration;
    const hipsYaw = hipsYawOf(clip, request);
    return { request, instance, x, z, speed: Math.hypot(x, z), hipsYaw, frequency, cycles, offset, keys };
  });
}
