import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as fixtures from '../adapter-support/outfits.js';
import { shootBeforeAndAfterSharing } from '../far/fixtures.js';
import { changedPixels } from '../three/pixels.js';
import { standardMaterial, useStage } from './stage.js';

const { countShadedTriangles, onlyWorn, OUTFITS, PLACES, spawnDressed, wornTriangles } = fixtures;
const stage = useStage();

test('outfits shade only what is worn, and have the pixels and shadows of characters made of those meshes', async () => {
  const view = stage.litScene();
  const character = fixtures.wardrobeCharacter();
  const material = standardMaterial(view.scene, 0.9, 0.5, 0.2);
  const { crowd, mesh } = await stage.show(view, character, { material });
  spawnDressed(crowd);
  const own = new Mesh('own', view.scene);
  for (const [at, outfit] of OUTFITS.entries()) {
    const plain = await stage.show(view, onlyWorn(character, outfit), { material });
    plain.crowd.spawn({ position: PLACES[at] });
    plain.mesh.parent = own;
  }
  await stage.expectMatch('outfits', view, { own, mesh }, 500);

  const prepared = vi.spyOn(SubMesh.prototype, 'setIndirectDrawBuffer');
  onTestFinished(() => prepared.mockRestore());
  const shaded = await countShadedTriangles(stage.engine.device, () => stage.frame(view.scene));
  // Once for the camera and once for the shadow.
  expect(shaded).toBe(2 * wornTriangles(character));
  // Babylon.js prepares each of the two meshes once in each pass, however many draws it has.
  expect(prepared).toHaveBeenCalledTimes(4);

  // Babylon.js then records each draw into a bundle.
  const direct = stage.frame(view.scene);
  stage.babylon.compatibilityMode = false;
  onTestFinished(() => (stage.babylon.compatibilityMode = true));
  expect(changedPixels(await stage.shoot(view.scene), direct)).toBe(0);
});

test('characters that share poses have the same outfits, pixels and shadows', async () => {
  const view = stage.litScene();
  const material = standardMaterial(view.scene, 0.9, 0.5, 0.2);
  const { crowd } = await stage.show(view, fixtures.wardrobeCharacter(), { material });
  spawnDressed(crowd);
  expect(changedPixels(...(await shootBeforeAndAfterSharing(crowd, () => stage.shoot(view.scene))))).toBe(0);
});
