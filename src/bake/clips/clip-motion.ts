import { includeExtents, type JointExtents } from '../rig/joint-extents.js';

/** Which channels some clip tables move, and how far. The rig's layout and the culling bounds depend on this. */
export interface ClipMotion {
  /** Per entry, a bit for each `CHANNEL` that leaves the rest pose. */
  readonly channels: Uint8Array;
  readonly extents: JointExtents;
}

export function copyMotion({ channels, extents: { offset, travel, scale } }: ClipMotion): ClipMotion {
  return {
    channels: channels.slice(),
    extents: { offset: offset.slice(), travel: travel.slice(), scale: scale.slice() },
  };
}

/** Widens `motion` to hold `other` too. Returns whether that changed it. */
export function includeMotion(motion: ClipMotion, other: ClipMotion): boolean {
  let hasGrown = includeExtents(motion.extents, other.extents);
  for (let entry = 0; entry < motion.channels.length; entry++) {
    hasGrown ||= (other.channels[entry] & ~motion.channels[entry]) !== 0;
    motion.channels[entry] |= other.channels[entry];
  }
  return hasGrown;
}
