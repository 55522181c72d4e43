// A character posed on the CPU, and the same file posed by three.js.
import { AnimationMixer, LoopOnce, Matrix4, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { expect } from 'vitest';
import { matrixAt, modelMatrices } from '../../../src/assets/pose.js';
import { sampleClip } from '../../../src/assets/sample-pose.js';

const poseOf = ({ skeleton }, clip, time) => (clip ? sampleClip(clip, time) : skeleton.rest);

export function jointMatrices(character, clip, time) {
  return modelMatrices(character.skeleton.parents, poseOf(character, clip, time));
}

export function jointPosition(character, name, clip, time) {
  return [...matrixAt(jointMatrices(character, clip, time), character.skeleton.joint(name)).subarray(12, 15)];
}

/** Every `step`th vertex of each mesh, in model space. */
export function ourVertices(character, clip, time, step = 1) {
  const { morphs } = poseOf(character, clip, time);
  const matrices = jointMatrices(character, clip, time);
  return character.meshes.flatMap(({ skin, positions, joints, weights, morphTargets }) => {
    const palette = [...skin.joints].map((joint, slot) =>
      new Matrix4()
        .fromArray(matrices, joint * 16)
        .multiply(new Matrix4().fromArray(skin.inverseBinds, slot * 16)),
    );
    return Array.from({ length: Math.ceil(positions.length / 3 / step) }, (_, place) => {
      const vertex = place * step;
      const bound = new Vector3().fromArray(positions, vertex * 3);
      for (const target of morphTargets)
        bound.addScaledVector(new Vector3().fromArray(target.positions, vertex * 3), morphs[target.morph]);
      const posed = new Vector3();
      for (let at = vertex * 4; at < vertex * 4 + 4; at++)
        posed.addScaledVector(bound.clone().applyMatrix4(palette[joints[at]]), weights[at]);
      return posed;
    });
  });
}

/** Without textures, which need a page. `readBuffer` gets the bytes of a side file. */
export function loadWithThree(bytes, { readBuffer, plugins = [] } = {}) {
  const loader = new GLTFLoader().register((parser) => {
    const loadBuffer = parser.loadBuffer.bind(parser);
    parser.loadBuffer = async (index) => {
      const { uri } = parser.json.buffers[index];
      if (!uri) return loadBuffer(index);
      return uri.startsWith('data:')
        ? (await fetch(uri)).arrayBuffer()
        : new Uint8Array(readBuffer(uri)).buffer;
    };
    parser.assignTexture = async () => null;
    // Only for its bounding boxes, but it complains without them.
    for (const accessor of parser.json.accessors ?? [])
      Object.assign(accessor, { min: [0, 0, 0], max: [0, 0, 0] });
    return { name: 'no textures' };
  });
  for (const plugin of plugins) loader.register(plugin);
  return loader.parseAsync(new Uint8Array(bytes).buffer, '');
}

/** Calls `read` with the scene posed, and leaves it at rest. */
export function withThreePose(root, clip, time, read) {
  const mixer = new AnimationMixer(root);
  if (clip) Object.assign(mixer.clipAction(clip), { loop: LoopOnce, clampWhenFinished: true }).play();
  mixer.setTime(time);
  root.updateMatrixWorld(true);
  const result = read();
  mixer.stopAllAction();
  return result;
}

export function threeVertices({ scene, scenes }, clip, time, step = 1) {
  const root = scene ?? scenes[0];
  return withThreePose(root, clip, time, () => {
    const vertices = [];
    root.traverse((mesh) => {
      for (let vertex = 0; mesh.isMesh && vertex < mesh.geometry.attributes.position.count; vertex += step) {
        vertices.push(mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld));
      }
    });
    return vertices;
  });
}

/** At rest, and in every clip at its ends and between keys. The tolerance is a part of the character's size. */
export function expectSameAsThree(character, gltf, { step = 1, tolerance = 1e-5 } = {}) {
  const clips = [...character.clips];
  expect(clips.map((clip) => clip.duration)).toEqual(gltf.animations.map((clip) => clip.duration));
  const size = Math.max(...threeVertices(gltf, undefined, 0, step).map((vertex) => vertex.length()));
  const moments = clips.flatMap((clip, index) => [0, 0.371, 1].map((part) => [index, part * clip.duration]));
  for (const [index, time] of [[-1, 0], ...moments]) {
    const ours = ourVertices(character, clips[index], time, step);
    const theirs = threeVertices(gltf, gltf.animations[index], time, step);
    expect(ours.length).toBe(theirs.length);
    if (ours.length === 0) continue;
    const error = Math.max(...ours.map((vertex, place) => vertex.distanceTo(theirs[place])));
    expect(error / size, `${clips[index]?.name ?? 'rest'} at ${time} s`).toBeLessThan(tolerance);
  }
}

/** Matches a list of numbers to about five decimals. */
export const near = (values, digits = 4) => [...values].map((value) => expect.closeTo(value, digits));

/** Matches a PhalanxError. */
export const failure = (code, message) => ({
  name: 'PhalanxError',
  code,
  message: expect.stringMatching(message),
});
