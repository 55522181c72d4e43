// Installs the package as a user would, outside the checkout, and poses a crowd with it.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ensureChrome, launchChrome } from '../../tools/chrome.js';

const checkout = join(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'phalanx-package-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// Vitest sets NODE_ENV and MODE for itself.
const env = { ...process.env, NODE_ENV: undefined, MODE: undefined };
const run = (cwd, command, args, more = {}) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', env: { ...env, ...more }, stdio: 'pipe' });

/** What app/pose.js must find: the hand half-way through a quarter turn. */
const EXPECTED = [5 + Math.SQRT1_2, Math.SQRT1_2, 0].map((value) => expect.closeTo(value, 3));

/** Where there is no GPU, Node borrows the SwiftShader that comes with Chrome. */
function nodeAdapter() {
  const folders = [dirname(realpathSync(ensureChrome())), '/usr/lib/chromium'];
  const driver = folders
    .map((folder) => join(folder, 'vk_swiftshader_icd.json'))
    .find((path) => existsSync(path));
  return driver && !process.env.VK_ICD_FILENAMES ? { VK_ICD_FILENAMES: driver } : {};
}

async function resultInPage(url) {
  const browser = await launchChrome();
  try {
    const page = await browser.newPage();
    const failure = new Promise((_, reject) => page.on('pageerror', reject));
    await page.goto(url);
    return await Promise.race([
      failure,
      page.waitForFunction('window.result', { timeout: 120_000 }).then((handle) => handle.jsonValue()),
    ]);
  } finally {
    await browser.close();
  }
}

const SOURCES = {
  'npm pack': () =>
    join(scratch, run(checkout, 'npm', ['pack', '--silent', '--pack-destination', scratch]).trim()),
  'a git URL': () => `git+${pathToFileURL(checkout)}`,
};

describe.each(Object.keys(SOURCES))('installed from %s', (source) => {
  const root = join(scratch, source.replaceAll(' ', '-'));
  const vite = { root, configFile: false, logLevel: 'warn', mode: 'production' };
  beforeAll(() => {
    mkdirSync(root);
    cpSync(join(import.meta.dirname, 'app'), root, { recursive: true });
    writeFileSync(join(root, 'package.json'), JSON.stringify({ type: 'module', private: true }));
    run(root, 'npm', ['install', '--prefer-offline', SOURCES[source](), 'webgpu@0.6']);
  }, 600_000);

  test('it poses a crowd in Node, which then exits by itself', () => {
    expect(JSON.parse(run(root, 'node', ['node.js'], nodeAdapter()))).toEqual(EXPECTED);
  });

  test("it poses a crowd in Vite's development server", async () => {
    const server = await (await createServer({ ...vite, mode: 'development' })).listen();
    expect(await resultInPage(server.resolvedUrls.local[0]).finally(() => server.close())).toEqual(EXPECTED);
  });

  test('it poses a crowd in a Vite build', async () => {
    await build(vite);
    const server = await preview(vite);
    expect(await resultInPage(server.resolvedUrls.local[0]).finally(() => server.close())).toEqual(EXPECTED);
  });

  test('its declarations check, and its command runs', () => {
    const flags = [
      '--noEmit',
      '--strict',
      '--allowJs',
      '--checkJs',
      '--module',
      'nodenext',
      '--target',
      'es2022',
    ];
    expect(run(root, join(checkout, 'node_modules/.bin/tsc'), [...flags, 'pose.js'])).toBe('');
    expect(JSON.parse(run(root, 'npx', ['phalanx-gpu', 'inspect', 'arm.bvh', '--json']))).toHaveProperty(
      'clips.length',
      1,
    );
  });

  test.runIf(source === 'npm pack').each([
    [
      'createEngine and loadCharacter',
      "import { createEngine, loadCharacter } from 'phalanx-gpu'; window.used = [createEngine, loadCharacter];",
      135_000,
    ],
    ['every export', "import * as phalanx from 'phalanx-gpu'; window.used = phalanx;", 190_000],
  ])(
    'a page that uses %s loads no reader or decoder at once, and stays in its size',
    async (what, code, mostBytes) => {
      const input = join(root, 'size.js');
      writeFileSync(input, code);
      const { output } = await build({
        ...vite,
        logLevel: 'error',
        build: { write: false, rolldownOptions: { input } },
      });
      const withImports = (chunk) => [
        chunk,
        ...output.filter(({ fileName }) => chunk.imports.includes(fileName)).flatMap(withImports),
      ];
      const chunks = [...new Set(withImports(output.find(({ isEntry }) => isEntry)))];
      const bytes = chunks.reduce((sum, chunk) => sum + gzipSync(chunk.code).length, 0);
      console.log(`${what}: ${bytes} bytes, minified and gzipped`);
      expect(
        chunks
          .flatMap((chunk) => chunk.moduleIds)
          .filter((id) => /draco|meshopt|read-(gltf|bvh|vrm)/.test(id)),
      ).toEqual([]);
      expect(bytes).toBeLessThan(mostBytes);
    },
  );
});
