// npm run bench -- [--json] [--node] [--quick] [--count N] [SCENARIO ...]
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build, preview } from 'vite';
import { launchChrome } from '../tools/chrome.js';
import { CORPUS_FOLDER } from '../tools/corpus.js';
import { buildForNode, VITE_CONFIG } from './build.js';
import { runJob } from './node/job.js';
import type { Report, RunOptions } from './suite.js';
import { formatReports } from './table.js';

interface Host {
  run(scenario: string, options: RunOptions): Promise<Report>;
  close(): Promise<void>;
}

async function inChrome(): Promise<Host> {
  await build(VITE_CONFIG);
  const server = await preview(VITE_CONFIG);
  const browser = await launchChrome([
    '--enable-webgpu-developer-features',
    '--enable-precise-memory-info',
    '--js-flags=--expose-gc',
  ]);
  return {
    // A page each, so that no scenario inherits another's heap or compiled code.
    async run(scenario, options) {
      const page = await browser.newPage();
      page.on(
        'console',
        (message) => ['error', 'warn', 'log'].includes(message.type()) && console.error(message.text()),
      );
      page.on('pageerror', (error) => console.error(error));
      await page.goto(`${server.resolvedUrls?.local[0]}index.html`, { timeout: 0 });
      const report = await page.evaluate(`runScenario(...${JSON.stringify([scenario, options])})`);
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
  const outDir = join(import.meta.dirname, `../.cache/bench/${process.pid}`);
  await buildForNode(outDir);
  return {
    async run(name, options) {
      const reports: Report[] = [];
      const { failure, log } = await runJob<Report>(
        { kind: 'scenario', name, corpusFolder: CORPUS_FOLDER, ...options },
        {
          command: [process.execPath, join(outDir, 'worker.js')],
          onResult: (report) => reports.push(report),
        },
      );
      process.stderr.write(log);
      if (failure) throw new Error(`${name} failed. ${failure}`);
      return reports[0];
    },
    close: async () => rmSync(outDir, { recursive: true }),
  };
}

const known = readdirSync(join(import.meta.dirname, 'scenarios')).map((file) => file.replace(/\.ts$/, ''));
const { values, positionals } = parseArgs({
  options: {
    json: { type: 'boolean' },
    node: { type: 'boolean' },
    quick: { type: 'boolean' },
    count: { type: 'string' },
  },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) {
  console.error(`bench: no scenario "${unknown}". There are: ${known.join(', ')}.`);
  process.exit(2);
}
if (values.count !== undefined && !/^[1-9]\d*$/.test(values.count)) {
  console.error(`bench: --count must be a whole number above 0, not "${values.count}".`);
  process.exit(2);
}
const options = { quick: values.quick, count: values.count ? Number(values.count) : undefined };

const host = await (values.node ? inNode() : inChrome());
const reports: Report[] = [];
for (const scenario of positionals.length > 0 ? positionals : known) {
  console.error(`Running ${scenario}...`);
  try {
    reports.push(await host.run(scenario, options));
    if (values.json) console.log(JSON.stringify(reports.at(-1)));
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}
if (!values.json && reports.length > 0) console.log(formatReports(reports));
await host.close();
