// What differs in a browser: URLs relative to the page, workers, and decoders that are fetched.
import { loadCharacter } from 'phalanx-gpu';
import { expect, onTestFinished, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { compressedArm } from './support/compressed.js';
import { FbxBuilder } from './support/fbx-builder.js';
import { arm } from './support/gltf-builder.js';

test.each(['draco', 'meshopt'])('%s loads in a page and in a worker', async (method) => {
  const glb = await compressedArm(method);
  expect((await loadCharacter(new Blob([glb]))).meshes[0].indices).toHaveLength(3);
  const worker = new Worker(new URL('./support/load-worker.ts', import.meta.url), { type: 'module' });
  onTestFinished(() => worker.terminate());
  worker.postMessage(glb);
  const answer = await new Promise((resolve) => (worker.onmessage = worker.onerror = resolve));
  expect(answer.data).toEqual(['shoulder', 'elbow']);
});

test("an FBX file's long arrays are inflated by the browser", async () => {
  const points = Array.from({ length: 30_000 }, (_, point) => [point, Math.sin(point), point % 3]);
  const file = new FbxBuilder();
  file.mesh('Strip', { points, polygons: points.slice(2).map((_, first) => [first, first + 1, first + 2]) });
  const [{ positions }] = (await loadCharacter(file.binary())).meshes;
  expect(positions).toEqual(Float32Array.from(points.flat()));
});

test('a FileList holds a model and its side files', async () => {
  const gltf = arm();
  const drop = new DataTransfer();
  drop.items.add(new File([gltf.binary], 'arm.bin'));
  drop.items.add(new File([gltf.gltf('arm.bin')], 'arm.gltf'));
  expect(await loadCharacter(drop.files)).toMatchObject({ name: 'arm.gltf', meshes: [{ name: 'sleeve' }] });
});

describeCorpus('in a page', () => {
  test('an image is found beside its model', async () => {
    const { meshes } = await loadCharacter(corpusSource('kenney/character.glb'));
    const image = await createImageBitmap(new Blob([meshes[0].material.baseColorTexture.bytes]));
    expect(image.width).toBeGreaterThan(1);
  });
});
