// three.js and Babylon.js draw corpses, beside one character that stands. The pictures are saved for a person to look at.
import { ragdoll } from 'phalanx-gpu';
import { createCrowdMesh } from 'phalanx-gpu/babylon';
import { describe, expect, test } from 'vitest';
import { standardMaterial, useStage as useBabylonStage } from '../babylon/stage.js';
import { saveScreenshot } from '../support/screenshot.js';
import { changedPixels } from '../three/pixels.js';
import { litScene, useStage as useThreeStage } from '../three/stage.js';
import { runUntilAsleep, sharedHumanoid } from './falling.js';

/** The body starts outside the picture, so it is drawn only if the renderer's own bounds follow it. */
async function expectCorpseDrawn(name, crowd, shoot) {
  crowd.play(crowd.spawn({ position: [0.9, 0, -1] }), 'idle');
  const id = crowd.spawn({ position: [-7.5, 0, 0.5] });
  crowd.play(id, 'walk');
  const before = await shoot();
  crowd.ragdoll().start(id, { velocity: [5, 5, 0] });
  await runUntilAsleep(crowd, id);
  const lying = await shoot();
  await saveScreenshot(`${name} corpse`, lying);
  expect(changedPixels(before, lying)).toBeGreaterThan(500);
  crowd.restore(crowd.snapshot());
  expect(changedPixels(lying, await shoot())).toBe(0);
}

describe('three.js', () => {
  const stage = useThreeStage();
  test('draws a corpse', async () => {
    const view = litScene();
    const { crowd, object } = await stage.show(sharedHumanoid(), {}, { modifiers: [ragdoll()] });
    view.scene.add(object);
    await expectCorpseDrawn('three', crowd, () => stage.shoot(view));
  });
});

describe('Babylon.js', () => {
  const stage = useBabylonStage();
  test('draws a corpse', async () => {
    const { scene, shadows } = stage.litScene();
    const crowd = await stage.engine.createCrowd({ character: sharedHumanoid(), modifiers: [ragdoll()] });
    const material = standardMaterial(scene, 0.9, 0.6, 0.4);
    shadows.addShadowCaster(await createCrowdMesh(crowd, scene, { lod: false, material }));
    await expectCorpseDrawn('babylon', crowd, () => stage.shoot(scene));
  });
});
