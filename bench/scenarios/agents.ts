import type { Navigation } from 'phalanx-gpu/agents';
import { DetourPeer, MAX_DETOUR_AGENTS } from '../agents/detour-peer.js';
import { spreadJourneys, townFor } from '../agents/journeys.js';
import { bake, FEW_GOALS, Walkers } from '../agents/walkers.js';
import type { Measurement, Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** A second: enough to be at full speed, and among neighbours that go other ways. */
const WARM_UP_STEPS = 60;

export default {
  measures: 'one step among buildings, until the GPU is done; DetourCrowd on the same mesh and goals',
  target: { atLeast: 3 },
  counts: [10_000],
  async run({ device, count }) {
    const ground = townFor(count);
    const journeys = spreadJourneys(ground, count, FEW_GOALS);
    const navigation = (await bake(ground)) as Navigation;
    const walkers = await Walkers.underWay(device, navigation, journeys, WARM_UP_STEPS);
    const phalanx = await walkers.stepTimer();
    const peerCount = Math.min(count, MAX_DETOUR_AGENTS);
    const [starts, goals] = [journeys.starts, journeys.goals].map((points) =>
      points.subarray(0, peerCount * 3),
    );
    const peer = await DetourPeer.create(navigation, { starts, goals });
    for (let step = 0; step < WARM_UP_STEPS; step++) peer.step();

    const time = async (): Promise<Measurement> => {
      const times = await timeInTurns({ phalanx, detour: () => peer.step() }, { warmUp: 2, frames: 3 });
      const [ms, baselineMs] = [median(times.phalanx), (median(times.detour) * count) / peerCount];
      return { ms, baselineMs, ratio: baselineMs / ms };
    };
    const result = await time();
    const figures = {
      phalanxProgressMetresPerSecond: await walkers.checkProgress(),
      detourProgressMetresPerSecond: peer.checkProgress(),
      townMetres: ground.size,
    };
    peer.useLowQuality();
    const lowQuality = await time();
    peer.destroy();
    walkers.engine.destroy();
    return {
      ...result,
      variants: { "DetourCrowd's avoidance at its lowest quality": lowQuality },
      figures,
      notes: [
        'The target is for SwiftShader. On lavapipe it is 10.',
        "Phalanx's step also turns the characters and steps their gaits. DetourCrowd runs on one thread.",
        ...(peerCount < count ? [`DetourCrowd's time is scaled up from ${peerCount} agents.`] : []),
      ],
    };
  },
} satisfies Scenario;
