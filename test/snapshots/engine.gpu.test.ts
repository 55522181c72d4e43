// An engine's snapshot, and the per-character values that only a crowd with a GPU side has.
import * as phalanx from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { makeCharacter } from './version-1/scenes.js';

const { boneOverride, clip, createCharacter, createSkeleton, defineModifier, twoBoneIk } = phalanx;
const ADAPT = { adapt: true };
const gpu = useEngine();
const character = makeCharacter(phalanx);
const reach = (options) => twoBoneIk({ name: 'reach', tip: 'hand', ...options });
const ALL = ['knights', 'swords', 'levers'];

/** Three empty crowds, made in the given order. */
async function makeCrowds(order = ALL, changes = {}, isNamed = true) {
  const options = {
    knights: { rootMotion: true, modifiers: [reach()] },
    swords: {},
    levers: { graph: clip('idle') },
  };
  const crowds = {};
  for (const name of order)
    crowds[name] = await gpu.crowd({
      character,
      ...(isNamed && { name }),
      ...options[name],
      ...changes[name],
    });
  return crowds;
}

/** Two knights with swords, of which one is hidden. The first knight reaches for a lever. */
function populate({ knights, swords, levers }) {
  const ids = {
    knights: [...knights.spawnMany(2, { position: [0, 0, 0, 4, 0, 0] })],
    swords: [...swords.spawnMany(3)],
  };
  ids.levers = [levers.spawn({ position: [0.4, 1.5, 0.6] })];
  knights.play(ids.knights, 'walk');
  swords.attach([ids.swords[2], ids.swords[0]], knights, ids.knights[0], 'hand');
  swords.attach(ids.swords[1], knights, ids.knights[1], 'head', { keepScale: true });
  swords.setVisible(ids.swords[1], false);
  levers.drive(ids.levers, knights, ids.knights[0], 'reach', { rotation: false });
  gpu.engine.update(0.3);
  return ids;
}

/** Moves the lever, steps, and despawns a knight. Gives all that can be seen. */
async function future(crowds, ids) {
  const { knights, swords, levers } = crowds;
  levers.setTransform(ids.levers, { position: [0.3, 1.7, 0.8] });
  gpu.engine.update(0.2);
  const joints = await Promise.all(ALL.map(async (name) => [...(await crowds[name].readJoints(ids[name]))]));
  const [{ posed }, held] = [await swords.readCounts(), knights.attached(ids.knights[0]).map(({ id }) => id)];
  knights.despawn(ids.knights[0]);
  const next = swords.spawn();
  return { joints, posed, held, swords: [...swords.ids()], slot: swords.slot(next), time: knights.time };
}

const destroy = (crowds) => Object.values(crowds).forEach((crowd) => crowd.destroy());

describe("an engine's snapshot", () => {
  test('a rollback brings back the characters, what they carry, what drives them and who is hidden', async () => {
    const crowds = await makeCrowds();
    const ids = populate(crowds);
    const saved = gpu.engine.snapshot();
    const expected = await future(crowds, ids);
    expect([expected.posed, expected.held]).toEqual([2, [ids.swords[2], ids.swords[0]]]);
    crowds.levers.detach(ids.levers);
    crowds.swords.setVisible(crowds.swords.ids(), true);
    crowds.levers.attach(ids.levers, crowds.knights, ids.knights[1], 'foot');
    expect(gpu.engine.restore(saved)).toEqual([]);
    expect(await future(crowds, ids)).toEqual(expected);
  });

  test.each([
    ['by name, in any order', true, ['levers', 'swords', 'knights'], true],
    ['by order, without names', false, ALL, false],
    ['by order, when the names came later', false, ALL, true],
  ])('new crowds are matched %s', async (_, wasNamed, order, isNamed) => {
    const crowds = await makeCrowds(ALL, {}, wasNamed);
    const ids = populate(crowds);
    const saved = gpu.engine.snapshot();
    const expected = await future(crowds, ids);
    destroy(crowds);
    const loaded = await makeCrowds(order, {}, isNamed);
    gpu.engine.restore(saved);
    expect(await future(loaded, ids)).toEqual(expected);
  });

  test.each([
    ['a crowd is missing', ['knights', 'swords'], {}, /no crowd for the snapshot's "levers"/],
    ['a crowd is new', [...ALL, 'horses'], {}, /nothing for the engine's "horses"/],
    ['the last graph differs', ALL, { levers: { graph: clip('run') } }, /"levers": .*another graph/],
    [
      'a driven modifier is gone',
      ALL,
      { knights: { modifiers: [] } },
      /modifier "reach", which "knights" lacks/,
    ],
  ])('it is refused when %s, and no crowd changes', async (_, order, changes, message) => {
    const crowds = await makeCrowds();
    populate(crowds);
    const saved = gpu.engine.snapshot();
    destroy(crowds);
    const { knights, swords } = await makeCrowds(order, changes);
    swords.attach(swords.spawn(), knights, knights.spawn(), 'hand');
    const before = gpu.engine.snapshot();
    expect(() => gpu.engine.restore(saved)).toThrow(message);
    expect(gpu.engine.snapshot()).toEqual(before);
  });

  test('with adapt, what is gone is reported and the rest is restored', async () => {
    const crowds = await makeCrowds();
    const ids = populate(crowds);
    const saved = gpu.engine.snapshot();
    const place = crowds.knights.position(ids.knights[1]);
    destroy(crowds);
    const skeleton = createSkeleton({ joints: [{ name: 'root' }, { name: 'hand', parent: 'root' }] });
    const headless = { character: createCharacter({ skeleton }), modifiers: [], rootMotion: false };
    const { knights, swords, levers, horses } = await makeCrowds(['horses', ...ALL], { knights: headless });
    const horse = horses.spawn();
    expect(
      gpu.engine.restore(saved, ADAPT).map(({ crowd, ...reset }) => ({ ...reset, crowd: crowd.name })),
    ).toEqual([
      { crowd: 'knights', kind: 'clip', name: 'walk', ids: ids.knights },
      { crowd: 'knights', kind: 'modifier', name: 'reach.target', ids: [ids.knights[0]] },
      { crowd: 'levers', kind: 'drive', name: 'reach', ids: ids.levers },
      { crowd: 'swords', kind: 'attach', name: 'head', ids: [ids.swords[1]] },
    ]);
    gpu.engine.update(0);
    expect([knights.attached(ids.knights[0]).length, levers.count, horses.has(horse)]).toEqual([2, 1, true]);
    expect(maxDifference(swords.position(ids.swords[1]), place)).toBeLessThan(1e-9);
  });

  test('with adapt, what a missing crowd carried goes with it', async () => {
    const crowds = await makeCrowds();
    const ids = populate(crowds);
    const saved = gpu.engine.snapshot();
    crowds.knights.destroy();
    const [gone, ...links] = gpu.engine.restore(saved, ADAPT);
    expect(gone).toEqual({ kind: 'crowd', name: 'knights', ids: ids.knights, crowd: undefined });
    expect([links.map(({ kind }) => kind), crowds.swords.count, crowds.levers.count]).toEqual([
      ['drive', 'attach'],
      0,
      1,
    ]);
  });

  test('each kind of snapshot says where it belongs, and a name is for one crowd', async () => {
    const { knights } = await makeCrowds();
    expect(() => knights.restore(gpu.engine.snapshot())).toThrow(/give it to engine.restore/);
    expect(() => gpu.engine.restore(knights.snapshot())).toThrow(/that crowd's restore/);
    await expect(gpu.crowd({ character, name: 'swords' })).rejects.toThrow(
      /no other crowd of the engine has, not "swords"/,
    );
  });
});

describe('modifier inputs and looks', () => {
  const lift = (inputs, struct = 'height: f32, times: i32') =>
    defineModifier({
      kind: 'lift',
      options: [],
      setup: (_, rig) => ({
        wgsl: `struct Settings { joint: Joint } struct Inputs { ${struct} }
          fn modify() {
            let rise = vec3f(0, inputs.height * f32(inputs.times), 0);
            setLocalTranslation(settings.joint, localTranslation(settings.joint) + rise);
          }`,
        writes: [rig.joint('foot')],
        settings: { joint: rig.joint('foot') },
        inputs,
      }),
    })({});
  const posed = async (crowd, ids, dt = 0) => (
    gpu.engine.update(dt),
    crowd.readJoints(ids, { space: 'model' })
  );

  test('they are found by name when the stack has been reordered and its defaults changed', async () => {
    const pin = boneOverride({ name: 'pin', joint: 'head' });
    const set = (crowd) => {
      const ids = crowd.spawnMany(2, { position: [0, 0, 0, 1e5, 0, 0] });
      crowd.modifier('reach').followJoint(ids[0], 'foot', { offset: [0.4, 1.5, 0.2] });
      crowd.modifier('reach').setTarget(ids[1], [1e5 + 0.4031, 1.5, 0.3]);
      crowd.modifier('reach').setInfluence(ids[1], 0.7);
      crowd.modifier('pin').setRotation(ids, [0.6, 0, 0, 0.8], { space: 'model' });
      crowd.modifier('lift').set(ids[1], 'times', -3);
      return ids;
    };
    const old = await gpu.crowd({
      character,
      modifiers: [reach({ follows: ['foot'] }), pin, lift({ height: 0.1, times: 1 })],
    });
    const modifiers = [
      pin,
      reach({ follows: ['head', 'foot'], influence: 0.4 }),
      lift({ height: 0.2, times: 2 }, 'times: i32, height: f32'),
    ];
    const [loaded, direct] = [
      await gpu.crowd({ character, modifiers }),
      await gpu.crowd({ character, modifiers }),
    ];
    const [ids, directIds] = [set(old), set(direct)];
    expect(loaded.restore(old.snapshot())).toEqual([]);
    expect(await posed(loaded, ids)).toEqual(await posed(direct, directIds));
  });

  test.each([0, 100])(
    'a fade of influence goes on in a crowd whose time is %d, and a target for one pose lasts one',
    async (time) => {
      const old = await gpu.crowd({ character, modifiers: [reach()] });
      const id = old.spawn();
      gpu.engine.advance(10);
      old.modifier('reach').setInfluence(id, 0, { fade: 4 });
      gpu.engine.advance(1);
      old.modifier('reach').setTarget(id, [0.4, 1.5, 0.3], { once: true });
      const saved = old.snapshot(id);
      const [reaching, resting] = [await posed(old, id), await posed(old, id, 1)];
      const loaded = await gpu.crowd({ character, modifiers: [reach()] });
      gpu.engine.advance(time);
      const twin = loaded.spawn();
      loaded.restore(saved, twin);
      expect(maxDifference(await posed(loaded, twin), reaching)).toBeLessThan(1e-4);
      expect([await posed(loaded, twin, 1), maxDifference(reaching, resting) > 0.1]).toEqual([resting, true]);
      expect(loaded.modifier('reach').influence(twin)).toBeCloseTo(0.5, 4);
      expect(() => loaded.modifier('reach').influence([twin, twin])).toThrow(/a single id/);
    },
  );

  test('the largest values that the calls accept are restored', async () => {
    const crowd = await gpu.crowd({ character, modifiers: [lift({ height: 0.1, times: 1 })] });
    const id = crowd.spawn({ position: [1e35, 0, 0] });
    crowd.setUserData(id, [3.4028235e38, -3.4028235e38, 0, 0]);
    crowd.modifier('lift').set(id, 'height', 3.4028235e38);
    const saved = crowd.snapshot();
    crowd.despawn(id);
    crowd.restore(saved);
    expect(crowd.snapshot()).toEqual(saved);
  });

  test('morphs and hidden parts are found by name, and those that are gone need adapt', async () => {
    const old = await gpu.crowd({ character });
    const id = old.spawn();
    old.setMorph(id, 'gape', 0.5);
    old.setMorph(id, 'blink', 1);
    old.setPartVisible(id, 'helmet', false);
    const skeleton = createSkeleton({ joints: [{ name: 'root' }], morphs: ['gape'] });
    const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
    const morphTargets = [{ morph: 'gape', positions: [0, 0, 2, 0, 0, 0, 0, 0, 0] }];
    const meshes = [phalanx.createMesh({ skeleton, name: 'helmet', joint: 'root', positions, morphTargets })];
    const loaded = await gpu.crowd({ character: createCharacter({ skeleton, meshes }) });
    expect(() => loaded.restore(old.snapshot())).toThrow(/morph "blink".*adapt: true/);
    expect(loaded.restore(old.snapshot(), ADAPT)).toEqual([{ kind: 'morph', name: 'blink', ids: [id] }]);
    gpu.engine.update(0);
    const ray = { origin: [0.2, 0.2, 5], direction: [0, 0, -1] };
    expect([(await loaded.readVertices(id))[2], await loaded.pick(ray)]).toEqual([
      expect.closeTo(1, 5),
      undefined,
    ]);
  });
});
