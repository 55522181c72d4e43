// The hardware archive's one command: ./run [--quick] [--seconds N] [--only NAME,...] [--count N] [FOLDER]
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { cpus, release, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { AdapterName } from '../adapter.js';
import { runJob, type Job, type JobEnd } from '../node/job.js';
import { SCENARIO_NAMES, type Report } from '../suite.js';
import { formatReports } from '../table.js';
import { CHECK_GROUPS, type CheckResult } from './check.js';
import { candidateEnvironments, chooseEnvironment, type Attempt, type Environment } from './drivers.js';

const ARCHIVE = join(import.meta.dirname, '..');
const WORKER = ['/bin/sh', join(ARCHIVE, 'node.sh'), join(import.meta.dirname, 'worker.js')];
const DEFAULT_SECONDS = 540;
const MAX_ATTEMPT_SECONDS = 30;
/** A job may take this many equal shares of the time that is left, since most take far less than one. */
const MAX_SHARES = 4;
/** A software adapter keeps its buffers in the machine's memory, and a million characters take many gigabytes. */
const MAX_SOFTWARE_COUNT = 100_000;

const { values, positionals } = parseArgs({
  options: {
    quick: { type: 'boolean' },
    seconds: { type: 'string', default: String(DEFAULT_SECONDS) },
    only: { type: 'string' },
    count: { type: 'string' },
  },
  allowPositionals: true,
});
const { quick = false } = values;
const deadline = Number(values.seconds);
const onlyCount = values.count === undefined ? undefined : Number(values.count);
const isCountValid = onlyCount === undefined || (Number.isInteger(onlyCount) && onlyCount > 0);
const [folder = '.'] = positionals;
const known = [...new Set([...CHECK_GROUPS, ...SCENARIO_NAMES])];
const wanted = values.only?.split(',') ?? known;
if (
  !(deadline > 0) ||
  !isCountValid ||
  positionals.length > 1 ||
  !wanted.every((name) => known.includes(name))
) {
  console.error('Usage: run [--quick] [--seconds N] [--only NAME,...] [--count N] [FOLDER]');
  console.error(`The names are: ${known.join(', ')}.`);
  process.exit(2);
}

const results = {
  adapter: undefined as string | undefined,
  software: undefined as boolean | undefined,
  /** False while it runs, and so also if it was killed. */
  finished: false,
  passed: false,
  quick,
  seconds: 0,
  commit: readFileSync(join(ARCHIVE, 'COMMIT'), 'utf8').trim(),
  machine: {
    cpu: cpus()[0]?.model,
    cores: cpus().length,
    memoryBytes: totalmem(),
    kernel: release(),
    node: process.version,
  },
  checks: [] as CheckResult[],
  scenarios: [] as Report[],
  /** Jobs that crashed, threw, ran out of time or were not started. */
  unfinished: [] as ({ job: Job } & JobEnd)[],
  driverAttempts: [] as Attempt[],
};

/** Replaces the file in one step, so that it is whole whenever the run ends. */
function save(): void {
  results.seconds = Math.round(process.uptime());
  const file = join(folder, 'phalanx-hardware.json');
  writeFileSync(`${file}.part`, JSON.stringify(results, null, 2));
  renameSync(`${file}.part`, file);
}

/** The time limit of the first of `jobsLeft` jobs. It leaves some time for each of the others. */
function timeLimit(jobsLeft: number): number {
  return Math.floor(((deadline - process.uptime()) * MAX_SHARES) / (MAX_SHARES + jobsLeft - 1));
}

async function attemptAdapter(env: Environment): Promise<Attempt> {
  let name: AdapterName | undefined;
  const end = await runJob<AdapterName>(
    { kind: 'adapter' },
    {
      command: WORKER,
      env: { ...env, VK_LOADER_DEBUG: 'error,warn' },
      timeLimitSeconds: Math.min(MAX_ATTEMPT_SECONDS, timeLimit(1)),
      onResult: (result) => (name = result),
    },
  );
  const attempt = { env, ...name, ...end };
  results.driverAttempts.push(attempt);
  save();
  return attempt;
}

function record(result: CheckResult | Report): void {
  if ('check' in result) {
    results.checks.push(result);
    const errors = Object.entries(result.errors ?? {}).map(
      ([name, [error]]) => `${name} ${error.toPrecision(2)}`,
    );
    console.log(
      `${result.passed ? 'ok    ' : 'FAILED'} ${result.check}: ${result.failure ?? errors.join(', ')}`,
    );
  } else {
    results.scenarios.push(result);
    console.log(
      `${result.skipped ? 'skip  ' : 'ran   '} ${result.scenario} ${result.skipped ?? result.count ?? ''}`,
    );
  }
  save();
}

/** Runs the checks, then every scenario at its first size, and then the larger sizes while there is time. */
async function runAll(env: Environment): Promise<void> {
  const queue: Job[] = [
    ...CHECK_GROUPS.map((name) => ({ kind: 'checks', name }) as const),
    ...SCENARIO_NAMES.map((name) => ({ kind: 'scenario', name, quick, count: onlyCount }) as const),
  ].filter(({ name }) => wanted.includes(name));
  const onResult = (result: CheckResult | Report): void => {
    record(result);
    if (quick || onlyCount || 'check' in result) return;
    const count = result.counts?.find((each) => each > (result.count ?? 0));
    if (count && !(results.software && count > MAX_SOFTWARE_COUNT))
      queue.push({ kind: 'scenario', name: result.scenario, count });
  };
  for (let job; (job = queue.shift());) {
    const timeLimitSeconds = timeLimit(queue.length + 1);
    const end =
      timeLimitSeconds > 0
        ? await runJob(job, { command: WORKER, env, timeLimitSeconds, onResult })
        : { failure: 'No time was left to start it.', timedOut: true, log: '' };
    if (!end.failure) continue;
    results.unfinished.push({ job, ...end });
    console.log(
      `${end.timedOut ? 'late  ' : 'FAILED'} ${JSON.stringify(job)}: ${end.failure}\n${end.log}`.trimEnd(),
    );
    save();
  }
}

mkdirSync(folder, { recursive: true });
save();
const chosen = await chooseEnvironment(candidateEnvironments(ARCHIVE, process.env), attemptAdapter);
if (chosen) {
  Object.assign(results, { adapter: chosen.adapter, software: chosen.software });
  console.log(`Adapter: ${chosen.adapter}`);
  if (chosen.software)
    console.log(`This is a SOFTWARE adapter: no GPU was found. Larger sizes stop at ${MAX_SOFTWARE_COUNT}.`);
  await runAll(chosen.env);
  // A slow adapter may leave scenarios unfinished, but every check must have run.
  results.passed =
    results.checks.every(({ passed }) => passed) &&
    results.unfinished.every(({ job, timedOut }) => timedOut && job.kind === 'scenario' && !quick);
} else {
  console.log('No Vulkan driver gave a WebGPU adapter. Set VK_DRIVER_FILES to the manifest of yours.');
  console.log(results.driverAttempts[0].log);
}
results.finished = true;
save();
if (results.scenarios.length > 0)
  writeFileSync(join(folder, 'phalanx-hardware.md'), `${formatReports(results.scenarios)}\n`);
console.log(`${results.passed ? 'Passed' : 'FAILED'} in ${results.seconds} s. The results are in ${folder}.`);
// A job that is stuck in a driver must not keep this process alive.
process.exit(results.passed ? 0 : 1);
