import { writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { clearCharacterCache, loadCharacter } from 'phalanx-gpu';
import { afterEach, describe, expect, test } from 'vitest';
import { writeBvh } from './support/bvh-writer.js';
import { arm, encode, PNG, TRIANGLE } from './support/gltf-builder.js';
import { redirectTo, serve, temporaryFolder } from './support/places.js';
import { failure } from './support/posed.js';

const model = arm();
const glb = model.glb();
const expectArm = async (loading) => expect([...(await loading).meshes[0].positions]).toEqual(TRIANGLE);

afterEach(() => clearCharacterCache());

describe('sources', () => {
  test.each([
    ['bytes', () => glb],
    ['an ArrayBuffer', () => glb.buffer],
    ['an unaligned view', () => new DataView(Uint8Array.of(0, ...glb, 0).buffer, 1, glb.length)],
    ['a Blob', () => new Blob([glb])],
    ['a File with the wrong extension', () => new File([glb], 'arm.bvh')],
    ['a blob URL', () => URL.createObjectURL(new Blob([glb]))],
    ['a data URL', () => `data:model/gltf-binary;base64,${Buffer.from(glb).toString('base64')}`],
    ['a .gltf with a byte-order mark and a data URI', () => Uint8Array.of(0xef, 0xbb, 0xbf, ...model.gltf())],
    [
      'a relative path with awkward letters',
      () => relative('.', temporaryFolder({ 'a #1 100%.glb': glb })('a #1 100%.glb')),
    ],
    ['a file URL', () => pathToFileURL(temporaryFolder({ 'a.glb': glb })('a.glb'))],
    [
      'Files',
      () => [new File([model.binary], 'MY ARM.bin'), new File([model.gltf('data/my%20arm.bin')], 'arm.gltf')],
    ],
    [
      'Files with no extensions',
      () => new Set([new File([model.binary], 'data'), new File([model.gltf('data')], 'arm')]),
    ],
  ])('%s', (_, source) => expectArm(loadCharacter(source())));

  test.each(['sub/a b#.bin', 'sub/a%20b%23.bin', '.\\sub\\a b#.bin'])(
    'a side file on disk written as %s',
    (uri) =>
      expectArm(
        loadCharacter(temporaryFolder({ 'a.gltf': model.gltf(uri), 'sub/a b#.bin': model.binary })('a.gltf')),
      ),
  );

  test('side files from a resolver', () =>
    expectArm(
      loadCharacter(model.gltf('my%20arm.bin'), {
        resolve: async (uri) => ({ 'my arm.bin': model.binary })[uri],
      }),
    ));

  test("side files beside a redirected URL, through the caller's fetch", async () => {
    const guarded = (bytes) => (response, request) =>
      response.writeHead(request.headers.key ? 200 : 403).end(bytes);
    const { url } = await serve({
      '/a': redirectTo('/v2/a.gltf'),
      '/v2/a.gltf': model.gltf('a.bin'),
      '/v2/a.bin': guarded(model.binary),
    });
    await expectArm(
      loadCharacter(url('/a'), {
        fetch: (address, init) => fetch(address, { ...init, headers: { key: 'yes' } }),
      }),
    );
  });

  test("the result does not alias the caller's bytes", async () => {
    const bytes = Buffer.from(glb);
    const loading = await loadCharacter(bytes);
    bytes.fill(0);
    await expectArm(loading);
  });
});

describe('errors say what the file is', () => {
  const gltfWith = (extra) => JSON.stringify({ ...model.finish(), ...extra });
  test.each([
    [/empty/, ''],
    [/truncated: it has 100 of at least/, glb.slice(0, 100)],
    [/truncated/, glb.slice(0, -4)],
    [/truncated/, glb.slice(0, 2)],
    [/truncated/, model.gltf().slice(0, -30)],
    [/HTML page/, '\n<!DOCTYPE html><title>404</title>'],
    [/COLLADA/, '<?xml version="1.0"?><COLLADA>'],
    [/Git LFS/, 'version https://git-lfs.github.com/spec/v1'],
    [/gzip/, gzipSync(glb)],
    [/an image/, PNG],
    [/JSON, but not glTF/, '{"error":"denied"}'],
    [/glTF version "1.0"/, gltfWith({ asset: { version: '1.0' } })],
    [/requires the extension "EXT_new"/, gltfWith({ extensionsRequired: ['EXT_new'] })],
    [/nodes\[0\]\.scale\.1 is wrong/, gltfWith({ nodes: [{ scale: [1, '2', 3] }] })],
    [/not a glTF, FBX, VRM, VRMA or BVH/, 'hello'],
  ])('%s', (message, contents) =>
    expect(loadCharacter(new File([contents], 'x.glb'))).rejects.toMatchObject(
      failure('invalid-file', new RegExp(`^loadCharacter: x.glb: .*${message.source}`)),
    ),
  );

  test('an unknown optional extension is a warning', async () => {
    const gltf = arm();
    gltf.json.extensionsUsed = ['EXT_new'];
    expect((await loadCharacter(gltf.glb())).warnings).toEqual([
      expect.stringMatching(/"EXT_new" is not supported/),
    ]);
  });

  test('missing, short and misdirected files', async () => {
    const html = (response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html>');
    const cutOff = (response) =>
      response.writeHead(200, { 'content-length': 9999 }).write(glb, () => response.destroy());
    const { url } = await serve({
      ...{ '/short.gltf': model.gltf('short.bin'), '/short.bin': model.binary.slice(0, 9) },
      ...{ '/page.gltf': model.gltf('page.bin'), '/page.bin': html, '/cut.glb': cutOff },
    });
    for (const [source, code, message] of [
      [url('/none.glb?token=secret'), 'load-failed', /none.glb \(HTTP 404/],
      [url('/cut.glb'), 'load-failed', /broke off/],
      [url('/short.gltf'), 'invalid-file', /"short.bin" is truncated: it has 9 of/],
      [url('/page.gltf'), 'load-failed', /HTML page for "page.bin"/],
      [temporaryFolder()('none.glb'), 'load-failed', /no such file/],
      [temporaryFolder()(), 'load-failed', /not a regular file/],
      [model.gltf('a.bin'), 'load-failed', /"a.bin" is missing.*resolve/],
      [[new File([glb], 'a.glb'), new File([glb], 'b.glb')], 'invalid-argument', /2 models/],
    ]) {
      await expect(loadCharacter(source)).rejects.toMatchObject(failure(code, message));
    }
  });

  test.each([
    [undefined],
    [null],
    [7],
    [''],
    [{}],
    [[]],
    [['a.glb']],
    [glb, { onprogress() {} }],
    [glb, { signal: {} }],
    [glb, null],
  ])('bad arguments %#', (...values) =>
    expect(loadCharacter(...values)).rejects.toMatchObject(failure('invalid-argument', /^loadCharacter/)),
  );
});

describe('progress and aborting', () => {
  test('progress rises through the stages to 1, and counts side files', async () => {
    const gltf = model.gltf('a.bin');
    const { url } = await serve({ '/a.gltf': gltf, '/a.bin': model.binary });
    const reports = [];
    await loadCharacter(url('/a.gltf'), { onProgress: (progress) => reports.push(progress) });
    const fractions = reports.map(({ fraction }) => fraction);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect([...new Set(reports.map(({ stage }) => stage))]).toEqual(['fetching', 'parsing', 'done']);
    expect(reports.at(-1)).toEqual({ stage: 'done', fraction: 1, bytes: gltf.length + model.binary.length });
  });

  test.each([
    ['GLB', glb],
    ['BVH', encode(writeBvh())],
  ])("a %s aborted before or while it is parsed rejects with the signal's reason", async (_, bytes) => {
    await expect(loadCharacter(bytes, { signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: 'AbortError',
    });
    const controller = new AbortController();
    const onProgress = ({ stage }) => stage === 'parsing' && controller.abort('enough');
    await expect(loadCharacter(bytes, { signal: controller.signal, onProgress })).rejects.toBe('enough');
  });
});

test('an abort does not wait for a resolver', async () => {
  const controller = new AbortController();
  const resolve = () => new Promise(() => controller.abort('enough'));
  await expect(loadCharacter(model.gltf('a.bin'), { signal: controller.signal, resolve })).rejects.toBe(
    'enough',
  );
});

test('a long data URI may have line breaks, no padding and the URL-safe alphabet', async () => {
  const gltf = arm();
  const positions = Float32Array.from({ length: 90_000 }, (_, i) => Math.sin(i));
  gltf.json.nodes[2] = { mesh: gltf.mesh({ attributes: { POSITION: gltf.accessor('VEC3', positions) } }) };
  const letters = Buffer.from(gltf.binary).toString('base64url').replace(/.{76}/g, '$&\n');
  const { meshes } = await loadCharacter(gltf.gltf(`data:;base64,${letters}`));
  expect(meshes[0].positions.every((value, i) => value === positions[i])).toBe(true);
});

describe('the cache', () => {
  test('callers share one fetch and its clips, but not their libraries', async () => {
    const { url, requests } = await serve({ '/a.glb': glb });
    const [first, second] = await Promise.all([
      loadCharacter(url('/a.glb')),
      loadCharacter(new URL(url('/b/../a.glb#x'))),
    ]);
    first.clips.add('extra', second.clips);
    const third = await loadCharacter(url('/a.glb'));
    expect(requests).toHaveLength(1);
    expect(third.skeleton).toBe(first.skeleton);
    expect(third.clips.get('bend')).toBe(second.clips.get('bend'));
    expect([second.clips.names, third.clips.names]).toEqual([['bend'], ['bend']]);
  });

  test('it can be bypassed and cleared', async () => {
    const { url, requests } = await serve({ '/a.glb': glb, '/b.glb': glb });
    const loadBoth = async (options) => [
      await loadCharacter(url('/a.glb'), options),
      await loadCharacter(url('/b.glb')),
    ];
    await loadBoth();
    await loadBoth({ cache: false });
    clearCharacterCache(url('/b.glb'));
    await loadBoth();
    clearCharacterCache();
    await loadBoth();
    expect(requests.map((path) => path[1]).join('')).toBe('ababab');
  });

  test('a failure is not kept', async () => {
    const routes = {};
    const { url } = await serve(routes);
    await expect(loadCharacter(url('/a.glb'))).rejects.toMatchObject({ code: 'load-failed' });
    routes['/a.glb'] = glb;
    await expectArm(loadCharacter(url('/a.glb')));
  });

  test("one caller's abort or broken listener does not hurt another", async () => {
    const { url, requests } = await serve({ '/a.glb': glb });
    const controller = new AbortController();
    const loads = [
      loadCharacter(url('/a.glb'), { signal: controller.signal, onProgress: () => controller.abort() }),
      loadCharacter(url('/a.glb'), { onProgress: () => JSON.parse('?') }),
      loadCharacter(url('/a.glb')),
    ];
    const outcomes = await Promise.all(loads.map((load) => load.catch((error) => error)));
    expect([outcomes.map(({ name }) => name), requests.length]).toEqual([
      ['AbortError', 'SyntaxError', 'a.glb'],
      1,
    ]);
  });

  test('when the last caller aborts, the request is dropped and the next caller starts afresh', async () => {
    const controller = new AbortController();
    const routes = {};
    const closed = new Promise(
      (resolve) => (routes['/a.glb'] = (response) => response.on('close', resolve) && controller.abort()),
    );
    const { url } = await serve(routes);
    await expect(loadCharacter(url('/a.glb'), { signal: controller.signal })).rejects.toMatchObject({
      name: 'AbortError',
    });
    await closed;
    routes['/a.glb'] = glb;
    await expectArm(loadCharacter(url('/a.glb')));
  });

  test('a file on disk is read again once it changes', async () => {
    const path = temporaryFolder({ a: glb })('a');
    expect((await loadCharacter(path)).skeleton).toBe((await loadCharacter(path)).skeleton);
    writeFileSync(path, writeBvh());
    expect((await loadCharacter(path)).meshes).toEqual([]);
  });
});
