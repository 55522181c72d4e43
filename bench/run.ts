// npm run bench -- [--json] [--node] [SCENARIO ...]
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build, createServer, createServerModuleRunner, preview } from 'vite';
import { launchChrome } from '../tools/chrome.js';
import { CORPUS_FOLDER } from '../tools/corpus.js';
import type { Report } from './suite.js';
import { formatReports } from './table.js';

interface Host {
  run(scenario: string): Promise<Report>;
  close(): Promise<void>;
}

const CONFIG = { configFile: join(import.meta.dirname, '../vite.config.ts'), mode: 'bench' };

async function inChrome(): Promise<Host> {
  await build(CONFIG);
  const server = await preview(CONFIG);
  const browser = await launchChrome([
    '--enable-webgpu-developer-features',
    '--enable-precise-memory-info',
    '--js-flags=--expose-gc',
  ]);
  return {
    // A page each, so that no scenario inherits another's heap or compiled code.
    async run(scenario) {
      const page = await browser.newPage();
      page.on(
        'console',
        (message) => ['error', 'warn', 'log'].includes(message.type()) && console.error(message.text()),
      );
      page.on('pageerror', (error) => console.error(error));
      await page.goto(`${server.resolvedUrls?.local[0]}index.html`, { timeout: 0 });
      const report = await page.evaluate(`runScenario(${JSON.stringify(scenario)})`);
      await page.close();
      return report as Report;
    },
    async close() {
      await browser.close();
      await server.close();
      rmSync(server.config.build.outDir, { recursive: true });
    },
  };
}

/** With Dawn, on the adapter that the system offers. On Linux, VK_ICD_FILENAMES chooses it. */
async function inNode(): Promise<Host> {
  const server = await createServer(CONFIG);
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  const gpu = create([]);
  const runner = createServerModuleRunner(server.environments.ssr, { hmr: false });
  const suite = await runner.import<typeof import('./suite.js')>('/suite.ts');
  const corpusFile = (path: string): string | undefined =>
    [join(CORPUS_FOLDER, path)].find((file) => existsSync(file));
  return { run: (scenario) => suite.runScenario(scenario, gpu, corpusFile), close: () => server.close() };
}

const known = readdirSync(join(import.meta.dirname, 'scenarios')).map((file) => file.replace(/\.ts$/, ''));
const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' }, node: { type: 'boolean' } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) {
  console.error(`bench: no scenario "${unknown}". There are: ${known.join(', ')}.`);
  process.exit(2);
}

const host = await (values.node ? inNode() : inChrome());
const reports: Report[] = [];
for (const scenario of positionals.length > 0 ? positionals : known) {
  console.error(`Running ${scenario}...`);
  try {
    reports.push(await host.run(scenario));
    if (values.json) console.log(JSON.stringify(reports.at(-1)));
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}
if (!values.json && reports.length > 0) console.log(formatReports(reports));
await host.close();
// Dawn keeps Node's event loop alive.
process.exit();
