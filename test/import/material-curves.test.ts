import { VRMLoaderPlugin } from '@pixiv/three-vrm';
import { loadCharacter } from 'phalanx-gpu';
import { Texture } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { describe, expect, test } from 'vitest';
import { sampleTrack } from '../../src/assets/sample-clip.js';
import { GltfBuilder, PNG, primitiveOf } from './support/gltf-builder.js';
import { vrm0, vrm1 } from './support/vrm-builder.js';

const near = (values) => values.map((value) => expect.closeTo(value, 4));
const UV = [0.3, 0.8];

/** Gives mesh 0 a blended, glowing material whose textures have a transform. */
function addMaterial(gltf, more = {}) {
  gltf.add('images', { bufferView: gltf.view(PNG), mimeType: 'image/png' });
  const extensions = { KHR_texture_transform: { offset: [0.25, 0.5], scale: [2, 4] } };
  const texture = { index: gltf.add('textures', { source: 0 }), extensions };
  const primitive = primitiveOf(gltf);
  primitive.attributes.TEXCOORD_0 = gltf.accessor('VEC2', [0, 0, 1, 0, 0, 1]);
  primitive.material = gltf.add('materials', {
    name: 'Skin',
    alphaMode: 'BLEND',
    pbrMetallicRoughness: { baseColorFactor: [0.8, 0.6, 0.4, 0.9], baseColorTexture: texture },
    emissiveFactor: [0.1, 0.2, 0],
    emissiveTexture: texture,
    ...more,
  });
  gltf.json.extensionsUsed = [...(gltf.json.extensionsUsed ?? []), 'KHR_texture_transform'];
  return gltf;
}

/** What a renderer shows, by the documented meaning of `MaterialCurve`. `uv` is where `UV` samples the texture. */
function shown(material, valueOf) {
  const { baseColor, emissive, baseColorTexture, curves = [] } = material;
  const now = {
    baseColor: baseColor.slice(0, 3),
    opacity: [baseColor[3]],
    emissive,
    uvOffset: [0, 0],
    uvScale: [1, 1],
  };
  for (const { curve, property, amount, from = 0 } of curves)
    now[property] = now[property].map((value, i) => value + ((valueOf(curve) ?? from) - from) * amount[i]);
  const [a, b, c, d, e, f] = baseColorTexture.transform;
  const own = [a * UV[0] + c * UV[1] + e, b * UV[0] + d * UV[1] + f];
  const uv = own.map((value, i) => value * now.uvScale[i] + now.uvOffset[i]);
  return { color: [...now.baseColor, ...now.opacity], emissive: now.emissive, uv };
}

describe('KHR_animation_pointer', () => {
  /** Each channel is [pointer, type, values at 0 s and 2 s, interpolation]. */
  async function load(channels, material) {
    const gltf = new GltfBuilder();
    gltf.add('nodes', { name: 'lamp', mesh: gltf.mesh(), extras: { 'a/b': 7 } });
    gltf.json.extensions = {
      KHR_lights_punctual: { lights: [{ type: 'point', name: 'Torch', intensity: 3 }] },
    };
    addMaterial(gltf, material).add('animations', {
      name: 'glow',
      channels: channels.map(([pointer], sampler) => ({
        sampler,
        target: { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } },
      })),
      samplers: channels.map(([, type, values, interpolation]) => ({
        input: gltf.accessor('SCALAR', [0, 2]),
        output: gltf.accessor(type, values),
        interpolation,
      })),
    });
    const { clips, meshes, warnings } = await loadCharacter(gltf.glb());
    const clip = clips.get('glow');
    const valueAt = (time) => (name) => {
      const [curve, out] = [clip.curves.find((each) => each.name === name), [0]];
      sampleTrack({ path: 'morph', ...curve }, time, out);
      return out[0];
    };
    const rests = Object.fromEntries((clip.curves ?? []).map(({ name, rest }) => [name, rest]));
    const at = (time) => shown(meshes[0].material, valueAt(time));
    return { clip, warnings, valueAt, rests, at, atRest: shown(meshes[0].material, (name) => rests[name]) };
  }
  const transformOf = (texture, part) => `/materials/0/${texture}/extensions/KHR_texture_transform/${part}`;
  const STRENGTH = '/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength';

  test('colour, opacity and UVs take the keyed values, and the stated ones at rest', async () => {
    const { clip, warnings, at, atRest } = await load([
      ['/materials/0/pbrMetallicRoughness/baseColorFactor', 'VEC4', [0, 0, 0, 0, 1, 0.5, 0, 1]],
      [transformOf('emissiveTexture', 'offset'), 'VEC2', [0, 0, 2, -2]],
      [transformOf('pbrMetallicRoughness/baseColorTexture', 'offset'), 'VEC2', [0, 0, 2, -2]],
      [transformOf('pbrMetallicRoughness/baseColorTexture', 'scale'), 'VEC2', [1, 1, 5, 3]],
    ]);
    expect([clip.duration, clip.curves.length, warnings]).toEqual([2, 8, []]);
    expect(at(1)).toMatchObject({ color: near([0.5, 0.25, 0, 0.5]), uv: near([0.3 * 3 + 1, 0.8 * 2 - 1]) });
    expect(atRest).toMatchObject({ color: near([0.8, 0.6, 0.4, 0.9]), uv: near([0.85, 3.7]) });
  });

  test('emission is the factor times the strength, whichever is keyed', async () => {
    const factor = ['/materials/0/emissiveFactor', 'VEC3', [0, 0, 0, 1, 0, 0.5]];
    const strength = [STRENGTH, 'SCALAR', [0, 8]];
    const material = { extensions: { KHR_materials_emissive_strength: { emissiveStrength: 2 } } };
    expect((await load([factor], material)).at(1).emissive).toEqual(near([1, 0, 0.5]));
    expect((await load([strength], material)).at(1).emissive).toEqual(near([0.4, 0.8, 0]));
    const both = await load([strength, factor], material);
    expect(both.at(1).emissive).toEqual(near([2, 0, 1]));
    expect(both.atRest.emissive).toEqual(near([0.2, 0.4, 0]));
  });

  test('the alpha of an opaque material is ignored', async () => {
    const channel = ['/materials/0/pbrMetallicRoughness/baseColorFactor', 'VEC4', Array(8).fill(0)];
    expect((await load([channel], { alphaMode: 'OPAQUE' })).at(1).color).toEqual(near([0, 0, 0, 0.9]));
  });

  test('any other number becomes a curve that is named after its owner', async () => {
    const { rests, valueAt, warnings } = await load([
      ['/nodes/0/extras/a~1b', 'SCALAR', [0, 0, 0, 0, 1, 0], 'CUBICSPLINE'],
      ['/extensions/KHR_lights_punctual/lights/0/intensity', 'SCALAR', [0, 10]],
      ['/materials/0/pbrMetallicRoughness/roughnessFactor', 'SCALAR', [0.5, 1]],
    ]);
    expect(rests).toEqual({ 'lamp.a/b': 7, 'Torch.intensity': 3, 'Skin.roughnessFactor': 0.5 });
    expect(['lamp.a/b', 'Torch.intensity'].map(valueAt(0.5))).toEqual(near([0.15625, 2.5]));
    expect(warnings).toEqual([expect.stringContaining('do not apply the curve "Skin.roughnessFactor"')]);
  });

  test('a channel that cannot be read is left out, with a warning that names it', async () => {
    const { clip, warnings } = await load([
      ['/materials/3/emissiveFactor', 'VEC3', Array(6).fill(0)],
      ['/materials/0/emissiveFactor', 'VEC2', Array(4).fill(0)],
      ['/__proto__/0/x', 'SCALAR', [0, 1]],
    ]);
    expect(clip.curves).toBeUndefined();
    expect(warnings).toEqual(
      [/materials.3.*nothing/, /materials.0.*do not match/, /proto/].map((text) =>
        expect.stringMatching(text),
      ),
    );
  });
});

describe("a VRM's material binds", () => {
  async function byThreeVrm(glb, expression, weight) {
    const loader = new GLTFLoader()
      .register(() => ({ name: 'no images', loadTexture: async () => new Texture() }))
      .register(
        (parser) =>
          new VRMLoaderPlugin(parser, {
            metaPlugin: { afterRoot: async (gltf) => (gltf.userData.vrmMeta = {}) },
          }),
      );
    const { userData, scene } = await loader.parseAsync(glb.buffer, '');
    userData.vrmExpressionManager.setValue(expression, weight);
    userData.vrmExpressionManager.update();
    const { color, opacity, emissive, map } = scene.getObjectByProperty('isMesh', true).material;
    const uv = UV.map((value, i) => value * map.repeat.getComponent(i) + map.offset.getComponent(i));
    return { color: near([...color, opacity]), emissive: near([...emissive]), uv: near(uv) };
  }

  async function byPhalanx(glb, expression, weight) {
    const { meshes, warnings } = await loadCharacter(glb);
    return { warnings, ...shown(meshes[0].material, (name) => (name === expression ? weight : 0)) };
  }

  test('in VRM 1.0 agree with three-vrm', async () => {
    const gltf = addMaterial(vrm1());
    const { VRMC_vrm } = gltf.json.extensions;
    VRMC_vrm.specVersion = '1.0';
    delete gltf.json.extensions.VRMC_springBone;
    VRMC_vrm.expressions.custom = {
      blush: {
        materialColorBinds: [
          { material: 0, type: 'color', targetValue: [1, 0.2, 0.2, 0.5] },
          { material: 0, type: 'emissionColor', targetValue: [0.5, 0, 0.3, 1] },
          { material: 0, type: 'rimColor', targetValue: [1, 1, 1, 1] },
        ],
        textureTransformBinds: [{ material: 0, scale: [3, 1], offset: [0.5, -0.25] }],
      },
    };
    const ours = await byPhalanx(gltf.glb(), 'blush', 0.7);
    expect(ours).toMatchObject(await byThreeVrm(gltf.glb(), 'blush', 0.7));
    expect(ours.warnings).toContainEqual(expect.stringContaining('"rimColor"'));
  });

  test('in VRM 0.x go by name, with sRGB colours and v upward', async () => {
    const gltf = addMaterial(vrm0());
    gltf.json.extensions.VRM.blendShapeMaster.blendShapeGroups[0].materialValues = [
      { materialName: 'Skin', propertyName: '_Color', targetValue: [1, 0.5, 0, 1] },
      { materialName: 'Skin', propertyName: '_MainTex_ST', targetValue: [1, 0.5, 0.25, 0.125] },
      { materialName: 'Gone', propertyName: '_Color', targetValue: [1, 1, 1, 1] },
    ];
    expect(await byPhalanx(gltf.glb(), 'happy', 1)).toMatchObject({
      color: near([1, 0.21404, 0, 1]),
      uv: (await byThreeVrm(gltf.glb(), 'happy', 1)).uv,
      warnings: ['The expression "happy" uses a material that does not exist.'],
    });
  });
});
