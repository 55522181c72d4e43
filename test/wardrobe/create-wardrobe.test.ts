import { createCharacter, createMesh, createWardrobe } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { BODY, disguise, garmentAt, skinned, worstGap } from '../assets/disguise.js';
import { dressmaker, image, triangle, villager } from './fixtures.js';

const materialsOf = ({ meshes }, part) =>
  meshes.filter(({ name }) => name === part).map((mesh) => mesh.material);

test('the wardrobe lists its choices, and the first items are those that are not hidden', () => {
  const { wardrobe, meshes } = villager();
  expect(wardrobe.slots.get('hat')).toEqual(['none', 'cap', 'helmet']);
  expect(wardrobe.colors).toEqual(['cloth', 'hair', 'paint', 'steel']);
  expect(wardrobe.variants.get('face')).toEqual(['young', 'old', 'scarred']);
  const shown = meshes.filter(({ hidden }) => !hidden).map(({ name }) => name);
  expect(shown).toEqual(['Skin', 'Hair', 'Sword', 'glasses/round', 'top/robe', 'top/robe']);
});

test('only the chosen meshes get a colour, and those with the same choices still share a material', () => {
  const character = villager();
  const [[sword], [shield], [legs], [skin]] = ['Sword', 'Shield', 'Legs', 'Skin'].map((part) =>
    materialsOf(character, part),
  );
  expect(sword).toBe(shield);
  expect(sword.colors).toMatchObject([{ name: 'steel' }]);
  expect(legs.colors).toBeUndefined();
  expect(skin).toMatchObject({ colors: [{ name: 'paint', channel: 'g' }], variants: { name: 'face' } });
});

test("a colour can choose by material, or by a garment's own mesh name", () => {
  const coloured = (filter) =>
    villager(({ slots }) => ({ slots, colors: { dye: filter } })).meshes.filter(
      ({ material }) => material.colors,
    );
  expect(coloured({ materials: ['Body'] })).toHaveLength(5);
  expect(coloured({ parts: ['Belt'] })).toHaveLength(1);
  expect(coloured({ parts: ['Skin', 'hat'], materials: ['Cloth'] })).toHaveLength(2);
});

test('masks and variants are sampled as the base colour texture is', () => {
  const { skeleton } = dressmaker().body;
  const baseColorTexture = { ...image(0), filter: 'nearest', transform: [2, 0, 0, 2, 0.5, 0] };
  const body = createCharacter({
    skeleton,
    meshes: [triangle(skeleton, 'Skin', { material: { baseColorTexture } })],
  });
  const [{ material }] = createWardrobe(body, {
    colors: { paint: { mask: image(1) } },
    variants: { face: { textures: { old: { ...image(2), filter: 'linear' } } } },
  }).meshes;
  expect(material.colors[0].mask).toMatchObject({ filter: 'nearest', transform: baseColorTexture.transform });
  expect(material.variants.textures[0]).toMatchObject({
    filter: 'linear',
    transform: baseColorTexture.transform,
  });
});

test('the body is left as it was, and its other fields carry over', () => {
  const body = { ...dressmaker().body, modifiers: ['springs'], warnings: ['old'] };
  const dressed = createWardrobe(body, {
    slots: { arms: { none: [], sword: 'Sword' } },
    colors: { all: {} },
  });
  expect(dressed).toMatchObject({ modifiers: ['springs'], warnings: ['old'] });
  expect(body.meshes.some((mesh) => mesh.hidden || mesh.material.colors)).toBe(false);
});

const { body, garment } = dressmaker();
const manyItems = Object.fromEntries(Array.from({ length: 92 }, (_, i) => [`hat${i}`, garment('Hat')]));

test.each([
  [{ slot: {} }, 'Did you mean "slots"?'],
  [{ slots: [] }, 'slots must be an object with an entry for each name'],
  [{ slots: { hat: {} } }, 'the number of items in slots.hat must be at least 1'],
  [{ slots: { hat: { cap: 'Swrod' } } }, 'no part "Swrod" in body. Did you mean "Sword"?'],
  [
    { slots: { hat: { cap: Promise.resolve(body) } } },
    "slots.hat.cap must be a part's name, a mesh, an awaited",
  ],
  [{ slots: { hat: { cap: null } } }, 'slots.hat.cap must be'],
  [{ slots: { hat: { cap: { ...body, meshes: [] } } } }, 'has no mesh to show'],
  [{ slots: { hat: { cap: { meshes: [], hides: ['Hare'] } } } }, 'Did you mean "Hair"?'],
  [{ slots: { hat: { cap: { meshes: [], weight: 0 } } } }, 'some weight in slots.hat must be above 0'],
  [{ slots: { hat: manyItems } }, '"hat/hat91" is part 97 of 97'],
  [{ slots: { hat: { cap: { meshes: garment('Cap'), joint: 'rot' } } } }, 'Did you mean "root"?'],
  [{ slots: { hat: { cap: { meshes: garment('Cap'), offset: {} } } } }, 'has an offset, but no joint'],
  [{ slots: { hat: { cap: { meshes: 'Hair', joint: 'root' } } } }, 'since it has a joint'],
  [
    { slots: { hat: { cap: { meshes: [], joint: 'root', offset: { scale: 0 } } } } },
    'offset.scale must be above 0',
  ],
  [{ colors: Object.fromEntries([1, 2, 3, 4, 5].map((i) => [i, { mask: image(i) }])) }, '5 masks on "Skin"'],
  [{ colors: { dye: { parts: 'Skin' } } }, 'colors.dye.parts must be a list'],
  [{ colors: { dye: { parts: [] } } }, 'colors.dye applies to no mesh'],
  [{ colors: { dye: { materials: ['body'] } } }, 'Did you mean "Body"?'],
  [{ colors: { dye: { choices: [[255, 0, 0]] } } }, 'from 0 to 1, not 255'],
  [{ colors: { dye: { mask: 'mask.png' } } }, 'colors.dye.mask must be'],
  [
    { variants: { a: { textures: { x: image(0) } }, b: { textures: { y: image(0) } } } },
    'both replace the texture',
  ],
  [
    {
      slots: { hat: { cap: triangle(body.skeleton, 'Cap', { uvs: undefined }) } },
      colors: { dye: { mask: image(0) } },
    },
    '"hat/cap" has no UVs',
  ],
])('bad options are refused by name: %#', (options, message) => {
  expect(() => createWardrobe(body, options)).toThrow(message);
});

test('a rigid item keeps its own place, even if the body has a node of its name, and adds no joint', () => {
  const rows = [...BODY, ['Hat', 'Head', 0, 0.2, 0.05]];
  const positions = [0.05, 0.02, 0, 0, 0.06, 0.01, 0.01, 0, 0.07];
  const tall = createMesh({ skeleton: disguise({ rows }).skeleton, name: 'Hat', joint: 'Hat', positions });
  for (const rig of [disguise(), disguise({ rows: [...BODY, ['Hat', 'Head', 0, 0.1, 0]] })]) {
    const body = createCharacter({ skeleton: rig.skeleton, clips: [rig.clip([{}])] });
    const { skeleton, meshes, clips } = createWardrobe(body, { slots: { hat: { tall } } });
    expect(skeleton).toBe(body.skeleton);
    expect(worstGap(skinned(meshes[0], clips.get('motion')), garmentAt(['Hat'], {}, rows))).toBeLessThan(
      1e-4,
    );
  }
});

test('`hides` goes by whole parts, so the name of one of its meshes never hides an item', () => {
  const { body, garment } = dressmaker();
  const hiding = (name) =>
    createWardrobe(body, {
      slots: {
        hat: { hood: { meshes: [], hides: [name] } },
        top: { furs: [garment('Hair'), garment('Coat')] },
      },
    });
  expect(hiding('Hair').meshes.flatMap(({ name, hidden }) => (hidden ? name : []))).toEqual(['Hair']);
  expect(() => hiding('Coat')).toThrow('no part, slot or item "Coat"');
});

test('a character has one wardrobe', () => {
  expect(() => createWardrobe(villager(), {})).toThrow('has a wardrobe already');
});
