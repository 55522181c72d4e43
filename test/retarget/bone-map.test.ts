import {
  createCharacter,
  createClip,
  createSkeleton,
  mapBones,
  parseBoneMap,
  PhalanxError,
  retarget,
} from 'phalanx-gpu';
import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { modelMatrices } from '../../src/assets/pose.js';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { humanoidRig } from '../support/humanoid-rig.js';
import { seededRandom } from '../support/random.js';

const source = humanoidRig({ duration: 0.2 }).character;
const target = humanoidRig({ scheme: 'unreal', duration: 0 }).character;

test('the report says what was mapped and what was not', () => {
  const { bones, missingBones, unmappedJoints } = mapBones(target);
  expect(Object.keys(bones)).toHaveLength(56);
  expect(bones).toMatchObject({ LeftToes: 'ball_l', Jaw: null });
  expect(missingBones).toEqual([]);
  expect(unmappedJoints).toContain('calf_twist_01_l');
  expect(unmappedJoints).not.toContain('calf_l');
});

test('an override wins, and takes its joint from any other bone', () => {
  const { bones, missingBones } = mapBones(target.skeleton, { overrides: { Neck: 'head', LeftToes: null } });
  expect(bones).toMatchObject({ Neck: 'head', Head: null, LeftToes: null, RightToes: 'ball_r' });
  expect(missingBones).toEqual(['Head']);
});

test('a saved map gives the same clips again, overrides included', async () => {
  const first = await retarget(source, target, {
    boneMap: { target: { Neck: 'neck_02', LeftIndexProximal: null } },
  });
  const boneMap = parseBoneMap(JSON.stringify(first.boneMap));
  expect(boneMap).toEqual(first.boneMap);
  const second = await retarget(source, target, { boneMap });
  expect(second.boneMap).toEqual(boneMap);
  expect(second.clips.get('motion').tracks).toEqual(first.clips.get('motion').tracks);
  const moved = first.clips.get('motion').tracks.map((track) => target.skeleton.names[track.target]);
  expect(moved).toContain('index_01_r');
  expect(moved).not.toContain('index_01_l');
});

test.each([
  [{ version: 2 }, "the bone map's version must be 1, not 2"],
  [{ profile: 'horse' }, 'must be "humanoid", the one in use'],
  [{ targets: {} }, 'Did you mean "target"?'],
  [{ target: [] }, 'must be an object of bone and joint names'],
  [{ target: { Hed: 'head' } }, 'Did you mean "Head"?'],
  [{ target: { Head: 'hed' } }, 'no joint "hed" in unreal rig'],
  [{ target: { Head: 3 } }, "must be a joint's name or null"],
  [{ target: { Head: 'head', Neck: 'head' } }, 'is given both Head and Neck'],
  [JSON.parse('{"target":{"__proto__":"head"}}'), 'no bone "__proto__"'],
])('a bad map is refused: %j', (boneMap, message) =>
  expect(retarget(source, target, { boneMap })).rejects.toThrow(message),
);

test('a saved map must be whole', () => {
  expect(() => parseBoneMap('{')).toThrow('not JSON');
  expect(() => parseBoneMap({ profile: 'humanoid', source: {}, target: {} })).toThrow('version must be 1');
  expect(() => parseBoneMap({ version: 1, profile: 'humanoid', source: {} })).toThrow(
    "the bone map's target",
  );
});

test('a mutated map either gives finite clips or a PhalanxError', async () => {
  const random = seededRandom(3);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const saved = JSON.stringify((await retarget(source, target)).boneMap);
  const junk = [null, 0, -1, '', 'constructor', [], {}, true];
  const mutations = [
    (map) => (map[pick(Object.keys(map))] = pick(junk)),
    (map) => delete map[pick(Object.keys(map))],
    (map) => (map.source[pick(Object.keys(map.source))] = pick(junk)),
    (map) => (map.target[pick(Object.keys(map.target))] = pick(target.skeleton.names)),
    ...['source', 'target', 'target'].map((side) => (map) => {
      const [a, b] = [0, 1].map(() =>
        pick(Object.keys(map[side]).filter((bone) => !/Prox|Inter|Dist/.test(bone))),
      );
      [map[side][a], map[side][b]] = [map[side][b], map[side][a]];
    }),
  ];
  let accepted = 0;
  for (let round = 0; round < 400; round++) {
    const map = JSON.parse(saved);
    pick(mutations)(map);
    let text = JSON.stringify(map);
    if (round % 10 === 0) text = text.slice(0, random() * text.length) + text.slice(random() * text.length);
    const outcome = await (async () =>
      retarget(source, target, { boneMap: parseBoneMap(text), pinFeet: round % 2 === 0 }))().catch(
      (error) => error,
    );
    if (outcome instanceof Error) {
      expect(outcome).toBeInstanceOf(PhalanxError);
      continue;
    }
    accepted++;
    expect(outcome.clips.get('motion').tracks.every(({ values }) => values.every(Number.isFinite))).toBe(
      true,
    );
  }
  expect(accepted).toBeGreaterThan(100);
});

describe('a custom profile', () => {
  const profile = {
    name: 'hopper',
    body: 'Body',
    bones: [
      { name: 'Body', aliases: ['trunk'] },
      { name: 'Thigh', parent: 'Body', aim: 'Shank', required: true },
      { name: 'Shank', parent: 'Thigh', aim: 'Paw', required: true },
      { name: 'Paw', parent: 'Shank' },
    ],
  };
  const chain = (names, translations, rotation) =>
    createSkeleton({
      joints: names.map((name, i) => ({ name, parent: i - 1, translation: translations[i], rotation })),
    });
  const small = chain(
    ['Body', 'Thigh', 'Shank', 'Paw'],
    [
      [0, 1, 0],
      [0, 0, 0],
      [0, -0.5, 0.2],
      [0, -0.5, -0.2],
    ],
  );
  const large = chain(
    ['rig:Trunk', 'big_thigh', 'big_shank', 'toe'],
    [
      [0, 3, 0],
      [0, 0, 0],
      [1, 1, 0],
      [0, 2, 1],
    ],
    [0.1, 0.7, 0.2, 0.6],
  );
  const tracks = [
    { joint: 'Body', path: 'translation', times: [0, 1], values: [0, 1, 0, 0, 1.5, 2] },
    { joint: 'Thigh', path: 'rotation', times: [0, 1], values: [0, 0, 0, 1, 0.5, 0.1, 0, 0.8] },
  ];
  const hopper = createCharacter({
    skeleton: small,
    clips: [createClip({ name: 'hop', skeleton: small, tracks })],
  });
  const positions = (clip, time) => {
    const matrices = modelMatrices(clip.skeleton.parents, sampleClip(clip, time));
    return clip.skeleton.names.map((_, joint) => new Vector3().fromArray(matrices, joint * 16 + 12));
  };

  test('maps by name, alias and override, and keeps directions and travel', async () => {
    const { clips, boneMap } = await retarget(hopper, large, {
      profile,
      boneMap: { target: { Paw: 'toe' } },
    });
    expect(boneMap).toMatchObject({
      profile: 'hopper',
      target: { Body: 'rig:Trunk', Thigh: 'big_thigh', Paw: 'toe' },
    });
    const [from, to] = [positions(hopper.clips.get('hop'), 1), positions(clips.get('hop'), 1)];
    expect(to[0].distanceTo(new Vector3(0, 4.5, 6))).toBeLessThan(1e-4);
    for (const joint of [2, 3])
      expect(
        to[joint]
          .clone()
          .sub(to[joint - 1])
          .angleTo(from[joint].clone().sub(from[joint - 1])),
      ).toBeLessThan(2e-3);
  });

  test('names the bones that a skeleton lacks', () =>
    expect(retarget(hopper, source, { profile })).rejects.toThrow(
      'does not fit the hopper profile: no joint was found for Body, Thigh, Shank',
    ));

  test.each([
    [{ name: 'humanoid' }, 'leave `profile` out'],
    [{ body: 'Tail' }, 'body must be one of its bones'],
    [{ root: 'Paw' }, "root must be the body's parent"],
    [{ bones: [{ name: 'Body' }, { name: 'Body' }] }, 'unique text'],
    [{ bones: [{ name: 'Body', parent: 'Body' }] }, 'an earlier bone'],
    [{ bones: [{ name: 'Body', aim: 'Body' }] }, 'one of its children'],
    [{ bones: [{ name: 'Body', alias: [] }] }, 'Did you mean "aliases"?'],
  ])('is checked: %j', (change, message) =>
    expect(() => mapBones(small, { profile: { ...profile, ...change } })).toThrow(message),
  );
});
