// Runs the one job in its argument on Dawn, and writes the results as they come. See job.ts.
import { existsSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { create, globals } from 'webgpu';
import { nameAdapter, requestAdapter } from '../adapter.js';
import { runChecks } from '../hardware/check.js';
import { runScenario } from '../suite.js';
import { END_LINE, RESULT_FD, type Job } from './job.js';

// Dawn rounds timestamps to about 0.1 ms unless told otherwise, which is longer than a pass on a fast GPU.
const gpu = create(['disable-dawn-features=timestamp_quantization']);
// Dawn shuts down when this object is collected.
Object.assign(globalThis, globals, { gpu });

function send(result: unknown): void {
  writeSync(RESULT_FD, `${JSON.stringify(result)}\n`);
}

async function run(job: Job): Promise<void> {
  if (job.kind === 'checks') return runChecks(job.name, gpu, send);
  if (job.kind === 'adapter') {
    const adapter = await requestAdapter(gpu);
    const { subgroupMinSize, subgroupMaxSize } = adapter.info;
    return send({
      ...nameAdapter(adapter),
      subgroupMinSize,
      subgroupMaxSize,
      features: [...adapter.features].sort(),
    });
  }
  const { name, corpusFolder } = job;
  const corpusFile = (path: string): string | undefined =>
    corpusFolder && existsSync(join(corpusFolder, path)) ? join(corpusFolder, path) : undefined;
  send(await runScenario(name, gpu, corpusFile, job));
}

// Dawn keeps Node's event loop alive, so the exit is explicit.
run(JSON.parse(process.argv[2])).then(
  () => {
    writeSync(RESULT_FD, `${END_LINE}\n`);
    process.exit();
  },
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
