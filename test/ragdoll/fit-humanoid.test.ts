import { createCharacter, createMesh } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { disguiseRig } from '../support/disguise-rig.js';
import { bothSides, humanoidRig, RIG_SCHEMES } from '../support/humanoid-rig.js';
import { bodyTransforms, DEGREE, excessesOf, expectSound, rotationAt, vector } from './fit-measures.js';
import { fit, FLESH, fleshedHumanoid, matricesOf } from './fixtures.js';

const bodyOf = ({ skeleton }, { bodies }, bone) =>
  bodies.find(({ joint }) => joint === skeleton.humanoid.get(bone));

/** Degrees outside its limit, for each body of a character's skeleton in a pose of `humanoidRig`. */
function excessesIn(pose, options, { skeleton }, { bodies }) {
  const clip = humanoidRig({ ...options, motion: () => pose, duration: 0 }).character.clips.get('motion');
  const posed = sampleClip(clip, 0);
  // A mirrored skeleton has one more joint, in front.
  const extra = skeleton.jointCount - clip.skeleton.jointCount;
  const whole = structuredClone(skeleton.rest);
  whole.translations.set(posed.translations, extra * 3);
  whole.rotations.set(posed.rotations, extra * 4);
  const excesses = excessesOf(bodies, bodyTransforms(skeleton, bodies, whole));
  return (bone) => {
    const { swing, twist } = excesses.find(
      ({ name }) => skeleton.joint(name) === skeleton.humanoid.get(bone),
    );
    return Math.max(swing, twist) / DEGREE;
  };
}

const DISGUISES = {
  plain: {},
  'centimetres, Z up, random joint axes': { unit: 100, orientation: [Math.PI / 2, 0, 0], randomAxes: true },
  'tiny, and facing a diagonal': { unit: 0.01, orientation: [0, 2.4, 0] },
  mirrored: { mirror: true, randomAxes: true },
  'an A-pose': { restPose: 'A' },
  'arms down': { restPose: 'armsDown', scheme: 'unreal' },
  'bent elbows': { restPose: 'relaxed', scheme: 'daz' },
  'overstretched knees and elbows': {
    restPose: bothSides({ LowerLeg: [-0.06, 0, 0], LowerArm: [0, 0.06, 0] }),
  },
  'feet that are not children of the legs': { scheme: 'looseFeet' },
  'only the required bones': { scheme: 'minimal' },
  'thighs that are children of the spine': { scheme: 'biped' },
};

describe.each(Object.entries(DISGUISES))('a humanoid: %s', (_, { mirror, ...options }) => {
  const character = fleshedHumanoid({ ...options, mirror });
  const model = fit(character);
  const unit = options.unit ?? 1;
  const excess = (pose) => excessesIn(pose, options, character, model);

  test('has capsules as thick as its flesh, each tied to the right body', () => {
    expectSound(model);
    expect(model.bodies).toHaveLength(15);
    const radiusOf = (bone) => bodyOf(character, model, bone).radius / unit;
    const parentOf = (bone) => model.bodies[bodyOf(character, model, bone).parent];
    for (const side of ['Left', 'Right']) {
      for (const bone of ['UpperArm', 'LowerArm', 'Hand', 'UpperLeg', 'LowerLeg', 'Foot'])
        expect(Math.abs(radiusOf(side + bone) / FLESH[bone] - 1), bone).toBeLessThan(0.15);
      expect(parentOf(`${side}Foot`)).toBe(bodyOf(character, model, `${side}LowerLeg`));
      expect(parentOf(`${side}UpperLeg`)).toBe(model.bodies[0]);
      expect(parentOf(`${side}UpperArm`)).toBe(parentOf('Head'));
    }
    expect(radiusOf('Head')).toBeCloseTo(FLESH.head, 1.7);
    expect(Math.abs(radiusOf('Hips') / FLESH.torso - 1)).toBeLessThan(0.15);
  });

  test('bends its knees and elbows one way', () => {
    const bent = (angle) => excess(bothSides({ LowerLeg: [angle, 0, 0], LowerArm: [0, -angle, 0] }));
    const [straight, folded, backward] = [0, 2.4, -0.5].map(bent);
    const sideways = excess(bothSides({ LowerLeg: [0, 0, 0.5], LowerArm: [0, 0, 0.5] }));
    for (const bone of ['LeftLowerLeg', 'RightLowerLeg', 'LeftLowerArm', 'RightLowerArm']) {
      expect(Math.max(straight(bone), folded(bone)), bone).toBeLessThan(5);
      expect(Math.min(backward(bone), sideways(bone)), bone).toBeGreaterThan(20);
    }
  });

  test('can sit and reach, but cannot fold backward', () => {
    const sitting = excess(bothSides({ UpperLeg: [-1.7, 0, 0], UpperArm: [0, -1.7, 0] }));
    const broken = excess({
      ...bothSides({ UpperLeg: [1.4, 0, 0], UpperArm: [0, 1.9, 0] }),
      Head: [0, 2, 0],
    });
    for (const bone of ['LeftUpperLeg', 'RightUpperLeg', 'LeftUpperArm', 'RightUpperArm']) {
      expect(sitting(bone), bone).toBe(0);
      expect(broken(bone), bone).toBeGreaterThan(20);
    }
    expect(broken('Head')).toBeGreaterThan(20);
  });

  test('rests and walks within its limits', () => {
    const { skeleton, clips } = character;
    const poses = [0, 0.25, 0.5, 0.75].map((time) => sampleClip(clips.get('walk'), time));
    for (const pose of [skeleton.rest, ...poses])
      for (const { name, swing, twist } of excessesOf(
        model.bodies,
        bodyTransforms(skeleton, model.bodies, pose),
      ))
        expect(Math.max(swing, twist) / DEGREE, name).toBeLessThan(pose === skeleton.rest ? 0.01 : 5);
  });
});

test.each(Object.keys(RIG_SCHEMES))('a %s skeleton with no mesh gets human capsules', (scheme) => {
  const { character } = humanoidRig({ scheme, duration: 0 });
  const model = fit(character);
  expectSound(model);
  expect(model.bodies).toHaveLength(15);
  for (const [bone, radius] of Object.entries({ Head: 0.1, LeftUpperLeg: 0.075, RightLowerArm: 0.04 }))
    expect(bodyOf(character, model, bone).radius).toBeCloseTo(radius, 1.5);
  for (const { start, end, radius } of model.bodies)
    expect(Math.min(start[1], end[1]) - radius).toBeGreaterThan(-1e-6);
});

test('an elbow that is bent upward at rest hinges that way', () => {
  const character = fleshedHumanoid({ restPose: bothSides({ LowerArm: [0, 0, 0.8] }) });
  const { limit } = bodyOf(character, fit(character), 'LeftLowerArm');
  const forearm = new Vector3(Math.cos(0.8), Math.sin(0.8), 0);
  expect(forearm.clone().applyQuaternion(rotationAt(limit, [-1, 0, 0])).x).toBeCloseTo(1);
  expect(forearm.clone().applyQuaternion(rotationAt(limit, [0.25, 0, 0])).y).toBeCloseTo(1);
});

test('a skeleton that was saved in mid-action has the limits of its bind pose', () => {
  const options = {
    restPose: { Spine: [0.4, 0.5, 0], Head: [0, 0.9, 0], LeftUpperLeg: [-1.4, 0, 0], LeftFoot: [0.7, 0, 0] },
  };
  const character = fleshedHumanoid(options);
  const opposite = { Head: [0, -0.9, 0], LeftFoot: [-0.6, 0, 0] };
  const excess = excessesIn(opposite, options, character, fit(character));
  expect([excess('Head'), excess('LeftFoot')]).toEqual([0, 0]);
});

test('feet run from heel to toe, and nothing reaches below the soles', () => {
  const character = fleshedHumanoid();
  const model = fit(character);
  const { start, end, radius } = bodyOf(character, model, 'LeftFoot');
  expect([start[2] - radius, end[2] + radius]).toEqual([expect.closeTo(-0.06, 2), expect.closeTo(0.2, 2)]);
  const lowest = Math.min(
    ...model.bodies.map(({ start, end, radius }) => Math.min(start[1], end[1]) - radius),
  );
  expect(lowest).toBeGreaterThanOrEqual(0);
  expect(lowest).toBeLessThan(0.005);
});

describe('what a character wears and carries', () => {
  const plain = fleshedHumanoid();
  const { skeleton } = plain;
  const usual = fit(plain);
  const moved = (point, ...offset) => point.clone().add(vector(offset));

  /** A box in model space, rigid on a joint. */
  function box(name, center, half, more) {
    const joint = skeleton.joint(name);
    const rest = matricesOf(skeleton, skeleton.rest)[joint];
    const toJoint = rest.invert().multiply(new Matrix4().setPosition(...center));
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
      vector(half.map((size, i) => (bits & (1 << i) ? size : -size))),
    );
    const faces = ['0132', '4576', '0154', '2376', '0264', '1375'];
    const indices = faces.flatMap((face) => [0, 1, 2, 0, 2, 3].map((corner) => Number(face[corner])));
    const positions = corners.flatMap((corner) => corner.applyMatrix4(toJoint).toArray());
    return createMesh({ skeleton, joint, positions, indices, ...more });
  }
  const wearing = (...meshes) => fit(createCharacter({ skeleton, meshes: [...plain.meshes, ...meshes] }));

  test('a hidden part is ignored', () => {
    expect(wearing(box('Head', [0, 1.7, 0], [0.3, 0.3, 0.3], { hidden: true }))).toEqual(usual);
  });

  test('a helmet on a joint of its own counts, and a shield does not', () => {
    const model = wearing(
      box('mixamorig:HeadTop_End', [0, 1.7, 0], [0.17, 0.17, 0.17]),
      box('mixamorig:LeftHandIndex4', [0.8, 1.5, 0], [0.3, 0.02, 0.3]),
    );
    expect(bodyOf(plain, model, 'Head').radius).toBeCloseTo(0.17, 2);
    expect(bodyOf(plain, model, 'LeftHand').radius).toBeLessThan(1.2 * FLESH.Hand);
  });

  test('a sword and long hair that are skinned to the hand and the head do not count', () => {
    const character = fleshedHumanoid({
      moreTubes: (at) => [
        [
          'RightHand',
          moved(at('RightHand'), -0.09, 0, 0),
          moved(at('RightHand'), -0.09, 0, 0.9),
          0.005,
          0.02,
        ],
        ['Head', moved(at('Head'), 0, 0.1, -0.1), moved(at('Head'), 0, -0.7, -0.12), 0.01, 0.08],
      ],
    });
    const [hand, head] = ['RightHand', 'Head'].map((bone) => bodyOf(character, fit(character), bone));
    expect(hand.radius).toBeLessThan(1.5 * FLESH.Hand);
    expect(head.radius).toBeLessThan(1.2 * FLESH.head);
    expect(head.pivot[1] - (head.start[1] - head.radius)).toBeLessThan(0.12);
  });

  test('hands that are no longer than mittens are part of the forearms', () => {
    const character = fleshedHumanoid({
      moreTubes: (at) =>
        ['Left', 'Right'].map((side) => [`${side}LowerArm`, at(`${side}LowerArm`), at(`${side}Hand`), 0.1]),
    });
    const model = fit(character);
    expect(model.bodies).toHaveLength(13);
    const { end, radius } = bodyOf(character, model, 'LeftLowerArm');
    expect(end[0] + radius).toBeCloseTo(0.9, 1.5);
  });
});

test('arms collide with the torso and the head, and legs with each other', () => {
  const character = fleshedHumanoid();
  const model = fit(character);
  const index = (bone) => model.bodies.indexOf(bodyOf(character, model, bone));
  const pairs = model.collidingPairs.map(([a, b]) => [a, b]);
  for (const torso of [0, model.bodies[index('Head')].parent, index('Head')])
    for (const limb of ['LeftLowerArm', 'RightHand']) expect(pairs).toContainEqual([torso, index(limb)]);
  expect(pairs).toContainEqual([index('LeftUpperLeg'), index('RightUpperLeg')]);
  expect(pairs).toContainEqual([index('LeftLowerLeg'), index('RightLowerLeg')]);
});

test.each([1, 2])('arms without wrists get no hand bodies, and the rest as usual (seed %i)', (seed) => {
  const { character } = disguiseRig(fleshedHumanoid({}), { seed, disguises: ['noWrists'] });
  const model = fit(character);
  expectSound(model);
  expect(character.skeleton.humanoid.has('LeftHand')).toBe(false);
  for (const bone of ['LeftUpperArm', 'RightLowerArm', 'LeftFoot'])
    expect(bodyOf(character, model, bone)).toBeDefined();
});
