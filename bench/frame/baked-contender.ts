import { BakedVertexAnimationManager } from '@babylonjs/core/BakedVertexAnimation/bakedVertexAnimationManager.js';
import { VertexAnimationBaker } from '@babylonjs/core/BakedVertexAnimation/vertexAnimationBaker.js';
import { Bone } from '@babylonjs/core/Bones/bone.js';
import { Skeleton } from '@babylonjs/core/Bones/skeleton.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { VertexData } from '@babylonjs/core/Meshes/mesh.vertexData.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import type { Character } from 'phalanx-gpu';
import { threeCharacter, toThreeClip } from '../three-peer.js';
import { babylonView } from './babylon-view.js';
import { COUNT, gridPosition, STEP, type Contender } from './stage.js';

/** The skinning matrices of each frame of the 'walk' clip, laid out as Babylon.js's baker does: with one to spare. */
function bakeWalk({ skeleton, clips }: Character): { frames: number; matrices: Float32Array } {
  const walk = clips.get('walk');
  const poser = threeCharacter(skeleton, [toThreeClip(walk)], 0);
  const frames = Math.round(walk.duration / STEP);
  const stride = (skeleton.jointCount + 1) * 16;
  const matrices = new Float32Array(frames * stride);
  for (let frame = 0; frame < frames; frame++) {
    poser.mixer.setTime(frame * STEP);
    poser.root.updateMatrixWorld();
    poser.skeleton.update();
    matrices.set(poser.skeleton.boneMatrices as Float32Array, frame * stride);
  }
  return { frames, matrices };
}

/** Babylon.js's baked vertex animation on thin instances: one clip each, played from a texture, with no blending. */
export async function bakedAnimation(character: Character): Promise<Contender> {
  const { scene, material, contender } = await babylonView();
  const [{ positions, normals, indices, joints, weights }] = character.meshes;
  const mesh = new Mesh('figure', scene);
  const data = {
    positions,
    normals,
    indices,
    matricesIndices: Float32Array.from(joints),
    matricesWeights: weights,
  };
  Object.assign(new VertexData(), data).applyToMesh(mesh);
  mesh.material = material;
  mesh.sideOrientation = Material.CounterClockWiseSideOrientation;
  mesh.skeleton = new Skeleton('figure', 'figure', scene);
  for (const name of character.skeleton.names) new Bone(name, mesh.skeleton);

  const { frames, matrices } = bakeWalk(character);
  const manager = (mesh.bakedVertexAnimationManager = new BakedVertexAnimationManager(scene));
  manager.texture = new VertexAnimationBaker(scene, mesh).textureFromBakedVertexData(matrices);
  const perInstance = (values: (index: number) => number[]): Float32Array =>
    Float32Array.from(Array.from({ length: COUNT }, (_, index) => values(index)).flat());
  mesh.thinInstanceSetBuffer(
    'matrix',
    perInstance((index) => [...Matrix.Translation(...gridPosition(index)).m]),
  );
  const settings = perInstance((index) => [0, frames - 1, (index * 37) % frames, 1 / STEP]);
  mesh.thinInstanceSetBuffer('bakedVertexAnimationSettingsInstanced', settings, 4);
  return contender(() => (manager.time += STEP));
}
