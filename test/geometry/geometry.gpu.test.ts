import { createCharacter, createMesh, createSkeleton, createWardrobe } from 'phalanx-gpu';
import { acquireGeometry } from 'phalanx-gpu/geometry';
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';

const gpu = useEngine();
const TEXTURED = { baseColorTexture: { bytes: new Uint8Array(1), mimeType: 'image/png' } };

function meshFrom(geometry, options) {
  const { position, normal, uv } = geometry.attributes;
  return createMesh({
    positions: position.array,
    normals: normal?.array,
    uvs: uv.array,
    indices: geometry.index?.array,
    ...options,
  });
}

async function geometryOf(skeleton, meshes, lod) {
  const crowd = await gpu.crowd({ character: createCharacter({ skeleton, meshes }) });
  return { ...(await acquireGeometry(crowd, { lod })), size: crowd.drawing.size };
}

/** Each triangle as three lists of `width` values. */
const trianglesOf = ({ indices }, values, width) =>
  Array.from({ length: indices.length / 3 }, (_, at) =>
    [...indices.subarray(at * 3, at * 3 + 3)].map((vertex) => [
      ...values.subarray(vertex * width, (vertex + 1) * width),
    ]),
  );

const oneJoint = () => createSkeleton({ joints: [{ name: 'root' }] });

test('meshes of one material merge into one batch, and keep their parts', async () => {
  const skeleton = oneJoint();
  const [a, b, c] = ['a', 'b', 'c'].map((name) =>
    meshFrom(new THREE.PlaneGeometry(), { skeleton, name, joint: 0 }),
  );
  const painted = { ...c, material: a.material, colors: new Float32Array(16).fill(0.5) };
  const { batches, levels } = (await geometryOf(skeleton, [a, b, painted], false)).geometry;
  expect(levels).toEqual([{ minScreenSize: 0, triangles: 6 }]);
  expect(batches.map(({ parts }) => parts.join(''))).toEqual(['00002222', '1111']);
  expect([batches[0].colors[0], batches[0].colors[16], batches[1].colors]).toEqual([1, 0.5, undefined]);
  const whole = trianglesOf(a, a.positions, 3);
  expect(trianglesOf(batches[0], batches[0].positions, 3)).toEqual([...whole, ...whole]);
});

test.each([
  ['smooth', (geometry) => geometry],
  ['unindexed', (geometry) => geometry.toNonIndexed()],
  ['without normals', (geometry) => geometry.toNonIndexed().deleteAttribute('normal')],
  ['faceted', (geometry) => ((geometry = geometry.toNonIndexed()).computeVertexNormals(), geometry)],
])(
  'a ball that is %s comes down to dozens of triangles, and no level strays by much more than asked',
  async (_, change) => {
    const skeleton = oneJoint();
    const ball = meshFrom(change(new THREE.SphereGeometry(1, 64, 32)), { skeleton, joint: 0 });
    const { geometry, size } = await geometryOf(skeleton, [ball], { error: 0.0005 });
    expect(geometry.levels.length).toBeGreaterThan(3);
    expect(geometry.levels.at(-1).triangles).toBeLessThanOrEqual(60);
    for (const batch of geometry.batches.slice(1, -1)) {
      const middles = trianglesOf(batch, batch.positions, 3).map((corners) =>
        new THREE.Triangle(...corners.map((corner) => new THREE.Vector3(...corner))).getMidpoint(
          new THREE.Vector3(),
        ),
      );
      const sag = 1 - middles.reduce((sum, middle) => sum + middle.length(), 0) / middles.length;
      expect((sag / size) * geometry.levels[batch.level - 1].minScreenSize).toBeLessThan(0.001);
    }
  },
);

test('no triangle crosses a uv seam while the character is large enough to show it', async () => {
  const skeleton = oneJoint();
  const ball = meshFrom(new THREE.SphereGeometry(1, 64, 32), { skeleton, joint: 0, material: TEXTURED });
  const { batches, levels } = (await geometryOf(skeleton, [ball])).geometry;
  const visible = batches.filter(({ level }) => levels[level - 1]?.minScreenSize > 0.08);
  expect(visible.length).toBeGreaterThan(1);
  for (const batch of visible) {
    const spans = trianglesOf(batch, batch.uvs, 2).map(
      ([[a], [b], [c]]) => Math.max(a, b, c) - Math.min(a, b, c),
    );
    expect(Math.max(...spans)).toBeLessThan(0.75);
  }
});

test('a straight limb keeps vertices at its elbow', async () => {
  const skeleton = createSkeleton({ joints: [{ name: 'upper' }, { name: 'lower', parent: 'upper' }] });
  const tube = new THREE.CylinderGeometry(0.15, 0.15, 2, 16, 40);
  const heights = tube.attributes.position.array.filter((_, at) => at % 3 === 1);
  const limb = meshFrom(tube, {
    skeleton,
    joints: heights.map((y) => Number(y > 0.01)),
    weights: heights.map(() => 1),
  });
  const { batches } = (await geometryOf(skeleton, [limb])).geometry;
  expect(batches.length).toBeGreaterThan(2);
  for (const { positions } of batches)
    expect(positions.filter((value, at) => at % 3 === 1 && Math.abs(value) < 0.3).length).toBeGreaterThan(2);
});

test('rigid parts are simplified by their size on the character, not in their own space', async () => {
  const scales = [100, 0.01, ...new Array(40).fill(1)];
  const joints = scales.map((scale, at) => ({
    name: `j${at}`,
    translation: [at < 2 ? at * 2 : 0, at / 40, 0],
    scale: [scale, scale, scale],
  }));
  const skeleton = createSkeleton({ joints });
  const meshes = scales.map((scale, joint) =>
    meshFrom(new THREE.SphereGeometry((joint < 2 ? 1 : 0.02) / scale, 24, 12), {
      skeleton,
      joint,
      name: `part${joint}`,
    }),
  );
  const { batches, levels } = (await geometryOf(skeleton, meshes)).geometry;
  expect(levels.at(-1).triangles).toBeLessThanOrEqual(60);
  levels.forEach((_, level) => {
    const [first, second] = [0, 1].map((part) =>
      batches.find((batch) => batch.level === level && batch.parts[0] === part),
    );
    expect(first.indices.length / second.indices.length).toBeCloseTo(1, 0);
  });
});

test('crowds of one character share their geometry', async () => {
  const skeleton = oneJoint();
  const meshes = [meshFrom(new THREE.SphereGeometry(), { skeleton, joint: 0 })];
  const { geometry } = await geometryOf(skeleton, meshes);
  expect((await geometryOf(skeleton, [...meshes], {})).geometry).toBe(geometry);
  expect((await geometryOf(skeleton, meshes, { levels: 2 })).geometry.levels).toHaveLength(2);
});

test('a character without meshes has one empty level', async () => {
  const { geometry } = await geometryOf(oneJoint(), []);
  expect(geometry).toMatchObject({ batches: [], levels: [{ triangles: 0 }] });
});

test('leastTriangles is the deprecated name of minTriangles', async () => {
  const skeleton = oneJoint();
  const meshes = [meshFrom(new THREE.SphereGeometry(), { skeleton, joint: 0 })];
  const build = async (lod) => (await geometryOf(skeleton, meshes, lod)).geometry;
  const geometry = await build({ minTriangles: 5000 });
  expect(geometry.levels).toHaveLength(1);
  expect(await build({ leastTriangles: 5000 })).toBe(geometry);
  await expect(build({ leastTriangles: 0 })).rejects.toThrow('acquireGeometry: lod.leastTriangles must be');
  await expect(build({ minTriangles: 0 })).rejects.toThrow('acquireGeometry: lod.minTriangles must be');
  await expect(build({ minTriangles: 8, leastTriangles: 8 })).rejects.toThrow(
    'both minTriangles and leastTriangles',
  );
});

test('equal vertices are drawn once, and a vertex that differs in any attribute or morph is kept', async () => {
  const skeleton = createSkeleton({ joints: [{ name: 'a' }, { name: 'b' }], morphs: ['open'] });
  // Six corners, of which the third and the sixth are the same vertex, and so are the second and the fourth.
  const quad = new THREE.PlaneGeometry().toNonIndexed();
  const atLastCorner = (width, base, last) =>
    Float32Array.from({ length: 6 * width }, (_, at) => (at === 5 * width ? last : base));
  const morph = (positions, normals) => ({ morphTargets: [{ morph: 0, positions, normals }] });
  const still = atLastCorner(3, 0, 0);
  const cases = [
    [{}, 4],
    [morph(atLastCorner(3, 0, -0)), 4],
    [morph(atLastCorner(3, 0.1, -0.1)), 5],
    [morph(still, atLastCorner(3, 0, 1)), 5],
    [{ uvs: atLastCorner(2, 0, 1) }, 5],
    [{ normals: atLastCorner(3, 1, -1) }, 5],
    [{ colors: atLastCorner(4, 1, 0) }, 5],
    [{ joints: Uint16Array.of(0, 0, 0, 0, 0, 1), weights: atLastCorner(1, 1, 1) }, 5],
    [{ joints: new Uint16Array(12).map((_, at) => at % 2), weights: atLastCorner(2, 0.5, 0.7) }, 5],
  ];
  for (const [options, vertexCount] of cases) {
    const mesh = meshFrom(quad, { skeleton, ...(options.joints ? {} : { joint: 0 }), ...options });
    const [batch] = (await geometryOf(skeleton, [mesh], false)).geometry.batches;
    expect([batch.parts.length, mesh.positions.length / 3]).toEqual([vertexCount, 6]);
    expect(trianglesOf(batch, batch.positions, 3)).toEqual(trianglesOf(mesh, mesh.positions, 3));
  }
});

describe('a character with outfits', () => {
  const LIMBS = 8;
  /** A ring of limbs, and a tube around each. */
  const skeleton = createSkeleton({
    joints: Array.from({ length: LIMBS }, (_, at) => ({ name: `limb${at}` })),
  });
  function tubes(name, radius, hidden) {
    const limbs = Array.from({ length: LIMBS }, (_, limb) =>
      new THREE.CylinderGeometry(radius, radius, 0.6, 16, 4).translate(0, 0.6, 0).rotateZ(limb * 0.78),
    );
    const geometry = mergeGeometries(limbs);
    const { count } = geometry.attributes.position;
    const joints = Array.from({ length: count }, (_, vertex) => Math.floor((vertex * LIMBS) / count));
    return meshFrom(geometry, { skeleton, name, hidden, joints, weights: joints.map(() => 1) });
  }
  const limbsInProxy = ({ batches, levels }, part) =>
    new Set(
      batches
        .filter(({ level }) => level === levels.length - 1)
        .flatMap(({ joints, parts }) => [...joints.filter((_, at) => parts[at >> 2] === part)]),
    ).size;

  test('has every limb of the body and of each garment in its proxy mesh, however many garments there are', async () => {
    const garments = Array.from({ length: 6 }, (_, at) => tubes(`coat${at}`, 0.1, at > 0));
    const { geometry } = await geometryOf(skeleton, [tubes('body', 0.07), ...garments]);
    expect(geometry.levels.at(-1).triangles).toBe(7 * LIMBS * 4);
    for (let part = 0; part < 7; part++) expect(limbsInProxy(geometry, part)).toBe(LIMBS);
  });

  test('keeps the limbs under garments that a wardrobe puts on at spawn', async () => {
    const body = createCharacter({ skeleton, meshes: [tubes('body', 0.07)] });
    const slots = { coat: { on: tubes('coat', 0.1), off: [] }, cape: { on: tubes('cape', 0.12), off: [] } };
    const { geometry } = await acquireGeometry(
      await gpu.crowd({ character: createWardrobe(body, { slots }) }),
    );
    expect(limbsInProxy(geometry, 0)).toBe(LIMBS);
  });
});
