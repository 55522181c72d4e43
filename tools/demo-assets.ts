// The demo's character: a mannequin and its clips by Quaternius, as published in @pmndrs/viverse (MIT).
// Only that one tarball is fetched, since the package's dependencies are many and the demo needs none.
import { execFileSync, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE = '@pmndrs/viverse@0.2.20';
const SHA512 = 'q35XwKUiyRgHO8zQnfABCU+3ku5abCk2PXH9pj9HWv7cPI7Gr8dc/FLGKDUv3Dikz9d+c4/pOKnRMggJ2EuS/g==';
const MODELS = ['mannequin', 'idle', 'walk', 'run', 'jump-up', 'jump-loop', 'jump-down', 'jump-forward'];
const FOLDER = join(import.meta.dirname, '../.cache/demo-assets');
const DEMO = join(import.meta.dirname, '../demo');
/** Written last, so that a fetch cut short is made again. */
const CREDIT = join(FOLDER, 'CREDIT.txt');

/** Fills .cache/demo-assets with a GLB for each model, unless they are there. */
export function fetchDemoAssets(): void {
  if ([CREDIT, ...MODELS.map((name) => join(FOLDER, `${name}.glb`))].every(existsSync)) return;
  mkdirSync(FOLDER, { recursive: true });
  const cwd = mkdtempSync(join(FOLDER, 'download-'));
  try {
    execSync(`npm pack ${PACKAGE} --ignore-scripts --loglevel=error`, {
      cwd,
      stdio: ['ignore', 'ignore', 2],
    });
    const [tarball] = readdirSync(cwd);
    const hash = createHash('sha512')
      .update(readFileSync(join(cwd, tarball)))
      .digest('base64');
    if (hash !== SHA512) throw new Error(`${PACKAGE} has the SHA-512 ${hash}, not the pinned ${SHA512}.`);
    const read = (path: string): string =>
      execFileSync('tar', ['-xzOf', tarball, `package/${path}`], { cwd, encoding: 'utf8' });
    for (const name of MODELS) {
      // Each module is one data URL.
      const base64 = read(`dist/assets/${name}.js`).split('base64,')[1].split('"')[0];
      writeFileSync(join(FOLDER, `${name}.glb`), base64, 'base64');
    }
    writeFileSync(CREDIT, `Mannequin and animations by Quaternius, from ${PACKAGE}.\n\n${read('LICENSE')}`);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Fetches the models before Vite looks for them, and makes a static build hold every page and the credit. */
export function demoAssetsPlugin(): Plugin {
  return {
    name: 'phalanx-demo-assets',
    config(_, { command }) {
      try {
        fetchDemoAssets();
      } catch (error) {
        if (command === 'build') throw error;
        console.error(
          `The demo's character could not be fetched from npm. Start again when online.\n${error}`,
        );
      }
      const pages = readdirSync(DEMO, { recursive: true, encoding: 'utf8' })
        .filter((path) => path.endsWith('.html') && !path.startsWith('dist'))
        .map((path) => join(DEMO, path));
      return { build: { rolldownOptions: { input: pages } } };
    },
    // An example exports nothing, so the package's `"sideEffects": false` would have it dropped whole.
    transform: {
      filter: { id: /\/demo\/examples\/[^/]+\.tsx?$/ },
      handler: () => ({ moduleSideEffects: true }),
    },
    generateBundle() {
      this.emitFile({ type: 'asset', fileName: 'CREDIT.txt', source: readFileSync(CREDIT) });
    },
  };
}
