import type { CrowdDrawing, Material } from '../../index.js';
import type { ShadingImages } from './shading-images.js';
import { shadingOf, type Shading } from './shading.js';

/** The shading of each material that has one, with its images decoded. */
export async function loadShadings(
  materials: Iterable<Material>,
  drawing: CrowdDrawing,
  images: ShadingImages,
  flipsV?: (material: Material) => boolean,
): Promise<Map<Material, Shading>> {
  const shadings = new Map<Material, Shading>();
  for (const material of materials) {
    const shading = shadingOf(material, drawing, flipsV?.(material));
    if (shading) shadings.set(material, shading);
  }
  await Promise.all(
    [...shadings].map(([material, shading]) => images.decode(material, shading, drawing.device)),
  );
  return shadings;
}
