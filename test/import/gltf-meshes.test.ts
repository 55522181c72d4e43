import { createCharacter, loadCharacter } from 'phalanx-gpu';
import { Texture, Vector2 } from 'three';
import { describe, expect, test } from 'vitest';
import { compress, compressedArm, splitGlb } from './support/compressed.js';
import { arm, bytesOf, GltfBuilder, PNG, primitiveOf, toGlb, TRIANGLE } from './support/gltf-builder.js';
import { failure, near, ourVertices } from './support/posed.js';

/** A file of one mesh node. `describe` returns its primitive. */
async function loadPrimitive(describePrimitive, node = {}) {
  const gltf = new GltfBuilder();
  gltf.add('nodes', { mesh: gltf.mesh(describePrimitive(gltf)), ...node });
  const { meshes, warnings } = await loadCharacter(gltf.glb());
  return { ...meshes[0], warnings };
}

describe('accessors', () => {
  const floats = { componentType: 5126, count: 3, type: 'VEC3' };

  test('interleaved', async () => {
    const { positions, uvs } = await loadPrimitive((gltf) => {
      const bufferView = gltf.view(
        Float32Array.from({ length: 15 }, (_, i) => i),
        { byteStride: 20 },
      );
      const POSITION = gltf.add('accessors', { ...floats, bufferView, byteOffset: 8 });
      return {
        attributes: { POSITION, TEXCOORD_0: gltf.add('accessors', { ...floats, bufferView, type: 'VEC2' }) },
      };
    });
    expect([[...positions], [...uvs]]).toEqual([
      [2, 3, 4, 7, 8, 9, 12, 13, 14],
      [0, 1, 5, 6, 10, 11],
    ]);
  });

  test('at an odd offset and stride', async () => {
    const { positions } = await loadPrimitive((gltf) => {
      const bytes = new Uint8Array(40);
      for (const vertex of [0, 1, 2]) bytes.set(bytesOf(Float32Array.of(vertex, 5, 6)), 1 + vertex * 13);
      const bufferView = gltf.view(bytes, { byteStride: 13 });
      return { attributes: { POSITION: gltf.add('accessors', { ...floats, bufferView, byteOffset: 1 }) } };
    });
    expect([...positions]).toEqual([0, 5, 6, 1, 5, 6, 2, 5, 6]);
  });

  test('sparse, over data and over zeros', async () => {
    const { positions, morphTargets } = await loadPrimitive((gltf) => {
      const sparse = {
        count: 1,
        indices: { bufferView: gltf.view(Uint8Array.of(2)), componentType: 5121 },
        values: { bufferView: gltf.view(Float32Array.of(7, 8, 9)) },
      };
      const POSITION = gltf.accessor('VEC3', [-1, -1, -1, ...TRIANGLE], { sparse, byteOffset: 12, count: 3 });
      return {
        attributes: { POSITION },
        targets: [{ POSITION: gltf.add('accessors', { ...floats, sparse }) }],
      };
    });
    expect([...positions]).toEqual([0, 0, 0, 1, 0, 0, 7, 8, 9]);
    expect([...morphTargets[0].positions]).toEqual([0, 0, 0, 0, 0, 0, 7, 8, 9]);
  });

  test('quantised', async () => {
    const { positions, normals, colors } = await loadPrimitive((gltf) => ({
      attributes: {
        POSITION: gltf.accessor(
          'VEC3',
          Int16Array.from(TRIANGLE, (value) => value * -300),
        ),
        NORMAL: gltf.accessor('VEC3', Int8Array.of(127, 0, 0, 0, -128, 0, 0, 0, -127), { normalized: true }),
        COLOR_0: gltf.accessor(
          'VEC3',
          Uint16Array.from(TRIANGLE, (value) => value * 65535),
          { normalized: true },
        ),
      },
    }));
    expect([...positions]).toEqual([0, 0, 0, -300, 0, 0, 0, -300, 0]);
    expect([...normals]).toEqual([1, 0, 0, 0, -1, 0, 0, 0, -1]);
    expect([...colors]).toEqual([0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1]);
  });
});

describe.each(['meshopt', 'draco'])('%s', (method) => {
  test('moves as the uncompressed file does', async () => {
    const bent = async (glb) => {
      const character = await loadCharacter(glb);
      expect(character.warnings).toEqual([]);
      const vertices = ourVertices(character, character.clips.get('bend'), 0.5);
      // Draco may start a triangle at another corner.
      const corners = [...character.meshes[0].indices].map((index) => vertices[index]);
      const first = corners.findIndex((corner) => corner.length() < 0.01);
      return [0, 1, 2].flatMap((corner) => corners[(first + corner) % 3].toArray());
    };
    expect(await bent(await compressedArm(method))).toEqual(near(await bent(arm().glb()), 2));
  });

  test('damaged data is refused, and does not harm the next load', async () => {
    const glb = await compressedArm(method);
    const { json, binary } = splitGlb(glb);
    await expect(
      loadCharacter(
        toGlb(
          json,
          binary.map(() => 7),
        ),
      ),
    ).rejects.toMatchObject(failure('invalid-file', new RegExp(`${method} data`, 'i')));
    expect((await loadCharacter(glb)).meshes).toHaveLength(1);
  });
});

test('Draco takes its WebAssembly from dracoWasmUrl', async () => {
  const glb = await compressedArm('draco');
  const dracoWasmUrl = new URL('../../node_modules/draco3dgltf/draco_decoder_gltf.wasm', import.meta.url);
  expect((await loadCharacter(glb, { dracoWasmUrl })).meshes).toHaveLength(1);
  await expect(loadCharacter(glb, { dracoWasmUrl: 'absent.wasm' })).rejects.toMatchObject(
    failure('load-failed', /absent\.wasm/),
  );
});

test.each([
  ['strip mode', { mode: 5 }],
  ['no indices', { indices: undefined }],
])("a Draco primitive with %s has the decoder's triangles", async (_, change) => {
  const gltf = new GltfBuilder();
  const POSITION = gltf.accessor('VEC3', [...TRIANGLE, 1, 1, 0, 0, 2, 0]);
  const indices = gltf.accessor('SCALAR', Uint16Array.of(0, 1, 2, 2, 1, 3, 2, 3, 4));
  gltf.add('nodes', { mesh: gltf.mesh({ attributes: { POSITION }, indices }) });
  const { json, binary } = splitGlb(await compress(gltf, 'draco'));
  const [list] = (await loadCharacter(toGlb(json, binary))).meshes;
  Object.assign(json.meshes[0].primitives[0], change);
  const [changed] = (await loadCharacter(toGlb(json, binary))).meshes;
  expect(changed.indices).toHaveLength(9);
  expect(changed.indices).toEqual(list.indices);
});

describe('KHR_node_visibility', () => {
  const visible = (value) => ({ extensions: { KHR_node_visibility: { visible: value } } });

  test('a hidden node hides all below it, whatever they say', async () => {
    const gltf = new GltfBuilder();
    const mesh = gltf.mesh();
    gltf.add('nodes', { name: 'body', mesh, children: [1], ...visible(undefined) });
    gltf.add('nodes', { name: 'gear', children: [2], ...visible(false) });
    gltf.add('nodes', { name: 'hat', mesh, children: [3], ...visible(true) });
    gltf.add('nodes', { name: 'plume', mesh });
    gltf.json.extensionsRequired = ['KHR_node_visibility'];
    const { meshes, warnings } = await loadCharacter(gltf.glb());
    expect(meshes.map(({ name, hidden }) => [name, !!hidden])).toEqual([
      ['body', false],
      ['hat', true],
      ['plume', true],
    ]);
    expect(warnings).toEqual([]);
  });

  test('a hidden mesh past the parts that can be hidden is never drawn', async () => {
    const gltf = new GltfBuilder();
    const mesh = gltf.mesh();
    for (let part = 0; part < 98; part++)
      gltf.add('nodes', { name: `p${part}`, mesh, ...visible(part !== 95 && part !== 96) });
    const { skeleton, meshes, warnings } = await loadCharacter(gltf.glb());
    expect(meshes.slice(94).map(({ name }) => name)).toEqual(['p94', 'p95', 'p97']);
    expect(warnings).toEqual([expect.stringMatching(/"p96" was left out/)]);
    expect(() => createCharacter({ skeleton, meshes: [meshes[96], ...meshes] })).toThrow(/"p95" is part 96/);
  });
});

describe('triangles', () => {
  const five = (gltf) => ({ POSITION: gltf.accessor('VEC3', Array(15).fill(0)) });

  test.each([
    ['a strip', 5, [0, 1, 2, 1, 3, 2, 2, 3, 4]],
    ['a fan', 6, [0, 1, 2, 0, 2, 3, 0, 3, 4]],
    ['a list with corners to spare', 4, [0, 1, 2]],
  ])('%s', async (_, mode, expected) => {
    expect([...(await loadPrimitive((gltf) => ({ attributes: five(gltf), mode }))).indices]).toEqual(
      expected,
    );
  });

  test.each([0, 1, 2, 3])('points and lines (mode %i) are left out with a warning', async (mode) => {
    expect(await loadPrimitive(() => ({ mode }))).toEqual({
      warnings: [expect.stringMatching(/points or lines/)],
    });
  });

  test('one with a corner that does not exist is dropped', async () => {
    const { indices, warnings } = await loadPrimitive((gltf) => ({
      indices: gltf.accessor('SCALAR', Uint8Array.of(0, 1, 3, 2, 1, 0)),
    }));
    expect([[...indices], warnings.length]).toEqual([[2, 1, 0], 1]);
  });

  test('a mirrored copy of a rigid mesh is wound the other way, and two mirrors cancel', async () => {
    const gltf = new GltfBuilder();
    const mesh = gltf.mesh({ indices: gltf.accessor('SCALAR', Uint32Array.of(0, 1, 2)) });
    gltf.json.nodes = [
      { mesh, children: [1] },
      { mesh, scale: [-1, 1, 1], children: [2] },
      { mesh, scale: [1, -1, 1] },
    ];
    const { meshes } = await loadCharacter(gltf.glb());
    expect(meshes.map(({ indices }) => indices.join(''))).toEqual(['012', '021', '012']);
  });

  test('a skinned mesh is mirrored by its joints, not by its node', async () => {
    const winding = async (node) => {
      const gltf = arm();
      gltf.json.nodes[node].scale = [-1, 1, 1];
      return (await loadCharacter(gltf.glb())).meshes[0].indices.join('');
    };
    expect([await winding(0), await winding(2)]).toEqual(['021', '012']);
  });
});

describe('materials', () => {
  const loadMaterial = (material, image) =>
    loadPrimitive((gltf) => {
      gltf.add('images', image ?? { bufferView: gltf.view(PNG), mimeType: 'image/jpeg' });
      gltf.add('textures', {
        source: 0,
        sampler: gltf.add('samplers', { wrapS: 33071, wrapT: 33648, magFilter: 9728 }),
      });
      const [TEXCOORD_0, TEXCOORD_1] = [0, 1].map((value) => gltf.accessor('VEC2', Array(6).fill(value)));
      return { attributes: { TEXCOORD_0, TEXCOORD_1 }, material: gltf.add('materials', material) };
    });

  test('factors, samplers, the UV set and shared images carry over', async () => {
    const { material, uvs } = await loadMaterial({
      name: 'steel',
      pbrMetallicRoughness: {
        baseColorFactor: [1, 0.5, 0, 1],
        roughnessFactor: 0.25,
        baseColorTexture: { index: 0, texCoord: 1 },
      },
      normalTexture: { index: 0, texCoord: 1, scale: 2 },
      emissiveFactor: [1, 0, 0],
      alphaMode: 'MASK',
      extensions: { KHR_materials_emissive_strength: { emissiveStrength: 3 }, KHR_materials_unlit: {} },
    });
    expect(material).toMatchObject({
      ...{ name: 'steel', baseColor: [1, 0.5, 0, 1], metallic: 1, roughness: 0.25, normalScale: 2 },
      ...{ emissive: [3, 0, 0], alphaMode: 'mask', unlit: true },
      baseColorTexture: {
        bytes: PNG,
        mimeType: 'image/png',
        wrapU: 'clamp-to-edge',
        wrapV: 'mirror-repeat',
        filter: 'nearest',
      },
    });
    expect(material.normalTexture.bytes).toBe(material.baseColorTexture.bytes);
    expect(uvs[0]).toBe(1);
  });

  test('a texture transform maps UVs as three.js does', async () => {
    const KHR_texture_transform = { offset: [0.1, 0.2], rotation: 0.5, scale: [2, 2] };
    const { material } = await loadMaterial({
      emissiveTexture: { index: 0, extensions: { KHR_texture_transform } },
    });
    const theirs = Object.assign(new Texture(), {
      offset: new Vector2(0.1, 0.2),
      rotation: 0.5,
      repeat: new Vector2(2, 2),
    });
    theirs.updateMatrix();
    expect(material.emissiveTexture.transform).toEqual(
      near(theirs.matrix.elements.filter((_, i) => i % 3 < 2)),
    );
  });

  test('specular-glossiness and MToon become matte materials', async () => {
    const glossy = { diffuseFactor: [0, 1, 0, 1], glossinessFactor: 0.25 };
    expect(
      (await loadMaterial({ extensions: { KHR_materials_pbrSpecularGlossiness: glossy } })).material,
    ).toMatchObject({
      baseColor: [0, 1, 0, 1],
      metallic: 0,
      roughness: 0.75,
    });
    const toon = await loadMaterial({ extensions: { VRMC_materials_mtoon: {}, KHR_materials_unlit: {} } });
    expect(toon.material).toMatchObject({ metallic: 0, roughness: 1, unlit: false });
  });

  test.each([
    [{ uri: 'gone.png' }, /"gone.png" was left out/],
    [{ bufferView: 0, name: 'noise' }, /"noise" was left out: it is not PNG/],
    [{}, /no data/],
  ])('a texture that cannot be had is a warning: %o', async (image, warning) => {
    const { material, warnings } = await loadMaterial(
      { emissiveFactor: [1, 1, 1], emissiveTexture: { index: 0 } },
      image,
    );
    expect([material.emissiveTexture, material.emissive, warnings]).toEqual([
      undefined,
      [0, 0, 0],
      [expect.stringMatching(warning)],
    ]);
  });

  test('nulls, wrong cosmetic values and a missing material do no harm', async () => {
    const gltf = arm();
    Object.assign(gltf.json.nodes[0], { name: 7, rotation: null, mesh: null, extras: [] });
    primitiveOf(gltf).material = 3;
    const { meshes, warnings } = await loadCharacter(gltf.glb());
    expect([meshes[0].material.baseColor, warnings.length]).toEqual([[1, 1, 1, 1], 1]);
  });
});
