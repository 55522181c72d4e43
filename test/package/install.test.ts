// Installs the package as a user would, outside the checkout, and poses a crowd with it.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ensureChrome } from '../../tools/chrome.js';
import { fbxArm } from '../import/support/fbx-builder.js';
import { arm } from '../import/support/gltf-builder.js';
import { encodeKtx2, paint } from '../support/ktx2.js';
import { followLinks } from './links.js';
import { firstChunks, gzippedSize, sourcesOf, visit } from './pages.js';

const checkout = join(import.meta.dirname, '../..');
const { peerDependencies } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'phalanx-package-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// Vitest sets NODE_ENV and MODE for itself.
const env = { ...process.env, NODE_ENV: undefined, MODE: undefined };
const run = (cwd, command, args, more = {}) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', env: { ...env, ...more }, stdio: 'pipe' });

/** What app/pose.js must find: the hand half-way through a quarter turn. */
const EXPECTED = [5 + Math.SQRT1_2, Math.SQRT1_2, 0].map((value) => expect.closeTo(value, 3));
/** What app/featured.js must find. */
const EXPECTED_ELBOW = [0.5, 1, 0].map((value) => expect.closeTo(value, 3));

/** The one size target: gzipped bytes of all the scripts that a page downloads to play a clip. */
const MAX_CLIP_PAGE_BYTES = 125_000;

/** What a page downloads only if it uses it, by the paths of its modules. */
const OPTIONAL_PARTS = {
  graphs:
    /compile-graph|overlay-entries|runtime.triggers|machine-node|match-state|node_modules.(jsep|delaunator)/,
  'root motion': /root-path|strip-root|motion-integrator|saved-motion/,
  'fixed steps': /fixed-step/,
  locomotion: /src.locomotion|measure-gait/,
  'the modifier stack': /modifier-program|crowd.drivers|shaders.modifiers.stack/,
  'built-in modifiers': /shaders.modifiers.(?!stack)/,
  simulation:
    /src.simulation.(?!create-motion-source)|shaders.simulate.(?!world-transforms|simulated-transform|owners-transform|keep-lifts)/,
  ragdolls: /src.ragdoll.(?!ragdoll\.ts|explode|index)|shaders.ragdoll/,
  attachments: /crowd.hierarchy|socket-table|write-sockets/,
  'morphs and curves': /crowd.(morph-overrides|crowd-curves)|morph-deltas|curve-set|cpu-weight/,
  expressions: /assets.morph-tracks/,
  'binding by name': /assets.binding/,
  'the search for bones': /humanoid.search|choose-rig/,
  'kept records': /src.still|shaders.still/,
  'shared poses': /src.far|shaders.far/,
  'picking and reading poses': /crowd.picking|read-record|vertex-skinner|read-vertices/,
  preloading: /crowd.preload/,
  'local files': /read-local|find-model/,
  retargeting: /pose-solver|neutral-pose/,
  'the glTF reader':
    /import.gltf.(?!draco|meshopt|textures|parse-json|pointer-|material-curves|rearrange-keys|uncommon)/,
  'uncommon glTF features': /gltf.uncommon/,
  textures: /gltf.textures/,
  'animation pointers': /gltf.pointer-|gltf.material-curves/,
  'long JSON': /parse-json/,
  'the side-file reader': /side-files|sandbox/,
  'the VRM reader': /import.vrm./,
  'the BVH reader': /import.bvh./,
  'the FBX reader': /import.fbx|node_modules.earcut/,
  'the TGA reader': /import.tga/,
  decoders: /draco|meshopt/,
};
const partsIn = (modules) =>
  Object.keys(OPTIONAL_PARTS).filter((part) => modules.some((path) => OPTIONAL_PARTS[part].test(path)));

/** Where there is no GPU, Node borrows the SwiftShader that comes with Chrome. */
function nodeAdapter() {
  const folders = [dirname(realpathSync(ensureChrome())), '/usr/lib/chromium'];
  const driver = folders
    .map((folder) => join(folder, 'vk_swiftshader_icd.json'))
    .find((path) => existsSync(path));
  return driver && !process.env.VK_ICD_FILENAMES ? { VK_ICD_FILENAMES: driver } : {};
}

let tarball;
const pack = () =>
  (tarball ??= join(
    scratch,
    run(checkout, 'npm', ['pack', '--silent', '--pack-destination', scratch]).trim(),
  ));

/** What to install for each source. One of them has the oldest `webgpu` that is allowed. */
const SOURCES = {
  'npm pack': () => [pack(), 'webgpu@0.6'],
  'a git URL': () => [
    `git+${pathToFileURL(checkout)}`,
    `webgpu@${peerDependencies.webgpu.replace('>=', '')}`,
  ],
};

const ORANGE = [240, 130, 20, 255];
const EXPECTED_ORANGE = ORANGE.map((value) => expect.closeTo(value, -1));
const orangeKtx2 = await encodeKtx2(
  paint(16, 16, () => ORANGE),
  'UASTC with Zstandard',
);

function createApp(root) {
  mkdirSync(root);
  cpSync(join(import.meta.dirname, 'app'), root, { recursive: true });
  mkdirSync(join(root, 'public'));
  writeFileSync(join(root, 'public/arm.glb'), arm().glb());
  writeFileSync(join(root, 'public/arm.fbx'), fbxArm().binary());
  writeFileSync(join(root, 'public/orange.ktx2'), orangeKtx2.bytes);
  writeFileSync(join(root, 'package.json'), JSON.stringify({ type: 'module', private: true }));
}

describe.each(Object.keys(SOURCES))('installed from %s', (source) => {
  const root = join(scratch, source.replaceAll(' ', '-'));
  const vite = { root, configFile: false, logLevel: 'warn', mode: 'production' };
  beforeAll(() => {
    createApp(root);
    run(root, 'npm', ['install', '--prefer-offline', ...SOURCES[source]()]);
  }, 600_000);

  /** Builds one page by itself, as its author would, and opens it. */
  async function visitBuilt(page, options = {}) {
    const { output } = await build({ ...vite, build: { rolldownOptions: { input: join(root, page) } } });
    const server = await preview({ ...vite });
    const url = server.resolvedUrls.local[0] + page;
    const { result, scripts } = await visit(url, options).finally(() => server.close());
    const bytes = gzippedSize(scripts.map((path) => readFileSync(join(root, 'dist', path))));
    const modules = sourcesOf(output.filter(({ fileName }) => scripts.includes(`/${fileName}`)));
    return { result, scripts, bytes, modules };
  }

  test('it poses a crowd in Node, which then exits by itself', () => {
    expect(JSON.parse(run(root, 'node', ['node.js'], nodeAdapter()))).toEqual([EXPECTED, EXPECTED_ELBOW]);
  });

  test('it steers an agent round a corner in Node, which then exits by itself', () => {
    const near = (value) => expect.closeTo(value, 0);
    expect(JSON.parse(run(root, 'node', ['agents.js'], nodeAdapter()))).toEqual({
      status: 'arrived',
      position: [near(5), near(0), near(5)],
    });
  });

  test("it poses a crowd in Vite's development server", async () => {
    const server = await (await createServer({ ...vite, mode: 'development' })).listen();
    const [url] = server.resolvedUrls.local;
    try {
      expect((await visit(url)).result).toEqual(EXPECTED);
      expect((await visit(`${url}featured.html`)).result).toEqual(EXPECTED_ELBOW);
    } finally {
      await server.close();
    }
  });

  test('it poses a crowd in a Vite build', async () => {
    expect((await visitBuilt('index.html')).result).toEqual(EXPECTED);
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

  test('it reads an FBX file without Babylon.js or three.js', () => {
    expect(['@babylonjs', 'three'].filter((name) => existsSync(join(root, 'node_modules', name)))).toEqual(
      [],
    );
    expect(
      JSON.parse(run(root, 'npx', ['phalanx-gpu', 'inspect', 'public/arm.fbx', '--json'])),
    ).toMatchObject({
      meshes: [{ name: 'Sleeve', vertices: 4, triangles: 2 }],
      clips: [{ name: 'arm', duration: 1 }],
      warnings: [],
    });
  });

  test("its README's links and images lead to files in the package, and so do theirs", () => {
    const { reached, broken } = followLinks(join(root, 'node_modules/phalanx-gpu'), 'README.md');
    expect(broken).toEqual([]);
    expect(reached).toEqual(
      expect.arrayContaining([join('docs/images/crowd.jpg'), join('docs/reference/index.md')]),
    );
  });

  describe.runIf(source === 'npm pack')('in a Vite build', () => {
    test('it draws a KTX2 texture under a strict content security policy, and in Node', async () => {
      expect((await visitBuilt('ktx2.html')).result).toEqual({ color: EXPECTED_ORANGE, violations: [] });
      expect(JSON.parse(run(root, 'node', ['node-ktx2.js'], nodeAdapter()))).toEqual(EXPECTED_ORANGE);
    });

    test("a renderer's KTX2 reader and transcoder are downloaded on demand", async () => {
      const output = await buildScript(
        "import { createRenderer } from 'phalanx-gpu/render'; window.used = createRenderer;",
      );
      const found = (chunks) =>
        [/ktx2/, /ktx-parse/, /fzstd/, /basis-transcoder/].map((part) =>
          sourcesOf(chunks).some((path) => part.test(path)),
        );
      expect(found(firstChunks(output))).toEqual([false, false, false, false]);
      expect(found(output)).toEqual([true, true, true, true]);
    });

    test('it poses a crowd in a worker', async () => {
      expect((await visitBuilt('worker.html')).result).toEqual(EXPECTED_ELBOW);
    });

    test.each(['graph-code', 'crowd-modifiers'])(
      'createCrowd says so if %s cannot be fetched',
      async (missing) => {
        expect((await visitBuilt('featured.html', { missing })).result).toEqual({
          code: 'load-failed',
          message: expect.stringMatching(/^createCrowd: its code did not load/),
        });
      },
    );

    async function buildScript(code) {
      const input = join(root, 'script.js');
      writeFileSync(input, code);
      const options = { ...vite, logLevel: 'error', build: { write: false, rolldownOptions: { input } } };
      return (await build(options)).output;
    }

    test.each([
      ['createEngine and loadCharacter', '[createEngine, loadCharacter]'],
      ['them under a top-level await', "[await createEngine(), await loadCharacter('')]"],
    ])('a page that uses %s loads no optional part at once', async (_, used) => {
      const output = await buildScript(
        `import { createEngine, loadCharacter } from 'phalanx-gpu'; window.used = ${used};`,
      );
      expect(partsIn(sourcesOf(firstChunks(output)))).toEqual([]);
    });

    test('a page that uses every export loads the modifiers at once, and the other parts on demand', async () => {
      const output = await buildScript("import * as phalanx from 'phalanx-gpu'; window.used = phalanx;");
      // `followPose` plans its retargeting in `setup`, and `createSkeleton` cannot wait for code either.
      expect(partsIn(sourcesOf(firstChunks(output)))).toEqual([
        'built-in modifiers',
        'expressions',
        'binding by name',
        'the search for bones',
        'retargeting',
      ]);
      // This also shows that no pattern has gone stale.
      expect(partsIn(sourcesOf(output))).toEqual(Object.keys(OPTIONAL_PARTS));
    });

    test('a page with agents downloads navcat only if it has a level', async () => {
      const usesNavcat = async (name) => {
        const output = await buildScript(
          `import { ${name} } from 'phalanx-gpu/agents'; window.used = ${name};`,
        );
        return sourcesOf(firstChunks(output)).some((path) => /node_modules.navcat/.test(path));
      };
      expect([await usesNavcat('createAgents'), await usesNavcat('createNavigation')]).toEqual([false, true]);
    });

    test('a page that plays a clip of a GLB downloads only what it uses, and at most 125 KB', async () => {
      const { result, scripts, bytes, modules } = await visitBuilt('minimal.html');
      console.log(`A page that plays a clip: ${bytes} bytes in all, in ${scripts.length} scripts`);
      expect(result).toBe(0.5);
      expect(partsIn(modules)).toEqual(['the glTF reader']);
      expect(bytes).toBeLessThanOrEqual(MAX_CLIP_PAGE_BYTES);
    });

    test('a page that adds a graph, root motion and one modifier downloads those alone', async () => {
      const { result, scripts, bytes, modules } = await visitBuilt('featured.html');
      console.log(`A page that adds three features: ${bytes} bytes in all, in ${scripts.length} scripts`);
      expect(result).toEqual(EXPECTED_ELBOW);
      expect(partsIn(modules)).toEqual([
        'graphs',
        'root motion',
        'the modifier stack',
        'built-in modifiers',
        'picking and reading poses',
        'the glTF reader',
      ]);
      const shaders = modules.filter((path) => OPTIONAL_PARTS['built-in modifiers'].test(path));
      expect(new Set(shaders.map((path) => /[\w-]+\.wgsl/.exec(path)[0]))).toEqual(new Set(['aim.wgsl']));
    });
  });
});

// The first releases with a WebGPU renderer that can be imported, and the last before the supported ones.
test.each([
  ['0.167.0', '5.0.0'],
  ['0.185.1', '9.35.0'],
])(
  'three.js %s and Babylon.js %s get an error that names the version and the range',
  (three, babylon) => {
    const root = join(scratch, `old-hosts-${three}`);
    createApp(root);
    // Without the flag, npm refuses releases outside the ranges.
    const hosts = [`three@${three}`, `@babylonjs/core@${babylon}`];
    run(root, 'npm', ['install', '--prefer-offline', '--legacy-peer-deps', pack(), ...hosts]);
    const errors = JSON.parse(run(root, 'node', ['old-hosts.js']).trim().split('\n').at(-1));
    const refusal = (found, name) => ({
      name: 'PhalanxError',
      code: 'unsupported',
      message: expect.stringMatching(`${found} is too old.*"${name}@${peerDependencies[name]}"`),
    });
    expect(errors).toEqual({
      three: refusal(`three.js r${three.split('.')[1]}`, 'three'),
      babylon: refusal(`Babylon.js ${babylon}`, '@babylonjs/core'),
    });
  },
  600_000,
);
