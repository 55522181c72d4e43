import { createEngine } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';
import { SphereGeometry } from 'three';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { saveScreenshot } from '../support/screenshot.js';
import {
  createTarget,
  differingPixels,
  FRONT,
  PLAIN,
  puppet,
  readTexture,
  SIZE,
  toPicture,
  useStudio,
} from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const [WHITE, GREEN, CLEAR] = [
  [255, 255, 255, 255],
  [0, 255, 0, 255],
  [0, 0, 0, 0],
];

/** An unlit white ball of radius 0.5. */
function ball() {
  const { attributes, index } = new SphereGeometry(0.5);
  const { position, normal } = attributes;
  return puppet({
    name: 'ball',
    joint: 0,
    positions: position.array,
    normals: normal.array,
    indices: index.array,
    material: { unlit: true },
  });
}

test('an outline is a band of its width round the selected characters, behind whoever stands in front', async () => {
  const { renderer, add, shoot } = await openStudio({ motionVectors: true });
  const crowd = await add({ character: ball() });
  const [left, right] = [-1, 1].map((x) => crowd.spawn({ position: [x, 0, 0] }));
  const outline = await renderer.addOutline(crowd, { color: [0, 1, 0], width: 0.25 });
  const plain = await shoot();

  outline.select(left);
  const picture = await shoot();
  await saveScreenshot('outline', new ImageData(picture.data, SIZE));
  expect([-1, -0.375, -0.1, 0.375].map((x) => picture.at(x, 0))).toEqual([WHITE, GREEN, CLEAR, CLEAR]);
  const band = Math.PI * (0.75 ** 2 - 0.5 ** 2) * 16 ** 2;
  expect(differingPixels(plain, picture) / band).toBeCloseTo(1, 1);

  crowd.setTransform(right, { position: [-0.2, 0, 2] });
  expect((await shoot()).at(-0.375, 0)).toEqual(WHITE);
  crowd.setPartVisible(left, 'ball', false);
  expect((await shoot()).at(-1.625, 0)).toEqual(CLEAR);
  outline.select(null);
  expect((await shoot()).at(0.42, 0)).toEqual(GREEN);
  outline.remove();
  expect((await shoot()).at(0.42, 0)).toEqual(CLEAR);

  await expect(renderer.addOutline(crowd, { width: -1 })).rejects.toThrow(/^addOutline: width must be/);
  renderer.remove(crowd);
  await expect(renderer.addOutline(crowd)).rejects.toThrow(
    /^addOutline: crowd must be one that was given to/,
  );
});

test('an outline and its selection survive the loss of the device', async () => {
  const engine = await createEngine({ onDeviceLost: () => undefined });
  const crowd = await engine.createCrowd({ character: ball() });
  const renderer = await createRenderer(engine, createTarget(engine.device), PLAIN);
  await renderer.add(crowd, { lod: false });
  await renderer.addOutline(crowd, { ids: crowd.spawn(), color: [0, 1, 0], width: 0.25 });
  renderer.render(FRONT);

  const lost = engine.device;
  lost.destroy();
  await expect.poll(() => engine.device !== lost && !engine.isDeviceLost, { timeout: 120_000 }).toBe(true);
  await renderer.ready();
  const target = createTarget(engine.device);
  renderer.setTarget(target);
  renderer.render(FRONT);
  expect(toPicture(await readTexture(engine.device, target)).at(0.625, 0)).toEqual(GREEN);
  engine.destroy();
});
