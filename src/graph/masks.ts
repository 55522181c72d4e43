import type { Skeleton } from '../assets/skeleton.js';
import type { Mask, MaskEntry } from './graph.js';
import { graphError, inGraph } from './graph-error.js';

function weighted(entries: readonly MaskEntry[] = []): (readonly [string, number])[] {
  return entries.map((entry) => (typeof entry === 'string' ? [entry, 1] : entry));
}

/** A weight per joint, then per morph. */
export function resolveMask(path: string, mask: Mask, skeleton: Skeleton): Float32Array {
  const { jointCount, parents } = skeleton;
  const weights = new Float32Array(jointCount + skeleton.morphs.length);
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
  });
  if (!weights.some((weight) => weight > 0))
    throw graphError(path, 'the mask is empty, so its layer would never show. Name a joint or a morph.');
  return weights;
}
