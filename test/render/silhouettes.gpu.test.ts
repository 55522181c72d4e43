import { loadCharacter } from 'phalanx-gpu';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { expect, test } from 'vitest';
import { corpusFiles, corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { differingPixels, toPicture, useStudio } from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const SIZE = 128;

/** Unlit, through three.js's own loader, mixer, skinning and WebGL renderer. */
async function drawWithThree(path, clip, time, { position, target, fov }) {
  const { scene, animations } = await new GLTFLoader().loadAsync(corpusSource(path));
  scene.traverse((node) => {
    if (!node.isMesh) return;
    const { color, map, side } = node.material;
    if (map) map.anisotropy = 4;
    Object.assign(node, {
      material: new THREE.MeshBasicMaterial({ color, map, side }),
      frustumCulled: false,
    });
  });
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(THREE.AnimationClip.findByName(animations, clip)).play();
  mixer.update(time);
  const camera = new THREE.PerspectiveCamera(
    THREE.MathUtils.radToDeg(fov),
    1,
    position[2] / 10,
    position[2] * 10,
  );
  camera.position.set(...position);
  camera.lookAt(...target);
  const renderer = new THREE.WebGLRenderer({ canvas: new OffscreenCanvas(SIZE, SIZE), alpha: true });
  renderer.render(scene, camera);
  const copy = new OffscreenCanvas(SIZE, SIZE).getContext('2d');
  copy.drawImage(renderer.domElement, 0, 0);
  renderer.dispose();
  return toPicture(copy.getImageData(0, 0, SIZE, SIZE).data);
}

const frame = (size) => ({
  position: [size * 0.6, size * 0.5, size * 0.8],
  target: [0, size * 0.25, 0],
  fov: 0.8,
});

describeCorpus('real characters', () => {
  test.each([
    ['kaykit/Knight.glb', 'Running_A'],
    ['khronos/Fox.glb', 'Run'],
    ['threejs/RobotExpressive.glb', 'Dance'],
  ])('%s in %s has the pixels that three.js gives it', async (path, clip) => {
    const loaded = await loadCharacter(corpusSource(path));
    const meshes = loaded.meshes.map((mesh) => ({ ...mesh, material: { ...mesh.material, unlit: true } }));
    const { add, shoot } = await openStudio({ size: SIZE });
    const crowd = await add({ character: { ...loaded, meshes }, animationLod: false });
    crowd.play(crowd.spawn(), clip);
    const camera = frame(crowd.drawing.size);
    const ours = await shoot(camera, 0.37);
    const theirs = await drawWithThree(path, clip, 0.37, camera);
    expect(theirs.covered).toBeGreaterThan(800);
    expect(differingPixels(ours, theirs, 24) / theirs.covered).toBeLessThan(0.01);
  });

  test.each(corpusFiles(/(Knight|Fox|RobotExpressive|mannequiny.*|human-male)\.glb$|Godette/))(
    '%s comes down to a few dozen triangles, and keeps its bulk at every level',
    async (path) => {
      const { add, shoot } = await openStudio({ size: SIZE });
      const character = await loadCharacter(corpusSource(path));
      const crowd = await add({ character, animationLod: false }, true);
      const id = crowd.spawn();
      if (character.clips.names.length > 0) crowd.play(id, character.clips.names[0]);
      const camera = frame(crowd.drawing.size);
      const full = await shoot(camera, 0.2);
      let { triangles } = await crowd.readCounts();
      while (triangles > 60) {
        crowd.setLimits({ triangleBudget: triangles - 1 });
        const share = (await shoot(camera)).covered / full.covered;
        const fewer = (await crowd.readCounts()).triangles;
        expect(fewer).toBeLessThan(triangles);
        triangles = fewer;
        expect(share, `${triangles} triangles`).toBeGreaterThan(0.65);
        expect(share, `${triangles} triangles`).toBeLessThan(1.35);
      }
    },
  );
});
