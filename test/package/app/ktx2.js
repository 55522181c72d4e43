import { createCharacter, createEngine, createMesh, createSkeleton, loadTexture } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';

// Node's `webgpu` package does not make these flags globals.
const [MAP_READ, COPY_SRC, COPY_DST, RENDER_ATTACHMENT] = [0x1, 0x1, 0x8, 0x10];

/** Fills the view with a textured triangle, and gives the rgba of one pixel. */
export async function drawnColor(source) {
  const engine = await createEngine();
  const { device } = engine;
  const skeleton = createSkeleton({ joints: [{ name: 'root' }] });
  const mesh = createMesh({
    skeleton,
    joint: 'root',
    positions: [-9, -9, 0, 9, -9, 0, 0, 9, 0],
    uvs: [0, 0, 1, 0, 0, 1],
    material: { unlit: true, baseColorTexture: await loadTexture(source) },
  });
  const crowd = await engine.createCrowd({ character: createCharacter({ skeleton, meshes: [mesh] }) });
  crowd.spawn();
  const target = device.createTexture({
    size: [8, 8],
    format: 'rgba8unorm',
    usage: RENDER_ATTACHMENT | COPY_SRC,
  });
  const options = { shadows: false, ground: false, fog: false, toneMapping: 'none' };
  const renderer = await createRenderer(engine, target, options);
  await renderer.add(crowd, { lod: false });
  engine.update(0);
  renderer.render({ position: [0, 0, 10], target: [0, 0, 0], height: 1 });

  const buffer = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture: target }, { buffer }, [1, 1]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(MAP_READ);
  const color = [...new Uint8Array(buffer.getMappedRange())];
  engine.destroy();
  return color;
}
