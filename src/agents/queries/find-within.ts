import { checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import type { Crowd } from '../../crowd/crowd.js';
import { searchAttached } from './attached.js';
import { PositionIndex } from './position-index.js';
import { toVolume, type Region, type Volume } from './regions.js';

export interface FindOptions {
  /**
   * A character counts as an upright line of this length, from its position up, and is found if any of that line is
   * within the region. Give the characters' height to select them by any part of the body. Default 0.
   */
  height?: number;
}

/**
 * The ids of a crowd's characters that are within a sphere, a box or a rectangle of the screen, in the order of
 * `crowd.ids()`. It answers at once, from the positions that `crowd.position` gives. An attached character counts at its
 * place in the world. A rectangle of the screen leaves out hidden characters.
 *
 * @example
 * const caught = findWithin(crowd, { center: blast.position, radius: 6 });
 * const selected = findWithin(crowd, { viewProjection, from, to, size }, { height: 1.8 });
 */
export function findWithin(crowd: Crowd, region: Region, options: FindOptions = {}): Uint32Array {
  if (!crowd?.controller) throw invalidArgument('findWithin', 'the first argument', 'a crowd', crowd);
  checkOptions('findWithin', options, ['height']);
  return searchCrowd(crowd, checkRegion(region, options));
}

export function checkRegion(region: Region, { height = 0 }: FindOptions): Volume {
  return toVolume('findWithin', region, checkNumber('findWithin', 'height', height, 0));
}

/** Returns ids, in a new array. */
export function searchCrowd(crowd: Crowd, volume: Volume, accepts?: (slot: number) => boolean): Uint32Array {
  const { controller, attachments } = crowd;
  controller.checkLive('findWithin');
  let slots = attachments.hasParents
    ? searchAttached(crowd, volume)
    : PositionIndex.of(controller).search(volume);
  if (volume.skipsHidden && attachments.hiddenCount > 0)
    slots = slots.filter((slot) => !attachments.isHidden(slot));
  if (accepts) slots = slots.filter(accepts);
  const { idBySlot } = controller.ids;
  const ids = new Uint32Array(slots.length);
  for (let i = 0; i < ids.length; i++) ids[i] = idBySlot[slots[i]];
  return ids;
}
