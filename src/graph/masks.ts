import type { Skeleton } from '../assets/skeleton.js';
import type { Mask, MaskEntry } from './graph.js';
import { graphError, inGraph, unknownInGraph } from './graph-error.js';

/** A crowd's curves, which count on from its morphs. */
export interface MaskedCurves {
  /** Has a morph for each of the character's, and then for each slot. */
  readonly skeleton: Skeleton;
  readonly slots: ReadonlyMap<string, number>;
}

function weighted(entries: readonly MaskEntry[] = []): (readonly [string, number])[] {
  return entries.map((entry) => (typeof entry === 'string' ? [entry, 1] : entry));
}

/** A weight per joint, then per morph or curve. */
export function resolveMask(
  path: string,
  mask: Mask,
  skeleton: Skeleton,
  curves?: MaskedCurves,
): Float32Array {
  const { jointCount, parents } = skeleton;
  const weights = new Float32Array(jointCount + (curves?.skeleton ?? skeleton).morphs.length);
  const curveSlots = curves?.slots ?? new Map<string, number>();
  const byJoint = (field: 'subtrees' | 'joints'): Map<number, number> =>
    new Map(
      weighted(mask[field]).map(([name, weight], i) => [
        inGraph(() => skeleton.joint(name, `${path}.${field}[${i}]`)),
        weight,
      ]),
    );
  const subtrees = byJoint('subtrees');
  for (let joint = 0; joint < jointCount; joint++)
    weights[joint] = subtrees.get(joint) ?? (parents[joint] < 0 ? 0 : weights[parents[joint]]);
  for (const [joint, weight] of byJoint('joints')) weights[joint] = weight;
  weighted(mask.morphs).forEach(([name, weight], i) => {
    for (const { morph } of inGraph(() => skeleton.morph(name, `${path}.morphs[${i}]`)))
      weights[jointCount + morph] = weight;
    const slot = curveSlots.get(name);
    if (slot !== undefined && skeleton.expressions.has(name)) weights[jointCount + slot] = weight;
  });
  weighted(mask.curves).forEach(([name, weight], i) => {
    const slot = curveSlots.get(name);
    if (slot === undefined)
      throw unknownInGraph(`${path}.curves[${i}]`, 'curve', name, [...curveSlots.keys()]);
    weights[jointCount + slot] = weight;
  });
  if (!weights.some((weight) => weight > 0))
    throw graphError(
      path,
      'the mask is empty, so its layer would never show. Name a joint, a morph or a curve.',
    );
  return weights;
}
