import { blendingCrowd } from '../blending-crowd.js';
import { timePasses } from '../gpu-timing.js';
import { walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { threePeer } from '../three-peer.js';
import { median, timeInTurns } from '../timing.js';

export default {
  measures: '64 joints from two clips, until the GPU is done; three.js on clips without still tracks',
  target: { atLeast: 8 },
  counts: [10_000, 100_000, 1_000_000],
  async run({ device, count }) {
    const character = walkingHumanoid();
    const { engine, submitFrame, batches, verify } = await blendingCrowd(device, character, count);
    const times = await timeInTurns({
      phalanx: batches.time,
      lean: threePeer(count),
      full: threePeer(count, false),
    });
    const { cpuMs, memory } = await engine.readStats();
    const gpuMs = await timePasses(engine, submitFrame);
    await verify();
    engine.destroy();

    const [ms, leanMs, fullMs] = [times.phalanx, times.lean, times.full].map(median);
    const joints = count * character.skeleton.jointCount;
    return {
      ms,
      baselineMs: leanMs,
      ratio: leanMs / ms,
      variants: { 'three.js keeps the still tracks': { ms, baselineMs: fullMs, ratio: fullMs / ms } },
      figures: {
        mainThreadMs: cpuMs.advance + cpuMs.pose,
        waitMs: batches.waitMs,
        framesPerWait: batches.framesPerWait,
        phalanxNsPerJoint: (ms * 1e6) / joints,
        threeNsPerJoint: (leanMs * 1e6) / joints,
        gpuBytesPerJoint: memory.total / joints,
      },
      gpuMs,
      notes: ['three.js runs on one thread, and its time is scaled up from at most 1,000 characters.'],
    };
  },
} satisfies Scenario;
