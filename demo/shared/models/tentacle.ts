import { createCharacter, createMesh, createSkeleton, type Character } from 'phalanx-gpu';
import { ball, between, lathe, merge, triples } from './shapes.js';

const BONES = 12;
const LENGTH = 2.2;
const RINGS = BONES * 4;

/** A striped feeler that stands 2.2 m tall, on a chain of joints from 'base' to 'tip'. */
export function createTentacle(): Character {
  const bone = LENGTH / BONES;
  const names = ['base', ...Array.from({ length: BONES - 1 }, (_, index) => `link${index + 1}`), 'tip'];
  const skeleton = createSkeleton({
    name: 'tentacle',
    joints: names.map((name, index) => ({
      name,
      parent: names[index - 1],
      translation: [0, index && bone, 0],
    })),
  });
  const outline = Array.from({ length: RINGS + 1 }, (_, ring) => [
    (0.025 + 0.13 * (1 - ring / RINGS) ** 1.3) * (ring % 4 === 0 ? 0.86 : 1),
    (ring / RINGS) * LENGTH,
  ]);
  const foot = ball([0, 0, 0], [0.2, 0.2, 0.2]);
  const shape = merge(lathe(outline, 10), ball([0, LENGTH, 0], [0.05, 0.05, 0.05], 8), foot);
  const places = triples(shape.positions).map(([, y]) => y / bone);
  const influences = places.flatMap((place) => between(place - 0.5, BONES - 1));
  const mesh = createMesh({
    skeleton,
    ...shape,
    joints: influences.map(([joint]) => joint),
    weights: influences.map(([, share]) => share),
    colors: places.flatMap((place) => Array(3).fill(Math.round(place * 4) % 4 === 0 ? 0.35 : 1)),
    material: { roughness: 0.35 },
  });
  return createCharacter({ name: 'tentacle', skeleton, meshes: [mesh] });
}
