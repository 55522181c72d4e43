import { expect, test } from 'vitest';
import { overlappingCharacter, spawnOverlapping } from '../adapter-support/overlaps.js';
import { useEngine } from '../support/engine.js';
import { differingPixels, srgbByte, useStudio } from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);

test('blended characters and their parts are painted in the order of their slots, in every frame', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character: overlappingCharacter({ alphaMode: 'blend' }) });
  const characters = spawnOverlapping(crowd);
  const first = await shoot();
  for (const { position } of characters.slice(0, 30)) {
    const here = characters.filter((other) => `${other.position}` === `${position}`);
    // They are equally far away, so the depth test keeps the one that is drawn first.
    for (const [y, { tint }] of [
      [0.2, here[0]],
      [0.6, here.find(({ hasHat }) => hasHat)],
    ]) {
      const pixel = first.at(position[0], position[1] + y);
      tint.forEach((light, channel) => expect(Math.abs(pixel[channel] - srgbByte(light))).toBeLessThan(2));
    }
  }
  for (let frame = 0; frame < 3; frame++) expect(differingPixels(await shoot(), first)).toBe(0);
});
