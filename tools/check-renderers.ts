// Type-checks the renderers against the core's published declarations, which lack every internal member.
// They therefore use nothing that a third party cannot. Run it after the build.
import { spawnSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const RENDERER_FOLDERS = ['geometry', 'adapter-support', 'render', 'three', 'babylon'];

const root = join(import.meta.dirname, '..');
const scratch = join(root, '.cache/renderers');

rmSync(scratch, { recursive: true, force: true });
cpSync(join(root, 'dist/types'), scratch, { recursive: true });
for (const folder of RENDERER_FOLDERS) {
  rmSync(join(scratch, folder), { recursive: true });
  cpSync(join(root, 'src', folder), join(scratch, folder), { recursive: true });
}
const config = {
  extends: '../../tsconfig.json',
  compilerOptions: { incremental: false, tsBuildInfoFile: null },
  include: RENDERER_FOLDERS,
};
writeFileSync(join(scratch, 'tsconfig.json'), JSON.stringify(config));

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { status } = spawnSync(process.execPath, [tsc, '-p', scratch], { stdio: 'inherit' });
if (status === 0) console.log('The renderers use only the public API of the core.');
process.exitCode = status ?? 1;
