import { createCharacter, createMesh, createSkeleton, createWardrobe } from 'phalanx-gpu';

/** Nothing here is drawn, so the bytes are never decoded. */
export const image = (byte) => ({ bytes: Uint8Array.of(byte), mimeType: 'image/png' });

export function triangle(skeleton, name, more = {}) {
  const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  return createMesh({ skeleton, name, joint: 'root', positions, uvs: [0, 0, 1, 0, 0, 1], ...more });
}

/** A body whose parts share one material, and a function that makes a garment for it. */
export function dressmaker(parts = ['Skin', 'Hair', 'Legs', 'Sword', 'Shield']) {
  const skeleton = createSkeleton({ name: 'body', joints: [{ name: 'root' }] });
  const { material } = triangle(skeleton, '', { material: { name: 'Body' } });
  const meshes = parts.map((name) => ({ ...triangle(skeleton, name), material }));
  const garment = (name) => triangle(skeleton, name, { material: { name: 'Cloth' } });
  return { body: createCharacter({ skeleton, meshes }), garment };
}

export function villager(change = (options) => options) {
  const { body, garment } = dressmaker();
  const options = {
    slots: {
      hat: {
        none: [],
        cap: garment('Cap'),
        helmet: { meshes: garment('Helmet'), hides: ['Hair', 'glasses'] },
      },
      glasses: { round: garment('Round'), none: { meshes: [], weight: 3 } },
      top: { robe: { meshes: [garment('Robe'), garment('Belt')], hides: ['Legs'] }, shirt: garment('Shirt') },
      arms: { sword: 'Sword', both: ['Sword', 'Shield'], none: [] },
    },
    colors: {
      cloth: {
        parts: ['top', 'hat/cap'],
        choices: [
          [1, 0, 0],
          [0, 1, 0],
          [0, 0, 1],
        ],
      },
      hair: { parts: ['Hair'] },
      paint: { parts: ['Skin'], mask: image(1), channel: 'g' },
      steel: { parts: ['arms'] },
    },
    variants: { face: { parts: ['Skin'], textures: { young: image(2), old: image(3), scarred: image(4) } } },
  };
  return createWardrobe(body, change(options));
}
