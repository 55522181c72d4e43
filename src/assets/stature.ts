import { modelMatrices } from './pose.js';
import type { Skeleton } from './skeleton.js';

/** A skeleton's dimensions at rest, in model space. Thresholds for motion are relative to them. */
export interface Stature {
  /** A 4x4 per joint. */
  readonly matrices: Float64Array;
  /** The longest side of the box around the joints; 1 if they all coincide. */
  readonly size: number;
  /** The height of the lowest joint, or of the origin if that is lower. */
  readonly floor: number;
}

const statures = new WeakMap<Skeleton, Stature>();

export function statureOf(skeleton: Skeleton): Stature {
  let stature = statures.get(skeleton);
  if (!stature) {
    const matrices = modelMatrices(skeleton.parents, skeleton.rest);
    const axes = [12, 13, 14].map((word) => skeleton.names.map((_, joint) => matrices[joint * 16 + word]));
    const size = Math.max(...axes.map((values) => Math.max(...values) - Math.min(...values))) || 1;
    stature = { matrices, size, floor: Math.min(0, ...axes[1]) };
    statures.set(skeleton, stature);
  }
  return stature;
}
