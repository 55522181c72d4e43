import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import * as fixtures from '../adapter-support/outfits.js';
import { shootBeforeAndAfterSharing } from '../far/fixtures.js';
import { changedPixels } from './pixels.js';
import { litScene, useStage } from './stage.js';

const { countShadedTriangles, onlyWorn, OUTFITS, PLACES, spawnDressed, wornTriangles } = fixtures;
const stage = useStage();

test('outfits shade only what is worn, and have the pixels and shadows of characters made of those meshes', async () => {
  const view = litScene();
  const character = fixtures.wardrobeCharacter();
  const material = new THREE.MeshLambertNodeMaterial({ color: 0xff8040 });
  const { crowd, object } = await stage.show(character, { material });
  spawnDressed(crowd);
  const own = new THREE.Group();
  for (const [at, outfit] of OUTFITS.entries()) {
    const plain = await stage.show(onlyWorn(character, outfit), { material });
    plain.crowd.spawn({ position: PLACES[at] });
    own.add(plain.object);
  }
  await stage.expectMatch('outfits', view, { own, object }, 1000, 1);

  view.scene.add(object);
  // Once for the camera and once for the shadow.
  expect(await countShadedTriangles(stage.device, () => stage.shoot(view))).toBe(
    2 * wornTriangles(character),
  );
});

test('characters that share poses have the same outfits, pixels and shadows', async () => {
  const view = litScene();
  const material = new THREE.MeshLambertNodeMaterial({ color: 0xff8040 });
  const { crowd, object } = await stage.show(fixtures.wardrobeCharacter(), { material });
  spawnDressed(crowd);
  view.scene.add(object);
  expect(changedPixels(...(await shootBeforeAndAfterSharing(crowd, () => stage.shoot(view))))).toBe(0);
});
