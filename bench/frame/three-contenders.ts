import { InstancedMesh2 } from '@three.ez/instanced-mesh';
import type { Character } from 'phalanx-gpu';
import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';
import { gpuDone } from '../gpu-timing.js';
import { threeCharacter, toThreeClip } from '../three-peer.js';
import { COUNT, gridPosition, SIZE, STEP, threeGeometry, threeView, type Contender } from './stage.js';

/** Draws `content` with a WebGPURenderer, after `update`. */
export async function onWebGpu(
  device: GPUDevice,
  content: THREE.Object3D,
  update: () => void,
): Promise<Contender> {
  const renderer = await new WebGPURenderer({ device }).init();
  renderer.setSize(SIZE, SIZE);
  const { scene, camera } = threeView();
  scene.add(content);
  const submitFrame = (): HTMLCanvasElement => {
    // three.js updates a skeleton once in each of its frames, and a batch has many of ours in one of the browser's.
    renderer.updateFrame();
    update();
    renderer.render(scene, camera);
    return renderer.domElement;
  };
  return { submitFrame, wait: () => gpuDone(device), destroy: () => renderer.dispose() };
}

export async function skinnedMeshes(device: GPUDevice, character: Character): Promise<Contender> {
  const clips = [...character.clips].map(toThreeClip);
  const [geometry, material] = [threeGeometry(character), new THREE.MeshLambertMaterial()];
  const group = new THREE.Group();
  const members = Array.from({ length: COUNT }, (_, index) => {
    const member = threeCharacter(character.skeleton, clips, index * 0.618);
    const mesh = new THREE.SkinnedMesh(geometry, material);
    mesh.bind(member.skeleton, new THREE.Matrix4());
    // All are in view, so three.js is spared the test.
    mesh.frustumCulled = false;
    member.root.position.set(...gridPosition(index));
    group.add(member.root.add(mesh));
    return member;
  });
  const mix = (): void => members.forEach(({ mixer }) => mixer.update(STEP));
  const animate = (): void => {
    mix();
    group.updateMatrixWorld();
    for (const { skeleton } of members) skeleton.update();
  };
  return { ...(await onWebGpu(device, group, mix)), animate };
}

/** As its own example does it: one skeleton, posed for each instance in turn. It has no WebGPU build. */
export function instancedMesh(character: Character): Contender {
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(SIZE, SIZE);
  const { scene, camera } = threeView();
  const { mixer, skeleton } = threeCharacter(character.skeleton, [...character.clips].map(toThreeClip), 0);
  const mesh = new InstancedMesh2(threeGeometry(character), new THREE.MeshLambertMaterial(), {
    capacity: COUNT,
    renderer,
  });
  mesh.initSkeleton(skeleton);
  mesh.addInstances(COUNT, (instance, index) => instance.position.set(...gridPosition(index)));
  scene.add(mesh);
  let time = 0;
  const animate = (): void => {
    time += STEP;
    for (let index = 0; index < COUNT; index++) {
      mixer.setTime(time + index * 0.618);
      mesh.setBonesAt(index);
    }
  };
  const submitFrame = (): HTMLCanvasElement => {
    animate();
    renderer.render(scene, camera);
    return renderer.domElement;
  };
  const wait = (): void => {
    // Reading a pixel is WebGL's one way to wait for the GPU.
    const gl = renderer.getContext();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  };
  return { submitFrame, animate, wait, destroy: () => renderer.dispose() };
}
