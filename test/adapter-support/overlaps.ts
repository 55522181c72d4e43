// A crowd whose picture depends on the order of drawing.
import { seededRandom } from '../support/random.js';
import { puppet, square } from '../render/studio.js';

/** Two squares, of which 'hat' can be hidden. */
export const overlappingCharacter = (material = {}) =>
  puppet(
    square({ name: 'body', half: 0.2, centre: [0, 0.2, 0], material }),
    square({ name: 'hat', half: 0.2, centre: [0, 0.6, 0], material }),
  );

/** Each has a tint of its own, and shares its place with many others. A third hide the hat. */
export function spawnOverlapping(crowd, count = 1500) {
  const random = seededRandom(1);
  return Array.from({ length: count }, () => {
    const position = [Math.floor(random() * 6) / 2 - 1.25, Math.floor(random() * 2), 0];
    const [id, tint, hasHat] = [crowd.spawn({ position }), [random(), random(), random()], random() > 1 / 3];
    crowd.setTint(id, tint);
    crowd.setPartVisible(id, 'hat', hasHat);
    return { position, tint, hasHat };
  });
}
