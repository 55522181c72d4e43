// FBX's polygons, skins, blend shapes, materials and textures.
import { loadCharacter } from 'phalanx-gpu';
import { Matrix4, Triangle, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { fbxArm, FbxBuilder, ramp, TRIANGLE } from './support/fbx-builder.js';
import { encode, PNG } from './support/gltf-builder.js';
import { serve, temporaryFolder } from './support/places.js';
import { near, ourVertices } from './support/posed.js';
import { writeTga } from './support/tga-writer.js';

const load = (file) => loadCharacter(file.binary());
const points = (...pose) => ourVertices(...pose).map((vertex) => vertex.toArray());
const SQUARE = {
  points: [
    [0, 0, 0],
    [1, 0, 0],
    [1, 1, 0],
    [0, 1, 0],
  ],
  polygons: [
    [0, 1, 2],
    [0, 2, 3],
  ],
};

async function loadMesh(geometry, settings) {
  const file = new FbxBuilder(settings);
  file.mesh('Shape', geometry);
  return load(file);
}

/** Each triangle's area, negative if it faces -Z. */
function areas(character) {
  const [vertices, { indices }] = [ourVertices(character), character.meshes[0]];
  return Array.from({ length: indices.length / 3 }, (_, index) => {
    const triangle = new Triangle(...[0, 1, 2].map((corner) => vertices[indices[index * 3 + corner]]));
    return triangle.getArea() * triangle.getNormal(new Vector3()).z;
  });
}

describe('polygons', () => {
  test.each([
    [
      'a dart',
      [
        [0, 0],
        [2, 1],
        [4, 0],
        [2, 4],
      ],
      6,
    ],
    [
      'a U',
      [
        [0, 0],
        [3, 0],
        [3, 3],
        [2, 3],
        [2, 1],
        [1, 1],
        [1, 3],
        [0, 3],
      ],
      7,
    ],
  ])('%s is filled from any corner, either way round', async (_, outline, area) => {
    for (const side of [1, -1]) {
      for (let first = 0; first < outline.length; first++) {
        const polygon = outline.map((_, i) => (first + side * i + outline.length) % outline.length);
        const parts = areas(await loadMesh({ points: outline.map((xy) => [...xy, 0]), polygons: [polygon] }));
        expect(parts.filter((part) => part * side <= 0)).toEqual([]);
        expect(parts.reduce((sum, part) => sum + part)).toBeCloseTo(side * area);
      }
    }
  });

  test('corners are welded unless an attribute differs', async () => {
    const count = async (attributes) =>
      (await loadMesh({ ...SQUARE, ...attributes })).meshes[0].positions.length / 3;
    expect(await count({ normals: { values: Array(6).fill([0, 0, 1]) } })).toBe(4);
    expect(
      await count({
        normals: {
          values: [
            [0, 0, 1],
            [0, 1, 0],
          ],
          mapping: 'ByPolygon',
        },
      }),
    ).toBe(6);
    expect(
      await count({
        uvs: [
          {
            values: [
              [0, 0],
              [1, 1],
            ],
            indices: [0, 0, 0, 1, 0, 0],
          },
        ],
      }),
    ).toBe(5);
  });

  test('v is flipped, colours are kept, and normals follow a geometric transform', async () => {
    const { meshes } = await loadMesh({
      ...TRIANGLE,
      GeometricScaling: [2, 1, 1],
      normals: { values: [[1, 1, 0]], mapping: 'AllSame' },
      uvs: [
        {
          values: [
            [0, 0],
            [1, 0],
            [0, 0.75],
          ],
          mapping: 'ByVertice',
        },
      ],
      colors: { values: [[1, 0, 0, 1]], indices: [0, 0, 0] },
    });
    expect([...meshes[0].uvs]).toEqual([0, 1, 1, 1, 0, 0.25]);
    expect([...meshes[0].colors.slice(8)]).toEqual([1, 0, 0, 1]);
    expect([...meshes[0].normals.slice(0, 3)]).toEqual(near([1 / Math.sqrt(5), 2 / Math.sqrt(5), 0]));
  });

  test.each([
    ['a node', { 'Lcl Scaling': [-1, 1, 1] }, {}],
    ['a geometric transform', { GeometricScaling: [-1, 1, 1] }, {}],
    ['the axes', {}, { CoordAxisSign: -1 }],
  ])('a mesh that is mirrored by %s still faces outwards', async (_, values, settings) => {
    expect(areas(await loadMesh({ ...TRIANGLE, ...values }, settings))).toEqual([0.5]);
  });

  test('each material gets a mesh', async () => {
    const file = new FbxBuilder();
    const mesh = file.mesh('Shape', { ...SQUARE, materials: [2, 0] });
    for (const name of ['Red', 'Unused', 'Blue']) file.material(mesh, name);
    expect(
      (await load(file)).meshes.map(({ name, material, positions }) => [name, material.name, positions[3]]),
    ).toEqual([
      ['Shape', 'Red', 1],
      ['Shape', 'Blue', 1],
    ]);
  });

  test('faulty polygons and points are repaired with a warning', async () => {
    const { meshes, warnings } = await loadMesh({
      points: SQUARE.points.with(1, [NaN, 0, 0]),
      polygons: [
        [0, 1, 2],
        [0, 1],
        [0, 2, 9],
      ],
    });
    expect(meshes[0].indices).toHaveLength(3);
    expect(warnings).toEqual([
      expect.stringMatching(/1 polygons use vertices/),
      expect.stringMatching(/not finite/),
    ]);
  });

  test('hidden nodes hide their meshes, and an LOD group keeps its first level', async () => {
    const file = new FbxBuilder();
    file.mesh('Spare', { ...TRIANGLE, parent: file.node('Props', { type: 'Null', Visibility: 0 }) });
    file.mesh('Sword', { ...TRIANGLE, parent: file.node('Hand', { Visibility: 0 }) });
    const parent = file.node('Body', { type: 'LodGroup' });
    for (const name of ['LOD0', 'LOD1']) file.mesh(name, { ...TRIANGLE, parent });
    const { meshes, warnings } = await load(file);
    expect(meshes.map(({ name, hidden }) => [name, hidden])).toEqual([
      ['Spare', true],
      ['Sword', undefined],
      ['LOD0', undefined],
    ]);
    expect(warnings).toEqual([expect.stringMatching(/"LOD1" is a coarser level/)]);
  });
});

describe('skins', () => {
  const WHOLE = { 0: 1, 1: 1, 2: 1 };
  const at = (x, y, z) => new Matrix4().makeTranslation(x, y, z);

  test('meshes under transformed nodes share one skeleton, and one bind pose where they can', async () => {
    const file = new FbxBuilder();
    const bone = file.node('Bone', { 'Lcl Translation': [0, 5, 0] });
    const cluster = { bone, weights: WHOLE, bound: at(0, 1, 0) };
    file.skin(file.mesh('Plain', TRIANGLE), [cluster]);
    const parent = file.node('Group', { type: 'Null', 'Lcl Translation': [9, 9, 9] });
    const turned = new Matrix4().makeRotationZ(Math.PI / 2).setPosition(3, 0, 0);
    file.skin(
      file.mesh('Turned', { ...TRIANGLE, parent, GeometricTranslation: [1, 0, 0] }),
      [cluster],
      turned,
    );
    file.skin(file.mesh('Other pose', TRIANGLE), [{ ...cluster, bound: at(0, 2, 0) }]);
    const character = await load(file);
    const [plain, moved, other] = character.meshes.map(({ skin }) => skin.inverseBinds);
    expect(character.skeleton.names).toEqual(['Bone']);
    expect(points(character).filter((_, vertex) => vertex % 3 === 1)).toEqual([
      near([1, 4, 0]),
      near([3, 6, 0]),
      near([1, 3, 0]),
    ]);
    expect(moved).toEqual(plain);
    expect(other).not.toEqual(plain);
  });

  test('the heaviest four weights are kept, and a vertex with none follows its mesh', async () => {
    const file = new FbxBuilder();
    const clusters = [3, 1, 4, 2, 6, 7].map((weight) => ({
      bone: file.node(`b${weight}`, { 'Lcl Translation': [weight, 0, 0] }),
      weights: { 0: weight, 1: Number(weight === 1) },
    }));
    file.skin(file.mesh('Shape', { ...TRIANGLE, 'Lcl Translation': [0, 0, 8] }), clusters);
    const character = await load(file);
    expect(points(character)).toEqual([
      near([(9 + 16 + 36 + 49) / 20, 0, 0]),
      near([2, 0, 0]),
      near([0, 1, 8]),
    ]);
    const [{ extraInfluences, skin }] = character.meshes;
    const nameOf = (entry) => character.skeleton.names[skin.joints[entry]];
    expect([...extraInfluences.joints.subarray(0, 2)].map(nameOf)).toEqual(['b2', 'b1']);
    expect([...extraInfluences.weights]).toEqual(near([2 / 23, 1 / 23, ...Array(10).fill(0)]));
    expect(character.warnings).toEqual([
      expect.stringMatching(/1 vertices have more than four/),
      expect.stringMatching(/1 vertices have no weight/),
    ]);
  });
});

describe('blend shapes', () => {
  test('a channel is a morph, in metres, with its weight at rest', async () => {
    const file = new FbxBuilder({ UnitScaleFactor: 10 });
    file.blendShape(file.mesh('Face', TRIANGLE), 'shapes.jawOpen', { 100: { 1: [0, 0, 4] } }, 25);
    const character = await load(file);
    expect(character.skeleton.morphs).toEqual([{ name: 'jawOpen', node: 'Face' }]);
    expect(points(character)[1]).toEqual(near([0.1, 0, 0.1]));
  });

  test("Blender's weight at rest is a record", async () => {
    const file = new FbxBuilder();
    file.blendShape(file.mesh('Face', TRIANGLE), 'smile', { 100: { 1: [0, 0, 4] } });
    const text = file.ascii().replace('FullWeights:', 'DeformPercent: 50\nFullWeights:');
    expect([...(await loadCharacter(encode(text))).skeleton.rest.morphs]).toEqual([0.5]);
  });

  test('a clip passes through in-between shapes, and beyond the last', async () => {
    const file = new FbxBuilder();
    const channel = file.blendShape(file.mesh('Face', TRIANGLE), 'blink', {
      40: { 0: [1, 0, 0] },
      100: { 0: [0, 3, 0] },
    });
    file.animate(file.take('Blink', 0, 1), channel, 'DeformPercent', [ramp(0, 200)]);
    const character = await load(file);
    expect(character.skeleton.morphs.map(({ name }) => name)).toEqual(['blink', 'blink@40']);
    expect(
      [0.1, 0.2, 0.35, 0.5, 0.8].map((time) => points(character, character.clips.get('Blink'), time)[0]),
    ).toEqual(
      [
        [0.5, 0, 0],
        [1, 0, 0],
        [0.5, 1.5, 0],
        [0, 3, 0],
        [-1, 6, 0],
      ].map((point) => near(point, 3)),
    );
  });
});

describe('materials', () => {
  test.each([
    ["Maya's opaque", { TransparentColor: [0, 0, 0], TransparencyFactor: 1 }, 1],
    ["Maya's glass", { TransparentColor: [0.75, 0.75, 0.75], TransparencyFactor: 1 }, 0.25],
    ["3ds Max's glass", { TransparentColor: [1, 1, 1], TransparencyFactor: 0.75 }, 0.25],
    ["Blender's glass", { TransparentColor: [0.1, 0.2, 0.3], TransparencyFactor: 0.75, Opacity: 0.25 }, 0.25],
    ['a white colour at full factor', { TransparentColor: [1, 1, 1], TransparencyFactor: 1 }, 1],
  ])('transparency: %s', async (_, values, alpha) => {
    const file = new FbxBuilder();
    file.material(file.mesh('Shape', TRIANGLE), 'Paint', values);
    const [{ material }] = (await load(file)).meshes;
    expect([material.baseColor[3], material.alphaMode]).toEqual([alpha, alpha < 1 ? 'blend' : 'opaque']);
  });

  test.each([
    ['ShininessExponent', /"Paint" has one roughness.*left out: "map.png"/],
    ['ReflectionFactor', /"Paint" has one roughness.*left out: "map.png"/],
    ['TransparentColor', /opacity map "map.png" of material "Paint" was left out/],
  ])('a map of %s is left out with a warning', async (slot, warning) => {
    const file = Object.assign(new FbxBuilder(), { creator: 'Blender (stable FBX IO)' });
    const material = file.material(file.mesh('Shape', TRIANGLE), 'Paint', { Shininess: 25 });
    file.texture(material, slot, 'maps\\map.png', { content: PNG });
    expect((await load(file)).warnings).toEqual([expect.stringMatching(warning)]);
  });

  test('an invisible material is a warning', async () => {
    const file = new FbxBuilder();
    file.material(file.mesh('Shape', TRIANGLE), 'Paint', { Opacity: 0 });
    expect((await load(file)).warnings).toEqual([expect.stringMatching(/"Paint" has an opacity of 0/)]);
  });

  test("Blender's metalness and roughness come back", async () => {
    const file = Object.assign(new FbxBuilder(), { creator: 'Blender (stable FBX IO)' });
    file.material(file.mesh('Shape', TRIANGLE), 'Steel', { ReflectionFactor: 0.75, Shininess: 25 });
    expect((await load(file)).meshes[0].material).toMatchObject({ metallic: 0.75, roughness: 0.5 });
  });
});

describe('textures', () => {
  const withTexture = (path, values) => {
    const file = fbxArm();
    file.texture(file.cloth, 'DiffuseColor', path, values);
    return file;
  };
  const imageOf = ({ meshes }) => meshes[0].material.baseColorTexture?.bytes;

  test.each(['binary', 'ascii'])(
    'an image that is embedded in %s replaces the colour, and is shared',
    async (encoding) => {
      const content = Uint8Array.from({ length: 10_000 }, (_, at) => PNG[at] ?? at);
      const file = withTexture('arm.fbm\\cloth.png', { content });
      file.texture(file.cloth, 'TransparentColor', 'arm.fbm\\cloth.png');
      file.texture(file.cloth, 'NormalMap', 'arm.fbm\\cloth.png');
      const { meshes, warnings } = await loadCharacter(new Blob([file[encoding]()]));
      const [{ material }] = meshes;
      expect(material).toMatchObject({
        baseColor: [1, 1, 1, 1],
        alphaMode: 'mask',
        baseColorTexture: { bytes: content, mimeType: 'image/png' },
      });
      expect(material.normalTexture.bytes).toBe(material.baseColorTexture.bytes);
      expect(warnings).toEqual([]);
    },
  );

  test.each([
    ['maps\\new\\cloth #1.png', 'maps/new/cloth #1.png'],
    ['..\\..\\elsewhere\\cloth.png', 'cloth.png'],
    ['D:\\art\\cloth.png', 'textures/cloth.png'],
    ['maps\\cloth.tga', 'cloth.png'],
  ])('%s is found at %s', async (path, place) => {
    const folder = temporaryFolder({ 'arm.fbx': withTexture(path).ascii(), [place]: PNG });
    const arm = await loadCharacter(folder('arm.fbx'), { cache: false });
    expect([[...imageOf(arm)], arm.warnings]).toEqual([[...PNG], []]);
  });

  test('an image is found among dropped files, in any letter case', async () => {
    const files = [
      new File([PNG], 'CLOTH.png'),
      new File([withTexture('maps\\cloth.png').binary()], 'arm.FBX'),
    ];
    expect(imageOf(await loadCharacter(files))).toEqual(PNG);
  });

  test('an absolute path is never followed, and a missing image is a warning', async () => {
    const server = await serve({
      '/models/arm.fbx': withTexture('/art/cloth.png').binary(),
      '/art/cloth.png': PNG,
    });
    const arm = await loadCharacter(server.url('/models/arm.fbx'), { cache: false });
    expect(server.requests).toEqual(['/models/arm.fbx', '/models/cloth.png', '/models/textures/cloth.png']);
    expect(arm.meshes[0].material.baseColor).toEqual([0.5, 0.25, 1, 1]);
    expect(arm.warnings).toEqual([
      expect.stringMatching(/"cloth.png" was left out: it is neither embedded nor beside/),
    ]);
  });

  test("an image outside the model's folder needs the allow option", async () => {
    const folder = temporaryFolder({
      'models/arm.fbx': withTexture('..\\art\\cloth.png').binary(),
      'art/cloth.png': PNG,
    });
    const refused = await loadCharacter(folder('models/arm.fbx'), { cache: false });
    expect([imageOf(refused), refused.warnings]).toEqual([
      undefined,
      [expect.stringMatching(/allow option/)],
    ]);
    expect(
      imageOf(await loadCharacter(folder('models/arm.fbx'), { cache: false, allow: [folder('art')] })),
    ).toBeDefined();
  });

  test.each(['cloth.psd', 'cloth.tga'])(
    'an unreadable %s is named in a warning, with the remedy',
    async (name) => {
      const { warnings } = await load(withTexture(name, { content: encode('not for browsers') }));
      expect(warnings).toEqual([
        expect.stringMatching(`"${name}" was left out.*beside the model as "cloth.png"`),
      ]);
    },
  );

  test('a TGA is read, embedded or beside the model', async () => {
    const content = writeTga({ width: 1, height: 1, data: [1, 2, 3] });
    const folder = temporaryFolder({ 'arm.fbx': withTexture('cloth.tga').binary(), 'cloth.tga': content });
    for (const source of [folder('arm.fbx'), withTexture('cloth.tga', { content }).binary()]) {
      const arm = await loadCharacter(source, { cache: false });
      expect([[...imageOf(arm).subarray(-4)], arm.warnings]).toEqual([[1, 2, 3, 255], []]);
    }
  });

  test("a texture's tiling, wrapping and UV set are kept", async () => {
    const file = new FbxBuilder();
    const uvs = ['lightmap', 'print'].map((name, set) => ({
      name,
      values: [[set / 4, set / 2]],
      mapping: 'AllSame',
    }));
    const values = {
      content: PNG,
      Scaling: [2, 3, 1],
      Translation: [0.25, 0.125, 0],
      WrapModeV: 1,
      UVSet: 'print',
    };
    file.texture(
      file.material(file.mesh('Shape', { ...TRIANGLE, uvs }), 'Paint'),
      'DiffuseColor',
      'a.png',
      values,
    );
    const [mesh] = (await load(file)).meshes;
    const {
      transform: [a, b, c, d, e, f],
      wrapU,
      wrapV,
    } = mesh.material.baseColorTexture;
    const [u, v] = mesh.uvs;
    expect([a * u + c * v + e, b * u + d * v + f]).toEqual([2 / 4 + 0.25, 1 - (3 / 2 + 0.125)]);
    expect([wrapU, wrapV]).toEqual(['repeat', 'clamp-to-edge']);
  });
});
