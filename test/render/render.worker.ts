import { createCharacter, createClip, createEngine, createMesh, createSkeleton } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';

// Draws a red triangle that its clip has moved, and sends the picture back.
async function draw({ options, camera }) {
  const skeleton = createSkeleton({ joints: [{ name: 'body' }] });
  const material = { unlit: true, baseColor: [1, 0, 0, 1] };
  const meshes = [createMesh({ skeleton, joint: 0, positions: [-2, -1, 0, 0, -1, 0, -1, 1, 0], material })];
  const tracks = [{ joint: 0, path: 'translation', times: [0, 4], values: [0, 0, 0, 4, 0, 0] }];
  const character = createCharacter({
    skeleton,
    meshes,
    clips: [createClip({ name: 'slide', skeleton, tracks })],
  });

  const engine = await createEngine();
  const crowd = await engine.createCrowd({ character });
  const canvas = new OffscreenCanvas(64, 64);
  const renderer = await createRenderer(engine, canvas, options);
  await renderer.add(crowd);
  crowd.play(crowd.spawn(), 'slide');
  engine.update(2);
  renderer.render(camera);
  const copy = new OffscreenCanvas(64, 64).getContext('2d');
  copy.drawImage(canvas, 0, 0);
  return copy.getImageData(0, 0, 64, 64).data;
}

onmessage = ({ data }) => draw(data).then(postMessage, (error) => postMessage(String(error)));
