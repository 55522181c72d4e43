// Reads a blend list on the CPU, for the few joints that gameplay must know at once. It follows shaders/pose/blend.wgsl,
// but samples the clips themselves, and takes a blend's mean by iteration.
import { mat4d, quatd, vec3d, vec4d } from 'wgpu-matrix';
import { POSE_FIELD, TRACK_WIDTH, type Clip, type Track } from '../assets/clip.js';
import { sampleTrack } from '../assets/sample-clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import {
  ALIVE,
  decodeEntry,
  loopTime,
  NO_MASK,
  BLEND_LIST,
  secondsBetween,
  clockStamp,
  BLEND_ENTRY,
  ENTRY_KIND,
} from './layout.js';
import type { PoseSource } from './pose-source.js';

type JointPath = 'translation' | 'rotation' | 'scale';

interface Step extends ReturnType<typeof decodeEntry> {
  readonly time: number;
  readonly weight: number;
}

const tracksByClip = new WeakMap<Clip, Map<string, Track>>();

/** One joint's column-major 4x4 in model space, now, before modifiers. */
export function evaluateJoint(
  source: PoseSource,
  skeleton: Skeleton,
  slot: number,
  joint: number,
): Float64Array {
  const steps = readSteps(source, slot);
  const samples = steps
    .filter(({ kind }) => kind !== ENTRY_KIND.mask)
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const layers = [...new Set([0, ...samples.map(({ layer }) => layer)])].sort((a, b) => a - b);

  const model = mat4d.identity();
  for (let at = joint; at >= 0; at = skeleton.parents[at]) {
    const rest = {
      translation: restValue(skeleton, 'translation', at),
      rotation: restValue(skeleton, 'rotation', at),
      scale: restValue(skeleton, 'scale', at),
    };
    const [translation, rotation, scale] = [
      rest.translation.slice(),
      rest.rotation.slice(),
      rest.scale.slice(),
    ];
    for (const layer of layers) {
      const members = samples.filter((sample) => sample.layer === layer);
      const weights = members.map((sample) => gatedWeight(source, steps, sample, at));
      const total = weights.reduce((sum, weight) => sum + weight, 0);
      if (Math.abs(total) < 1e-9) continue;
      const values = (path: JointPath): Float64Array[] =>
        members.map((sample) => sampleValue(source, skeleton, sample, path, at));
      const amount = layer === 0 ? 1 : total;
      for (const [path, value] of [
        ['translation', translation],
        ['scale', scale],
      ] as const) {
        values(path).forEach((sampled, i) =>
          vec3d.addScaled(value, vec3d.sub(sampled, rest[path]), (weights[i] / total) * amount, value),
        );
      }
      const mean = meanRotation(
        values('rotation'),
        weights.map((weight) => weight / total),
      );
      quatd.multiply(rotation, exponential(vec3d.scale(logarithm(rest.rotation, mean), amount)), rotation);
    }
    const local = mat4d.scale(mat4d.fromQuat(rotation), scale);
    local.set(translation, 12);
    mat4d.multiply(local, model, model);
  }
  return model;
}

function readSteps({ blendLists, time }: PoseSource, slot: number): Step[] {
  const { u32, f32 } = blendLists;
  const row = slot * blendLists.stride;
  const elapsed = secondsBetween(u32[row + BLEND_LIST.stamp], clockStamp(time));
  return Array.from({ length: u32[row + BLEND_LIST.count] & (ALIVE - 1) }, (_, index) => {
    const at = row + BLEND_LIST.words + index * BLEND_ENTRY.words;
    const step = decodeEntry(u32[at + BLEND_ENTRY.code]);
    const weight = f32[at + BLEND_ENTRY.weight] + f32[at + BLEND_ENTRY.slope] * elapsed;
    const limited =
      step.kind === ENTRY_KIND.mask
        ? Math.min(Math.max(weight, 0), 1)
        : step.layer === 0
          ? Math.max(weight, 0)
          : weight;
    return {
      ...step,
      weight: limited,
      time: f32[at + BLEND_ENTRY.time] + f32[at + BLEND_ENTRY.rate] * elapsed,
    };
  });
}

function gatedWeight({ masks }: PoseSource, steps: readonly Step[], sample: Step, joint: number): number {
  let { weight, mask: side } = sample;
  while (side !== NO_MASK) {
    const gate = steps[(side >> 1) - 1];
    const inside = gate.weight * masks[gate.id][joint];
    weight *= side & 1 ? inside : 1 - inside;
    side = gate.mask;
  }
  return weight;
}

function restValue({ rest }: Skeleton, path: JointPath, joint: number): Float64Array {
  return Float64Array.from(
    rest[POSE_FIELD[path]].subarray(joint * TRACK_WIDTH[path], (joint + 1) * TRACK_WIDTH[path]),
  );
}

function sampleValue(
  { clips }: PoseSource,
  skeleton: Skeleton,
  { id, kind, time }: Step,
  path: JointPath,
  joint: number,
): Float64Array {
  const value = restValue(skeleton, path, joint);
  const clip = clips.clips[id];
  if (!clip) return value;
  if (!tracksByClip.has(clip))
    tracksByClip.set(clip, new Map(clip.tracks.map((track) => [track.path + track.target, track])));
  const track = tracksByClip.get(clip)?.get(path + joint);
  if (track) sampleTrack(track, loopTime(time, clip.duration, kind), value);
  return value;
}

/** The rotation vector of the shorter turn from `start` to `end`, in the space of `start`. */
function logarithm(start: Float64Array, end: Float64Array): Float64Array {
  const turn = quatd.multiply(quatd.conjugate(start), end);
  const angle = 2 * Math.atan2(vec3d.length(turn), Math.abs(turn[3]));
  return vec3d.scale(vec3d.normalize(vec3d.scale(turn, 1e6)), turn[3] < 0 ? -angle : angle);
}

function exponential(vector: Float64Array): Float64Array {
  return quatd.fromAxisAngle(vec3d.normalize(vec3d.scale(vector, 1e6)), vec3d.length(vector));
}

/** @param weights Sum to 1. */
function meanRotation(rotations: readonly Float64Array[], weights: readonly number[]): Float64Array {
  const mean = vec4d.create();
  rotations.forEach((q, i) =>
    vec4d.addScaled(mean, q, vec4d.dot(mean, q) < 0 ? -weights[i] : weights[i], mean),
  );
  vec4d.normalize(mean, mean);
  for (let round = 0; round < 2 && rotations.length > 1; round++) {
    const pull = vec3d.create();
    rotations.forEach((q, i) => vec3d.addScaled(pull, logarithm(mean, q), weights[i], pull));
    quatd.multiply(mean, exponential(pull), mean);
  }
  return mean;
}
