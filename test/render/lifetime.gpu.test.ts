import { createEngine } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';
import { expect, test, vi } from 'vitest';
import { countGpuCalls } from '../adapter-support/many-kinds.js';
import { useEngine } from '../support/engine.js';
import {
  createTarget,
  FRONT,
  image,
  PLAIN,
  puppet,
  readTexture,
  square,
  toPicture,
  useStudio,
} from './studio.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const RED = [255, 0, 0, 255];

function copyOf(canvas) {
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  context.drawImage(canvas, 0, 0);
  return toPicture(context.getImageData(0, 0, canvas.width, canvas.height).data);
}

test('drawing resumes by itself after the device is lost, and a texture target must be replaced', async () => {
  const engine = await createEngine({ onDeviceLost: () => undefined });
  const character = puppet(square({ half: 0.5, material: { baseColorTexture: await image([[RED]]) } }));
  const crowd = await engine.createCrowd({ character });
  const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 64 });
  const onCanvas = await createRenderer(engine, canvas, PLAIN);
  const inTexture = await createRenderer(engine, createTarget(engine.device), PLAIN);
  await Promise.all([onCanvas.add(crowd), inTexture.add(crowd)]);
  crowd.play(crowd.spawn({ position: [-1, 0, 0] }), 'slide');
  expect(onCanvas.render(FRONT)).toBe(true);
  expect(copyOf(canvas).at(-1, 0)).toEqual(RED);

  const lost = engine.device;
  lost.destroy();
  await lost.lost;
  engine.update(2);
  expect(onCanvas.render(FRONT)).toBe(false);
  const picture = await vi.waitUntil(() => onCanvas.render(FRONT) && copyOf(canvas), { timeout: 120_000 });
  expect([picture.at(1, 0), picture.covered]).toEqual([RED, 256]);

  await inTexture.ready();
  expect(() => inTexture.render(FRONT)).toThrow(/old device.*setTarget/);
  const target = createTarget(engine.device);
  inTexture.setTarget(target);
  inTexture.render(FRONT);
  expect(toPicture(await readTexture(engine.device, target)).at(1, 0)).toEqual(RED);
  engine.destroy();
});

test('the engine and the renderer run in a worker, on an OffscreenCanvas', async () => {
  const worker = new Worker(new URL('./render.worker.ts', import.meta.url), { type: 'module' });
  const reply = await new Promise((resolve, reject) => {
    Object.assign(worker, { onmessage: ({ data }) => resolve(data), onerror: reject });
    worker.postMessage({ options: PLAIN, camera: FRONT });
  }).finally(() => worker.terminate());
  expect(reply).toBeInstanceOf(Uint8ClampedArray);
  const picture = toPicture(reply);
  expect([picture.at(1, 0), picture.covered]).toEqual([RED, 512]);
});

test.each(['rce', 'rec', 'cre', 'cer', 'erc', 'ecr'])(
  'renderer, crowd and engine are destroyed in the order %s, and free every buffer and texture',
  async (order) => {
    const target = createTarget(gpu.device);
    const live = new Set();
    const spies = ['createBuffer', 'createTexture'].map((method) =>
      vi.spyOn(gpu.device, method).mockImplementation((descriptor) => {
        const made = GPUDevice.prototype[method].call(gpu.device, descriptor);
        live.add(made);
        return Object.assign(made, {
          destroy: () => live.delete(made) && Object.getPrototypeOf(made).destroy.call(made),
        });
      }),
    );
    const engine = await createEngine({ device: gpu.device });
    const crowd = await engine.createCrowd({ character: puppet(square()) });
    const renderer = await createRenderer(engine, target, PLAIN);
    await renderer.add(crowd);
    crowd.spawn();
    renderer.debug.line([0, 0, 0], [1, 1, 1]);
    renderer.render(FRONT);
    [...order].forEach((letter, at) => {
      ({ r: renderer, c: crowd, e: engine })[letter].destroy();
      if (/[re]/.test(order.slice(0, at + 1))) expect(() => renderer.render(FRONT)).toThrow(/was destroyed/);
      else expect(renderer.render(FRONT)).toBe(true);
    });
    await vi.waitFor(() => expect([...live].map(({ label }) => label)).toEqual([]));
    spies.forEach((spy) => spy.mockRestore());
  },
);

test('a crowd that is removed or destroyed while it is being added is not drawn', async () => {
  const { renderer, shoot } = await openStudio();
  const character = puppet(square());
  const crowds = [await gpu.crowd({ character }), await gpu.crowd({ character })];
  crowds.forEach((crowd) => crowd.spawn());
  const adding = Promise.all(crowds.map((crowd) => renderer.add(crowd)));
  renderer.remove(crowds[0]);
  crowds[1].destroy();
  await adding;
  expect((await shoot()).covered).toBe(0);
});

test('update leaves posing to the renderer for as long as it has a crowd', async () => {
  const { renderer, add, shoot } = await openStudio();
  const crowd = await add({ character: puppet(square()) });
  crowd.spawn({ position: [0, 500, 0] });
  await shoot();
  gpu.engine.update(0.1);
  expect((await crowd.readCounts()).posed).toBe(0);
  renderer.remove(crowd);
  gpu.engine.update(0.1);
  expect((await crowd.readCounts()).posed).toBe(1);
});

test('a device without storage buffers in the vertex stage gets a typed error', async () => {
  const limits = { maxTextureDimension2D: 4096, maxStorageBuffersInVertexStage: 0 };
  const spy = vi.spyOn(gpu.device, 'limits', 'get').mockReturnValue(limits);
  const failure = await createRenderer(gpu.engine, new OffscreenCanvas(8, 8)).catch((error) => error);
  spy.mockRestore();
  expect(failure).toMatchObject({
    code: 'unsupported',
    message: expect.stringContaining('compatibility mode'),
  });
});

test('bad arguments are named, and change nothing', async () => {
  const { renderer, shoot } = await openStudio({ background: [1, 0, 0, 1] });
  const taken = new OffscreenCanvas(8, 8);
  taken.getContext('2d');
  const create = (options, target = new OffscreenCanvas(8, 8)) => createRenderer(gpu.engine, target, options);
  await expect(create({}, taken)).rejects.toMatchObject({ code: 'unsupported' });
  await expect(create({}, '#canvas')).rejects.toThrow(/the target must be a canvas/);
  await expect(create({ shadow: true })).rejects.toThrow(/Did you mean "shadows"/);
  await expect(create({ shadows: { cascades: 5 } })).rejects.toThrow(/shadows.cascades/);
  await expect(renderer.add(Promise.resolve())).rejects.toThrow(/awaited result/);
  expect(() => renderer.render({ ...FRONT, position: [0, NaN, 0] })).toThrow(/camera.position\[1\]/);
  expect(() => renderer.render({ ...FRONT, target: FRONT.position })).toThrow(/away from its position/);
  expect(() => renderer.render({ position: [0, 0, 1], target: [0, 0, 0], fov: 60 })).toThrow(/camera.fov/);
  expect(() => renderer.setScenery({ background: [0, 1, 0, 1], sun: { direction: [0, 0, 0] } })).toThrow(
    /sun.direction/,
  );
  expect(() => renderer.setScenery({ ground: { heightfield: { heights: [1, 2, 3], columns: 2 } } })).toThrow(
    /rows of 2/,
  );
  expect((await shoot()).at(0, 0)).toEqual(RED);
});

test('draws are recorded only when a crowd changes its buffers, and never for an empty crowd', async () => {
  const { add, shoot } = await openStudio();
  const [crowd, other] = [
    await add({ character: puppet(square()) }),
    await add({ character: puppet(square()) }),
  ];
  const draws = async () => (await countGpuCalls(shoot)).draws;
  crowd.spawn({ position: [-1, 0, 0] });
  expect([await draws(), await draws()]).toEqual([1, 0]);
  const id = other.spawn({ position: [1, 0, 0] });
  expect([await draws(), (await shoot()).covered]).toEqual([2, 2 * 32 * 32]);
  other.despawn(id);
  expect([await draws(), (await shoot()).covered]).toEqual([1, 32 * 32]);
});
