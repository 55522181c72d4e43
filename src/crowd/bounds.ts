// Boxes around characters: at once from the culling spheres, or exactly from a readback of the vertices.
import { invalidArgument } from '../common/check.js';
import { forEachSphere } from './bounding-spheres.js';
import type { Ids } from '../common/ids.js';
import { Crowd } from './crowd.js';

/** A box along the world's axes. */
export interface Bounds {
  min: [number, number, number];
  max: [number, number, number];
}

class Box {
  bounds: Bounds | undefined = undefined;

  addSphere(x: number, y: number, z: number, radius: number): void {
    const { min, max } = (this.bounds ??= { min: [x, y, z], max: [x, y, z] });
    for (let axis = 0; axis < 3; axis++) {
      const centre = axis === 0 ? x : axis === 1 ? y : z;
      min[axis] = Math.min(min[axis], centre - radius);
      max[axis] = Math.max(max[axis], centre + radius);
    }
  }
}

function checkCrowd(operation: string, crowd: Crowd): Crowd {
  if (!(crowd instanceof Crowd))
    throw invalidArgument(operation, 'the crowd', 'the awaited result of createCrowd', crowd);
  crowd.controller.checkLive(operation);
  return crowd;
}

/**
 * A box that holds some characters, or by default all, in any pose and with their props. It is loose: for a human, about
 * twice as wide as the body is tall. Undefined if none of them is shown.
 */
export function boundsOf(crowd: Crowd, ids?: Ids): Bounds | undefined {
  const { poser, attachments } = checkCrowd('boundsOf', crowd);
  const slots = ids === undefined ? ids : crowd.slotList(ids, 'boundsOf');
  // The radius depends on the clips that the GPU has.
  if (poser.gpu) poser.prepareToRead('boundsOf');
  const box = new Box();
  forEachSphere(attachments, undefined, (_, x, y, z, radius) => box.addSphere(x, y, z, radius), slots);
  return box.bounds;
}

/** The smallest box around the shown parts of a few characters in the last pose, after modifiers. It takes a readback for each. */
export async function readBounds(crowd: Crowd, ids: Ids): Promise<Bounds | undefined> {
  const { poser, attachments, appearance } = checkCrowd('readBounds', crowd);
  const slots = crowd.slotList(ids, 'readBounds');
  poser.liveGpu('readBounds');
  const { meshes } = poser.data.shape;
  const box = new Box();
  const addCharacter = async (slot: number): Promise<void> => {
    const isShown = meshes.map(({ name }) => appearance.isPartVisible(slot, name));
    const vertices = await crowd.readVertices(crowd.controller.idOf(slot));
    let end = 0;
    meshes.forEach(({ positions }, mesh) => {
      end += positions.length;
      for (let at = end - positions.length; isShown[mesh] && at < end; at += 3)
        box.addSphere(vertices[at], vertices[at + 1], vertices[at + 2], 0);
    });
  };
  await Promise.all([...slots].filter((slot) => attachments.shownRootOf(slot)).map(addCharacter));
  return box.bounds;
}
