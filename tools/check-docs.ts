// Type-checks every ```ts block of the README and of docs/, each as a module of its own.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const scratch = join(root, '.cache/docs');
const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((file) => `docs/${file}`)].filter((path) =>
  path.endsWith('.md'),
);

rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch, { recursive: true });
let blocks = 0;
for (const page of pages) {
  const text = readFileSync(join(root, page), 'utf8');
  for (const { 1: code, index } of text.matchAll(/^```ts\n(.*?)^```/gms)) {
    // Blank lines in front make the compiler's line numbers those of the page.
    const linesBefore = text.slice(0, index).split('\n').length;
    writeFileSync(
      join(scratch, `${page.replace('/', '-')}-${blocks++}.ts`),
      `${'\n'.repeat(linesBefore)}${code}export {};\n`,
    );
  }
}
const config = {
  extends: '../../tsconfig.json',
  compilerOptions: { incremental: false, tsBuildInfoFile: null },
  include: ['*.ts', '../../src/**/*.d.ts'],
};
writeFileSync(join(scratch, 'tsconfig.json'), JSON.stringify(config));

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const { status } = spawnSync(process.execPath, [tsc, '-p', scratch], { stdio: 'inherit' });
if (status === 0) console.log(`${blocks} code blocks in ${pages.length} pages type-check.`);
process.exitCode = status ?? 1;
