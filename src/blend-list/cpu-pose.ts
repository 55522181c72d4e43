// In: a character's blend list. Out: one joint's matrix, for gameplay that must know it at once.
// This follows shaders/pose/samples.wgsl and blend.wgsl, but samples the clips and not their packed tables.
import { POSE_FIELD, TRACK_WIDTH, type Clip, type Track } from '../assets/clip.js';
import { keyBefore, sampleTrack } from '../assets/sample-clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { segmentsOf } from '../bake/clips/clip-segments.js';
import { cached } from '../common/cached.js';
import { mat4d, quatd, vec3d, vec4d } from '../common/math/index.js';
import { blendSide } from './blend-side.js';
import { entryWeight } from './entry-weight.js';
import {
  ALIVE,
  BLEND_ENTRY,
  BLEND_LIST,
  clockStamp,
  decodeEntry,
  DRIVERS,
  ENTRY_KIND,
  entryShare,
  isInside,
  loopTime,
  maskIndex,
  NO_MASK,
  secondsBetween,
} from './layout.js';
import type { PoseSource } from './pose-source.js';

type JointPath = 'translation' | 'rotation' | 'scale';

/** A blend entry as of now. */
interface Entry extends ReturnType<typeof decodeEntry> {
  readonly time: number;
  readonly weight: number;
  /** 0 to 1 along the clip. Undefined outside a fade. */
  readonly anchor: number | undefined;
}

/** A sample must weigh more than this to count. */
export const MIN_WEIGHT = 1e-7;

const tracksByClip = new WeakMap<Clip, Map<string, Track>>();

/** One joint's column-major 4x4 in model space, now, before modifiers. */
export function evaluateJoint(
  source: PoseSource,
  skeleton: Skeleton,
  slot: number,
  joint: number,
): Float64Array {
  const entries = readEntries(source, slot);
  const isFading = entries.some(({ anchor }) => anchor !== undefined);
  const byWeight = (a: Entry, b: Entry): number =>
    Math.abs(b.weight) - Math.abs(a.weight) || a.mask - b.mask || a.kind - b.kind || a.id - b.id;
  const samples = entries
    .filter(
      ({ kind, layer, weight }) =>
        kind !== ENTRY_KIND.mask && (layer > 0 ? Math.abs(weight) : weight) > MIN_WEIGHT,
    )
    .sort((a, b) => a.layer - b.layer || (isFading ? 0 : byWeight(a, b)));
  const layers = [...new Set(samples.map(({ layer }) => layer))].map((layer) =>
    samples.filter((sample) => sample.layer === layer),
  );
  const model = mat4d.identity();
  for (let at = joint; at >= 0; at = skeleton.parents[at])
    mat4d.multiply(localMatrix(source, skeleton, entries, layers, at, isFading), model, model);
  return model;
}

/** @param layers The samples of each layer, heaviest first, or in a fade oldest first. */
function localMatrix(
  source: PoseSource,
  skeleton: Skeleton,
  entries: readonly Entry[],
  layers: readonly Entry[][],
  joint: number,
  isFading: boolean,
): Float64Array {
  const rest = (path: JointPath): Float64Array => restValue(skeleton, path, joint);
  const local = { translation: rest('translation'), rotation: rest('rotation'), scale: rest('scale') };
  for (const samples of layers) {
    const weights = samples.map((sample) => maskedWeight(source, entries, sample, joint));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    if (Math.abs(total) < 1e-9) continue;
    const shares = weights.map((weight) => weight / total);
    const amount = samples[0].layer === 0 ? 1 : total;
    const values = (path: JointPath): Float64Array[] =>
      samples.map((sample) => sampleValue(source, skeleton, sample, path, joint, clipTime));
    for (const path of ['translation', 'scale'] as const)
      values(path).forEach((value, i) =>
        vec3d.addScaled(local[path], vec3d.subtract(value, rest(path)), shares[i] * amount, local[path]),
      );
    const rotations = values('rotation').map((now, i) => ({
      now,
      atAnchor: sampleValue(source, skeleton, samples[i], 'rotation', joint, anchorTime),
    }));
    const leader = rotations[weights.findIndex((weight) => weight !== 0)];
    const signed = rotations.map((rotation) =>
      rotation.now.map((value) => value * blendSide(leader, rotation, rest('rotation'), isFading)),
    );
    const offset = quatd.multiply(quatd.conjugate(rest('rotation')), meanRotation(signed, shares));
    quatd.multiply(local.rotation, power(offset, amount), local.rotation);
  }
  const matrix = mat4d.scale(mat4d.fromQuat(local.rotation), local.scale);
  matrix.set(local.translation, 12);
  return matrix;
}

function readEntries({ blendLists, time }: PoseSource, slot: number): Entry[] {
  const { u32, f32 } = blendLists;
  const row = slot * blendLists.stride;
  const elapsed = secondsBetween(u32[row + BLEND_LIST.stamp], clockStamp(time));
  const length = u32[row + BLEND_LIST.count] & (ALIVE - 1);
  return Array.from({ length }, (_, index) => {
    const at = row + BLEND_LIST.words + index * BLEND_ENTRY.words;
    const drivers = u32[at + BLEND_ENTRY.drivers];
    return {
      ...decodeEntry(u32[at + BLEND_ENTRY.code]),
      time: f32[at + BLEND_ENTRY.time] + f32[at + BLEND_ENTRY.rate] * elapsed,
      weight: entryWeight(blendLists, row, index, elapsed) * entryShare(drivers),
      anchor:
        drivers & DRIVERS.isAnchored ? (drivers >>> DRIVERS.withheldShift) / DRIVERS.lastAnchor : undefined,
    };
  });
}

function maskedWeight(
  { masks }: PoseSource,
  entries: readonly Entry[],
  sample: Entry,
  joint: number,
): number {
  let { weight } = sample;
  for (let side = sample.mask; side !== NO_MASK; side = entries[maskIndex(side)].mask) {
    const { id, weight: amount } = entries[maskIndex(side)];
    const inside = Math.min(Math.max(amount, 0), 1) * masks[id][joint];
    weight *= isInside(side) ? inside : 1 - inside;
  }
  return weight;
}

function restValue({ rest }: Skeleton, path: JointPath, joint: number): Float64Array {
  const width = TRACK_WIDTH[path];
  return Float64Array.from(rest[POSE_FIELD[path]].subarray(joint * width, (joint + 1) * width));
}

function clipTime({ time, kind }: Entry, clip: Clip): number {
  return loopTime(time, clip.duration, kind);
}

/** As on the GPU, the anchor stays within the segment that is being sampled. */
function anchorTime(entry: Entry, clip: Clip): number {
  const { borders } = segmentsOf('jointMatrix', clip);
  const segment = Math.max(Math.min(keyBefore(borders, clipTime(entry, clip)), borders.length - 2), 0);
  const anchor = (entry.anchor ?? 0) * clip.duration;
  return Math.max(Math.min(anchor, borders[segment + 1] ?? 0), borders[segment]);
}

function sampleValue(
  { clips }: PoseSource,
  skeleton: Skeleton,
  entry: Entry,
  path: JointPath,
  joint: number,
  timeOf: typeof clipTime,
): Float64Array {
  const value = restValue(skeleton, path, joint);
  const clip = clips.clips[entry.id];
  if (!clip) return value;
  const tracks = cached(
    tracksByClip,
    clip,
    () => new Map(clip.tracks.map((track) => [track.path + track.target, track])),
  );
  const track = tracks.get(path + joint);
  if (track) sampleTrack(track, timeOf(entry, clip), value);
  return value;
}

/** A share of a rotation, taken the shorter way round. */
function power(q: Float64Array, exponent: number): Float64Array {
  const sine = vec3d.length(q);
  if (sine === 0) return quatd.identity();
  const angle = 2 * Math.atan2(sine, Math.abs(q[3])) * (q[3] < 0 ? -1 : 1);
  return quatd.fromAxisAngle(vec3d.scale(q, 1 / sine), angle * exponent);
}

/**
 * The shader's mean on the sphere: a normalised sum, corrected by the second moments. An exact mean would differ from
 * what is drawn where the rotations lie far apart.
 *
 * @param weights Sum to 1.
 */
function meanRotation(rotations: readonly Float64Array[], weights: readonly number[]): Float64Array {
  const sum = vec4d.create();
  rotations.forEach((q, i) => vec4d.addScaled(sum, q, weights[i], sum));
  const size = Math.sqrt(vec4d.dot(sum, sum));
  const correction = 1 / 3 + 0.25 * (1 - size);
  const mean = vec4d.addScaled(sum, sum, correction);
  rotations.forEach((q, i) =>
    vec4d.addScaled(mean, q, (-correction * weights[i] * vec4d.dot(q, sum)) / size, mean),
  );
  return vec4d.normalize(mean, mean);
}
