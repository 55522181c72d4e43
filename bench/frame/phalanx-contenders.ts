// Phalanx in each of its renderers. Both kinds of LOD are off, so that every character is posed and drawn in full.
import type { Character, Crowd } from 'phalanx-gpu';
import { createCrowdMesh } from 'phalanx-gpu/babylon';
import { createRenderer } from 'phalanx-gpu/render';
import { createCrowdObject } from 'phalanx-gpu/three';
import { MeshLambertMaterial } from 'three';
import { blendingCrowd } from '../blending-crowd.js';
import { gpuDone } from '../gpu-timing.js';
import { babylonView } from './babylon-view.js';
import { CAMERA, COUNT, SIZE, STEP, type Contender } from './stage.js';
import { onWebGpu } from './three-contenders.js';

/** @param draw Makes the contender that draws the crowd, after calling `update`. */
async function withCrowd(
  device: GPUDevice,
  character: Character,
  draw: (crowd: Crowd, update: () => void) => Promise<Contender>,
): Promise<Contender> {
  const { engine, crowd } = await blendingCrowd(device, character, COUNT, { animationLod: false });
  const drawn = await draw(crowd, () => engine.update(STEP));
  drawn.submitFrame();
  const counts = await crowd.readCounts();
  if (counts.drawn !== COUNT) throw new Error(`Only ${counts.drawn} of ${COUNT} characters are in view.`);
  const animate = (): void => {
    engine.advance(STEP);
    engine.pose();
  };
  const destroy = async (): Promise<void> => {
    engine.destroy();
    await drawn.destroy();
  };
  return { ...drawn, animate, destroy };
}

export function inThree(device: GPUDevice, character: Character): Promise<Contender> {
  return withCrowd(device, character, async (crowd, update) => {
    const object = await createCrowdObject(crowd, { material: new MeshLambertMaterial(), lod: false });
    return onWebGpu(device, object, update);
  });
}

export async function inBabylon(character: Character): Promise<Contender> {
  const { scene, material, device, contender } = await babylonView();
  return withCrowd(device, character, async (crowd, update) => {
    await createCrowdMesh(crowd, scene, { material, lod: false });
    return contender(update);
  });
}

/** It has no cheaper material than its physically based one. */
export function inBuiltIn(device: GPUDevice, character: Character): Promise<Contender> {
  return withCrowd(device, character, async (crowd, update) => {
    const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
    const renderer = await createRenderer(crowd.engine, canvas, {
      antialias: false,
      shadows: false,
      ground: false,
      fog: false,
      background: [0, 0, 0, 1],
    });
    await renderer.add(crowd, { lod: false });
    const { degrees, ...camera } = CAMERA;
    const submitFrame = (): HTMLCanvasElement => {
      update();
      renderer.render({ ...camera, fov: (degrees * Math.PI) / 180 });
      return canvas;
    };
    return { submitFrame, wait: () => gpuDone(device), destroy: () => renderer.destroy() };
  });
}
