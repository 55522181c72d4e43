import type { Engine } from 'phalanx-gpu';
import { blendingCrowd, FADE_SECONDS, type BlendingCrowd } from '../blending-crowd.js';
import { timePasses } from '../gpu-timing.js';
import { layeredCrowd, layeredHumanoid, layeredPeer } from '../layered-crowd.js';
import type { Measurement, Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** The crowd of `pose`, in which every `period`th character also fades into a third clip. */
async function withThirdClip(device: GPUDevice, count: number, period: number): Promise<BlendingCrowd> {
  const blending = await blendingCrowd(device, layeredHumanoid(), count);
  const { engine, crowd, ids } = blending;
  const chosen = ids.filter((_, index) => index % period === Math.min(period, count) - 1);
  crowd.play(chosen, 'aim', { fade: FADE_SECONDS / 2 });
  engine.update(FADE_SECONDS / 10);
  if (crowd.activeClips(chosen[0]).length !== 3) throw new Error('No character plays three clips.');
  return blending;
}

async function gpuBytes(engine: Engine): Promise<number> {
  return (await engine.readStats()).memory.total;
}

export default {
  measures: '64 joints from four clips, a mask and an additive layer; three.js doing the same',
  target: { atLeast: 5 },
  counts: [10_000, 100_000],
  async run({ device, count }) {
    const layered = await layeredCrowd(device, count);
    const plain = await blendingCrowd(device, layeredHumanoid(), count);
    const one = await withThirdClip(device, count, count);
    const some = await withThirdClip(device, count, 20);
    const times = await timeInTurns({
      phalanx: layered.batches.time,
      three: layeredPeer(count),
      plain: plain.batches.time,
      one: one.batches.time,
      some: some.batches.time,
    });
    const gpuMs = await timePasses(layered.engine, layered.submitFrame);
    const extraBytes = (await gpuBytes(one.engine)) - (await gpuBytes(plain.engine));
    for (const { engine, verify } of [layered, plain, one, some]) {
      await verify();
      engine.destroy();
    }

    const [ms, threeMs, plainMs] = [times.phalanx, times.three, times.plain].map(median);
    const overPlain = (ms: number): Measurement => ({ ms, baselineMs: plainMs, ratio: ms / plainMs });
    const joints = count * layered.crowd.character.skeleton.jointCount;
    return {
      ms,
      baselineMs: threeMs,
      ratio: threeMs / ms,
      variants: {
        'two clips, and a third for one character; over two for all': overPlain(median(times.one)),
        'two clips, and a third for every 20th; over two for all': overPlain(median(times.some)),
      },
      figures: {
        phalanxNsPerJoint: (ms * 1e6) / joints,
        threeNsPerJoint: (threeMs * 1e6) / joints,
        thirdClipGpuBytesPerCharacter: extraBytes / count,
      },
      gpuMs,
      notes: ['three.js runs on one thread, and its time is scaled up from at most 1,000 characters.'],
    };
  },
} satisfies Scenario;
