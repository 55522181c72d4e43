import { createCharacter, createClip, createSkeleton, retarget } from 'phalanx-gpu';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { bothSides, exercise, humanoidRig, REST_POSES, RIG_SCHEMES } from '../support/humanoid-rig.js';
import { seededRandom } from '../support/random.js';
import { compare, degrees, footClearance, frameTimes, observer } from './measure.js';
import { jointsOf } from './skeleton-edits.js';

const watch = ({ character, bones, toMetres }) => observer(character.skeleton, bones, toMetres);
const motionOf = ({ character }) => character.clips.get('motion');
const retargeted = async (source, target, options) =>
  (await retarget(source.character, target.character, options)).clips.get('motion');
const tracksOf = (clip, name) =>
  clip.tracks.filter(({ path, target }) => path !== 'morph' && target === clip.skeleton.joint(name));
const aboutZ = (angle) => [0, 0, Math.sin(angle / 2), Math.cos(angle / 2)];

/** The furthest, in metres, that any shared bone is from where the target's own version of the motion has it. */
function missBy(source, target, clip, watcher = watch(target)) {
  const bones = Object.keys(target.bones).filter((bone) => source.bones[bone] && bone !== 'Root');
  return Math.max(
    ...frameTimes(clip, 8).flatMap((time) => {
      const [got, wanted] = [watcher.pose(clip, time), watch(target).pose(motionOf(target), time)];
      return bones.map((bone) => got.at(bone).distanceTo(wanted.at(bone)));
    }),
  );
}

/** A rig with more joints, morphs or other clips. */
function variant(rig, { joints = [], clip, ...rest }) {
  const skeleton = createSkeleton({ joints: [...jointsOf(rig.character.skeleton), ...joints], ...rest });
  const clips = clip ? [createClip({ name: 'motion', skeleton, tracks: [], ...clip })] : [];
  return { ...rig, character: createCharacter({ skeleton, clips }) };
}

describe('generated humanoids', () => {
  const random = seededRandom(11);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const schemes = Object.keys(RIG_SCHEMES).filter((scheme) => !['minimal', 'roblox'].includes(scheme));
  const randomRig = (scheme, seed) => ({
    scheme,
    seed,
    fps: 20,
    randomAxes: true,
    meaninglessNames: !RIG_SCHEMES[scheme].namesOnly && scheme !== 'biped',
    unit: 10 ** (random() * 4 - 1.5),
    orientation: [pick([0, 1, -1, 2]) * (Math.PI / 2), pick([0, Math.PI, 1, -2]), 0],
    restPose: pick([
      ...Object.keys(REST_POSES),
      {
        LeftUpperArm: [0, 0, -1.4 * random()],
        RightUpperArm: [0, 0, 1.4 * random()],
        RightLowerArm: [0, random(), 0],
      },
    ]),
  });
  const pairs = [...schemes, ...schemes].map((scheme, i) => [
    randomRig(scheme, i),
    randomRig(schemes[(i * 7 + 3) % schemes.length], i + 99),
  ]);

  test.each(pairs.map(([from, to]) => [from.scheme, to.scheme, from, to]))(
    '%s on %s, with random axes, units, rest pose and names, moves the same',
    async (_from, _to, from, to) => {
      const [source, target] = [humanoidRig(from), humanoidRig(to)];
      expect(missBy(source, target, await retargeted(source, target))).toBeLessThan(0.002);
    },
  );
});

test('other proportions keep the limb directions, the ground and the travel per leg length', async () => {
  const source = humanoidRig({ scheme: 'daz' });
  for (const proportions of [
    { leg: 0.5, foot: 1.5, width: 1.5 },
    { leg: 1.3, shin: 1.4, arm: 0.7 },
  ]) {
    const target = humanoidRig({ scheme: 'unreal', restPose: 'A', proportions });
    const clip = await retargeted(source, target);
    const [from, to] = [watch(source), watch(target)];
    const worst = compare(from, motionOf(source), to, clip, frameTimes(clip));
    expect(Math.max(worst.direction, worst.twist, worst.palm)).toBeLessThan(0.2);
    expect(worst.travel).toBeLessThan(1e-4);
    const standing = { Foot: 0.08, Toes: 0.02 };
    for (const time of frameTimes(clip)) {
      const wanted = footClearance(from, from.pose(motionOf(source), time), standing);
      if (wanted >= 0 && wanted < 0.1)
        expect(footClearance(to, to.pose(clip, time), standing)).toBeCloseTo(wanted, 3);
    }
  }
});

test('the chest and head turn alike whatever the number of spine bones', async () => {
  const motion = (time) => ({
    Spine: [0.2 * time, 0.1, 0],
    Chest: [0.2, 0.3 * time, 0],
    UpperChest: [0, 0.2, 0.2 * time],
    Head: [0, -time, 0],
  });
  const [long, short] = ['mixamo', 'minimal'].map((scheme) => humanoidRig({ scheme, motion, duration: 1 }));
  const turnOf = (rig, clip, bone) =>
    new Quaternion().setFromRotationMatrix(watch(rig).pose(clip, 1).matrix(bone));
  const [onShort, onLong] = [await retargeted(long, short), await retargeted(short, long)];
  expect(turnOf(short, onShort, 'Spine').angleTo(turnOf(long, motionOf(long), 'UpperChest'))).toBeLessThan(
    1e-3,
  );
  expect(turnOf(long, onLong, 'UpperChest').angleTo(turnOf(short, motionOf(short), 'Spine'))).toBeLessThan(
    1e-3,
  );
  const [chest, neck, head] = ['UpperChest', 'Neck', 'Head'].map((bone) => turnOf(long, onLong, bone));
  expect(head.angleTo(turnOf(short, motionOf(short), 'Head'))).toBeLessThan(1e-3);
  expect(neck.angleTo(head)).toBeCloseTo(chest.angleTo(head) / 2, 2);
});

test('feet that are not children of the legs follow them, between keys too', async () => {
  const source = humanoidRig({ motion: (time) => exercise(time * 4), duration: 0.5 });
  const target = humanoidRig({ scheme: 'looseFeet' });
  const { clips, report } = await retarget(source.character, target.character);
  expect(report.followingJoints).toEqual(['Foot.L', 'Foot.R']);
  for (let time = 0; time < 0.5; time += 0.007)
    expect(
      watch(target).pose(clips.get('motion'), time).line('LeftLowerLeg', 'LeftFoot').length(),
    ).toBeCloseTo(0.41, 1.7);
});

test('a target under a mirroring, scaled node still moves the same', async () => {
  const [source, plain] = [humanoidRig({}), humanoidRig({ scheme: 'unreal', randomAxes: true })];
  const joints = jointsOf(plain.character.skeleton).map((joint) => ({ ...joint, parent: joint.parent + 1 }));
  const skeleton = createSkeleton({ joints: [{ name: 'Armature', scale: [-0.01, 0.01, 0.01] }, ...joints] });
  const { clips, boneMap } = await retarget(source.character, skeleton);
  const watcher = observer(skeleton, boneMap.target, new Matrix4().makeScale(100, 100, 100));
  expect(missBy(source, plain, clips.get('motion'), watcher)).toBeLessThan(0.002);
});

describe('motion capture, whose rest pose is centred on the origin', () => {
  const walk = (time) => ({ travel: [0, 0, time], ...bothSides({ UpperArm: [0, 0, -time] }) });
  const target = humanoidRig({ scheme: 'vroid', motion: walk, duration: 1 });
  async function missWithRest(options, edit) {
    const rig = humanoidRig({ motion: walk, duration: 1, unit: 100, ...options });
    const joints = jointsOf(rig.character.skeleton);
    Object.assign(joints[0], { translation: [0, 0, 0], rotation: [0, 0, 0, 1] });
    edit?.(joints);
    const skeleton = createSkeleton({ joints });
    const character = createCharacter({ skeleton, clips: rig.character.clips });
    return missBy(rig, target, await retargeted({ character }, target));
  }

  test('finds the ground from the steps', async () => expect(await missWithRest({})).toBeLessThan(0.002));
  test('may perform along Z', async () =>
    expect(await missWithRest({ orientation: [Math.PI / 2, 0, 0] })).toBeLessThan(0.002));
  test('may rest folded double', async () => {
    const fold = (joints) =>
      joints
        .filter(({ name }) => name.endsWith('UpLeg'))
        .forEach((joint) => (joint.rotation = aboutZ(Math.PI)));
    expect(await missWithRest({}, fold)).toBeLessThan(0.002);
  });
});

test('root motion stays on the root, and goes to the hips where there is none', async () => {
  const source = humanoidRig({
    scheme: 'unreal',
    motion: (time) => ({ rootTravel: [0, 0, time], Root: [0, time / 2, 0] }),
  });
  const rooted = humanoidRig({ scheme: 'rigify', proportions: { leg: 0.5 } });
  const end = watch(rooted).pose(await retargeted(source, rooted), 2);
  expect(end.at('Root').distanceTo(new Vector3(0, 0, 1))).toBeLessThan(1e-4);
  expect(
    degrees(new Vector3(0, 0, 1).transformDirection(end.matrix('Root')), new Vector3(0, 0, 1)),
  ).toBeCloseTo(57.3, 1);
  expect(end.line('Root', 'Hips').setY(0).length()).toBeLessThan(1e-4);

  const rootless = humanoidRig({ proportions: { leg: 0.5 } });
  expect(
    watch(rootless)
      .pose(await retargeted(source, rootless), 2)
      .at('Hips').z,
  ).toBeCloseTo(1, 4);
});

test('onto the same skeleton, or a copy of it, nothing changes', async () => {
  const [rig, copy] = [humanoidRig({ scheme: 'biped' }), humanoidRig({ scheme: 'biped' })];
  expect(await retargeted(rig, rig, { pinFeet: true })).toEqual(motionOf(rig));
  const clip = await retargeted(rig, copy);
  expect(clip.skeleton).toBe(copy.character.skeleton);
  expect(clip.tracks).toEqual(motionOf(rig).tracks);
});

describe('keys', () => {
  const target = humanoidRig({ scheme: 'unreal', restPose: 'A', randomAxes: true, duration: 0 });
  const raise = (keys) => ({ joint: 'LeftUpperArm', path: 'rotation', ...keys });
  const withTracks = (tracks, more) => variant(humanoidRig({ duration: 0 }), { clip: { tracks, ...more } });
  const armAngle = (clip, time) => {
    const { x, y } = watch(target).pose(clip, time).line('LeftUpperArm', 'LeftLowerArm');
    return Math.atan2(y, x);
  };

  test('hazard: keys at 0, 1, 2, 3 s give a clip 3 s long that ends on the true last pose', async () => {
    const clip = await retargeted(
      withTracks([raise({ times: [0, 1, 2, 3], values: [0, 0.2, 0.4, 1.2].flatMap(aboutZ) })]),
      target,
    );
    expect(clip.duration).toBe(3);
    expect(tracksOf(clip, 'upperarm_l')[0].times.at(-1)).toBe(3);
    expect([2.5, 3].map((time) => armAngle(clip, time))).toEqual([
      expect.closeTo(0.8, 3),
      expect.closeTo(1.2, 3),
    ]);
  });

  test.each([[[]], [[{ joint: 'Head', path: 'rotation', times: [0, 2], values: [0, 1].flatMap(aboutZ) }]]])(
    'steps stay sharp',
    async (others) => {
      const step = raise({ interpolation: 'step', times: [0, 1, 2], values: [0, 1, 0].flatMap(aboutZ) });
      const clip = await retargeted(withTracks([step, ...others]), target);
      expect([0.995, 1, 1.995].map((time) => armAngle(clip, time))).toEqual(
        [0, 1, 1].map((angle) => expect.closeTo(angle, 3)),
      );
    },
  );

  test('a spline keeps its curve', async () => {
    const flat = [0, 0, 0, 0];
    const source = withTracks([
      raise({
        interpolation: 'cubic',
        times: [0, 1],
        values: [flat, aboutZ(0), flat, flat, aboutZ(1), flat].flat(),
      }),
    ]);
    const clip = await retargeted(source, target);
    expect(
      compare(watch(source), motionOf(source), watch(target), clip, [0.11, 0.25, 0.77]).direction,
    ).toBeLessThan(0.2);
  });

  test('a still pose, its events and its markers carry over', async () => {
    const moments = {
      duration: 2,
      events: [{ name: 'step', time: 0.5, payload: 7 }],
      markers: [{ name: 'left', time: 1 }],
    };
    const clip = await retargeted(withTracks([], moments), target);
    expect(clip).toMatchObject(moments);
    expect(armAngle(clip, 1)).toBeCloseTo(0, 3);
    expect(clip.tracks.map(({ times }) => times.length)).toEqual([1, 1]);
  });

  test('what moves shares the regular timeline of the source, and what rests has no track', async () => {
    const source = humanoidRig({ fps: 24 });
    const clip = await retargeted(source, target);
    expect(new Set(clip.tracks.map(({ times }) => times)).size).toBe(1);
    expect(clip.tracks[0].times).toEqual(motionOf(source).tracks[0].times);
    expect(['ball_l', 'clavicle_r', 'ik_foot_l', 'spine_02'].flatMap((name) => tracksOf(clip, name))).toEqual(
      [],
    );
  });
});

describe('joints without a bone', () => {
  const wag = { joint: 'tail', path: 'rotation', times: [0, 0.7], values: [0, 1].flatMap(aboutZ) };
  const tail = (parent, rotation) => [{ name: 'tail', parent, translation: [0, 0, -0.1], rotation }];
  const base = humanoidRig({ scheme: 'unreal', duration: 0 });
  const taller = humanoidRig({ scheme: 'unreal', duration: 0, proportions: { leg: 1.2 } });
  const source = variant(base, { joints: tail('pelvis'), clip: { tracks: [wag] } });

  test('keep their track where the source has the same name under the same parent', async () => {
    const { clips, report } = await retarget(
      source.character,
      variant(taller, { joints: tail('pelvis') }).character,
    );
    expect(report.keptJoints).toContain('tail');
    expect(tracksOf(clips.get('motion'), 'tail')).toEqual(tracksOf(motionOf(source), 'tail'));
  });

  test('turn the same way about other axes', async () => {
    const rest = new Quaternion(0.5, 0.5, 0.5, 0.5);
    const clip = await retargeted(source, variant(taller, { joints: tail('pelvis', rest.toArray()) }));
    const got = new Quaternion().fromArray(sampleClip(clip, 0.7).rotations, clip.skeleton.joint('tail') * 4);
    expect(got.angleTo(new Quaternion(...aboutZ(1)).multiply(rest))).toBeLessThan(1e-3);
  });

  test('rest under another parent', async () => {
    expect(tracksOf(await retargeted(source, variant(taller, { joints: tail('head') })), 'tail')).toEqual([]);
  });
});

test('morphs carry over by name, and expressions that share one add up', async () => {
  const tracks = ['happy', 'blink', 'jaw', 'gone'].map((morph, i) => ({
    morph,
    times: [0, i + 1],
    values: [0, 1],
  }));
  const source = variant(humanoidRig({ duration: 0 }), {
    morphs: ['happy', 'blink', 'jaw', 'gone'],
    clip: { tracks },
  });
  const target = variant(humanoidRig({ scheme: 'vroid', duration: 0 }), {
    name: 'doll',
    morphs: ['smile', 'lids', { name: 'jaw', node: 'face' }, { name: 'jaw', node: 'teeth' }],
    expressions: new Map([
      [
        'happy',
        [
          { morph: 0, weight: 1 },
          { morph: 1, weight: 0.25 },
        ],
      ],
      ['blink', [{ morph: 1, weight: 1 }]],
    ]),
  });
  const { clips, report } = await retarget(source.character, target.character);
  expect([...sampleClip(clips.get('motion'), 1.5).morphs]).toEqual(
    [1, 1, 0.5, 0.5].map((weight) => expect.closeTo(weight, 4)),
  );
  expect(report.warnings).toEqual(['doll has no morph or expression for gone: that motion is left out.']);
});

describe('the call', () => {
  const [{ character: source }, { character: target }] = [
    humanoidRig({}),
    humanoidRig({ scheme: 'smpl', duration: 0 }),
  ];

  test('takes a library and a skeleton, keeps the keys, and gives a library to add', async () => {
    const library = source.clips.clone().add('extra', source.clips);
    const { clips, report } = await retarget(library, target.skeleton, { clips: ['extra/motion'] });
    expect(target.clips.clone().add('mocap', clips).names).toEqual(['motion', 'mocap/extra/motion']);
    expect(report.warnings).toEqual([
      expect.stringContaining('no joint for LeftIndexProximal, RightIndexProximal'),
    ]);
  });

  test('gives the page turns, and stops when aborted', async () => {
    const controller = new AbortController();
    const long = { joint: 'Head', path: 'rotation', times: [0, 3000], values: [0, 1].flatMap(aboutZ) };
    setTimeout(() => controller.abort(new Error('enough')), 20);
    const { character } = variant({ character: source }, { clip: { tracks: [long] } });
    await expect(retarget(character, target, { signal: controller.signal })).rejects.toThrow('enough');
  });

  test('lists the bones that a non-humanoid lacks', async () => {
    const joints = jointsOf(source.skeleton).filter(({ name }) => !/Left(Hand|ForeArm)/.test(name));
    const armless = createSkeleton({
      name: 'statue',
      joints: joints.map((joint) => ({ ...joint, parent: source.skeleton.names[joint.parent] })),
    });
    await expect(retarget(source, armless)).rejects.toMatchObject({
      code: 'not-humanoid',
      message: expect.stringMatching(
        /the target, statue, is not a humanoid: no joint was found for LeftLowerArm\./,
      ),
    });
  });

  test('refuses a skeleton that is scaled to nothing', async () => {
    const { bones } = humanoidRig({ duration: 0 });
    const joints = jointsOf(source.skeleton).map((joint) => ({ ...joint, scale: [0, 0, 0] }));
    await expect(retarget(source, createSkeleton({ joints, humanoid: bones }))).rejects.toThrow(
      'have no length',
    );
  });

  test.each([
    [[undefined, target], 'the source must be a character or a clip library'],
    [[source, 'knight.glb'], 'the target must be a character or a skeleton'],
    [[source, target, { pinFoot: true }], 'Did you mean "pinFeet"?'],
    [[source, target, { pinFeet: 1 }], 'pinFeet must be true or false'],
    [[source, target, { clips: 'motion' }], 'clips must be a list of names'],
    [[source, target, { clips: ['motoin'] }], 'Did you mean "motion"?'],
    [[source, target, { signal: {} }], 'signal must be an AbortSignal'],
  ])('refuses bad arguments: %#', (parameters, message) =>
    expect(retarget(...parameters)).rejects.toThrow(message),
  );
});
