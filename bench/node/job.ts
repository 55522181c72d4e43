// A job is a scenario or a group of checks, run in a process of its own, so that a crash or a hang ends only that job.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import type { RunOptions } from '../suite.js';

export type Job =
  | { readonly kind: 'adapter' }
  | { readonly kind: 'checks'; readonly name: string }
  | ({ readonly kind: 'scenario'; readonly name: string; readonly corpusFolder?: string } & RunOptions);

/** The worker writes each result to this file descriptor as a line of JSON. Drivers print to the first two. */
export const RESULT_FD = 3;
/** The last line of a job that ran to its end. Its exit is not awaited, since a driver can crash or hang in it. */
export const END_LINE = 'end';
const MAX_LOG_CHARACTERS = 4000;

export interface JobOptions<Result> {
  /** The program and the arguments that start the worker. The job is added to them as JSON. */
  readonly command: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  readonly timeLimitSeconds?: number;
  readonly onResult: (result: Result) => void;
}

export interface JobEnd {
  /** Absent when the job ran to its end. */
  readonly failure?: string;
  /** Whether the failure is only that it ran out of time. */
  readonly timedOut?: boolean;
  /** The end of what the worker and the driver printed. */
  readonly log: string;
}

export function runJob<Result>(job: Job, options: JobOptions<Result>): Promise<JobEnd> {
  const { command, env, timeLimitSeconds, onResult } = options;
  const child = spawn(command[0], [...command.slice(1), JSON.stringify(job)], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (text) => (log = (log + text).slice(-MAX_LOG_CHARACTERS)));
  const lines = createInterface(child.stdio[RESULT_FD] as Readable);

  return new Promise((resolve) => {
    const end = (outcome: Omit<JobEnd, 'log'>): void => {
      clearTimeout(timer);
      lines.removeAllListeners('line');
      child.kill('SIGKILL');
      resolve({ ...outcome, log });
    };
    const stop = (): void =>
      end({ failure: `It was stopped at its limit of ${timeLimitSeconds} s.`, timedOut: true });
    const timer = timeLimitSeconds === undefined ? undefined : setTimeout(stop, timeLimitSeconds * 1000);
    lines.on('line', (line) => (line === END_LINE ? end({}) : onResult(JSON.parse(line))));
    child.on('error', (error) => end({ failure: error.message }));
    child.on('close', (code, signal) => end({ failure: `It ended with ${signal ?? `status ${code}`}.` }));
  });
}
