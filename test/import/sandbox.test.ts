import { symlinkSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { loadCharacter } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { arm, PNG, primitiveOf } from './support/gltf-builder.js';
import { redirectTo, serve, temporaryFolder } from './support/places.js';
import { failure } from './support/posed.js';

const model = arm();
const refusal = failure('load-failed', /outside the model's folder.*allow/);

async function expectOnlyWhenAllowed(source, allow, whileRefused = () => {}) {
  await expect(loadCharacter(source)).rejects.toMatchObject(refusal);
  whileRefused();
  expect((await loadCharacter(source, { allow })).meshes).toHaveLength(1);
  await expect(loadCharacter(source)).rejects.toMatchObject(refusal);
}

describe('a model on disk', () => {
  test.each([
    ['a parent folder', () => '../models-private/a.bin'],
    ['encoded dots', () => '%2e%2e/models-private/a.bin'],
    ['backslashes', () => '..\\models-private\\a.bin'],
    ['an absolute path', (at) => at('models-private/a.bin')],
    ['a file URL', (at) => pathToFileURL(at('models-private/a.bin')).href],
    ['a linked file', (at) => symlinkSync(at('models-private/a.bin'), at('models/link.bin')) ?? 'link.bin'],
    ['a linked folder', (at) => symlinkSync(at('models-private'), at('models/link')) ?? 'link/a.bin'],
  ])('cannot leave its folder through %s', async (_, uri) => {
    const at = temporaryFolder({ 'models-private/a.bin': model.binary, 'models/a.gltf': '' });
    writeFileSync(at('models/a.gltf'), model.gltf(uri(at)));
    await expectOnlyWhenAllowed(at('models/a.gltf'), [at('models-private')]);
  });

  test('is refused in the same words whether or not the file outside exists', async () => {
    const at = temporaryFolder({ 'models/a.gltf': model.gltf('../absent.bin') });
    await expect(loadCharacter(at('models/a.gltf'))).rejects.toMatchObject(refusal);
  });

  test('may be reached through a link, and use links inside its folder', async () => {
    const at = temporaryFolder({ 'real/a.gltf': model.gltf('..a.bin'), 'real/data/a.bin': model.binary });
    symlinkSync(at('real'), at('link'));
    symlinkSync(at('real/data/a.bin'), at('real/..a.bin'));
    expect((await loadCharacter(at('link/a.gltf'))).meshes).toHaveLength(1);
  });

  test('cannot fetch a URL', async () => {
    const { url, requests } = await serve({ '/a.bin': model.binary });
    const at = temporaryFolder({ 'a.gltf': model.gltf(url('/a.bin')) });
    await expectOnlyWhenAllowed(at('a.gltf'), [url('')], () => expect(requests).toEqual([]));
  });

  test('loses a texture from outside, with a warning', async () => {
    const gltf = arm();
    gltf.add('textures', { source: gltf.add('images', { uri: '../a.png' }) });
    primitiveOf(gltf).material = gltf.add('materials', { normalTexture: { index: 0 } });
    const { meshes, warnings } = await loadCharacter(
      temporaryFolder({ 'a.png': PNG, 'm/a.glb': gltf.glb() })('m/a.glb'),
    );
    expect([meshes[0].material.normalTexture, warnings]).toEqual([undefined, [refusal.message]]);
  });
});

test('a model in memory has no folder', async () => {
  const at = temporaryFolder({ 'a.bin': model.binary });
  await expectOnlyWhenAllowed(model.gltf(pathToFileURL(at('a.bin')).href), [at()]);
});

describe('a model from a server', () => {
  test.each(['../private/a.bin', '/private/a.bin', 'moved.bin', '..%2Fprivate/a.bin'])(
    'cannot leave its folder through %s',
    async (uri) => {
      const { url, requests } = await serve({
        '/models/a.gltf': model.gltf(uri),
        '/models/moved.bin': redirectTo('/private/a.bin'),
        '/private/a.bin': model.binary,
      });
      await expect(loadCharacter(url('/models/a.gltf'))).rejects.toMatchObject(refusal);
      expect(requests.filter((path) => path.includes('private'))).toEqual([]);
    },
  );

  test('cannot reach another server or the disk', async () => {
    const other = await serve({ '/a.bin': model.binary });
    const at = temporaryFolder({ 'a.bin': model.binary });
    const { url } = await serve({
      '/a.gltf': model.gltf(other.url('/a.bin')),
      '/b.gltf': model.gltf(pathToFileURL(at('a.bin')).href),
    });
    await expectOnlyWhenAllowed(url('/a.gltf'), [other.url('/')], () => expect(other.requests).toEqual([]));
    await expectOnlyWhenAllowed(url('/b.gltf'), [at()]);
  });
});
