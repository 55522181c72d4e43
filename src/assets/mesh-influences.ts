// In: any number of joints and weights per vertex. Out: those that a Mesh holds: four per vertex, and up to four more.
import type { ExtraInfluences } from './mesh.js';

/** One attribute pair: `width` joints and weights per vertex. */
export interface InfluenceSet {
  readonly joints: ArrayLike<number>;
  readonly weights: ArrayLike<number>;
  readonly width: number;
}

export interface Influences {
  readonly joints: Uint16Array;
  readonly weights: Float32Array;
  extraInfluences?: ExtraInfluences;
  /** Vertices that had more than four. */
  trimmed: number;
  /** Vertices with no usable weight. They are bound to their first joint. */
  unweighted: number;
  /** Weights left out because they were negative or their joint is not in the skin. */
  invalid: number;
}

/** Skins index their joints with 16 bits. */
export const MAX_SKIN_JOINTS = 0x10000;

function emptyExtraInfluences(vertexCount: number): ExtraInfluences {
  return { joints: new Uint16Array(vertexCount * 4), weights: new Float32Array(vertexCount * 4) };
}

export function emptyInfluences(vertexCount: number): Influences {
  return { ...emptyExtraInfluences(vertexCount), trimmed: 0, unweighted: 0, invalid: 0 };
}

/** Binds every vertex to the skin's first joint alone. */
export function rigidInfluences(vertexCount: number): Influences {
  const influences = emptyInfluences(vertexCount);
  for (let at = 0; at < vertexCount * 4; at += 4) influences.weights[at] = 1;
  return influences;
}

/** For vertices `start` to `end`, writes the heaviest joints, heaviest first. The first four weights sum to 1. */
export function keepHeaviest(
  sets: readonly InfluenceSet[],
  jointCount: number,
  out: Influences,
  start: number,
  end: number,
): void {
  const capacity = sets.reduce((sum, set) => sum + set.width, 0);
  const joints = new Uint32Array(capacity);
  const weights = new Float64Array(capacity);
  for (let vertex = start; vertex < end; vertex++) {
    let count = 0;
    for (const set of sets) {
      for (let at = vertex * set.width; at < (vertex + 1) * set.width; at++) {
        const joint = set.joints[at];
        const weight = set.weights[at];
        if (weight === 0) continue;
        if (weight > 0 && joint >= 0 && joint < jointCount)
          count = insert(joints, weights, count, joint, weight);
        else out.invalid++;
      }
    }
    if (count === 0) {
      const first = sets[0].joints[vertex * sets[0].width];
      count = insert(joints, weights, 0, first >= 0 && first < jointCount ? first : 0, 1);
      out.unweighted++;
    } else if (count > 4) {
      writeExtra(joints, weights.subarray(0, Math.min(count, 8)), out, vertex);
      count = 4;
      out.trimmed++;
    }
    let total = 0;
    for (let i = 0; i < count; i++) total += weights[i];
    for (let i = 0; i < 4; i++) {
      out.joints[vertex * 4 + i] = joints[i < count ? i : 0];
      out.weights[vertex * 4 + i] = i < count ? weights[i] / total : 0;
    }
  }
}

function writeExtra(joints: Uint32Array, weights: Float64Array, out: Influences, vertex: number): void {
  const extra = (out.extraInfluences ??= emptyExtraInfluences(out.joints.length / 4));
  const total = weights.reduce((sum, weight) => sum + weight);
  for (let i = 4; i < weights.length; i++) {
    extra.joints[vertex * 4 + i - 4] = joints[i];
    extra.weights[vertex * 4 + i - 4] = weights[i] / total;
  }
}

/** The warning of a file reader. */
export function describeTrimmed(label: string, count: number): string {
  return `In ${label}, ${count} vertices have more than four joints. The heaviest four are used, or eight with a renderer's skinning option.`;
}

/** Adds to a list sorted by falling weight, in which a joint appears once. Returns its new length. */
function insert(
  joints: Uint32Array,
  weights: Float64Array,
  count: number,
  joint: number,
  weight: number,
): number {
  let index = 0;
  while (index < count && joints[index] !== joint) index++;
  const isNew = index === count;
  const sum = isNew ? weight : weights[index] + weight;
  for (; index > 0 && weights[index - 1] < sum; index--) {
    joints[index] = joints[index - 1];
    weights[index] = weights[index - 1];
  }
  joints[index] = joint;
  weights[index] = sum;
  return isNew ? count + 1 : count;
}
