import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Rolldown } from 'vite';
import { defineConfig, type Plugin, type ViteUserConfig } from 'vitest/config';
import { basisPlugin } from './tools/basis-plugin.js';
import { launchChrome } from './tools/chrome.js';
import { corpusPlugin } from './tools/corpus.js';
import { demoAssetsPlugin } from './tools/demo-assets.js';
import { dracoPlugin } from './tools/draco-plugin.js';
import { launchFirefox } from './tools/firefox.js';
import { hostPlugin } from './tools/host-plugin.js';
import { puppeteerProvider } from './tools/puppeteer-provider.js';
import { wgslPlugin } from './tools/wgsl-plugin.js';

const fromRoot = (path: string): string => join(import.meta.dirname, path);

const resolve = {
  alias: [
    { find: /^phalanx-gpu$/, replacement: fromRoot('src/index.ts') },
    { find: /^phalanx-gpu\/(\w+)$/, replacement: fromRoot('src/$1/index.ts') },
  ],
};

// Dependencies are served as they are: one found in mid-run would otherwise reload the page.
// Only those written as CommonJS need converting.
const optimizeDeps = { noDiscovery: true, include: ['draco3dgltf'] };

// Vite compiles each file by itself, which turns an exported `const enum` into an object. The bundler sees all files.
const INLINE_ENUMS = { oxc: false } as const;

const shippingPlugins = (): Plugin[] => [dracoPlugin(), wgslPlugin()];

/**
 * The files of the built library. A module has a file of its own, so that a user's bundler can drop it or load it late.
 * But modules that are always loaded together share a file, since Vite would otherwise cut them into some thirty
 * requests: one for each mix of on-demand parts that import them.
 */
const LIBRARY_FILES: Rolldown.CodeSplittingGroup[] = [
  // These then lie ahead of the core in a page, each kind together, which compresses better.
  { name: ownFile, debugName: 'shaders', test: /\.wgsl\?raw$/ },
  { name: 'common/math', test: /src.common.math.(index|mat4|quat|vec3|vec4)\.ts$/ },
  // With all that these import. The readers share all but the first two.
  {
    name: 'core',
    test: /src.(crowd.engine|load-character|assets.(build-skeleton|create-mesh)|common.unique-names)\.ts$/,
  },
  {
    name: 'import/gltf',
    test: /src.import.gltf.(?!draco|meshopt|textures|parse-json|pointer-|material-curves|rearrange-keys|uncommon)/,
    includeDependenciesRecursively: false,
  },
  {
    name: 'import/fbx',
    test: /src.import.fbx.|@babylonjs.loaders.FBX/,
    includeDependenciesRecursively: false,
  },
  // Vite lists every chunk that an on-demand part needs in the page that may fetch it.
  {
    name: 'helpers',
    test: /src.*[\\/](angles|curve-slots|expression|graph-error|image-type|influence|median|rearrange-keys|record-addresses|record-wgsl|rotation-angle|sample-pose|shrink-buffer|stature|to-transform)\.ts$/,
    includeDependenciesRecursively: false,
  },
  { name: ownFile, debugName: 'modules', includeDependenciesRecursively: false },
];

function ownFile(id: string, modules: Rolldown.ChunkingContext): string | null {
  // The bundler names entry points itself.
  if (modules.getModuleInfo(id)?.isEntry) return null;
  return relative(fromRoot('src'), id.replace('\0', '')).replace(/^\.\.[\\/]|\.ts$|\?raw$/g, '');
}

function libraryConfig(): ViteUserConfig {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(fromRoot('package.json'), 'utf8'));
  const packages = Object.keys({ ...dependencies, ...peerDependencies });
  const entries = ['agents', 'geometry', 'render', 'three', 'babylon', 'cli'].map((name) => [
    name,
    fromRoot(`src/${name}/index.ts`),
  ]);
  return {
    plugins: [basisPlugin(), ...shippingPlugins()],
    ...INLINE_ENUMS,
    build: {
      target: 'es2022',
      minify: false,
      sourcemap: true,
      lib: {
        entry: {
          index: fromRoot('src/index.ts'),
          ...Object.fromEntries(entries.filter(([, path]) => existsSync(path))),
        },
        formats: ['es'],
      },
      rolldownOptions: {
        preserveEntrySignatures: 'allow-extension',
        // gl-matrix calls its `create` functions as it loads, for the scratch vectors of functions that we do not use. It
        // does not mark those calls as pure, so tree-shaking would keep the functions. Some of the calls go through
        // `vec3` and `mat3`, so any call through those names is dropped unless its result is used.
        treeshake: { manualPureFunctions: ['create', 'vec3', 'mat3'] },
        output: {
          topLevelVar: false,
          chunkFileNames: '[name].js',
          minifyInternalExports: false,
          codeSplitting: { groups: LIBRARY_FILES },
        },
        external: (id) =>
          id.startsWith('node:') || packages.some((name) => id === name || id.startsWith(`${name}/`)),
      },
    },
  };
}

const testBasics = {
  resolve,
  envPrefix: 'PHALANX_',
  plugins: [hostPlugin(), basisPlugin(), corpusPlugin(), wgslPlugin()],
};
const TEST_TIMEOUTS = { testTimeout: 180_000, hookTimeout: 180_000 };

function nodeTests(include: string[], exclude: string[] = []): ViteUserConfig {
  return { ...testBasics, test: { ...TEST_TIMEOUTS, name: 'node', include, exclude } };
}

function browserTests(
  browser: 'chrome' | 'firefox',
  include: string[],
  exclude: string[] = [],
): ViteUserConfig {
  return {
    ...testBasics,
    optimizeDeps,
    server: { watch: null },
    test: {
      ...TEST_TIMEOUTS,
      name: 'gpu',
      // One page for all files: they share a device, its pipelines, and the loaded modules.
      isolate: false,
      include,
      exclude,
      browser: {
        enabled: true,
        headless: true,
        ui: false,
        screenshotFailures: false,
        connectTimeout: 180_000,
        provider: puppeteerProvider(browser === 'chrome' ? launchChrome : launchFirefox),
        instances: [{ browser }],
      },
    },
  };
}

const GPU_TESTS = ['test/**/*.gpu.test.ts'];
/** Crowds that walk for minutes of simulated time, or that compile many shaders. `npm run test:scenes` runs them. */
const LONG_SCENES = [
  'test/geometry/*-corpus.gpu.test.ts',
  'test/agents/{quality-*,routes,route-changes,route-groups,surface-queries,enemy-search}.gpu.test.ts',
  'test/ragdoll/{follow-modifiers,follow-renderers,device-loss,external-rapier,throws}.gpu.test.ts',
  'test/three/{follow-stairs,pipelines}.gpu.test.ts',
  'test/babylon/overlays.gpu.test.ts',
  'test/{three,babylon}/order.gpu.test.ts',
  'test/ragdoll/{agents,reaction-others,get-up-scenes,get-up-corpus}.gpu.test.ts',
  'test/far/{demand,million,ragdolls}.gpu.test.ts',
];
const FIREFOX_TESTS = ['test/{gpu,crowd,locomotion,modifiers,render}/*.gpu.test.ts'];
const NOT_IN_FIREFOX = [
  // Each readback takes a tenth of a second there, and these make thousands, or fill a gigabyte.
  'test/**/*{corpus,paging}.gpu.test.ts',
  // Its oracle needs WebGL, which headless Firefox lacks.
  'test/render/silhouettes.gpu.test.ts',
];
/** The GPU tests whose dispatches `npm run test:naga` does not need: they are slow, and add no kernel. */
const NOT_RECORDED = [
  'test/{three,babylon,render}/*',
  ...LONG_SCENES,
  'test/agents/{faults,handover,heaps,queries,snapshots}*',
  'test/ragdoll/get-up*',
  // Their impacts at 100 m/s magnify rounding beyond any tolerance.
  'test/ragdoll/{solver,colliders}.gpu.test.ts',
  // It counts compute passes, which the recorder splits.
  'test/crowd/frame.gpu.test.ts',
  'test/**/*{corpus,paging,resilience,far-from-origin}.gpu.test.ts',
];
const PACKAGE_TESTS = ['test/package/*.test.ts'];
/** Every page of the demo, drawn by a software adapter, takes minutes. */
const DEMO_TESTS = ['test/demo/pages.test.ts'];

function testConfig(): ViteUserConfig {
  const projects = [
    nodeTests(['test/**/*.test.ts'], [...GPU_TESTS, ...PACKAGE_TESTS, ...DEMO_TESTS]),
    browserTests('chrome', GPU_TESTS, LONG_SCENES),
  ];
  return { test: { projects } };
}

function recordConfig(): ViteUserConfig {
  const config = browserTests('chrome', GPU_TESTS, NOT_RECORDED);
  return {
    test: {
      projects: [{ ...config, test: { ...config.test, setupFiles: 'test/support/record-dispatches.ts' } }],
    },
  };
}

// An isolated page gets a clock of 5 µs steps instead of 100.
const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

function benchConfig(): ViteUserConfig {
  return {
    ...INLINE_ENUMS,
    root: fromRoot('bench'),
    logLevel: 'error',
    resolve,
    optimizeDeps: { noDiscovery: true },
    plugins: [basisPlugin(), corpusPlugin(), wgslPlugin()],
    // Every contender runs from one bundle, as in a game. Engines optimise `const` better than `var`.
    build: {
      outDir: fromRoot(`.cache/bench/${process.pid}`),
      target: 'es2022',
      minify: false,
      reportCompressedSize: false,
      rolldownOptions: { output: { topLevelVar: false } },
    },
    server: { watch: null, ws: false },
    preview: { headers: ISOLATION, port: 5300 },
  };
}

function demoConfig(): ViteUserConfig {
  return {
    root: fromRoot('demo'),
    base: './',
    appType: 'mpa',
    server: { headers: ISOLATION },
    resolve,
    plugins: [
      demoAssetsPlugin(),
      basisPlugin(),
      ...shippingPlugins().map((plugin) => ({ ...plugin, apply: 'build' as const })),
    ],
    // The loaders are imported on demand, which in a worker takes modules.
    worker: { format: 'es', plugins: () => [basisPlugin(), ...shippingPlugins()] },
    // three.js and Babylon.js are large, and only the pages that use them load them.
    build: { target: 'es2022', chunkSizeWarningLimit: 2500, reportCompressedSize: false },
  };
}

export default defineConfig(({ mode }) => {
  if (mode === 'library') return libraryConfig();
  if (mode === 'bench') return benchConfig();
  if (mode === 'package') return nodeTests(PACKAGE_TESTS);
  if (mode === 'pages') return nodeTests(DEMO_TESTS);
  if (mode === 'scenes') return { test: { projects: [browserTests('chrome', LONG_SCENES)] } };
  if (mode === 'record') return recordConfig();
  if (mode === 'firefox')
    return { test: { projects: [browserTests('firefox', FIREFOX_TESTS, NOT_IN_FIREFOX)] } };
  return mode === 'test' ? testConfig() : demoConfig();
});
