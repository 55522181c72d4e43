// FBX as a file: its two encodings, its versions, damage, limits, progress and abort.
import { parseBinaryFBX } from '@babylonjs/loaders/FBX/parsers/fbxBinaryParser.js';
import { loadCharacter } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { readBinary } from '../../src/import/fbx/binary.js';
import { LoadJob } from '../../src/import/load-job.js';
import { fbxArm, FbxBuilder, ramp, ticks, TRIANGLE } from './support/fbx-builder.js';
import { int, letter, objectName, writeAscii, writeBinary } from './support/fbx-writer.js';
import { encode, PNG } from './support/gltf-builder.js';
import { failure, jointPosition, near, ourVertices } from './support/posed.js';

const load = (contents, options) => loadCharacter(new File([contents], 'Wave.fbx'), options);
const refuses = (contents, code, message) =>
  expect(load(contents)).rejects.toMatchObject(failure(code, message));

describe('every encoding gives the same character', () => {
  const text = fbxArm().ascii();
  test.each([
    ['binary 7400', fbxArm().binary()],
    ['binary 7700', fbxArm().binary({ version: 7700 })],
    ['binary without compression', fbxArm().binary({ deflate: false })],
    ['big-endian binary', fbxArm().binary({ bigEndian: true })],
    ['binary with 63-bit ids', fbxArm({ firstId: 2n ** 62n }).binary()],
    ['ASCII', text],
    ['ASCII with 63-bit ids', fbxArm({ firstId: 2n ** 62n }).ascii()],
    ['ASCII with a byte-order mark and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['ASCII with CR', text.replaceAll('\n', '\r')],
    ['ASCII in UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['ASCII without its heading', text.replace(/.*\n/, '')],
    [
      'ASCII with comments, exponents and wrapped arrays',
      text.replaceAll(',100,', ', ; a "comment" {\n1e+002\n,'),
    ],
  ])('%s', async (_, contents) => {
    const arm = await load(contents);
    expect([arm.skeleton.names, arm.clips.names, arm.warnings]).toEqual([['Shoulder', 'Hand'], ['Wave'], []]);
    expect(ourVertices(arm, arm.clips.get('Wave'), 1).map((vertex) => vertex.toArray())).toEqual(
      [
        [0, 0, 0],
        [0, 1, 0],
        [-0.1, 1, 0],
        [-0.1, 0, 0],
      ].map((point) => near(point)),
    );
  });
});

test("the binary records are those of Babylon.js's parser", async () => {
  const bytes = fbxArm({ firstId: 2n ** 62n }).binary({ version: 7500 });
  expect(await readBinary(new LoadJob('arm'), bytes)).toEqual(parseBinaryFBX(bytes.buffer));
});

test('names are UTF-8, or else Windows-1252, and may hold quotes', async () => {
  const file = new FbxBuilder();
  file.node('Bébé "A::B"');
  for (const contents of [file.binary(), file.ascii(), Buffer.from(file.ascii(), 'latin1')])
    expect((await load(contents)).skeleton.names).toEqual(['Bébé "A::B"']);
});

test('a download without skin is a skeleton with a clip', async () => {
  const { meshes, clips, skeleton } = await load(fbxArm({ skin: false }).binary());
  expect([meshes, clips.names, skeleton.names]).toEqual([[], ['Wave'], ['Shoulder', 'Hand']]);
});

test('a Mixamo clip takes the name option, also after a trip through Blender', async () => {
  const text = fbxArm().ascii().replaceAll('mixamo.com', 'Armature|mixamo.com|Layer0');
  expect((await loadCharacter(encode(text), { name: 'Jog' })).clips.names).toEqual(['Jog']);
});

describe('version 6100', () => {
  const [bone, mesh, material, texture] = [
    ['Model', 'Bone'],
    ['Model', 'Flag'],
    ['Material', 'Cloth'],
    ['Texture', 'Print'],
  ].map((name) => objectName(...name));
  const properties = (values) => [
    'Properties60',
    [],
    Object.entries(values).map(([name, value]) => ['Property', [name, name, 'A', ...value]]),
  ];
  const channel = (name, ...children) => ['Channel', [name], children];
  const keys = (from, to) => [
    ['KeyVer', [int(4005)]],
    ['KeyCount', [int(2)]],
    ['Key', [ticks(1), from, letter('L'), ticks(2), to, letter('L')]],
  ];
  const geometry = [
    ['Vertices', [Float64Array.from(TRIANGLE.points.flat())]],
    ['PolygonVertexIndex', [Int32Array.of(0, 1, -3)]],
    [
      'LayerElementTexture',
      [int(0)],
      [
        ['MappingInformationType', ['AllSame']],
        ['TextureId', [int(0)]],
      ],
    ],
    [
      'Shape',
      ['ripple'],
      [
        ['Indexes', [Int32Array.of(2)]],
        ['Vertices', [Float64Array.of(0, 0, 4)]],
      ],
    ],
  ];
  const records = [
    ['FBXHeaderExtension', [], [['FBXVersion', [int(6100)]]]],
    [
      'Objects',
      [],
      [
        ['Model', [bone, 'Limb'], [properties({})]],
        ['Model', [mesh, 'Mesh'], [properties({ 'Lcl Translation': [0, 1, 0] }), ...geometry]],
        ['Material', [material, ''], [properties({ DiffuseColor: [1, 0, 0] })]],
        ['Texture', [texture, 'TextureVideoClip'], [['RelativeFilename', ['print.png']]]],
        ['GlobalSettings', [], [properties({ UnitScaleFactor: [100] })]],
      ],
    ],
    [
      'Connections',
      [],
      [
        [bone, objectName('Model', 'Scene')],
        [mesh, bone],
        [material, mesh],
        [texture, mesh],
      ].map((pair) => ['Connect', ['OO', ...pair]]),
    ],
    [
      'Takes',
      [],
      [
        [
          'Take',
          ['Hoist'],
          [
            ['LocalTime', [ticks(1), ticks(2)]],
            ['Model', [bone], [channel('Transform', channel('T', channel('X', ...keys(0, 2))))]],
            ['Model', [mesh], [channel('ripple', ...keys(0, 100))]],
          ],
        ],
      ],
    ],
  ];

  test.each([writeAscii, writeBinary])('is read: %o', async (write) => {
    const flag = await load(write(records, { version: 6100 }), { resolve: () => PNG });
    expect(flag.meshes[0].material).toMatchObject({ name: 'Cloth', baseColorTexture: { bytes: PNG } });
    expect(ourVertices(flag, flag.clips.get('Hoist'), 0.5)[2].toArray()).toEqual(near([1, 2, 2]));
  });

  test.each([writeAscii, writeBinary])('is the oldest, and older ones are refused by name: %o', (write) =>
    refuses(
      write([], { version: 5800 }),
      'invalid-file',
      /FBX version 5800.*Export it again as FBX 2011 or later/,
    ),
  );
});

describe('damage', () => {
  test('a binary file that is cut anywhere is refused as truncated', async () => {
    const bytes = fbxArm().binary();
    for (let length = 1; length < bytes.length; length += length < 40 ? 1 : 61)
      await refuses(bytes.slice(0, length), 'invalid-file', /truncated/);
  });

  test('an ASCII file that is cut in its objects or connections is refused', async () => {
    const text = fbxArm().ascii();
    for (let length = 40; length < text.indexOf('}\nTakes'); length += 53)
      await refuses(text.slice(0, length), 'invalid-file', /truncated|no (Objects|Connections) section/);
  });

  test.each([
    ['a: 0,0,0,100', 'a: 0,0,100', /at line \d+, the array "Vertices" has 11 numbers, and claims 12/],
    ['a: 0,0,0,100', 'a: 0,0,0,1O0', /at line \d+, "1O0" is not a number/],
    ['Connections:', '}\nConnections:', /at line \d+, a brace closes nothing/],
    ['"OO", 1000, 0', '"OO", 1000, 1001', /their own ancestors/],
    ['a: 0,46186158000', 'a: 46186158000,0', /out of order/],
  ])('%j as %j', (good, bad, message) =>
    refuses(fbxArm().ascii().replace(good, bad), 'invalid-file', message),
  );

  test.each([3, 3000])('a flipped bit in a deflated array of %i points is noticed', async (count) => {
    const file = new FbxBuilder();
    file.mesh('Cloud', {
      ...TRIANGLE,
      points: Array.from({ length: count }, (_, i) => [Math.sin(i), Math.cos(i), i]),
    });
    const bytes = file.binary();
    bytes[Buffer.from(bytes).indexOf('PolygonVertexIndex') - 25] ^= 1;
    await refuses(bytes, 'invalid-file', /the array "Vertices" does not hold/);
  });

  test('a scene with nothing to animate is refused', () => {
    const file = new FbxBuilder();
    file.node('Camera', { type: 'Camera' });
    return refuses(file.binary(), 'invalid-file', /no meshes or joints/);
  });
});

describe('limits', () => {
  const withArray = (name, array, claims) =>
    writeBinary([['Objects', [], [[name, [Object.assign(array, { claims })]]]]]);

  test.each([
    ['Vertices', 3e8, 'limit-exceeded', /100,000,000 vertices/],
    ['PolygonVertexIndex', 3e8, 'limit-exceeded', /100,000,000 triangles/],
    ['KeyTime', 6e7, 'limit-exceeded', /60,000,000 keys/],
    ['Normals', 4e9, 'limit-exceeded', /bytes of decoded data/],
    ['Normals', 1e8, 'invalid-file', /does not hold the 100000000 numbers/],
  ])('a small %s that claims %d numbers', async (name, count, code, message) => {
    await refuses(withArray(name, new Float64Array(3), count), code, message);
    if (code === 'limit-exceeded') await refuses(`; FBX 7.4.0\n${name}: *${count} { a: 0 }`, code, message);
  });

  test('an array that inflates to more than it claims', () =>
    refuses(
      withArray('Normals', new Float64Array(500_000), 3000),
      'invalid-file',
      /does not hold the 3000 numbers/,
    ));

  test('a take of five hours', () => {
    const file = new FbxBuilder();
    file.animate(file.take('Long', 0, 18_000), file.node('Bone'), 'Lcl Rotation', [ramp(0, 1), 0, 0]);
    return refuses(file.binary(), 'limit-exceeded', /18,000 seconds in a clip/);
  });

  test('a chain of 5,000 bones overflows no stack', async () => {
    const file = new FbxBuilder();
    let parent = 0n;
    for (let bone = 0; bone < 5000; bone++)
      parent = file.node(`b${bone}`, { parent, InheritType: 0, 'Lcl Translation': [1, 0, 0] });
    expect(jointPosition(await load(file.ascii()), 'b4999')).toEqual([5000, 0, 0]);
  });
});

describe.each(['binary', 'ascii'])('a load of %s', (encoding) => {
  test('reports progress that rises to 1', async () => {
    const fractions = [];
    await load(fbxArm()[encoding](), { onProgress: ({ fraction }) => fractions.push(fraction) });
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.filter((fraction) => fraction > 0.7 && fraction < 1).length).toBeGreaterThan(2);
    expect(fractions.at(-1)).toBe(1);
  });

  test.each([0.71, 0.82, 0.9])('stops when it is aborted at %d', async (when) => {
    const controller = new AbortController();
    const onProgress = ({ fraction }) => fraction > when && controller.abort('enough');
    await expect(load(fbxArm()[encoding](), { signal: controller.signal, onProgress })).rejects.toBe(
      'enough',
    );
  });
});
