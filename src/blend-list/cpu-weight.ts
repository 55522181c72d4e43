// In: a character's blend list. Out: one morph weight or curve, as `blendVector` in shaders/pose/blend.wgsl blends it.
import type { Skeleton } from '../assets/skeleton.js';
import { clipTime, isSample, maskedWeight, readEntries, sampleValue } from './cpu-pose.js';
import type { PoseSource } from './pose-source.js';

/** One of the skeleton's morph weights, now, before overrides and modifiers. */
export function evaluateWeight(source: PoseSource, skeleton: Skeleton, slot: number, morph: number): number {
  const entries = readEntries(source, slot);
  const rest = skeleton.rest.morphs[morph];
  let base = 0;
  let baseWeight = 0;
  let added = 0;
  for (const sample of entries.filter(isSample)) {
    const weight = maskedWeight(source, entries, sample, skeleton.jointCount + morph);
    const offset = (sampleValue(source, skeleton, sample, 'morph', morph, clipTime)[0] - rest) * weight;
    if (sample.layer > 0) {
      added += offset;
    } else {
      base += offset;
      baseWeight += weight;
    }
  }
  return rest + (baseWeight > 0 ? base / baseWeight : 0) + added;
}
