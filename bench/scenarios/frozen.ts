import { ragdoll, type Modifier } from 'phalanx-gpu';
import { timePasses } from '../gpu-timing.js';
import type { Measurement, Scenario } from '../scenario.js';
import { freeze, gpuTimer, putToSleep, runningCrowd, type RunningCrowd } from '../still-crowd.js';
import { median, timeInTurns, type Frame } from '../timing.js';

/** Shares of a crowd that are still. The rest run, so that the still ones lie scattered among the slots. */
const MOST = 0.9;
const FEW = 0.01;

/** The pool is small, so that most ragdolls are put to sleep at once. A kept record costs the same in any pose. */
const withRagdoll = (): Modifier[] => [ragdoll({ maxAwake: 16 })];

export default {
  measures: 'GPU time to cull, place and pose a frozen character among runners; the same for a runner',
  target: { atMost: 0.25 },
  counts: [20_000, 100_000],
  async run({ device, count }) {
    const crowds = {
      running: await runningCrowd(device, count),
      mostFrozen: await freeze(await runningCrowd(device, count), MOST),
      allFrozen: await freeze(await runningCrowd(device, count), 1),
      mostAsleep: await putToSleep(await runningCrowd(device, count, withRagdoll()), MOST),
      noneAsleep: await runningCrowd(device, count, withRagdoll()),
      fewAsleep: await putToSleep(await runningCrowd(device, count, withRagdoll()), FEW),
    };
    type Name = keyof typeof crowds;
    const named = Object.entries(crowds) as [Name, RunningCrowd][];
    const timers = {} as Record<Name, Frame>;
    for (const [name, crowd] of named) timers[name] = await gpuTimer(crowd);
    const times = await timeInTurns(timers, { warmUp: 3, rounds: 25, frames: 1 });
    const gpuMs = await timePasses(crowds.mostAsleep.engine, crowds.mostAsleep.submitFrame);
    const bytes = {} as Record<Name, number>;
    for (const [name, { engine }] of named) {
      const { posed, memory } = await engine.readStats();
      if (posed !== count) throw new Error(`Only ${posed} of ${count} characters were posed.`);
      bytes[name] = memory.total;
      engine.destroy();
    }

    const baselineMs = median(times.running);
    const compare = (ms: number): Measurement => ({ ms, baselineMs, ratio: ms / baselineMs });
    // Each is scaled to a whole crowd of its kind, after the time of the other kind is taken off.
    const stillMs = (name: Name, share = crowds[name].stillCount / count): number =>
      (median(times[name]) - (1 - share) * baselineMs) / share;
    const runnersMs = (name: Name, share = crowds[name].stillCount / count): number =>
      (median(times[name]) - share * stillMs('mostAsleep')) / (1 - share);
    const extraBytes = (name: Name): number => bytes[name] - bytes.running;
    // The two crowds differ only in how many are asleep, which tells the bytes of a sleeper from those of the crowd.
    const { mostAsleep, fewAsleep } = crowds;
    const bytesPerSleeper =
      (bytes.mostAsleep - bytes.fewAsleep) / (mostAsleep.stillCount - fewAsleep.stillCount);
    return {
      ...compare(stillMs('mostFrozen')),
      variants: {
        'all frozen': compare(stillMs('allFrozen')),
        'sleeping ragdolls': compare(stillMs('mostAsleep')),
        'runners with `ragdoll()`': compare(runnersMs('noneAsleep')),
        'runners with `ragdoll()`, 1% asleep': compare(runnersMs('fewAsleep')),
      },
      figures: {
        runnerGpuBytes: bytes.running / count,
        frozenExtraGpuBytes: extraBytes('allFrozen') / count,
        sleeperExtraGpuBytes: bytesPerSleeper,
        ragdollRunnerExtraGpuBytes: extraBytes('noneAsleep') / count,
        ragdollRunnerAmongSleepersExtraGpuBytes:
          (extraBytes('fewAsleep') - fewAsleep.stillCount * bytesPerSleeper) / count,
      },
      gpuMs,
      notes: [
        'Unless all are frozen, a tenth of the still crowds runs, and the time of as many runners is taken off.',
        ...(gpuMs ? [] : ['This adapter has no timestamps, so the times include the main thread.']),
      ],
    };
  },
} satisfies Scenario;
