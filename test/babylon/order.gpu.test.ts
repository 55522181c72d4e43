import { expect, test } from 'vitest';
import { overlappingCharacter, spawnOverlapping } from '../adapter-support/overlaps.js';
import { changedPixels } from '../three/pixels.js';
import { useStage } from './stage.js';

const stage = useStage();

test.each(['blend', 'opaque'])('a still crowd has the same pixels in every frame: %s', async (alphaMode) => {
  const view = stage.litScene();
  const empty = await stage.shoot(view.scene);
  const { crowd } = await stage.show(view, overlappingCharacter({ alphaMode, baseColor: [1, 1, 1, 0.6] }));
  crowd.setLimits({ maxVisible: 1000 });
  spawnOverlapping(crowd);
  const first = await stage.shoot(view.scene);
  expect(changedPixels(first, empty)).toBeGreaterThan(500);
  for (let frame = 0; frame < 3; frame++) expect(changedPixels(stage.frame(view.scene), first)).toBe(0);
});
