import { createCharacter, createClip, createSkeleton, loadCharacter } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import {
  A_POSE,
  BODY,
  disguise,
  garmentAt,
  playedMatrices,
  randomDisguise,
  randomPose,
  skinned,
  worstGap,
} from './disguise.js';

const ALL = BODY.map(([name]) => name);
const POSES = [randomPose(1), randomPose(2)];
const SEEDS = Array.from({ length: 60 }, (_, seed) => seed);
const QUARTER = Math.PI / 2;

let logged;
beforeEach(() => void (logged = vi.spyOn(console, 'warn').mockImplementation(() => {})));
afterEach(() => logged.mockRestore());

/** Binds a clip. `error` is how far a mesh on the target then is from where POSES should put it, in metres. */
function bind(clip, target) {
  const { clips } = createCharacter({ skeleton: target.skeleton });
  const bound = clips.add('', [clip]).get(clip.name);
  const mesh = target.garment(ALL);
  const error = Math.max(
    ...POSES.map((pose, time) => worstGap(skinned(mesh, bound, time), garmentAt(ALL, pose))),
  );
  return { bound, error, warnings: clips.warnings };
}

function expectRight(source, target, label = '') {
  const { error, warnings } = bind(source.clip(POSES), target);
  expect(error, label).toBeLessThan(1e-4);
  expect(warnings, label).toEqual([]);
}

const reshape = (pattern, change) =>
  BODY.map(([name, parent, ...offset]) => [name, parent, ...(pattern.test(name) ? change(offset) : offset)]);

test('a root that rests in mid-roll keeps its keys, as the hips below it have none', () => {
  const roll = (angle) => [Math.sin(angle / 2), 0, 0, Math.cos(angle / 2)];
  const biped = (angle) =>
    createSkeleton({
      joints: [
        { name: 'Bip01', translation: [0, 1, 0], rotation: roll(angle) },
        ...BODY.map(([name, parent, ...offset], joint) => ({
          name,
          parent: joint === 0 ? 'Bip01' : parent,
          translation: joint === 0 ? [0, 0, 0] : offset,
        })),
      ],
    });
  const values = [...roll(0), ...roll(2)];
  const tracks = [{ joint: 'Bip01', path: 'rotation', times: [0, 1], values }];
  const { clips } = createCharacter({ skeleton: biped(0) });
  const clip = createClip({ name: 'roll', skeleton: biped(1), tracks });
  expect(clips.add('', [clip]).get('roll').tracks).toEqual(clip.tracks);
  expect(clips.warnings).toEqual([]);
});

test('a clip in other units, axes and names gives the same motion in model space', () => {
  for (const seed of SEEDS) {
    const space = [new Matrix4(), new Matrix4().makeRotationX(QUARTER), new Matrix4().makeRotationY(Math.PI)][
      seed % 3
    ];
    space.scale(new Vector3().setScalar(seed % 2 ? 100 : 1));
    expectRight(
      disguise({ ...randomDisguise(seed), space }),
      disguise(randomDisguise(seed + 100)),
      `seed ${seed}`,
    );
  }
  expect(logged).not.toHaveBeenCalled();
});

test('where the joint axes are the same, the rest pose may be any frame of a clip', () => {
  for (const seed of SEEDS) {
    const rest = randomPose(seed + 10);
    if (seed % 3 === 0) rest.Hips = [0, 1.48, 0];
    if (seed % 3 === 1)
      Object.assign(rest, { Hips: [seed % 2 ? QUARTER : -QUARTER, 0, 0], travel: [0, -0.75, 0.4] });
    const upright = (options) => ({
      ...options,
      axes: 9,
      nodes: options.nodes.map(([node, , scale]) => [node, [seed % 4 ? QUARTER : 0, 0, 0], scale]),
    });
    expectRight(
      disguise({ ...upright(randomDisguise(seed)), rest }),
      disguise(upright(randomDisguise(seed + 100))),
      `seed ${seed}`,
    );
  }
});

test.each([
  ['a frame of a clip', { rest: randomPose(5) }, {}],
  ['a T-pose turned by 85°', { rest: { Hips: [0, 1.48, 0] } }, {}],
  ['an A-pose', { rest: A_POSE }, {}],
  [
    'the same, and the target has a turned and scaled armature',
    {},
    {
      nodes: [['Armature', [0, 2, 0], 3]],
      space: new Matrix4().makeRotationY(2).scale(new Vector3(3, 3, 3)),
    },
  ],
])('a file of the same rig keeps its keys if its rest pose is %s', (_, source, target) => {
  const clip = disguise({ axes: 4, ...source }).clip(POSES);
  const { bound, warnings } = bind(clip, disguise({ axes: 4, ...target }));
  expect(bound.tracks.every(({ values }, index) => values === clip.tracks[index].values)).toBe(true);
  expect(warnings).toEqual([]);
});

test('splines are converted between their keys too, and curves, events and markers are kept', () => {
  const [source, target] = [
    disguise({ unit: 100, axes: 1 }),
    disguise({ axes: 2, nodes: [['Rig', [1, 2, 3]]] }),
  ];
  const linear = source.clip(POSES, {
    paths: ['translation', 'rotation'],
    events: [{ name: 'step', time: 0.5 }],
  });
  const tracks = linear.tracks.map((track) => {
    const [a, b] = [0, 1].map((key) =>
      track.values.subarray((key * track.values.length) / 2).slice(0, track.values.length / 2),
    );
    return { ...track, interpolation: 'cubic', values: Float32Array.of(...b, ...a, ...b, ...a, ...b, ...a) };
  });
  const curves = [
    { name: 'flash', interpolation: 'linear', times: Float32Array.of(0), values: Float32Array.of(1) },
  ];
  const clip = { ...linear, tracks, curves };
  const { bound } = bind(clip, target);
  expect(
    worstGap(skinned(target.garment(ALL), bound, 0.3), skinned(source.garment(ALL), clip, 0.3)),
  ).toBeLessThan(1e-4);
  expect(bound).toMatchObject({ curves, events: clip.events });
});

test.each([
  ['has no such node', []],
  ['has it with other axes and units', [['Armature', [QUARTER, 0, 0], 1]]],
  [
    'has it under another',
    [
      ['Scene', [0, 0, 1], 2],
      ['Armature', [0, 0, 0], 1],
    ],
  ],
])('the motion of a node above the hips is kept if the target %s', (_, nodes) => {
  const [source, target] = [disguise({ unit: 100 }), disguise({ nodes })];
  const body = source.clip(POSES);
  const { tracks } = createClip({
    name: 'travel',
    skeleton: source.skeleton,
    tracks: [
      { joint: 'Armature', path: 'translation', times: [0, 1], values: [0, 0, 0, 1, 0, 3] },
      { joint: 'Armature', path: 'rotation', times: [0, 1], values: [0, 0, 0, 1, 0, 0.6, 0, 0.8] },
      { joint: 'Armature', path: 'scale', times: [0], values: [0.01, 0.01, 0.01] },
    ],
  });
  const clip = { ...body, tracks: [...body.tracks, ...tracks] };
  const { bound, warnings } = bind(clip, target);
  for (const time of [0, 0.41, 1])
    expect(
      worstGap(skinned(target.garment(ALL), bound, time), skinned(source.garment(ALL), clip, time)),
    ).toBeLessThan(1e-3);
  expect(warnings).toEqual([]);
});

test('where the rest pose is a frame of a clip, the bind pose of a skin tells the axes', () => {
  const source = disguise({ axes: 1, rest: randomPose(5) });
  source.skeleton.skins = [disguise({ axes: 1 }).garment(ALL).skin];
  expectRight(source, disguise({ axes: 2 }));
});

test('end markers in other places are no reason to warn', () => {
  const [source, target] = [
    [0.1, 0, 0],
    [0, 0.3, 0],
  ].map((offset) => [...BODY, ['Head_end', 'Head', ...offset]]);
  expectRight(disguise({ rows: source, axes: 1 }), disguise({ rows: target }));
});

test('a root that rests at a scale of 0 keeps its keys', () => {
  const rig = (size) => {
    const joints = BODY.map(([name, parent, ...translation]) => ({
      name,
      parent: parent || 'Root',
      translation,
    }));
    return createSkeleton({ joints: [{ name: 'Root', scale: [size, size, size] }, ...joints] });
  };
  const tracks = [
    { joint: 'Root', path: 'scale', times: [0, 1], values: [0, 0, 0, 1, 1, 1] },
    { joint: 'Hips', path: 'translation', times: [0], values: [0, 0.9, 0] },
  ];
  for (const [from, to] of [
    [0, 0],
    [0, 1],
    [1, 0],
  ]) {
    const clip = createClip({ name: 'grow', skeleton: rig(from), tracks });
    const { clips, warnings } = createCharacter({ skeleton: rig(to), clips: [clip] });
    expect(clips.get('grow').tracks).toEqual(clip.tracks);
    expect(warnings).toEqual([]);
  }
});

test.each([
  ['partway through its growth keeps its keys', 0.5, [0, 1], [0, 1], []],
  ['at the start of its growth keeps its keys', 0.1, [0.1, 1], [0.1, 1], []],
  ['at the size of a larger rig is converted', 100, [0, 100], [0, 1], []],
  [
    'at neither end of its growth is warned of',
    2,
    [0, 3],
    [0, 1.5],
    [expect.stringMatching(/wrong size.*"Root"/)],
  ],
])('a root that rests %s', (_, rest, keys, wanted, warnings) => {
  const rig = (size) => {
    const joints = BODY.map(([name, parent, ...translation]) => ({
      name,
      parent: parent || 'Root',
      translation,
    }));
    return createSkeleton({ joints: [{ name: 'Root', scale: [size, size, size] }, ...joints] });
  };
  const tracks = [
    { joint: 'Root', path: 'scale', times: [0, 1], values: keys.flatMap((size) => [size, size, size]) },
    { joint: 'Hips', path: 'translation', times: [0], values: [0, 0.9, 0] },
  ];
  const clip = createClip({ name: 'grow', skeleton: rig(rest), tracks });
  const { clips } = createCharacter({ skeleton: rig(1), clips: [clip] });
  const hipHeights = [0, 1].map((time) => playedMatrices(clips.get('grow'), time)[1].elements[13]);
  expect(hipHeights).toEqual(wanted.map((size) => expect.closeTo(0.9 * size, 4)));
  expect(clips.warnings).toEqual(warnings);
});

test('a spacer that only the target has makes no difference', () => {
  const rows = BODY.flatMap((row) =>
    row[0] === 'LeftUpLeg'
      ? [
          ['Spacer', 'Hips', 0.05, 0, 0],
          ['LeftUpLeg', 'Spacer', 0.04, -0.05, 0],
        ]
      : [row],
  );
  expectRight(disguise(), disguise({ rows, axes: { Spacer: [1, 2, 3] } }));
});

test('an uneven scale follows the axes, or is warned of where the target has no such axis', () => {
  const source = disguise();
  const clip = createClip({
    name: 'squash',
    skeleton: source.skeleton,
    tracks: [{ joint: 'Spine1', path: 'scale', times: [0], values: [1, 2, 3] }],
  });
  const target = disguise({ axes: { Spine1: [QUARTER, 0, QUARTER] } });
  const { bound, warnings } = bind(clip, target);
  expect(worstGap(skinned(target.garment(ALL), bound), skinned(source.garment(ALL), clip))).toBeLessThan(
    1e-4,
  );
  expect(warnings).toEqual([]);
  expect(bind(clip, disguise({ axes: 1 })).warnings).toEqual([expect.stringMatching(/"Spine1".*retarget/)]);
});

test.each([
  [
    'an A-pose with no rest rotations',
    { rows: reshape(/ForeArm|Hand/, ([x]) => [x * 0.7, -0.7 * Math.abs(x), 0]) },
    /rest pose .* "LeftArm"/,
  ],
  ['an A-pose on other axes', { rest: A_POSE, axes: 1 }, /rest pose or the joint axes/],
  [
    'longer legs',
    { rows: reshape(/tLeg|Foot/, ([x, y, z]) => [x, y * 1.07, z]) },
    /proportions differ at "LeftFoot"/,
  ],
  [
    'longer arms',
    { rows: reshape(/ForeArm/, ([x]) => [x * 1.5, 0, 0]) },
    /proportions differ at "LeftForeArm"/,
  ],
  [
    'legs under the spine',
    { rows: BODY.map((row) => (/UpLeg/.test(row[0]) ? [row[0], 'Spine', row[2], -0.17, 0] : row)) },
    /hierarchy differs at "LeftUpLeg"/,
  ],
  [
    'other names for the forearms',
    { rows: BODY.map((row) => row.map((cell) => cell.replace?.('ForeArm', 'LowerArm') ?? cell)) },
    /"LeftLowerArm", "RightLowerArm" have other names/,
  ],
])('warns of %s, and names retarget', (_, options, message) => {
  const { warnings } = bind(disguise(options).clip(POSES), disguise());
  expect(warnings).toContainEqual(expect.stringMatching(message));
  for (const warning of warnings) expect(warning).toMatch(/retarget\(\)/);
});

test('a clip that holds a joint away from its rest offset is no sign of another rig', () => {
  const { skeleton } = disguise({ rest: randomPose(5) });
  const tracks = [{ joint: 'LeftArm', path: 'translation', times: [0], values: [0.1, 0.1, 0.1] }];
  expect(bind(createClip({ name: 'shrug', skeleton, tracks }), disguise()).warnings).toEqual([]);
});

test('rotations alone suit other proportions', () => {
  const source = disguise({ rows: reshape(/Leg|ForeArm/, (offset) => offset.map((value) => value * 1.3)) });
  expect(bind(source.clip(POSES, { paths: ['rotation'] }), disguise()).warnings).toEqual([]);
});

test('lost tracks are reported and logged once for all clips, for as long as the library has them', () => {
  const source = disguise({
    name: 'cat.glb',
    rows: [...BODY, ['Tail', 'Hips', 0, 0, -0.2]],
    morphs: ['purr'],
  });
  const purr = createClip({
    name: 'purr',
    skeleton: source.skeleton,
    tracks: [{ morph: 'purr', times: [0], values: [1] }],
  });
  const motions = ['a', 'b', 'c'].map((name) => source.clip(POSES, { name }));
  motions[1] = { ...motions[1], tracks: [...motions[1].tracks, ...purr.tracks] };
  const { clips, warnings } = createCharacter({
    skeleton: disguise({ name: 'man.glb' }).skeleton,
    clips: motions.slice(0, 2),
  });
  clips.set('c', motions[2]);
  expect(warnings).toEqual([
    'man.glb has no joint for "Tail" of cat.glb: those tracks are left out.',
    'man.glb has no morph or expression for "purr" of cat.glb: those tracks are left out.',
  ]);
  expect(clips.clone().warnings).toEqual(warnings);
  expect(logged.mock.calls.flat()).toEqual(warnings.map((warning) => `Phalanx: clips: ${warning}`));
  expect(clips.remove('b').warnings).toEqual([warnings[0]]);
});

test('Spine1 is not confused with a copy of Spine called Spine_1', () => {
  const rig = (names) => createSkeleton({ joints: names.map((name) => ({ name })) });
  const tracks = [{ joint: 'mixamorig1Spine1', path: 'translation', times: [0], values: [0, 1, 0] }];
  const clip = createClip({ name: 'bow', skeleton: rig(['mixamorig1Spine', 'mixamorig1Spine1']), tracks });
  const { clips } = createCharacter({
    skeleton: rig(['mixamorig:Spine', 'mixamorig:Spine_1', 'mixamorig:Spine1']),
    clips: [clip],
  });
  expect(playedMatrices(clips.get('bow'), 0).map(({ elements }) => elements[13])).toEqual([0, 0, 1]);
});

test.each([
  ['bn_', ''],
  ['', 'Character1_'],
  ['Bip001 ', 'Bip01_'],
  ['CC_Base_', 'mixamorig:'],
])('a rig with the prefix "%s" binds to one with "%s"', (from, to) => {
  expectRight(disguise({ prefix: from, unit: 100 }), disguise({ prefix: to }));
});

test('a side is no prefix, nor is a word before numbers, nor one that leaves most names unlike', () => {
  const rig = (names) => createSkeleton({ joints: names.map((name) => ({ name })) });
  const sides = (left, right) => ['arm', 'hand', 'leg'].flatMap((limb) => [right + limb, left + limb]);
  for (const [from, to] of [
    [sides('L_', 'R_'), sides('Left_', 'Right_')],
    [
      ['DEF-head', 'DEF-thigh', 'DEF-shin'],
      ['Head', 'UpLeg', 'Leg'],
    ],
    [
      ['Bone.001', 'Bone.002'],
      ['Joint_001', 'Joint_002'],
    ],
  ]) {
    const tracks = from.map((joint) => ({ joint, path: 'translation', times: [0], values: [0, 1, 0] }));
    const clips = [createClip({ name: 'lift', skeleton: rig(from), tracks })];
    expect(() => createCharacter({ skeleton: rig(to), clips })).toThrow('has 0 of them by name');
  }
});

test("an FBX's scale joint is missed only by a clip that scales it", () => {
  const { skeleton } = disguise({ rows: [...BODY, ['Spine_Scale', 'Spine', 0, 0, 0]] });
  const warningsFor = (values) => {
    const tracks = [
      { joint: 'Spine', path: 'rotation', times: [0], values: [0, 0.6, 0, 0.8] },
      { joint: 'Spine_Scale', path: 'scale', times: [0], values },
    ];
    return bind(createClip({ name: 'turn', skeleton, tracks }), disguise()).warnings;
  };
  expect(warningsFor([1, 1, 1])).toEqual([]);
  expect(warningsFor([2, 1, 1])).toEqual([expect.stringMatching(/scale "Spine" apart from .* one FBX file/)]);
});

test('two morphs of one name on one node keep their own tracks', () => {
  const [source, target] = [0, 1].map(() => disguise({ morphs: ['key', 'key'] }).skeleton);
  const clip = createClip({
    name: 'second',
    skeleton: source,
    tracks: [{ morph: 1, times: [0], values: [1] }],
  });
  expect(createCharacter({ skeleton: target, clips: [clip] }).clips.get('second').tracks).toEqual(
    clip.tracks,
  );
});

describeCorpus('real files', () => {
  test('an FBX of motion, which rests at one of its frames, keeps its keys on its model', async () => {
    const files = ['_wiggle', ''].map((suffix) => `ufbx/maya_game_sausage_7500_binary${suffix}.fbx`);
    const [motion, { clips }] = await Promise.all(files.map((file) => loadCharacter(corpusSource(file))));
    const [clip] = motion.clips;
    expect(clips.set('x', clip).warnings).toEqual([]);
    expect(clips.get('x').tracks.map(({ values }) => values)).toEqual(
      clip.tracks.map(({ values }) => values),
    );
  });

  test("KayKit's motion file, whose root has other axes, stands upright on the Knight", async () => {
    const files = ['kaykit/Med_MovementAdvanced.glb', 'kaykit/Knight.glb'];
    const [motion, { skeleton, clips }] = await Promise.all(
      files.map((file) => loadCharacter(corpusSource(file))),
    );
    expect(clips.add('x', motion.clips).warnings).toEqual([]);
    const place = (clip, joint) =>
      new Vector3().setFromMatrixPosition(playedMatrices(clip, 0.3)[clip.skeleton.joint(joint)]);
    for (const clip of motion.clips) {
      const bound = clips.get(`x/${clip.name}`);
      const changed = bound.tracks.filter(({ values }) => !clip.tracks.some((own) => own.values === values));
      expect(changed.map(({ target }) => skeleton.names[target])).toEqual(['root', 'root']);
      for (const joint of ['head', 'hand.l', 'toes.r'])
        expect(place(bound, joint).distanceTo(place(clip, joint))).toBeLessThan(1e-3);
    }
  });
});
