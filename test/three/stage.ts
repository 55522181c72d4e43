import { characterFromObject, createCrowdObject } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import { useEngine } from '../support/engine.js';
import { columnModel, poseModel } from './model.js';
import { compareOwnPixels, copyCanvas, SIZE } from './pixels.js';

export async function startRenderer(parameters) {
  const renderer = new THREE.WebGPURenderer(parameters);
  renderer.setSize(SIZE, SIZE);
  renderer.shadowMap.enabled = true;
  return renderer.init();
}

/** three.js redraws shadows only once in each of the browser's frames. */
export const nextFrame = () => new Promise(requestAnimationFrame);

/** A floor, a light that casts shadows, and a camera on the origin. */
export function litScene(light = new THREE.DirectionalLight(0xffffff, 2.5)) {
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x406080);
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(30, 30),
    new THREE.MeshLambertMaterial({ color: 0x70a070 }),
  );
  floor.rotateX(-Math.PI / 2).receiveShadow = true;
  light.position.set(-3, 4, 2);
  light.castShadow = true;
  light.shadow.mapSize.set(256, 256);
  light.shadow.normalBias = 0.04;
  scene.add(floor, light, new THREE.AmbientLight(0xffffff, 0.6));
  const camera = new THREE.PerspectiveCamera(45, 1, 0.1, 100);
  camera.position.set(0.8, 2.2, 3.6);
  camera.lookAt(0.3, 0.7, 0);
  return { scene, camera, light, floor };
}

/** One renderer and engine for the calling test file. Whatever three.js logs as an error fails the test. */
export function useStage(engineOptions) {
  const stage = useEngine(engineOptions);
  const objects = [];
  const errors = vi.spyOn(console, 'error');
  beforeAll(async () => {
    stage.renderer = await startRenderer({ device: stage.device });
  });
  afterEach(() => {
    objects.splice(0).forEach((object) => object.dispose());
    expect(errors.mock.calls.splice(0)).toEqual([]);
  });
  afterAll(() => stage.renderer?.dispose());

  /** A crowd in full detail, and its object. */
  stage.show = async (character, options = {}, crowdOptions = {}) => {
    const crowd = await stage.crowd({ character, animationLod: false, ...crowdOptions });
    const object = await createCrowdObject(crowd, { lod: false, ...options });
    objects.push(object);
    return { crowd, object };
  };

  /** The column model at some places, half way through its clip: as a crowd, and as three.js's own meshes. */
  stage.columns = async (places, { model, ...options } = {}) => {
    const { root, clip } = columnModel(model);
    const { crowd, object } = await stage.show(characterFromObject(root, [clip]), options);
    const own = new THREE.Group();
    const spawn = (position) => {
      const id = crowd.spawn({ position });
      crowd.play(id, 'bend', { time: 0.5 });
      const twin = columnModel(model);
      twin.root.position.fromArray(position);
      own.add(poseModel(twin.root, twin.clip, 0.5));
      return id;
    };
    return { crowd, object, own, spawn, ids: places.map(spawn) };
  };

  stage.shoot = async ({ scene, camera, draw }, dt = 0) => {
    await nextFrame();
    stage.engine.update(dt);
    if (draw) draw();
    else stage.renderer.render(scene, camera);
    return copyCanvas(stage.renderer.domElement);
  };

  /** Draws the scene with each in turn, and asks for the same picture. */
  stage.expectMatch = async (name, view, { own, object }, leastPixels = 1000, leastShare = 0.99) => {
    const shootWith = async (added) => {
      view.scene.add(added);
      const image = await stage.shoot(view);
      added.removeFromParent();
      return image;
    };
    const empty = await stage.shoot(view);
    const actual = await shootWith(object);
    const { covered, share } = await compareOwnPixels(`three ${name}`, {
      empty,
      actual,
      expected: await shootWith(own),
    });
    expect(covered).toBeGreaterThan(leastPixels);
    expect(share).toBeGreaterThanOrEqual(leastShare);
  };
  return stage;
}
