import { invalidArgument } from '../common/check.js';
import { Crowd } from './crowd.js';
import { readPickQuery, type PickInput } from './pick-query.js';
import type { PickHit } from './picking.js';

export interface CrowdPickHit extends PickHit {
  crowd: Crowd;
}

/**
 * `crowd.pick` for several crowds: the nearest hit, and its crowd. A crowd that is destroyed while this waits for the GPU
 * is passed over.
 */
export async function pickAmong(
  crowds: readonly Crowd[],
  query: PickInput,
): Promise<CrowdPickHit | undefined> {
  if (!Array.isArray(crowds) || !crowds.every((crowd) => crowd instanceof Crowd && !crowd.poser.isDestroyed))
    throw invalidArgument('pickAmong', 'crowds', 'a list of crowds, none destroyed', crowds);
  const checked = readPickQuery(query);
  const searched: Crowd[] = [...crowds];
  const results = await Promise.allSettled(searched.map((crowd) => crowd.pick(checked)));
  let best: CrowdPickHit | undefined;
  results.forEach((result, index) => {
    const crowd = searched[index];
    if (crowd.poser.isDestroyed) return;
    if (result.status === 'rejected') throw result.reason;
    const hit = result.value;
    if (hit && hit.distance < (best?.distance ?? Infinity) && crowd.has(hit.id)) best = { ...hit, crowd };
  });
  return best;
}
