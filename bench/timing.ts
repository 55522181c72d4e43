export function percentile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(Math.floor(share * sorted.length), sorted.length - 1)];
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** One frame of some work. It returns the milliseconds that count, or nothing to have all of it timed. */
export type Frame = () => number | void | Promise<number | void>;

export interface Rounds {
  /** Frames of each contender that are thrown away first. Default 5. */
  warmUp?: number;
  /** Default 5. */
  rounds?: number;
  /** Frames of each contender in a round. Default 4. */
  frames?: number;
}

/** Milliseconds per frame for each contender. They take turns, so that a busy spell on the machine falls on all. */
export async function timeInTurns<Name extends string>(
  contenders: Readonly<Record<Name, Frame>>,
  { warmUp = 5, rounds = 5, frames = 4 }: Rounds = {},
): Promise<Record<Name, number[]>> {
  const entries = (Object.entries(contenders) as [Name, Frame][]).map(([name, frame]) => ({
    name,
    frame,
    times: [] as number[],
  }));
  for (let round = -1; round < rounds; round++) {
    for (const { frame, times } of entries) {
      for (let i = 0; i < (round < 0 ? warmUp : frames); i++) {
        const start = performance.now();
        const own = await frame();
        if (round >= 0) times.push(typeof own === 'number' ? own : performance.now() - start);
      }
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, times])) as Record<Name, number[]>;
}
