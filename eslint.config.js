import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import tseslint from 'typescript-eslint';

const DATA = ['common', 'wgsl', 'humanoid', 'assets'];
const CORE = [...DATA, 'bake', 'blend-list', 'root-motion', 'graph', 'control', 'modifiers', 'gpu'];
const RENDERER_IMPORTS = ['common', 'wgsl', 'geometry', 'adapter-support'];

/** For each folder of `src`, the other folders that it may import. See docs/architecture.md. */
const MAY_IMPORT = {
  common: [],
  wgsl: ['common'],
  humanoid: ['common', 'wgsl'],
  assets: ['common', 'wgsl', 'humanoid'],
  import: DATA,
  retarget: DATA,
  bake: DATA,
  'blend-list': [...DATA, 'bake'],
  'root-motion': DATA,
  graph: [...DATA, 'blend-list', 'root-motion'],
  control: [...DATA, 'bake', 'blend-list', 'root-motion', 'graph'],
  modifiers: [...DATA, 'bake', 'retarget'],
  gpu: [...DATA, 'bake', 'blend-list', 'modifiers'],
  locomotion: CORE,
  crowd: [...CORE, 'locomotion'],
  wardrobe: [...CORE, 'crowd'],
  still: [...CORE, 'crowd'],
  far: [...CORE, 'crowd'],
  simulation: [...CORE, 'locomotion', 'crowd'],
  ragdoll: [...CORE, 'locomotion', 'crowd', 'still', 'simulation', 'retarget', 'geometry'],
  navigation: ['common', 'assets'],
  agents: [...CORE, 'locomotion', 'crowd', 'simulation', 'navigation'],
  // Whatever draws gets the core from `src/index.ts` alone, as a third party would.
  'adapter-support': ['common', 'wgsl'],
  geometry: ['common', 'adapter-support'],
  render: RENDERER_IMPORTS,
  three: RENDERER_IMPORTS,
  babylon: RENDERER_IMPORTS,
};

/** Folders whose types alone a folder may import as well. `followPose` takes a crowd as an option. */
const MAY_IMPORT_TYPES = {
  'adapter-support': ['geometry'],
  assets: ['wardrobe'],
  modifiers: ['crowd', 'ragdoll'],
  crowd: ['ragdoll', 'wardrobe', 'far'],
};

function forbidImports(files, ...patterns) {
  return { files, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const layers = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const others = Object.keys(MAY_IMPORT).filter((other) => other !== folder && !allowed.includes(other));
  const message = `src/${folder} may import only: ${allowed.join(', ') || 'nothing of ours'}.`;
  return forbidImports(
    [`src/${folder}/**`],
    { regex: '^phalanx-gpu', message },
    ...others.map((other) => ({
      regex: `^(\\.\\./)+${other}/`,
      allowTypeImports: MAY_IMPORT_TYPES[folder]?.includes(other) ?? false,
      message,
    })),
  );
});

/** No import circles of values. Imports of types alone do not count, since the build erases them. */
const noCircles = {
  files: ['src/**/*.ts'],
  plugins: { 'import-x': importX },
  settings: {
    'import-x/extensions': ['.ts'],
    'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
  },
  rules: { 'import-x/no-cycle': ['error', { ignoreExternal: true }] },
};

export default tseslint.config(
  { ignores: ['**/dist', '.cache'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { 'no-eval': 'error', 'no-new-func': 'error', eqeqeq: 'error', 'no-undef': 'off' } },
  {
    files: ['src/**/*.ts', 'demo/**/*.ts', 'bench/**/*.ts', 'tools/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  ...layers,
  noCircles,
  forbidImports(['demo/**'], {
    regex: '/src/',
    message: 'The demo uses the public API only: import from phalanx-gpu.',
  }),
);
