import { characterFromObject } from 'phalanx-gpu/three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { columnModel, poseModel } from './model.js';

const gpu = useEngine();

/** Where three.js puts every vertex. */
function hostVertices(root) {
  const vertices = [];
  root.traverseVisible((mesh) => {
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
      vertices.push(mesh.getVertexPosition(i, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return vertices;
}

/** Conversion reorders and joins vertices, so each is compared with the nearest of the other side. */
async function expectSamePose(root, clips, time) {
  const character = characterFromObject(root, clips);
  const crowd = await gpu.crowd({ character });
  const id = crowd.spawn();
  crowd.play(id, character.clips.names[0], { time, loop: 'none' });
  gpu.engine.update(0);
  const flat = await crowd.readVertices(id);
  const ours = Array.from({ length: flat.length / 3 }, (_, i) => new THREE.Vector3().fromArray(flat, i * 3));
  const theirs = hostVertices(poseModel(root, clips[0], time));
  const farthest = (from, to) =>
    Math.max(...from.map((a) => to.reduce((least, b) => Math.min(least, a.distanceTo(b)), Infinity)));
  const size = new THREE.Box3().setFromPoints(theirs).getSize(new THREE.Vector3()).length();
  expect(Math.max(farthest(ours, theirs), farthest(theirs, ours))).toBeLessThan(size * 2e-3);
  return character;
}

test('as FBXLoader gives it: no index, runs of materials, centimetres, clips on the object', async () => {
  const { root, clip, bones } = columnModel({ indexed: false });
  root.scale.setScalar(0.01);
  root.animations = [clip];
  bones[0].userData.originalName = 'mixamorig:Base';
  expect(characterFromObject(root).clips.names).toEqual(['bend']);
  const { meshes, skeleton, warnings } = await expectSamePose(root, [clip], 0.7);
  expect(meshes.map((mesh) => mesh.name)).toEqual(['hat', 'body', 'body']);
  expect(meshes[1].positions.length / 3).toBeLessThan(meshes[1].indices.length / 2);
  expect(meshes[2].skin).toBe(meshes[1].skin);
  expect(meshes[2].material).toBe(meshes[0].material);
  expect(skeleton.names).toContain('mixamorig:Base');
  expect(warnings).toEqual([]);
});

test.each(['attached', 'detached'])('a mesh bound %s, away from its bones, then moved', async (bindMode) => {
  const { root, body, clip } = columnModel();
  body.position.set(0.2, 0.1, 0);
  root.updateMatrixWorld(true);
  body.bind(body.skeleton);
  body.bindMode = bindMode;
  body.position.set(2, 0, 1);
  body.rotateY(1);
  await expectSamePose(root, [clip], 0.6);
});

test('absolute morphs, smooth and stepped keys, a bones[] track and a moving rigid mesh', async () => {
  const { root, body } = columnModel();
  const { attributes, morphAttributes } = body.geometry;
  morphAttributes.position[0].array.forEach(
    (value, i, all) => (all[i] = value + attributes.position.array[i]),
  );
  body.geometry.morphTargetsRelative = false;
  const clip = new THREE.AnimationClip('mixed', -1, [
    new THREE.NumberKeyframeTrack('body.morphTargetInfluences', [0, 1], [0, 1]),
    new THREE.VectorKeyframeTrack(
      'hat.position',
      [0, 0.4, 1],
      [0, 0, 0, 1, 0, 0, 0, 1, 0],
      THREE.InterpolateSmooth,
    ),
    new THREE.VectorKeyframeTrack(
      'body.bones[middle].scale',
      [0, 0.2, 1],
      [1, 1, 1, 2, 1, 1, 1, 1, 1],
      THREE.InterpolateDiscrete,
    ),
  ]);
  await expectSamePose(root, [clip], 0.5);
});

test('what cannot be kept is named, and what cannot work is refused', () => {
  const { root, body, hat, clip } = columnModel();
  hat.visible = false;
  root.add(Object.assign(new THREE.Points(), { name: 'sparks' }));
  body.geometry.setAttribute('uv1', body.geometry.attributes.uv);
  clip.tracks.push(new THREE.NumberKeyframeTrack('body.material.opacity', [0], [1]));
  const additive = THREE.AnimationUtils.makeClipAdditive(columnModel().clip);
  const { warnings, meshes, clips } = characterFromObject(root, [clip, clip, additive]);
  expect(warnings.join()).toMatch(/additive.*sparks.*uv1.*material\.opacity/);
  expect(meshes).toHaveLength(2);
  expect(clips.names).toEqual(['bend', 'bend_1']);

  expect(() => characterFromObject(body)).toThrow(/bone "base" is not under the given object/);
  expect(() => characterFromObject({ scene: root })).toThrow(/an Object3D, such as gltf.scene/);
  expect(() => characterFromObject(root, clip)).toThrow(/a list of AnimationClips/);
});

describeCorpus('from GLTFLoader', () => {
  test.each([
    'blender-io/01_cs_morph.gltf',
    'khronos/morph-stress-test.glb',
    'khronos/cesium_man.gltf',
    'kenney/character.glb',
    'asset-generator/Animation_Skin_06.gltf',
    'asset-generator/Animation_Skin_08.gltf',
  ])('%s', async (path) => {
    const { scene, animations } = await new GLTFLoader().loadAsync(corpusSource(path));
    await expectSamePose(scene, animations, animations[0].duration * 0.37);
  });
});
