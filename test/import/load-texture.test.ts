import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadTexture } from 'phalanx-gpu';
import { afterAll, expect, test } from 'vitest';
import { encode, PNG } from './support/gltf-builder.js';

const folder = mkdtempSync(join(tmpdir(), 'phalanx-texture-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('an image is told by its content, from any source', async () => {
  const path = join(folder, 'really a png.jpg');
  writeFileSync(path, PNG);
  const fetch = async () => new Response(PNG);
  const loads = [path, PNG, PNG.buffer, new Blob([PNG])].map((source) => loadTexture(source));
  for (const texture of await Promise.all([...loads, loadTexture('https://example.com/mask', { fetch })]))
    expect(texture).toEqual({ bytes: PNG, mimeType: 'image/png' });
});

test('a failure names the call, the file and the cause', async () => {
  const page = new File([encode('<!doctype html>')], 'mask.png');
  await expect(loadTexture(page)).rejects.toThrow(/^loadTexture: mask.png: this is not a PNG/);
  await expect(loadTexture(join(folder, 'gone.png'))).rejects.toThrow(
    /^loadTexture: gone.png: .*no such file/,
  );
  await expect(loadTexture('')).rejects.toThrow('loadTexture: the source must be');
  await expect(loadTexture(PNG, { fetch: 1 })).rejects.toThrow('loadTexture: fetch must be');
  await expect(loadTexture(PNG, { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
});
