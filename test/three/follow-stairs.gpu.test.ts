// Measures from pixels how far a follower is drawn from the hand that it follows. docs/overlays.md has the figures.
import { createCharacter, createMesh, footPlacement, loadCharacter } from 'phalanx-gpu';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { stairs } from '../modifiers/terrain.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { SIZE } from './pixels.js';
import { useStage } from './stage.js';

const { wgsl, rampAt } = stairs(0.17, 0.32);
const VIEW_METRES = 2;
const ball = new THREE.SphereGeometry(0.1);
const glowing = (color) =>
  new THREE.MeshBasicMaterial({
    color,
    blending: THREE.AdditiveBlending,
    depthTest: false,
    transparent: true,
  });

/** The centre of the pixels that have one channel lit. */
function centreOf({ data }, channel) {
  const lit = [...Array(SIZE * SIZE).keys()].filter((pixel) => data[pixel * 4 + channel] > 127);
  expect(lit.length).toBeGreaterThan(200);
  const mean = (of) => lit.reduce((sum, pixel) => sum + of(pixel), 0) / lit.length;
  return new THREE.Vector2(
    mean((pixel) => pixel % SIZE),
    mean((pixel) => Math.floor(pixel / SIZE)),
  );
}

describeCorpus('a follower on stairs', () => {
  const stage = useStage();

  /** In metres, seen from the side. The hand is a red ball that the crowd skins, and the follower has a green one. */
  async function widestGap(options) {
    const modifiers = [footPlacement({ ground: { wgsl } })];
    const source = await loadCharacter(corpusSource('quaternius/AnimationLibrary_Godot_Standard.gltf'));
    const { skeleton } = source;
    const { attributes, index } = ball;
    const hand = createMesh({
      skeleton,
      name: 'hand',
      joint: 'RightHand',
      positions: attributes.position.array,
      indices: index.array,
    });
    const character = createCharacter({
      skeleton,
      meshes: [...source.meshes, hand],
      clips: [source.clips.get('Walk_Loop')],
    });
    const { crowd, object } = await stage.show(
      character,
      { material: glowing(0xff0000) },
      { modifiers, rootMotion: true },
    );
    const id = crowd.spawn();
    for (const { name } of source.meshes) crowd.setPartVisible(id, name, false);
    crowd.play(id, 'Walk_Loop', { velocity: 'auto' });
    object.follow(id, 'RightHand', options).add(new THREE.Mesh(ball, glowing(0x00ff00)));

    const half = VIEW_METRES / 2;
    const camera = new THREE.OrthographicCamera(-half, half, half, -half).rotateY(Math.PI / 2);
    const scene = Object.assign(new THREE.Scene().add(object), { background: new THREE.Color(0) });
    const draw = () => {
      const [, , z] = crowd.position(id);
      crowd.setTransform(id, { position: [0, rampAt(0, z), z] });
      camera.position.set(5, rampAt(0, z) + 0.9, z);
      stage.renderer.render(scene, camera);
    };
    let widest = 0;
    for (let frame = 0; frame < 90; frame++) {
      const picture = await stage.shoot({ draw }, 1 / 60);
      if (frame >= 10) widest = Math.max(widest, centreOf(picture, 0).distanceTo(centreOf(picture, 1)));
    }
    object.dispose();
    crowd.destroy();
    return (widest / SIZE) * VIEW_METRES;
  }

  test('is on the hand with gpuJoint', async () => {
    const gaps = [];
    for (const options of [{}, { afterModifiers: true }, { gpuJoint: true }])
      gaps.push(await widestGap(options));
    console.log(
      `Default, afterModifiers, gpuJoint: ${gaps.map((gap) => (gap * 100).toFixed(2)).join(', ')} cm`,
    );
    expect(gaps[0]).toBeGreaterThan(0.1);
    expect(gaps[2]).toBeLessThan(0.002);
  });
});
