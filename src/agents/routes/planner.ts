import { nextTask } from '../../common/time-slicer.js';

/** What a job yields where another job may take a turn. At any other `yield` it may only be paused. */
export const TURN = true;
export type Job = Generator<typeof TURN | void, void, void>;

/** Milliseconds of work in each task between frames, and in each update. */
const TASK_MS = 2;
const UPDATE_MS = 1;

/** Runs jobs in short slices. They take turns, so one agent's order does not wait for those of a whole army. */
export class Planner {
  /** While it is set, only `finish` runs jobs. */
  isPaused = false;
  private readonly jobs: Job[] = [];
  private tasks: Promise<void> | undefined = undefined;
  private failure: { error: unknown } | undefined = undefined;

  get isIdle(): boolean {
    return this.jobs.length === 0;
  }

  add(job: Job): void {
    this.jobs.push(job);
  }

  /** Works for a moment, so that a loop of updates that never yields makes progress, and goes on between frames. */
  start(): void {
    if (!this.isPaused && !this.isIdle) {
      this.work(UPDATE_MS);
      this.tasks ??= this.runTasks();
    }
    this.throwFailure();
  }

  /** @param addJobs Is called first, and whenever all jobs are done, since a job may call for others. */
  async finish(addJobs: () => void): Promise<void> {
    for (addJobs(); !this.isIdle; addJobs()) {
      this.isPaused = false;
      await (this.tasks ??= this.runTasks());
    }
    this.throwFailure();
  }

  clear(): void {
    this.jobs.length = 0;
  }

  private async runTasks(): Promise<void> {
    do {
      await nextTask();
      if (!this.isPaused) this.work(TASK_MS);
    } while (!this.isPaused && !this.isIdle);
    this.tasks = undefined;
  }

  private work(milliseconds: number): void {
    const { jobs } = this;
    const end = performance.now() + milliseconds;
    try {
      while (jobs.length > 0 && performance.now() < end) {
        const { done, value } = jobs[0].next();
        if (done) jobs.shift();
        else if (value === TURN) jobs.push(jobs.shift() as Job);
      }
    } catch (error) {
      this.failure ??= { error };
    }
  }

  /** A task has no caller to throw to. */
  private throwFailure(): void {
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure.error;
  }
}
