import { createCharacter, createSkeleton, createWardrobe } from 'phalanx-gpu';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import { boxMesh, signpost } from '../crowd/fixtures.js';
import { useEngine } from '../support/engine.js';
import { readFloats } from '../support/read-floats.js';
import { dressmaker, villager } from './fixtures.js';

const gpu = useEngine();

/** By slot: what a shader sees of each character in a new pose, through the drawing contract. */
async function seenByShader({ drawing }) {
  const { device, engine } = gpu;
  engine.update(0);
  const [page] = drawing.pages;
  const width = drawing.parts.length + 4;
  const code = `${drawing.wgsl}
    @group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
    @group(0) @binding(1) var<storage, read> lists: array<u32>;
    @group(0) @binding(2) var<storage, read_write> seen: array<f32>;
    @group(0) @binding(3) var<storage, read> phalanxMorphs: array<vec4f>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      let record = lists[${drawing.list(0).recordsAt} + id.x];
      let at = phalanxSlot(record) * ${width};
      for (var i = 0u; i < 3; i++) { seen[at + i] = phalanxColor(record, ${drawing.colors.get('cloth')})[i]; }
      seen[at + 3] = f32(phalanxVariant(record, ${drawing.variants.get('face')}));
      for (var part = 0u; part < ${width - 4}; part++) { seen[at + 4 + part] = f32(phalanxIsHidden(record, part)); }
    }`;
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const inputs = [page.palette, page.lists];
  const numbers = await readFloats(device, pipeline, inputs, page.maxInstances, page.maxInstances * width);
  return Array.from({ length: page.maxInstances }, (_, slot) => {
    const [r, g, b, face, ...hidden] = numbers.slice(slot * width, (slot + 1) * width);
    return { cloth: [r, g, b], face, parts: drawing.parts.filter((_, part) => !hidden[part]) };
  });
}

const near = (rgb) => rgb.map((channel) => expect.closeTo(channel, 2));
const AT_SPAWN = { cloth: [1, 1, 1], face: 0, parts: ['Skin', 'Hair', 'Sword', 'glasses/round', 'top/robe'] };

test('each character has its own items, colour and texture', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  const [plain, knight, farmer] = crowd.spawnMany(3);
  const outfit = crowd.outfit();
  outfit.wear([knight, farmer], 'hat', ['helmet', 'cap']);
  outfit.wear([knight, farmer], 'arms', ['both', 'none']);
  outfit.wear(farmer, 'top', 'shirt');
  outfit.setColor([knight, farmer], 'cloth', [new THREE.Color(0.8, 0.02, 0), new THREE.Color(0.1, 0.5, 1)]);
  outfit.setColor(plain, 'steel', [0, 0, 0]);
  outfit.setVariant(knight, 'face', 'scarred');
  expect(await seenByShader(crowd)).toEqual([
    AT_SPAWN,
    { cloth: near([0.8, 0.02, 0]), face: 2, parts: ['Skin', 'Sword', 'Shield', 'hat/helmet', 'top/robe'] },
    {
      cloth: near([0.1, 0.5, 1]),
      face: 0,
      parts: ['Skin', 'Hair', 'Legs', 'hat/cap', 'glasses/round', 'top/shirt'],
    },
  ]);
  expect([
    outfit.item(knight, 'glasses'),
    outfit.variant(knight, 'face'),
    outfit.color(farmer, 'cloth'),
  ]).toEqual(['round', 'scarred', near([0.1, 0.5, 1])]);

  outfit.wear(knight, 'hat', 'none');
  crowd.despawn(farmer);
  const newcomer = crowd.spawn();
  const seen = await seenByShader(crowd);
  expect(seen[1].parts).toEqual(['Skin', 'Hair', 'Sword', 'Shield', 'glasses/round', 'top/robe']);
  expect(seen[crowd.slot(newcomer)]).toEqual(AT_SPAWN);
  expect(outfit.item(newcomer, 'hat')).toBe('none');
});

test.each([1, 100])(
  'an item without bones rides on a joint of a rig scaled by %d, at its own size',
  async (rigScale) => {
    const skeleton = createSkeleton({
      joints: [{ name: 'hand', translation: [0, 0.5, 0], scale: [2, 2, 2] }],
    });
    const box = boxMesh(skeleton, 'box', 'hand', [0.1, 0.2, 0.3]);
    const rotation = new THREE.Quaternion().setFromEuler(new THREE.Euler(0.3, 1, 0));
    const offset = { position: new THREE.Vector3(0.1, 0, 0.2), rotation, scale: 0.5 };
    const body = signpost({ rigScale });
    const meshes = createCharacter({ skeleton, meshes: [box] });
    const character = createWardrobe(body, { slots: { held: { box: { meshes, joint: 'hand', offset } } } });
    expect([character.skeleton, character.warnings]).toEqual([body.skeleton, []]);

    const crowd = await gpu.crowd({ character });
    const id = crowd.spawn();
    crowd.play(id, 'raise', { loop: 'none' });
    gpu.engine.update(1);
    // The arm now points up from the top of the post.
    const toWorld = new THREE.Matrix4()
      .makeRotationZ(Math.PI / 2)
      .setPosition(0, 3, 0)
      .multiply(new THREE.Matrix4().compose(offset.position, rotation, new THREE.Vector3(0.5, 0.5, 0.5)));
    const expected = new THREE.BoxGeometry(0.2, 0.4, 0.6).translate(0, 0.5, 0).applyMatrix4(toWorld);
    const wanted = [...expected.attributes.position.array];
    expect([...(await crowd.readVertices(id)).slice(-wanted.length)]).toEqual(
      wanted.map((value) => expect.closeTo(value, 3)),
    );
  },
);

test('a frozen character can change its outfit', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  const id = crowd.spawn();
  crowd.freeze(id);
  await gpu.engine.sync();
  for (let frame = 0; frame < 3; frame++) gpu.engine.update(0.1);
  crowd.outfit().setVariant(id, 'face', 'old');
  expect(await seenByShader(crowd)).toEqual([{ ...AT_SPAWN, face: 1 }]);
});

test('random outfits follow the weights, are independent of each other, and depend only on the seeds', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  const ids = crowd.spawnMany(12_000);
  const outfit = crowd.outfit();
  const outfitOf = (id) =>
    [outfit.item(id, 'hat'), outfit.item(id, 'glasses'), outfit.variant(id, 'face')].join();
  crowd.setSeed(
    ids,
    ids.map((_, index) => index),
  );
  outfit.randomize(ids);
  const first = Array.from(ids, outfitOf);
  const counts = new Map();
  for (const key of first) counts.set(key, (counts.get(key) ?? 0) + 1);
  expect(counts.size).toBe(18);
  for (const [key, count] of counts) {
    const expected = (ids.length / 9) * (key.includes('round') ? 0.25 : 0.75);
    expect(Math.abs(count - expected), key).toBeLessThan(4 * Math.sqrt(expected));
  }
  expect(outfit.color(ids[0], 'hair')).toEqual([1, 1, 1]);

  outfit.randomize(ids, { seed: 1, only: ['face'] });
  const sameShare = (list) => list.filter((key, index) => key === first[index]).length / ids.length;
  expect(sameShare(Array.from(ids, outfitOf))).toBeCloseTo(1 / 3, 1);
  crowd.setSeed(
    ids,
    ids.map((_, index) => ids.length - 1 - index),
  );
  outfit.randomize(ids);
  expect(Array.from(ids, outfitOf).reverse()).toEqual(first);
});

test('a snapshot holds the outfits, and parts that were shown or hidden by hand', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  const ids = crowd.spawnMany(40);
  crowd.outfit().randomize(ids.subarray(2));
  crowd.outfit().wear(ids.subarray(0, 2), 'hat', 'helmet');
  crowd.setPartVisible(ids[0], 'hat/helmet', false);
  crowd.setPartVisible(ids[1], 'Hair', true);
  const before = await seenByShader(crowd);
  const saved = crowd.snapshot();

  crowd.outfit().randomize(ids, { seed: 7 });
  crowd.restore(saved);
  expect(await seenByShader(crowd)).toEqual(before);
  expect(crowd.snapshot()).toEqual(saved);
});

test('a snapshot goes by name into an edited wardrobe, and an item that is gone is reported', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  const [capped, helmeted] = crowd.spawnMany(2);
  crowd.outfit().wear([capped, helmeted], 'hat', ['cap', 'helmet']);
  const saved = crowd.snapshot();
  const character = villager((options) => {
    const { none, cap } = options.slots.hat;
    return { ...options, slots: { ...options.slots, hat: { none, hood: [], cap } } };
  });
  const edited = await gpu.crowd({ character });
  expect(() => edited.restore(saved)).toThrow('the outfit "hat"');
  expect(edited.restore(saved, { adapt: true })).toEqual([{ kind: 'outfit', name: 'hat', ids: [helmeted] }]);
  const seen = await seenByShader(edited);
  expect(seen[0].parts).toContain('hat/cap');
  expect(seen[1]).toEqual(AT_SPAWN);
});

test('a bad command names its cause, and changes nobody', async () => {
  const crowd = await gpu.crowd({ character: villager() });
  const ids = crowd.spawnMany(2);
  const outfit = crowd.outfit();
  const saved = crowd.snapshot();
  expect(() => outfit.wear(ids, 'hats', 'cap')).toThrow(
    'no slot "hats" in the wardrobe of body. Did you mean "hat"?',
  );
  expect(() => outfit.wear(ids, 'hat', ['cap', 'helm'])).toThrow('no item "helm" in the slot "hat"');
  expect(() => outfit.wear(ids, 'hat', ['cap'])).toThrow('one name, or a list of 2');
  expect(() => outfit.wear([ids[0], 12345], 'hat', 'cap')).toThrow('no character has the id 12345');
  expect(() => outfit.setColor(ids, 'cloth', [0, 0, 0, 0, 0, 2])).toThrow('from 0 to 1, not 2');
  expect(() => outfit.setColor(ids, 'cloth', [0, 0])).toThrow('6 numbers');
  expect(() => outfit.setVariant(ids, 'face', 'olde')).toThrow('Did you mean "old"?');
  expect(() => outfit.randomize(ids, { only: ['hat', 'shoes'] })).toThrow('"shoes"');
  expect(crowd.snapshot()).toEqual(saved);

  const plain = await gpu.crowd({ character: dressmaker().body });
  expect(() => plain.outfit()).toThrow('createWardrobe');
  const character = villager();
  await expect(gpu.crowd({ character: { ...character, meshes: character.meshes.slice(1) } })).rejects.toThrow(
    'have changed since createWardrobe',
  );
});
