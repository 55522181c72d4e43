import { loadCharacter } from 'phalanx-gpu';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { arm, GltfBuilder, primitiveOf, translation, turn } from './support/gltf-builder.js';
import {
  expectSameAsThree,
  failure,
  jointPosition,
  loadWithThree,
  near,
  ourVertices,
} from './support/posed.js';

async function loadLikeThree(gltf) {
  const character = await loadCharacter(gltf.glb());
  expectSameAsThree(character, await loadWithThree(gltf.glb()));
  return character;
}

const matrix = (position, rotation, scale) =>
  new Matrix4()
    .compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(...scale))
    .toArray();

describe('nodes', () => {
  test('the joints are the nodes that matter, depth first, under their own names', async () => {
    const gltf = arm();
    const socket = gltf.add('nodes', { name: 'socket.R [1]' });
    const camera = gltf.add('nodes', { name: 'camera', camera: 0 });
    const sword = gltf.add('nodes', { name: 'sword', mesh: gltf.mesh() });
    gltf.json.nodes[1].children = [sword, socket];
    gltf.add('nodes', { name: 'Armature', children: [2, camera, 0] });
    gltf.add('nodes', { name: 'stray' });
    const { skeleton, meshes } = await loadCharacter(gltf.glb());
    expect(skeleton.names).toEqual(['Armature', 'shoulder', 'elbow', 'sword', 'socket.R [1]']);
    expect([...skeleton.parents]).toEqual([-1, 0, 1, 2, 2]);
    expect(meshes.map((mesh) => mesh.name)).toEqual(['sleeve', 'sword']);
  });

  test('hazard: joints whose names collide stay distinct, and tracks bind by node', async () => {
    const gltf = arm();
    gltf.json.nodes[0].name = gltf.json.nodes[1].name = 'bone';
    gltf.add('nodes', { name: 'bone', mesh: gltf.mesh(), children: [0] });
    const { skeleton, clips } = await loadLikeThree(gltf);
    expect(skeleton.names).toEqual(['bone_2', 'bone', 'bone_1']);
    expect(clips.get('bend').tracks[0].target).toBe(2);
  });

  test('missing names are made up, without taking a real one', async () => {
    const gltf = arm();
    delete gltf.json.nodes[0].name;
    gltf.json.nodes[1].name = 'node_0';
    expect((await loadCharacter(gltf.glb())).skeleton.names).toEqual(['node_0_1', 'node_0']);
  });

  test('__proto__ and constructor are only names', async () => {
    const gltf = arm();
    [gltf.json.nodes[0].name, gltf.json.nodes[1].name, gltf.json.animations[0].name] = [
      '__proto__',
      'constructor',
      '__proto__',
    ];
    const { skeleton, clips } = await loadCharacter(gltf.glb());
    expect([skeleton.joint('__proto__'), skeleton.joint('constructor'), clips.names]).toEqual([
      0,
      1,
      ['__proto__'],
    ]);
  });

  test.each([
    ['100 times', [100, 100, 100]],
    ['unevenly', [0.5, 2, 3]],
    ['into a mirror image', [1, -2, 1]],
  ])('matrix nodes in and above the chain, scaled %s', async (_, scale) => {
    const gltf = arm();
    const between = gltf.add('nodes', {
      matrix: matrix([0, 1, 0], turn([0, 1, 0], 30), scale),
      children: [1],
    });
    gltf.json.nodes[0].children = [between];
    gltf.add('nodes', { matrix: matrix([1, 2, 3], turn([1, 0, 0], -90), scale), children: [0] });
    expect((await loadLikeThree(gltf)).warnings).toEqual([]);
  });

  test('a matrix that flattens an axis keeps the other two, and a sheared one is reported', async () => {
    const gltf = new GltfBuilder();
    gltf.add('nodes', { matrix: matrix([0, 0, 0], turn([0, 0, 1], 90), [2, 3, 0]), mesh: gltf.mesh() });
    gltf.add('nodes', { name: 'leaning', matrix: translation(0, 0, 0).with(4, 0.5), mesh: 0 });
    const character = await loadCharacter(gltf.glb());
    expect(
      ourVertices(character)
        .slice(1, 3)
        .flatMap((vertex) => vertex.toArray()),
    ).toEqual(near([0, 2, 0, -3, 0, 0]));
    expect(character.warnings).toEqual([expect.stringMatching(/"leaning" is sheared/)]);
  });

  test('a chain deeper than the call stack loads', async () => {
    const gltf = new GltfBuilder();
    gltf.json.nodes = Array.from({ length: 15_000 }, (_, node) => ({
      translation: [0, 1, 0],
      children: node ? [node - 1] : [],
    }));
    expect(jointPosition(await loadCharacter(gltf.glb()), 'node_0')).toEqual([0, 15_000, 0]);
  });

  test('a node with two parents stays with the first', async () => {
    const gltf = arm();
    gltf.add('nodes', { name: 'rival', children: [1] });
    const { skeleton, warnings } = await loadCharacter(gltf.glb());
    expect(skeleton.names).toEqual(['shoulder', 'elbow']);
    expect(warnings).toEqual([expect.stringMatching(/"elbow" is listed as a child twice/)]);
  });

  test('the default scene is read unless another is asked for; with none, every root is', async () => {
    const gltf = new GltfBuilder();
    gltf.json.nodes = ['a', 'b'].map((name) => ({ name, mesh: gltf.mesh() }));
    Object.assign(gltf.json, { scene: 1, scenes: [{ name: 'first', nodes: [0] }, { nodes: [1] }] });
    const names = async (options) => (await loadCharacter(gltf.glb(), options)).skeleton.names;
    expect([await names(), await names({ scene: 'first' }), await names({ scene: 0 })]).toEqual([
      ['b'],
      ['a'],
      ['a'],
    ]);
    await expect(names({ scene: 'frist' })).rejects.toMatchObject(
      failure('unknown-name', /Did you mean "first"/),
    );
    gltf.json.scenes = undefined;
    expect(await names()).toEqual(['a', 'b']);
  });
});

describe('skins', () => {
  test('joints may be listed in any order, and rest may differ from bind', async () => {
    const gltf = arm();
    gltf.json.skins[0].joints = [1, 0];
    gltf.json.nodes[0].rotation = turn([0, 1, 0], 40);
    expect([...(await loadLikeThree(gltf)).meshes[0].skin.joints]).toEqual([1, 0]);
  });

  test('missing inverse binds are the identity', async () => {
    const gltf = arm();
    delete gltf.json.skins[0].inverseBindMatrices;
    expect(ourVertices(await loadLikeThree(gltf))[1].toArray()).toEqual([2, 0, 0]);
  });

  test('hazard: two mesh nodes share a skin, both turned 180°', async () => {
    const gltf = arm();
    gltf.json.nodes[2].rotation = turn([0, 1, 0], 180);
    gltf.add('nodes', { ...gltf.json.nodes[2] });
    const character = await loadLikeThree(gltf);
    expect(character.meshes[0].skin).toBe(character.meshes[1].skin);
    expect(ourVertices(character)[4].toArray()).toEqual([1, 0, 0]);
  });

  test('several skins share joints', async () => {
    const gltf = arm();
    gltf.add('nodes', { mesh: 0, skin: gltf.add('skins', { joints: [1, 0] }) });
    expect((await loadLikeThree(gltf)).skeleton.jointCount).toBe(2);
  });

  test('joints that the scene forgets to list still move the mesh', async () => {
    const gltf = arm();
    gltf.json.scenes = [{ nodes: [2] }];
    const character = await loadCharacter(gltf.glb());
    expect(ourVertices(character, character.clips.get('bend'), 1)[2].toArray()).toEqual(near([0, -0.5, 0]));
  });

  test('weights that do not sum to 1, or are stored as bytes, are normalised and sorted', async () => {
    const gltf = arm();
    const weights = Uint8Array.of(9, 0, 0, 0, 255, 0, 0, 0, 20, 60, 0, 0);
    primitiveOf(gltf).attributes.WEIGHTS_0 = gltf.accessor('VEC4', weights, { normalized: true });
    const [mesh] = (await loadCharacter(gltf.glb())).meshes;
    expect([...mesh.weights]).toEqual(near([1, 0, 0, 0, 1, 0, 0, 0, 0.75, 0.25, 0, 0]));
    expect([...mesh.joints]).toEqual([0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 1, 1]);
  });

  test('hazard: of eight influences the heaviest four come first, with a warning', async () => {
    const gltf = new GltfBuilder();
    const joints = Array.from({ length: 8 }, () => gltf.add('nodes', {}));
    const thrice = (values) => [...values, ...values, ...values];
    const attributes = {
      JOINTS_0: gltf.accessor('VEC4', Uint16Array.from(thrice([0, 1, 2, 3]))),
      JOINTS_1: gltf.accessor('VEC4', Uint16Array.from(thrice([4, 5, 6, 7]))),
      WEIGHTS_0: gltf.accessor('VEC4', thrice([0.05, 0.24, 0.05, 0.08])),
      WEIGHTS_1: gltf.accessor('VEC4', thrice([0.05, 0.05, 0.32, 0.16])),
    };
    gltf.add('nodes', { mesh: gltf.mesh({ attributes }), skin: gltf.add('skins', { joints }) });
    const { meshes, warnings } = await loadCharacter(gltf.glb());
    expect([...meshes[0].joints]).toEqual(thrice([6, 1, 7, 3]));
    expect([...meshes[0].weights]).toEqual(near(thrice([0.4, 0.3, 0.2, 0.1])));
    expect([...meshes[0].extraInfluences.joints]).toEqual(thrice([0, 2, 4, 5]));
    expect([...meshes[0].extraInfluences.weights]).toEqual(near(thrice([0.05, 0.05, 0.05, 0.05])));
    expect(warnings).toEqual([expect.stringMatching(/3 vertices have more than four/)]);
  });

  test('weightless vertices and joints outside the skin are repaired', async () => {
    const gltf = arm();
    Object.assign(primitiveOf(gltf).attributes, {
      JOINTS_0: gltf.accessor('VEC4', Uint8Array.of(1, 0, 0, 0, 9, 1, 0, 0, 0, 255, 255, 255)),
      WEIGHTS_0: gltf.accessor('VEC4', [0, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0]),
    });
    const { meshes, warnings } = await loadCharacter(gltf.glb());
    expect([...meshes[0].joints]).toEqual([1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]);
    expect(warnings).toEqual([
      expect.stringMatching(/1 weights/),
      expect.stringMatching(/1 vertices have no weight/),
    ]);
  });

  test('a mesh with a skin but no weights follows its node', async () => {
    const gltf = arm();
    Object.assign(gltf.json.nodes[2], { mesh: gltf.mesh(), translation: [0, 0, 5] });
    const character = await loadCharacter(gltf.glb());
    expect(ourVertices(character)[0].toArray()).toEqual([0, 0, 5]);
    expect(character.warnings).toHaveLength(1);
  });
});

describe('clips', () => {
  const oneNode = (...channels) => {
    const gltf = new GltfBuilder();
    gltf.add('nodes', { name: 'box', mesh: gltf.mesh() });
    gltf.animation(
      'move',
      channels.map((channel) => [0, ...channel]),
    );
    return gltf;
  };
  const along = (...xs) => xs.flatMap((x) => [x, 0, 0]);

  test('names are unique and in file order, and a file needs no mesh', async () => {
    const gltf = arm();
    gltf.json.nodes.pop();
    for (const name of ['zebra', 'bend', undefined]) gltf.animation(name, []);
    const { clips, meshes } = await loadCharacter(gltf.glb());
    expect([clips.names, meshes]).toEqual([['bend', 'zebra', 'bend_1', 'animation_3'], []]);
  });

  test('step, single-key and late-starting channels move a node with no skin', async () => {
    const gltf = oneNode(
      ['translation', [0.25, 0.5, 2], along(1, 2, 3), 'STEP'],
      ['scale', [0.1], [2, 3, 4]],
      ['rotation', [0.5, 1], Int16Array.of(0, 0, 0, 32767, 0, -32767, 0, 0)],
    );
    expect((await loadLikeThree(gltf)).clips.get('move').duration).toBe(2);
  });

  test('hazard: a cubic rotation between keys is a unit quaternion, with tangents scaled by the interval', async () => {
    const values = [
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      1,
      0,
      0,
      0.9,
      0,
      0,
      0.4,
      0,
      -0.3,
      ...turn([0, 0, 1], 120),
      0,
      0,
      0,
      0,
    ];
    const character = await loadLikeThree(oneNode(['rotation', [0, 3], values, 'CUBICSPLINE']));
    expect(ourVertices(character, character.clips.get('move'), 1)[1].length()).toBeCloseTo(1, 5);
  });

  test('a repeated time is a jump, and disordered and negative times are repaired', async () => {
    const character = await loadCharacter(
      oneNode(['translation', [0, 1, 1, -1, 2], along(1, 2, 7, 0, 8)]).glb(),
    );
    const xs = [0, 1.5, 1.999, 2.001, 3].map(
      (time) => jointPosition(character, 'box', character.clips.get('move'), time)[0],
    );
    expect(xs).toEqual(near([0, 1.5, 2, 7, 8], 2));
    expect(character.warnings).toHaveLength(2);
  });

  test('NaN, zero rotations, repeated channels and channels with no node are warnings', async () => {
    const gltf = oneNode(
      ['rotation', [0, 1], [0, 2, 0, 0, NaN, 0, 0, 0]],
      ['rotation', [0], [0, 0, 0, 1]],
      ['scale', [0], [2, 2, 2]],
      ['weights', [0], [1]],
    );
    delete gltf.json.animations[0].channels[2].target.node;
    const { clips, warnings } = await loadCharacter(gltf.glb());
    expect(clips.get('move').tracks.map((track) => [...track.values])).toEqual([[0, 1, 0, 0, 0, 1, 0, 0]]);
    expect(warnings).toHaveLength(5);
  });

  test('an animation pointer to a node is a channel', async () => {
    const gltf = oneNode(['translation', [0, 1], along(0, 4)]);
    const extensions = { KHR_animation_pointer: { pointer: '/nodes/0/translation' } };
    gltf.json.animations[0].channels[0].target = { path: 'pointer', extensions };
    const character = await loadCharacter(gltf.glb());
    expect(jointPosition(character, 'box', character.clips.get('move'), 0.5)).toEqual([2, 0, 0]);
  });

  /** A face with three morphs. Each channel is [pointer, values at 0 s and 1 s, interpolation]. */
  function pointers(...channels) {
    const gltf = new GltfBuilder();
    const targets = Array(3).fill({ POSITION: gltf.accessor('VEC3', along(1, 2, 3)) });
    gltf.add('nodes', { name: 'face', mesh: gltf.mesh({ targets }), weights: [0.1, 0.2, 0.3] });
    gltf.animation(
      'move',
      channels.map(([, ...keys]) => [0, 'weights', [0, 1], ...keys]),
    );
    channels.forEach(([pointer], place) => {
      const target = { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } };
      gltf.json.animations[0].channels[place].target = target;
    });
    return loadCharacter(gltf.glb());
  }

  test('a pointer to one weight moves that morph alone', async () => {
    const { clips, warnings } = await pointers(
      ['/nodes/0/weights/2', [0, 1]],
      ['/nodes/0/weights/0', [0, 0, 0, 0, 1, 0], 'CUBICSPLINE'],
    );
    expect([...sampleClip(clips.get('move'), 0.25).morphs]).toEqual(near([0.15625, 0.2, 0.25]));
    expect(warnings).toEqual([]);
  });

  test('pointers that overlap or cannot be followed are warnings that name them', async () => {
    const { clips, warnings } = await pointers(
      ['/nodes/0/weights/1', [1, 1]],
      ['/nodes/0/weights', [0, 0, 0, 1, 1, 1]],
      ['/nodes/0/weights/3', [0, 1]],
      ['/nodes/0/extensions/KHR_node_visibility/visible', [0, 1], 'STEP'],
      ['/materials/0/alphaCutoff', [0, 1]],
    );
    expect([...sampleClip(clips.get('move'), 0.5).morphs]).toEqual([0.5, 1, 0.5]);
    expect(warnings).toEqual(
      [
        /weight 3 of node "face"/,
        /first was kept/,
        /"face.visible" hides nothing/,
        /materials.0.alphaCutoff/,
      ].map((text) => expect.stringMatching(text)),
    );
  });

  test('each mesh node has morphs of its own, with its default weights', async () => {
    const gltf = new GltfBuilder();
    const targets = [along(1, 2, 3), [0, 1, 0, 0, 0, 1, 0, 1, 1]].map((offsets) => ({
      POSITION: gltf.accessor('VEC3', offsets),
    }));
    const mesh = gltf.mesh({ targets }, { weights: [0.5, 0], extras: { targetNames: ['smile', 'frown'] } });
    gltf.add('nodes', { name: 'left', mesh });
    gltf.add('nodes', { name: 'right', mesh, weights: [0, 0.25] });
    gltf.animation('linear', [[1, 'weights', [0, 1], [0, 1, 1, 0]]]);
    gltf.animation('cubic', [[0, 'weights', [0, 2], [0, 0, 0, 1, 2, -1, 1, 3, 1, 0, 0, 0], 'CUBICSPLINE']]);
    const { skeleton } = await loadLikeThree(gltf);
    expect(skeleton.morphs.map(({ node, name }) => `${node}/${name}`)).toEqual([
      'left/smile',
      'left/frown',
      'right/smile',
      'right/frown',
    ]);
    expect([...skeleton.rest.morphs]).toEqual([0.5, 0, 0, 0.25]);
  });
});

test('a later minor version is read, unless minVersion asks for it', async () => {
  const load = (asset) => {
    const gltf = arm();
    gltf.json.asset = asset;
    return loadCharacter(gltf.glb());
  };
  expect((await load({ version: '2.1', minVersion: '2.0' })).warnings).toEqual([]);
  for (const minVersion of ['2.1', '2.10', '3.0'])
    await expect(load({ version: '2.10', minVersion })).rejects.toMatchObject(
      failure('invalid-file', /minVersion/),
    );
});
