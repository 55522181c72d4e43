import { PhalanxError, type PhalanxErrorCode } from '../common/errors.js';
import { createTimeSlicer } from '../common/time-slicer.js';
import { LIMITS, type Limit } from './limits.js';

/** How far a load has come. */
export interface LoadProgress {
  readonly stage: 'fetching' | 'parsing' | 'done';
  /** An estimate for the whole load, from 0 to 1. It never falls. */
  readonly fraction: number;
  /** Received so far, side files included. */
  readonly bytes: number;
}

const MAX_WARNINGS = 100;
const MAX_QUOTE_LENGTH = 80;
/** The part of the progress bar that stands for fetching. */
const FETCHING_SHARE = 0.7;
const MIN_REPORTED_STEP = 0.01;

/** Text from a file, short enough for a message, in quotes, and with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text);
}

/** The state that all steps of one load share: the file's name, warnings, limits, progress and time slicing. */
export class LoadJob {
  /** Await this often. It yields to the event loop when due, and throws once the load is aborted. */
  readonly pause: () => Promise<void>;
  private readonly warningSet = new Set<string>();
  private readonly prefix: string;
  private unlistedWarnings = 0;
  private readonly spent = new Map<Limit, number>();
  private reported: LoadProgress = { stage: 'fetching', fraction: 0, bytes: 0 };

  constructor(
    readonly name: string,
    readonly signal?: AbortSignal,
    private readonly onProgress?: (progress: LoadProgress) => void,
    operation = 'loadCharacter',
  ) {
    this.pause = createTimeSlicer(signal);
    this.prefix = `${operation}: ${name}: `;
  }

  get warnings(): string[] {
    const more = this.unlistedWarnings > 0 ? [`${this.unlistedWarnings} more warnings are not listed.`] : [];
    return [...this.warningSet, ...more];
  }

  warn(message: string): void {
    if (this.warningSet.size < MAX_WARNINGS) this.warningSet.add(message);
    else if (!this.warningSet.has(message)) this.unlistedWarnings++;
  }

  error(code: PhalanxErrorCode, problem: string, cause?: unknown): PhalanxError {
    const options = cause === undefined ? undefined : { cause };
    return new PhalanxError(code, this.prefix + problem, options);
  }

  /** An error's message without the operation and the file's name, to go in a warning. */
  problemOf(error: PhalanxError): string {
    return error.message.replace(this.prefix, '');
  }

  /** An error for a file that breaks its format's rules beyond repair. */
  damaged(problem: string, cause?: unknown): PhalanxError {
    return this.error('invalid-file', `${problem}. The file is damaged: export it again.`, cause);
  }

  /** An error for a WebAssembly decoder that did not start. */
  decoderFailed(decoder: string, cause: unknown): PhalanxError {
    const remedy = "A content security policy must allow 'wasm-unsafe-eval'";
    return this.error(
      'load-failed',
      `the ${decoder} decoder did not load (${String(cause)}). ${remedy}.`,
      cause,
    );
  }

  /** Waits for code that is loaded on demand, which can fail after a network fault or a new deployment. */
  async import<T>(format: string, module: Promise<T>): Promise<T> {
    try {
      return await module;
    } catch (cause) {
      throw this.error(
        'load-failed',
        `the code that reads ${format} did not load (${String(cause)}).`,
        cause,
      );
    }
  }

  /** Refuses one amount that is past a limit. */
  check(limit: Limit, amount: number): void {
    if (amount <= LIMITS[limit]) return;
    const [asked, max] = [amount, LIMITS[limit]].map((count) => Math.ceil(count).toLocaleString('en-US'));
    throw this.error(
      'limit-exceeded',
      `it needs ${asked} ${limit}, and the limit is ${max}. Split or reduce it.`,
    );
  }

  /** Adds to the file's running total for a limit. Call it before allocating. */
  spend(limit: Limit, amount: number): void {
    const total = (this.spent.get(limit) ?? 0) + amount;
    this.check(limit, total);
    this.spent.set(limit, total);
  }

  /** Runs `step` over ranges of 0 to `count`, with a pause after each. */
  async inRanges(
    count: number,
    rangeSize: number,
    step: (start: number, end: number) => void,
  ): Promise<void> {
    for (let start = 0; start < count; start += rangeSize) {
      step(start, Math.min(start + rangeSize, count));
      await this.pause();
    }
  }

  /** `done` is the part of this stage that is finished, 0 to 1. */
  report(stage: LoadProgress['stage'], done: number): void {
    const last = this.reported;
    const part = Math.min(done, 1);
    const estimate = stage === 'fetching' ? part * FETCHING_SHARE : 1 - (1 - part) * (1 - FETCHING_SHARE);
    const next = {
      stage,
      fraction: Math.max(estimate, last.fraction),
      bytes: this.spent.get('bytes of file') ?? 0,
    };
    const hasChanged = stage !== last.stage || next.bytes !== last.bytes;
    if (!hasChanged && next.fraction - last.fraction < MIN_REPORTED_STEP) return;
    this.reported = next;
    this.onProgress?.(next);
  }
}
