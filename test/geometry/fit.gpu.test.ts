import { createCharacter, createClip, createMesh, createSkeleton, createWardrobe } from 'phalanx-gpu';
import { acquireGeometry } from 'phalanx-gpu/geometry';
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { expect, test } from 'vitest';
import { image } from '../render/studio.js';
import { useEngine } from '../support/engine.js';
import { measureLevels } from './measure-levels.js';

const gpu = useEngine();
const LIMBS = [0, 1, 2, 3, 4];
const angleOf = (limb) => (limb * 2 * Math.PI) / LIMBS.length;
const MIDDLE = 0.8;

/** Five limbs round a ball. A clip swings them. */
const skeleton = createSkeleton({
  joints: [
    { name: 'body', translation: [0, MIDDLE, 0] },
    ...LIMBS.map((limb) => ({ name: `limb${limb}`, parent: 'body' })),
  ],
  morphs: ['swell'],
});
const swing = createClip({
  name: 'swing',
  skeleton,
  tracks: LIMBS.map((limb) => ({
    joint: `limb${limb}`,
    path: 'rotation',
    times: [0, 1],
    values: [-0.4, 0.4].flatMap((half) => [Math.sin(half * (-1) ** limb), 0, 0, Math.cos(half)]),
  })),
});

/** A vertex belongs to the nearest limb, and near the ball also to the body and the next limb. */
function skinned(geometry, options) {
  const { position, normal, uv } = geometry.attributes;
  const [joints, weights] = [[], []];
  for (let vertex = 0; vertex < position.count; vertex++) {
    const [x, y] = [position.getX(vertex), position.getY(vertex)];
    const limb = (Math.round(Math.atan2(-x, y) / angleOf(1)) + LIMBS.length) % LIMBS.length;
    const own = THREE.MathUtils.smoothstep(Math.hypot(x, y), 0.25, 0.5);
    joints.push(1 + limb, 0, 1 + ((limb + 1) % LIMBS.length));
    weights.push(own, 1 - own, 0.2 * own * (1 - own));
  }
  const positions = geometry.translate(0, MIDDLE, 0).attributes.position.array;
  const indices = geometry.index.array;
  return createMesh({
    skeleton,
    positions,
    normals: normal.array,
    uvs: uv.array,
    indices,
    joints,
    weights,
    ...options,
  });
}

const ball = (radius = 0.25) => new THREE.SphereGeometry(radius, 16, 10);
const alongLimbs = (make) =>
  mergeGeometries(LIMBS.map((limb) => make().translate(0, 0.5, 0).rotateZ(angleOf(limb))));
const tubes = (radius) => alongLimbs(() => new THREE.CylinderGeometry(radius, radius, 0.6, 8, 4));
const painted = (...color) => ({ baseColor: [...color, 1] });
const starfish = (...meshes) => createCharacter({ skeleton, meshes, clips: [swing] });

const KINDS = {
  'thin dark limbs': () =>
    starfish(
      skinned(ball(), { material: painted(0.8, 0.5, 0.2) }),
      skinned(tubes(0.02), { material: painted(0.1, 0.1, 0.2) }),
    ),
  'striped vertex colours': () => {
    const geometry = mergeGeometries([ball(), tubes(0.07)]);
    const stripes = Array.from({ length: geometry.attributes.uv.count }, (_, at) =>
      Math.floor(at / 9) % 3 ? [0.9, 0.1, 0.1, 1] : [0.9, 0.9, 0.9, 1],
    );
    return starfish(skinned(geometry, { colors: stripes.flat() }));
  },
  'cut-out hair': async () => {
    const strands = Array.from({ length: 8 }, (_, x) => [200, 120, 40, x < 2 || x > 5 ? 0 : 255]);
    const material = { baseColorTexture: await image([strands]), alphaMode: 'mask', doubleSided: true };
    const cards = alongLimbs(() => new THREE.PlaneGeometry(0.3, 0.6, 4, 4).rotateY(0.6));
    return starfish(skinned(ball(), { material: painted(0.3, 0.5, 0.8) }), skinned(cards, { material }));
  },
  'a skin-tight outfit': () => {
    const body = starfish(
      skinned(mergeGeometries([ball(), tubes(0.06)]), { material: painted(0.8, 0.5, 0.4) }),
    );
    const slots = {
      sleeves: { on: skinned(tubes(0.063), { material: painted(0.2, 0.3, 0.7) }), off: [] },
      coat: { off: [], on: skinned(ball(0.3), { material: painted(0.2, 0.6, 0.2) }) },
    };
    return createWardrobe(body, { slots });
  },
};

/** The aim is 5%. A garment's tetrahedra that are no larger than the body's cannot hide them wholly. */
const PROXY_COLOR_MISSES = { 'a skin-tight outfit': 0.06 };

test.each(Object.keys(KINDS))(
  'every level of a character with %s has its coverage and colour',
  async (kind) => {
    const results = await measureLevels(gpu, await KINDS[kind](), { clips: ['swing'], sizes: [16] });
    expect(results.at(-1).triangles).toBeLessThan(100);
    for (const { level, coverage, color } of results) {
      expect.soft(Math.abs(coverage), `coverage of level ${level}`).toBeLessThan(0.05);
      const bound = (level === results.length && PROXY_COLOR_MISSES[kind]) || 0.05;
      expect.soft(color, `colour of level ${level}`).toBeLessThan(bound);
    }
  },
);

const geometryOf = async (...meshes) =>
  (await acquireGeometry(await gpu.crowd({ character: starfish(...meshes) }))).geometry;

test('a fitted ball has grown, is still closed at its uv seams, and keeps its morph', async () => {
  // A rounded cube, whose six faces have their own vertices.
  const geometry = new THREE.BoxGeometry(1, 1, 1, 8, 8, 8);
  const { position, normal } = geometry.attributes;
  for (let at = 0; at < position.count; at++) {
    const outward = new THREE.Vector3().fromBufferAttribute(position, at).normalize();
    normal.setXYZ(at, ...outward);
    position.setXYZ(at, ...outward.setLength(0.2));
  }
  const morphTargets = [{ morph: 0, positions: normal.array }];
  const material = { baseColorTexture: await image([[[255, 255, 255, 255]]]) };
  const { batches } = await geometryOf(skinned(geometry, { morphTargets, material }));
  const radii = [];
  for (const { positions, indices, morphRanges } of batches.slice(1).filter((batch) => batch.morphRanges)) {
    expect(morphRanges.filter((_, at) => at % 2 === 1)).not.toContain(0);
    const point = (vertex) => [...positions.subarray(vertex * 3, vertex * 3 + 3)];
    const place = (at) => point(indices[at]).map((value) => Math.round(value * 1e4 + 0.123));
    const edges = Array.from(indices, (_, at) => [place(at), place(at % 3 === 2 ? at - 2 : at + 1)]);
    expect(new Set(edges.map(([a, b]) => `${a} ${b}`))).toEqual(new Set(edges.map(([a, b]) => `${b} ${a}`)));
    radii.push(Math.max(...Array.from(indices, point).map(([x, y, z]) => Math.hypot(x, y - MIDDLE, z))));
  }
  expect(radii.length).toBeGreaterThan(1);
  expect(radii.at(-1)).toBeGreaterThan(0.205);
});

test('coarse levels have fewer influences, which sum to 1', async () => {
  const { batches } = await geometryOf(skinned(mergeGeometries([ball(), tubes(0.07)])));
  const counts = batches.map(({ weights }) => {
    const vertices = Array.from({ length: weights.length / 4 }, (_, at) => [
      ...weights.subarray(at * 4, at * 4 + 4),
    ]);
    for (const own of vertices) expect(own.reduce((a, b) => a + b)).toBeCloseTo(1, 5);
    return Math.max(...vertices.map((own) => own.filter(Boolean).length));
  });
  expect([counts[0], counts.at(-1)]).toEqual([3, 1]);
  expect(counts.at(-2)).toBeLessThanOrEqual(2);
});
