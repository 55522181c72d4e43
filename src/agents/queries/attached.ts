// Searches a crowd whose characters may be attached to the joints of others.
import { cached } from '../../common/cached.js';
import type { Attachments } from '../../crowd/attachments.js';
import type { Crowd } from '../../crowd/crowd.js';
import { characterToWorld } from '../../crowd/world-space.js';
import type { Volume } from './regions.js';

/**
 * The slots of the characters within a volume, in rising order. Posing a joint on the CPU is slow, so the culling sphere
 * of each character's root ancestor decides, unless the volume's surface passes through it.
 */
export function searchAttached({ attachments, engine }: Crowd, volume: Volume): Uint32Array {
  // The spheres grow to hold new attachments and clips when those are uploaded.
  engine.frameLoop.upload();
  const radii = new Map<Attachments, number>();
  return attachments.controller.ids.liveSlots().filter((slot) => {
    let root = attachments;
    let rootSlot = slot;
    let isHidden = root.isHidden(slot);
    for (let socket = root.socketOf(slot); socket; socket = root.socketOf(rootSlot)) {
      root = socket.parent;
      rootSlot = socket.slot;
      isHidden ||= root.isHidden(rootSlot);
    }
    if (isHidden && volume.skipsHidden) return false;

    const row = root.controller.transformCommands.rowAt(rootSlot);
    if (root === attachments) return volume.holds(row[0], row[1], row[2], 0);
    const { gpu } = root;
    if (gpu?.isUploaded) {
      const radius = cached(radii, root, () => gpu.boundsRadius) * Math.abs(row[3]);
      if (!volume.holds(row[0], row[1], row[2], radius)) return false;
      if (volume.holds(row[0], row[1], row[2], -radius)) return true;
    }
    const toWorld = characterToWorld(attachments, slot, false);
    return volume.holds(toWorld[12], toWorld[13], toWorld[14], 0);
  });
}
