// What differs in a browser: URLs relative to the page, workers, and decoders that are fetched.
import { loadCharacter } from 'phalanx-gpu';
import { expect, onTestFinished, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { compressedArm } from './support/compressed.js';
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
