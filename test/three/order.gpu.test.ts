import { expect, test } from 'vitest';
import { overlappingCharacter, spawnOverlapping } from '../adapter-support/overlaps.js';
import { changedPixels } from './pixels.js';
import { litScene, useStage } from './stage.js';

const stage = useStage();

test.each(['blend', 'opaque'])('a still crowd has the same pixels in every frame: %s', async (alphaMode) => {
  const view = litScene();
  const empty = await stage.shoot(view);
  const character = overlappingCharacter({ alphaMode, baseColor: [1, 1, 1, 0.6] });
  const { crowd, object } = await stage.show(character, {}, { maxVisible: 1000 });
  spawnOverlapping(crowd);
  view.scene.add(object);
  const first = await stage.shoot(view);
  expect(changedPixels(first, empty)).toBeGreaterThan(500);
  for (let frame = 0; frame < 3; frame++) expect(changedPixels(await stage.shoot(view), first)).toBe(0);
});
