import type { Engine } from 'phalanx-gpu';
import { PACKED_STREET, spreadJourneys, townFor } from '../agents/journeys.js';
import { bake, FEW_GOALS, Walkers } from '../agents/walkers.js';
import { Arrivals } from '../arrivals.js';
import { countFootsteps } from '../controlled-crowd.js';
import { DT, streetView, tableRow } from '../main-thread.js';
import type { Measurement, Scenario } from '../scenario.js';
import { threePeer } from '../three-peer.js';
import { median } from '../timing.js';

/** A game's frames run optimised code. A small crowd gets the JavaScript engine there in seconds. */
const SMALL_COUNT = 200;
const SMALL_FRAMES = 200;
const ROUNDS = 4;
const FRAMES_PER_ROUND = 8;
/** More frames than reports may be on their way. */
const FRAMES_IN_FLIGHT = 6;

const views = [streetView(0)];

/** The engine's most GPU bytes, while the GPU is several frames behind and every readback buffer is in use. */
async function peakBytes(engine: Engine): Promise<number> {
  await engine.readStats();
  for (let frame = 0; frame < FRAMES_IN_FLIGHT; frame++) engine.update(DT, { views });
  const { total } = engine.stats.memory;
  await engine.sync();
  return total;
}

/** The game's own work in a frame: none, reading every position, and reading footsteps. A crowd never stops firing those. */
function gamesOf({ crowd, ids }: Walkers): (() => unknown)[] {
  const positions = new Float32Array(ids.length * 3);
  return [() => undefined, () => crowd.position(ids, positions), () => countFootsteps(crowd)];
}

export default {
  measures:
    'main thread: agents among buildings, with the work when reports arrive; three.js blending two clips',
  target: { atLeast: 3000 },
  counts: [100_000],
  async run({ device, count }) {
    const arrivals = new Arrivals(device);
    const ground = townFor(count, PACKED_STREET);
    const navigation = await bake(ground);
    const small = await Walkers.underWay(device, navigation, spreadJourneys(ground, SMALL_COUNT, 1), 0);
    for (const game of gamesOf(small))
      for (let frame = 0; frame < SMALL_FRAMES; frame++)
        await arrivals.time(() => (game(), small.engine.update(DT, { views })));
    small.engine.destroy();

    const walkers = await Walkers.spawn(device, spreadJourneys(ground, count, FEW_GOALS));
    const { engine } = walkers;
    const bytesWithout = await peakBytes(engine);
    await walkers.join(navigation);
    const handover = await arrivals.time(() => (walkers.send(), engine.update(0, { views })));
    await walkers.walk(FRAMES_PER_ROUND);
    const bytesPerAgent = ((await peakBytes(engine)) - bytesWithout) / count;

    const peer = threePeer(count);
    const time = async (
      game: () => unknown,
      rounds: number,
    ): Promise<Measurement & { arrivalMs: number; fastestMs: number }> => {
      const frames = [];
      const peerMs = [];
      for (let round = 0; round < rounds; round++) {
        for (let i = 0; i < FRAMES_PER_ROUND; i++)
          frames.push(await arrivals.time(() => (game(), engine.update(DT, { views }))));
        for (let i = 0; i < FRAMES_PER_ROUND; i++) peerMs.push(peer());
      }
      const totals = frames.map(({ frameMs, arrivalMs }) => frameMs + arrivalMs);
      const ms = median(totals);
      const arrivalMs = median(frames.map((frame) => frame.arrivalMs));
      return {
        ms,
        baselineMs: median(peerMs),
        ratio: median(peerMs) / ms,
        arrivalMs,
        fastestMs: Math.min(...totals),
      };
    };
    const [idle, readPositions, readFootsteps] = gamesOf(walkers);
    const { arrivalMs, fastestMs, ...result } = await time(idle, ROUNDS);
    const reading = await time(readPositions, 1);
    const listening = await time(readFootsteps, 2);
    await walkers.checkProgress();
    engine.destroy();
    return {
      ...result,
      variants: {
        'the game reads every position': tableRow(reading),
        'the game reads footsteps': tableRow(listening),
      },
      figures: { arrivalMs, fastestMs, gpuBytesPerAgent: bytesPerAgent, handoverMs: handover.frameMs },
      notes: [
        'The target for gpuBytesPerAgent is at most 256. It counts the level, the routes and every readback buffer.',
        'handoverMs is one moveTo that makes all of them agents, and the update after it.',
        'three.js does other work: it blends two clips and computes every joint, with no navigation.',
      ],
    };
  },
} satisfies Scenario;
