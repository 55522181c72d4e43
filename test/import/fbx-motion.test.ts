// FBX's transforms and takes. The oracle multiplies out the matrices that Autodesk's documentation lists.
import { loadCharacter } from 'phalanx-gpu';
import { Euler, MathUtils, Matrix4, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { sampleTrack } from '../../src/assets/sample-clip.js';
import { seededRandom } from '../support/random.js';
import { FbxBuilder, ramp, TRIANGLE } from './support/fbx-builder.js';
import { PNG } from './support/gltf-builder.js';
import { jointPosition, near, ourVertices } from './support/posed.js';

const load = (file) => loadCharacter(file.binary());
const firstClip = ({ clips }) => [...clips][0];

/** By FBX's rotation order. three.js names an order from the last rotation to the first. */
const THREE_ORDERS = ['ZYX', 'YZX', 'XZY', 'ZXY', 'YXZ', 'XYZ'];
const [COMPONENTWISE, NORMAL, IGNORED] = [0, 1, 2];
const move = (vector) => new Matrix4().makeTranslation(...vector);
const stretch = (vector) => new Matrix4().makeScale(...vector);
const turn = (degrees, order = 0) =>
  new Matrix4().makeRotationFromEuler(new Euler(...degrees.map(MathUtils.degToRad), THREE_ORDERS[order]));
const inverse = (matrix) => matrix.clone().invert();
const product = (...matrices) => matrices.reduce((all, matrix) => all.multiply(matrix), new Matrix4());

/** The world matrices of a chain of nodes, each the child of the one before. */
function worldMatrices(chain) {
  let parent = { world: new Matrix4(), rotation: new Matrix4(), scale: new Matrix4() };
  return chain.map((node) => {
    const ownRotation = product(
      turn(node.PreRotation),
      turn(node['Lcl Rotation'], node.RotationOrder),
      inverse(turn(node.PostRotation)),
    );
    const scale = stretch(node['Lcl Scaling']);
    const local = product(
      ...[node['Lcl Translation'], node.RotationOffset, node.RotationPivot].map(move),
      ownRotation,
      inverse(move(node.RotationPivot)),
      ...[node.ScalingOffset, node.ScalingPivot].map(move),
      scale,
      inverse(move(node.ScalingPivot)),
    );
    const parentScale = product(inverse(parent.rotation), parent.world.clone().setPosition(0, 0, 0));
    const inherited = {
      [NORMAL]: [parentScale, ownRotation],
      [COMPONENTWISE]: [ownRotation, parentScale],
      [IGNORED]: [ownRotation, parentScale, inverse(parent.scale)],
    }[node.InheritType];
    const world = product(parent.rotation, ...inherited, scale).copyPosition(product(parent.world, local));
    parent = { world, rotation: product(parent.rotation, ownRotation), scale };
    return world;
  });
}

describe('random chains with pivots, offsets and geometric transforms', () => {
  test.each([
    ['normal inheritance', [NORMAL], false, false],
    ['all three kinds, with uniform scales', [COMPONENTWISE, NORMAL, IGNORED], true, false],
    ['componentwise and ignored scales that are not uniform', [COMPONENTWISE, IGNORED], false, true],
  ])('%s', async (_, modes, isUniform, needsScaleJoints) => {
    for (let seed = 1; seed <= 12; seed++) {
      const random = seededRandom(seed);
      const vector = (size) => [0, 1, 2].map(() => (random() * 2 - 1) * size);
      const scale = () => vector(0.5).map((_, axis, all) => 1 + all[isUniform ? 0 : axis]);
      const pose = () => ({
        'Lcl Translation': vector(1),
        'Lcl Rotation': vector(170),
        'Lcl Scaling': scale(),
      });
      const rest = Array.from({ length: 4 }, () => ({
        ...pose(),
        ...Object.fromEntries(
          ['RotationOffset', 'RotationPivot', 'ScalingOffset', 'ScalingPivot', 'GeometricTranslation'].map(
            (name) => [name, vector(1)],
          ),
        ),
        ...Object.fromEntries(
          ['PreRotation', 'PostRotation', 'GeometricRotation'].map((name) => [name, vector(170)]),
        ),
        GeometricScaling: scale(),
        RotationOrder: Math.floor(random() * 6),
        InheritType: modes[Math.floor(random() * modes.length)],
      }));
      const ends = rest.map(pose);

      const file = new FbxBuilder();
      const layer = file.take('Move', 0, 1);
      let parent = 0n;
      rest.forEach((values, index) => {
        parent = file.mesh(`n${index}`, { ...TRIANGLE, ...values, parent }).node;
        for (const [property, end] of Object.entries(ends[index]))
          file.animate(
            layer,
            parent,
            property,
            end.map((value, axis) => ramp(values[property][axis], value)),
          );
      });
      const character = await load(file);
      expect(character.skeleton.names.includes('n0_Scale')).toBe(needsScaleJoints);

      for (const time of [undefined, 0.2, 0.55, 1]) {
        const chain = rest.map((values, index) => {
          const lerp = ([property, end]) => [
            property,
            end.map((value, axis) => MathUtils.lerp(values[property][axis], value, time ?? 0)),
          ];
          return { ...values, ...Object.fromEntries(Object.entries(ends[index]).map(lerp)) };
        });
        const expected = worldMatrices(chain).flatMap((world, index) => {
          const { GeometricTranslation, GeometricRotation, GeometricScaling } = chain[index];
          const matrix = product(
            world,
            move(GeometricTranslation),
            turn(GeometricRotation),
            stretch(GeometricScaling),
          );
          return TRIANGLE.points.map((point) => new Vector3(...point).applyMatrix4(matrix));
        });
        const ours = ourVertices(character, time && firstClip(character), time);
        const size = Math.max(...expected.map((point) => point.length()));
        const error = Math.max(...ours.map((point, at) => point.distanceTo(expected[at])));
        expect(error / size, `seed ${seed} at ${time}`).toBeLessThan(1e-3);
      }
    }
  });
});

test('a node whose rotation space is not active has no pre-rotation', async () => {
  const file = new FbxBuilder();
  file.node('Tip', {
    parent: file.node('Root', { RotationActive: 0, PreRotation: [0, 0, 90] }),
    'Lcl Translation': [1, 0, 0],
  });
  expect(jointPosition(await load(file), 'Tip')).toEqual([1, 0, 0]);
});

test('a bone that shrinks to nothing leaves a child that ignores its scale whole', async () => {
  const file = new FbxBuilder();
  const parent = file.node('Parent');
  file.mesh('Child', { ...TRIANGLE, parent, InheritType: IGNORED });
  file.animate(file.take('Shrink', 0, 1), parent, 'Lcl Scaling', [ramp(1, 0), ramp(1, 0), ramp(1, 0)]);
  const character = await load(file);
  expect(ourVertices(character, firstClip(character), 1)[1].toArray()).toEqual([1, 0, 0]);
});

describe('units and axes', () => {
  test.each([
    [
      "3ds Max's inches and +Z up",
      { UnitScaleFactor: 2.54, UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 },
      [0.0254, 0.0762, -0.0508],
    ],
    ['centimetres', { UnitScaleFactor: 1 }, [0.01, 0.02, 0.03]],
    ['left-handed axes', { FrontAxisSign: -1 }, [1, 2, -3]],
  ])('%s', async (_, settings, expected) => {
    const file = new FbxBuilder(settings);
    const root = file.node('Root', { 'Lcl Translation': [1, 0, 0] });
    file.node('Tip', { parent: root, 'Lcl Translation': [0, 2, 3] });
    expect(jointPosition(await load(file), 'Tip')).toEqual(near(expected));
  });

  test("Blender's armature, scaled by 100, gives joints in metres with no scale", async () => {
    const file = new FbxBuilder({ UnitScaleFactor: 1 });
    const parent = file.node('Armature', { type: 'Null', 'Lcl Scaling': [100, 100, 100] });
    file.node('Hips', { parent, 'Lcl Translation': [0, 1, 0] });
    const { rest } = (await load(file)).skeleton;
    expect([[...rest.scales], [...rest.translations]]).toEqual([
      [1, 1, 1, 1, 1, 1],
      [0, 0, 0, 0, 1, 0],
    ]);
  });
});

test('joints are bones, animated nodes and sockets, but not cameras or loose nodes', async () => {
  const file = new FbxBuilder();
  const bone = file.node('Hand', { parent: file.node('Hand', { type: 'Null' }) });
  file.node('Socket', { parent: bone, type: 'Null' });
  file.node('Loose', { type: 'Null' });
  const layer = file.take('Move', 0, 1);
  for (const type of ['Null', 'Camera', 'Light'])
    file.animate(layer, file.node(`A ${type}`, { type }), 'Lcl Translation', [ramp(0, 1), 0, 0]);
  expect((await load(file)).skeleton.names).toEqual(['Hand_1', 'Hand', 'Socket', 'A Null']);
});

describe('takes', () => {
  /** A bone's x at some times. */
  async function positions(build, times) {
    const file = new FbxBuilder();
    const bone = file.node('Bone', { 'Lcl Translation': [7, 0, 0] });
    build(file, (layer, x) => file.animate(layer, bone, 'Lcl Translation', [x, 0, 0]));
    const character = await load(file);
    return times.map((time) => jointPosition(character, 'Bone', firstClip(character), time)[0]);
  }

  test.each([
    [
      'cubic',
      [
        [0, 0, 'cubic', 0, 3],
        [1, 1],
      ],
      (time) => time ** 3,
    ],
    [
      'constant',
      [
        [0, 1, 'constant'],
        [0.5, 2, 'constant'],
        [1, 3],
      ],
      (time) => Math.floor(time * 2) + 1,
    ],
    [
      'constant to the next',
      [
        [0, 1, 'next'],
        [0.5, 2, 'next'],
        [1, 3],
      ],
      (time) => Math.ceil(time * 2) + 1,
    ],
    [
      'constant, then linear',
      [
        [0, 1, 'constant'],
        [0.5, 2],
        [1, 3],
      ],
      (time) => (time < 0.5 ? 1 : 1 + 2 * time),
    ],
  ])('%s keys', async (_, keys, expected) => {
    const times = [0, 0.01, 0.33, 0.49, 0.5, 0.51, 0.77, 1];
    const actual = await positions((file, animate) => animate(file.take('Move', 0, 1), keys), times);
    expect(actual).toEqual(near(times.map(expected), 3));
  });

  test('a clip starts where its take does, and is cut to it', async () => {
    const build = (file, animate) =>
      animate(file.take('Move', 10.25, 10.75), [
        [10, 0],
        [11, 4],
      ]);
    expect(await positions(build, [0, 0.5, 9])).toEqual([1, 3, 3]);
  });

  test('a take that states no span covers its keys', async () => {
    expect(
      await positions(
        (file, animate) =>
          animate(file.take('Move'), [
            [-1, 0],
            [1, 4],
          ]),
        [0, 2],
      ),
    ).toEqual([0, 4]);
  });

  test.each([
    ['additive', { Weight: 25 }, 2 + 10 / 4],
    ['override', { BlendMode: 1 }, 10],
    ['passthrough', { BlendMode: 2, Weight: 25 }, 2 * 0.75 + 10 / 4],
    ['muted', { Mute: 1 }, 2],
  ])('a layer that is %s', async (_, settings, expected) => {
    const build = (file, animate) => {
      animate(file.take('Move', 0, 1), ramp(0, 4));
      animate(file.layer(settings), ramp(0, 20));
    };
    expect(await positions(build, [0.5])).toEqual(near([expected]));
  });

  test("a layer's weight can be animated", async () => {
    const build = (file, animate) => {
      animate(file.take('Move', 0, 1), [[0, 1]]);
      const layer = file.layer();
      animate(layer, [[0, 10]]);
      file.animate(layer, layer, 'Weight', [ramp(0, 100)]);
    };
    expect(await positions(build, [0, 0.3, 1])).toEqual(near([1, 4, 11]));
  });

  test('a curve node without curves sets a constant', async () => {
    const build = (file, animate) => {
      const layer = file.take('Move', 0, 1);
      animate(layer, 3);
      file.animate(layer, file.node('Other'), 'Lcl Rotation', [ramp(0, 1), 0, 0]);
    };
    expect(await positions(build, [0.5])).toEqual([3]);
  });

  test('whole turns between two keys are followed, but not between baked frames', async () => {
    const tipAt = async (keys, time) => {
      const file = new FbxBuilder();
      const root = file.node('Root');
      file.node('Tip', { parent: root, 'Lcl Translation': [1, 0, 0] });
      file.animate(file.take('Spin'), root, 'Lcl Rotation', [0, 0, keys]);
      const character = await load(file);
      return jointPosition(character, 'Tip', firstClip(character), time);
    };
    expect(await tipAt(ramp(0, 1440), 1 / 16)).toEqual(near([0, 1, 0]));
    expect(
      await tipAt(
        [
          [0, 179],
          [1 / 30, -179],
        ],
        1 / 60,
      ),
    ).toEqual(near([-1, 0, 0]));
  });

  test('empty takes are dropped, a pose is kept, and names are made unique', async () => {
    const file = new FbxBuilder();
    const bones = Array.from({ length: 8 }, (_, index) => file.node(`b${index}`));
    const hold = (layer, nodes) =>
      nodes.forEach((node) => file.animate(layer, node, 'Lcl Rotation', [[[0, 0]], 0, 0]));
    file.take('No curves', 0, 1);
    hold(file.take('A stray key', 0, 1), bones.slice(0, 1));
    file.animate(file.take('Only a camera', 0, 1), file.node('Eye', { type: 'Camera' }), 'Lcl Rotation', [
      ramp(0, 9),
      0,
      0,
    ]);
    hold(file.take('Pose'), bones);
    hold(file.take('Pose'), bones);
    expect((await load(file)).clips.names).toEqual(['Pose', 'Pose_1']);
  });

  test.each([
    ['holds a pose', [[0, 30]], 'mixamo.com', ['Walking']],
    ['moves', ramp(0, 30), 'mixamo.com', ['Take 001', 'Walking']],
    ['holds a pose', [[0, 30]], 'Wave', ['Take 001', 'Wave']],
  ])('a "Take 001" that %s, with the keys %j, beside %s', async (_, keys, other, names) => {
    const file = new FbxBuilder();
    const bone = file.node('Bone');
    file.animate(file.take('Take 001', 0, 3), bone, 'Lcl Rotation', [keys, 0, 0]);
    file.animate(file.take(other, 0, 1), bone, 'Lcl Rotation', [ramp(0, 90), 0, 0]);
    expect((await loadCharacter(new File([file.binary()], 'Walking.fbx'))).clips.names).toEqual(names);
  });
});

describe('animated properties', () => {
  /** By curve, its rest value and its value half-way. */
  const halfWay = ({ curves }) =>
    Object.fromEntries(
      curves.map((curve) => {
        const value = [];
        sampleTrack({ ...curve, path: 'morph' }, 0.5, value);
        return [curve.name, [curve.rest, value[0]]];
      }),
    );

  test("a node's become curves", async () => {
    const file = new FbxBuilder();
    const hand = file.node('Hand', {
      Grip: { user: 0.25 },
      Aim: { user: [1, 2, 3] },
      lockInfluenceWeights: { user: 0 },
    });
    const cape = file.mesh('Cape', TRIANGLE).node;
    const layer = file.take('Move', 0, 1);
    file.animate(layer, hand, 'Grip', [ramp(0, 1)]);
    file.animate(layer, hand, 'Aim', [ramp(0, 8), 2, 3]);
    file.animate(layer, hand, 'lockInfluenceWeights', [ramp(0, 0)]);
    file.animate(layer, hand, 'Visibility', [ramp(1, 1)]);
    file.animate(layer, cape, 'Visibility', [
      [
        [0, 0, 'constant'],
        [1, 1],
      ],
    ]);
    const character = await load(file);
    expect(halfWay(firstClip(character))).toEqual({
      'Hand.Grip': [0.25, 0.5],
      'Hand.Aim.x': [1, 4],
      'Hand.Aim.y': [2, 2],
      'Hand.Aim.z': [3, 3],
      'Cape.Visibility': [1, 0],
    });
    expect(character.warnings).toEqual([expect.stringMatching(/"Cape.Visibility".*setPartVisible/)]);
  });

  test("a material's become curves that the material follows", async () => {
    const file = new FbxBuilder();
    const lamp = file.material(file.mesh('Lamp', TRIANGLE), 'Glass', {
      DiffuseColor: [1, 1, 0.5],
      DiffuseFactor: 0.5,
      EmissiveColor: [1, 0.5, 0],
      EmissiveFactor: 0,
    });
    const belt = file.texture(
      file.material(file.mesh('Belt', TRIANGLE), 'Rubber'),
      'DiffuseColor',
      'belt.png',
      { content: PNG },
    );
    const layer = file.take('Glow', 0, 1);
    file.animate(layer, lamp, 'DiffuseColor', [ramp(1, 0), 1, 0.5]);
    file.animate(layer, lamp, 'EmissiveFactor', [ramp(0, 4)]);
    file.animate(layer, lamp, 'TransparencyFactor', [ramp(0, 0.5)]);
    file.animate(layer, belt, 'Translation', [ramp(0, 1), ramp(0, 2), 0]);
    const character = await load(file);
    const curves = halfWay(firstClip(character));
    const change = ({ material }, wanted) =>
      material.curves
        .filter(({ property }) => property === wanted)
        .reduce(
          (sum, { curve, from, amount }) =>
            amount.map((part, i) => (sum[i] ?? 0) + (curves[curve][1] - from) * part),
          [],
        );
    const [glass, rubber] = character.meshes;
    expect(glass.material).toMatchObject({
      baseColor: [0.5, 0.5, 0.25, 1],
      emissive: [0, 0, 0],
      alphaMode: 'blend',
    });
    expect(curves).toMatchObject({
      'Glass.baseColor.r': [0.5, 0.25],
      'Glass.opacity': [1, 0.75],
      'Rubber.uvOffset.u': [0, 0.5],
    });
    expect(change(glass, 'baseColor')).toEqual([-0.25, 0, 0]);
    expect(change(glass, 'emissive')).toEqual([2, 1, 0]);
    expect(change(glass, 'opacity')).toEqual([-0.25]);
    expect(change(rubber, 'uvOffset')).toEqual([0.5, -1]);
  });
});
