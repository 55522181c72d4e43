import { createWardrobe, loadCharacter, retarget } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { jointPosition, ourVertices } from '../import/support/posed.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { bothSides, humanoidRig } from '../support/humanoid-rig.js';
import { frameTimes } from './measure.js';
import { clown, shoeHeights, SHOES, strider } from './stride.js';

const ROBOT = 'threejs/RobotExpressive.glb';
const KNIGHT = 'kaykit/Knight.glb';
const QUATERNIUS = 'quaternius/AnimationLibrary_Godot_Standard.gltf';
const CLOWN_LEG = 0.84 * 0.6;

const motionOn = async (source, target, options) =>
  (await retarget(source.character, target, options)).clips.get('motion');

/** Over all frames of a stride: the least height of a shoe, and the greatest of one that is down. In metres. */
function extremes(target, clip) {
  const frames = frameTimes(clip).map((time) => ({ time, shoes: shoeHeights(target, clip, time) }));
  const planted = frames.flatMap(({ time, shoes }) => shoes.filter((_, side) => (time + side / 2) % 1 < 0.6));
  return { lowest: Math.min(...frames.flatMap(({ shoes }) => shoes)), highestPlanted: Math.max(...planted) };
}

test('a step down is twice as deep for legs twice as long, though the feet are the same', async () => {
  const source = humanoidRig({ motion: (time) => ({ travel: [0, -time, 0] }), duration: 1 });
  const { character } = humanoidRig({ scheme: 'unreal', duration: 0, proportions: { leg: 2 } });
  const clip = await motionOn(source, character);
  const ankle = character.skeleton.names[character.skeleton.humanoid.get('LeftFoot')];
  const [top, bottom] = [0, 0.999].map((time) => jointPosition(character, ankle, clip, time)[1]);
  expect(Math.abs(top - bottom - 2)).toBeLessThan(0.1);
});

describe('long shoes on short legs', () => {
  const WITHOUT_TOES = { boneMap: { target: { LeftToes: null, RightToes: null } } };

  describe.each([false, true])('with pinFeet %s', (pinFeet) => {
    test.each([
      ['no toes', 'mixamo', 'minimal'],
      ['no toes, from no toes', 'minimal', 'minimal'],
      ['toes that the source lacks', 'minimal', 'unreal'],
      ['feet beside the legs', 'mixamo', 'looseFeet', WITHOUT_TOES],
    ])('%s: neither sink nor float', async (_, from, to, options = {}) => {
      const [source, target] = [strider(from), clown(to)];
      const { lowest, highestPlanted } = extremes(
        target,
        await motionOn(source, target.character, { pinFeet, ...options }),
      );
      expect(lowest / CLOWN_LEG).toBeGreaterThan(-0.02);
      expect(highestPlanted / CLOWN_LEG).toBeLessThan(0.03);
    });
  });

  test("are not changed by a wardrobe's other shoes", async () => {
    const [source, { character }] = [strider('mixamo'), clown('minimal')];
    const flippers = clown('minimal', { shoes: { ...SHOES, tip: 0.6 } }).character;
    const dressed = createWardrobe(character, { slots: { feet: { none: [], flippers } } });
    expect((await motionOn(source, dressed)).tracks).toEqual((await motionOn(source, character)).tracks);
  });

  test('sink on a bare skeleton, which shows no soles', async () => {
    const [source, target] = [strider('mixamo'), clown('minimal')];
    const clip = await motionOn(source, target.character.skeleton);
    expect(extremes(target, clip).lowest / CLOWN_LEG).toBeLessThan(-0.2);
  });

  test('long toes bend out of the ground, and no joint moves for it', async () => {
    const [source, target] = [strider('mixamo'), clown('unreal', { shoes: { ...SHOES, tip: 0.45 } })];
    const { character } = target;
    const [clip, bare] = [await motionOn(source, character), await motionOn(source, character.skeleton)];
    expect(extremes(target, bare).lowest / CLOWN_LEG).toBeLessThan(-0.1);
    expect(extremes(target, clip).lowest / CLOWN_LEG).toBeGreaterThan(-0.02);
    for (const time of frameTimes(clip)) {
      const [a, b] = [clip, bare].map(
        (one) => new Vector3(...jointPosition(character, 'LeftToes', one, time)),
      );
      expect(a.distanceTo(b)).toBeLessThan(1e-3);
    }
  });

  test.each([
    ['high in the air', { travel: [0, 1.5, 0], ...bothSides({ Foot: [1, 0, 0] }) }],
    ['lying on the back', { travel: [0, -0.87, 0], Hips: [-Math.PI / 2, 0, 0] }],
  ])('keep their tilt %s', async (_, pose) => {
    const source = humanoidRig({ motion: () => pose, duration: 0 });
    const { character } = clown('minimal');
    const [a, b] = [await motionOn(source, character), await motionOn(source, character.skeleton)].map(
      (clip) =>
        new Quaternion().fromArray(sampleClip(clip, 0).rotations, character.skeleton.joint('LeftFoot') * 4),
    );
    expect(a.normalize().angleTo(b.normalize())).toBeLessThan(1e-3);
  });

  test('turn without a jump while the source points a foot down and lifts it', async () => {
    const motion = (time) => ({ travel: [0, 0.12 + 0.6 * time, 0], ...bothSides({ Foot: [1.9, 0, 0] }) });
    const { character } = clown('minimal');
    const clip = await motionOn(humanoidRig({ motion, duration: 2, fps: 120 }), character);
    const turns = frameTimes(clip).map((time) =>
      new Quaternion().fromArray(sampleClip(clip, time).rotations, character.skeleton.joint('LeftFoot') * 4),
    );
    expect(turns[0].angleTo(turns.at(-1))).toBeGreaterThan(1);
    expect(Math.max(...turns.slice(1).map((turn, key) => turn.angleTo(turns[key])))).toBeLessThan(0.15);
  });
});

test("a source that stands on the tips of stiff shoes puts the target's on the ground", async () => {
  const height = SHOES.tip * Math.sin(0.8) + 0.08 * (Math.cos(0.8) - 1);
  const motion = () => ({ travel: [0, height, 0], ...bothSides({ Foot: [0.8, 0, 0] }) });
  const source = humanoidRig({ scheme: 'minimal', shoes: SHOES, motion, duration: 0 });
  const target = humanoidRig({ shoes: SHOES, duration: 0 });
  for (const shoe of shoeHeights(target, await motionOn(source, target.character), 0))
    expect(shoe).toBeCloseTo(0, 4);
});

/** The height of the lowest vertex on a foot. Not of any: the robot's arms are long enough to reach the floor. */
function lowestSole(character, clip, time) {
  const { skeleton, meshes } = character;
  const feet = ['Left', 'Right'].map((side) => skeleton.joint(`humanoid:${side}Foot`));
  const isFoot = (joint) => feet.includes(joint) || (joint >= 0 && isFoot(skeleton.parents[joint]));
  const shod = meshes.filter(({ skin, joints }) => joints.some((entry) => isFoot(skin.joints[entry])));
  const owners = shod.flatMap(({ skin, joints }) =>
    Array.from({ length: joints.length / 4 }, (_, vertex) => skin.joints[joints[vertex * 4]]),
  );
  return ourVertices({ ...character, meshes: shod }, clip, time).reduce(
    (lowest, { y }, vertex) => (isFoot(owners[vertex]) ? Math.min(lowest, y) : lowest),
    Infinity,
  );
}

function legLength(character) {
  const [hip, knee, ankle] = ['UpperLeg', 'LowerLeg', 'Foot'].map(
    (bone) => new Vector3(...jointPosition(character, `humanoid:Left${bone}`)),
  );
  return hip.distanceTo(knee) + knee.distanceTo(ankle);
}

// In these clips one foot is always down. The robot has no toes, and the Knight's are very long.
describeCorpus('the lower sole', () => {
  test.each([
    [QUATERNIUS, 'Idle_Loop', ROBOT, 0.001],
    [QUATERNIUS, 'Walk_Loop', ROBOT, 0.01],
    [QUATERNIUS, 'Crouch_Fwd_Loop', ROBOT, 0.01],
    [KNIGHT, 'Walking_A', ROBOT, 0.01],
    [ROBOT, 'Idle', QUATERNIUS, 0.001],
    [ROBOT, 'Walking', QUATERNIUS, 0.015],
    [ROBOT, 'Walking', KNIGHT, 0.015],
    [QUATERNIUS, 'Walk_Loop', KNIGHT, 0.025],
  ])('of %s in %s, on %s, is within %f leg lengths of the ground', async (from, name, to, allowed) => {
    const [source, target] = await Promise.all([from, to].map((file) => loadCharacter(corpusSource(file))));
    const clip = (await retarget(source, target, { clips: [name] })).clips.get(name);
    const ground = lowestSole(target);
    const heights = frameTimes(clip, 16).map(
      (time) => (lowestSole(target, clip, time) - ground) / legLength(target),
    );
    expect(Math.max(...heights.map(Math.abs))).toBeLessThan(allowed);
  });
});
