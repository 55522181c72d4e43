// Runs each adapter's tests on the oldest and the newest published release that `peerDependencies` allows.
// Arguments such as `three@0.187.0` test those releases instead.
import { execSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const TESTS: Record<string, string> = { three: 'test/three/', '@babylonjs/core': 'test/babylon/' };

const readPackage = (folder: string): { version: string; peerDependencies: Record<string, string> } =>
  JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));

/** The ends of a host's range, less the release in node_modules, which `npm test` covers. */
function releasesToTest(name: string): string[] {
  const range = readPackage('.').peerDependencies[name];
  const published = JSON.parse(execSync(`npm view "${name}@${range}" version --json`, { encoding: 'utf8' }));
  const versions = [published].flat().sort(new Intl.Collator('en', { numeric: true }).compare);
  const ends = new Set<string>([versions[0], versions.at(-1)]);
  const installed = readPackage(`node_modules/${name}`).version;
  if (ends.delete(installed)) console.log(`${name}@${installed} is tested by npm test.`);
  return [...ends].map((version) => `${name}@${version}`);
}

function passes(release: string): boolean {
  const name = release.slice(0, release.lastIndexOf('@'));
  if (!(name in TESTS)) throw new Error(`Give three@VERSION or @babylonjs/core@VERSION, not ${release}.`);
  console.log(`Testing ${release}`);
  const folder = join(root, '.cache/hosts', release.replaceAll('/', '-'));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true }));
  execSync(`npm install --ignore-scripts --no-audit --no-fund "${release}"`, {
    cwd: folder,
    stdio: 'inherit',
  });
  const env = { ...process.env, PHALANX_HOST_FOLDER: folder };
  return (
    spawnSync(`npx vitest run ${TESTS[name]}`, { cwd: root, env, shell: true, stdio: 'inherit' }).status === 0
  );
}

const chosen = process.argv.slice(2);
const releases = chosen.length > 0 ? chosen : Object.keys(TESTS).flatMap(releasesToTest);
const failed = releases.filter((release) => !passes(release));
if (failed.length > 0) {
  console.error(`The adapter tests failed on ${failed.join(' and ')}.`);
  process.exitCode = 1;
}
