// Boxes around characters: at once from the culling spheres, or exactly from a readback of the vertices.
import { forEachSphere } from './bounding-spheres.js';
import type { Appearance } from './appearance.js';
import type { Crowd } from './crowd.js';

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

/** @param slots Default: all. */
export function sphereBounds({ poser, attachments }: Crowd, slots?: Uint32Array): Bounds | undefined {
  // The radius depends on the clips that the GPU has.
  if (poser.gpu) poser.prepareToRead('bounds');
  const box = new Box();
  forEachSphere(attachments, undefined, (_, x, y, z, radius) => box.addSphere(x, y, z, radius), slots);
  return box.bounds;
}

export async function vertexBounds(
  { poser, attachments }: Crowd,
  appearance: Appearance,
  slots: Uint32Array,
): Promise<Bounds | undefined> {
  const reader = poser.prepareToRead('readBounds');
  const { meshes } = poser.data.shape;
  const box = new Box();
  const addCharacter = async (slot: number): Promise<void> => {
    const isShown = meshes.map(({ name }) => appearance.isPartVisible(slot, name));
    const vertices = await reader.vertices(slot);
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
