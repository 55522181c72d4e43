// Rest poses that mislead about up and forward. The clips set every joint, so the right answer is the plain rig's.
import { createCharacter, createMesh, createSkeleton, retarget } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { modelMatrices } from '../../src/assets/pose.js';
import { bothSides, humanoidRig } from '../support/humanoid-rig.js';
import { observer } from './measure.js';

const Z_UP = [Math.PI / 2, 0, 0];
const radians = (degrees) => (degrees * Math.PI) / 180;

/** Walks 5 m on level ground, with the hips swaying. */
const walk = (time) => ({
  travel: [0, 0, 5 * time],
  Hips: [0, 0.1 * Math.sin(2 * Math.PI * time), 0],
  ...bothSides({ UpperArm: [0, 0, -time] }),
});
const walker = (options) => humanoidRig({ motion: walk, duration: 1, fps: 8, randomAxes: true, ...options });

/** The same rig, with a skin that was bound in a T-pose. */
function withSkin(rig, options) {
  const { skeleton } = rig.character;
  const bound = modelMatrices(
    skeleton.parents,
    walker({ ...options, restPose: 'T' }).character.skeleton.rest,
  );
  const inverseBinds = Float32Array.from(
    skeleton.names.flatMap((_, joint) => new Matrix4().fromArray(bound, joint * 16).invert().elements),
  );
  const mesh = createMesh({ skeleton, joint: 'humanoid:Head', positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
  const skin = { joints: Uint32Array.from(skeleton.names.keys()), inverseBinds };
  return {
    ...rig.character,
    meshes: [{ ...mesh, skin, joints: mesh.joints.map(() => skeleton.joint('Head')) }],
  };
}

/** Its bones are given, so that detection plays no part. */
async function run(source, target, { from = source.character, to = target.character, ...options } = {}) {
  const boneMap = { source: source.bones, target: target.bones };
  const { clips, report } = await retarget(from, to, { boneMap, ...options });
  const watcher = observer(target.character.skeleton, target.bones, target.toMetres);
  return { at: (bone, time) => watcher.pose(clips.get('motion'), time).at(bone), warnings: report.warnings };
}

function expectLevelWalk({ at }, tolerance = 0.01) {
  for (const time of [0, 0.5, 1])
    expect(at('LeftFoot', time).distanceTo(new Vector3(0.09, 0.08, 5 * time)), `at ${time} s`).toBeLessThan(
      tolerance,
    );
}

const plain = walker({ scheme: 'vroid' });

describe.each([
  ['+Y', undefined],
  ['+Z', Z_UP],
])('with %s up', (_, orientation) => {
  const STOOPS = {
    'bends its back': { Spine: [0.35, 0, 0], Chest: [0.25, 0, 0], Neck: [0.35, 0, 0] },
    'is bent double': { Spine: [0.7, 0, 0], Chest: [0.5, 0, 0], Head: [-1, 0, 0] },
    'leans from its ankles': {
      travel: [0, -0.028, 0.22],
      Hips: [0.25, 0, 0],
      ...bothSides({ Foot: [-0.25, 0, 0] }),
    },
    'stoops on bent knees': {
      travel: [0, -0.104, -0.01],
      Spine: [0.6, 0, 0],
      ...bothSides({ UpperLeg: [-0.5, 0, 0], LowerLeg: [1, 0, 0], Foot: [-0.5, 0, 0] }),
    },
  };
  test.each(Object.entries(STOOPS))('a target that %s walks level', async (_name, restPose) => {
    const target = walker({ restPose, orientation });
    const { at, warnings } = await run(plain, target, { to: target.character.skeleton });
    for (const time of [0, 1]) expect(Math.abs(at('LeftFoot', time).y - 0.08)).toBeLessThan(0.01);
    expect(
      at('LeftFoot', 1)
        .sub(at('LeftFoot', 0))
        .distanceTo(new Vector3(0, 0, 5)),
    ).toBeLessThan(0.001);
    expect(warnings).toEqual([]);
  });

  const LEFTOVERS = {
    'turned by 85°': { Hips: [0, radians(85), 0] },
    'turned by 90°': { Hips: [0, radians(-90), 0] },
    'turned by 20°': { Hips: [0, radians(20), 0] },
    'turned at its root': { Root: [0, radians(85), 0] },
    'turned, and 3 m away': { travel: [1, 0, 3], Hips: [0, radians(170), 0] },
    'lying on its back': { travel: [0, -0.85, -0.5], Hips: [radians(-90), 0, 0] },
    'lying on its side': { travel: [0, -0.8, 0], Hips: [0.3, 0, radians(80)] },
    'tipped over at its root': { Root: [radians(90), 0, 0] },
    'upside down': { Hips: [Math.PI, 0, 0] },
    'tilted by 15°': { Hips: [radians(15), 0, 0] },
  };
  describe.each(Object.entries(LEFTOVERS))('a rest pose that is %s', (_name, restPose) => {
    const options = { scheme: 'unreal', orientation };
    const rig = walker({ ...options, restPose });
    test('walks forward as a source', async () => expectLevelWalk(await run(rig, plain)));
    test('walks forward as a target with clips', async () => expectLevelWalk(await run(plain, rig)));
    test('walks forward as a target with a skin', async () => {
      const { meshes, skeleton } = withSkin(rig, options);
      expectLevelWalk(await run(plain, rig, { to: createCharacter({ skeleton, meshes }) }));
    });
  });
});

test('a file that is tilted and turned as a whole keeps its axes', async () => {
  for (const orientation of [
    [0.3, 0, 0],
    [0.9, 0.4, -0.7],
  ]) {
    // Its up is the line from the feet to the head, and this head is 1 cm ahead of them: 3.5 cm in 5 m.
    expectLevelWalk(await run(walker({ orientation }), plain), 0.04);
    expectLevelWalk(await run(plain, walker({ orientation })), 0.04);
  }
});

test.each([
  ['sleeps with its feet at the origin', { travel: [0, -0.85, -0.95], Hips: [-Math.PI / 2, 0, 0] }],
  ['does push-ups there', { travel: [0, -0.62, 0.9], Hips: [1.3, 0, 0] }],
  ['swims', { travel: [0, -1, 0], Hips: [Math.PI / 2, 0, 0] }],
  ['faces left throughout', { Hips: [0, Math.PI / 2, 0] }],
])('a source that only %s is not stood up or turned', async (_, pose) => {
  const source = walker({ motion: () => pose });
  const { at, warnings } = await run(source, plain);
  const own = observer(source.character.skeleton, source.bones).pose(source.character.clips.get('motion'), 0);
  expect(at('Head', 0).distanceTo(own.at('Head'))).toBeLessThan(0.01);
  expect(warnings).toEqual([]);
});

test('a skin that stands along +Y outweighs a faulty clip', async () => {
  const target = walker({ scheme: 'unreal', motion: () => ({ Root: [0, 0, Math.PI / 2] }) });
  const result = await run(plain, target, { to: withSkin(target, { scheme: 'unreal' }) });
  expectLevelWalk(result);
  expect(result.warnings).toEqual([]);
});

describe('a doubtful guess', () => {
  const turned = walker({ restPose: { Hips: [0, radians(85), 0] } });
  const to = turned.character.skeleton;

  test('is reported with the option that settles it', async () => {
    expect((await run(plain, turned, { to })).warnings).toEqual([
      expect.stringContaining('axes: { target: { up: [0, 1, 0], forward: [1, 0, 0.09] } }'),
    ]);
    const settled = await run(plain, turned, {
      to,
      axes: { target: { up: [0, 2, 0], forward: new Vector3(0, 0, 1) } },
    });
    expectLevelWalk(settled);
    expect(settled.warnings).toEqual([]);
  });

  test('of a bare target that lies on the ground is +Y up', async () => {
    const lying = walker({ restPose: { travel: [0, -0.85, 0], Hips: [-Math.PI / 2, 0, 0] } });
    const result = await run(plain, lying, { to: lying.character.skeleton });
    expectLevelWalk(result);
    expect(result.warnings).toEqual([expect.stringContaining('up: [0, 1, 0], forward: [0, 0, 1]')]);
  });

  test.each([
    [{ sorce: {} }, 'Did you mean "source"?'],
    [{ source: { up: [0, 1, 0] } }, 'axes.source.forward must be'],
    [{ source: { up: [0, 1, 0], forward: [0, -2, 0] } }, 'axes.source.forward must be a direction across'],
    [{ target: { up: [0, NaN, 0], forward: [0, 0, 1] } }, 'axes.target.up'],
    ['y-up', 'axes'],
  ])('is not settled by bad axes: %j', (axes, message) =>
    expect(retarget(plain.character, createSkeleton({ joints: [{ name: 'a' }] }), { axes })).rejects.toThrow(
      message,
    ),
  );
});
