import { lookAt, springBones, twoBoneIk, type Crowd } from 'phalanx-gpu';
import { blendingCrowd } from '../blending-crowd.js';
import { timePasses } from '../gpu-timing.js';
import { HAIR, walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

/** By modifier: where its targets lie, from each character's position. All are within reach. */
const TARGETS = {
  LeftHand: [0.35, 1.2, 0.25],
  RightHand: [-0.35, 1.2, 0.25],
  LeftFoot: [0.1, 0.25, 0.1],
  RightFoot: [-0.1, 0.25, -0.1],
  lookAt: [1, 1.8, 3],
};

function giveTargets(crowd: Crowd, ids: Uint32Array): void {
  const positions = crowd.position(ids, new Float64Array(ids.length * 3));
  for (const [name, offset] of Object.entries(TARGETS)) {
    const jitter = (at: number): number => 0.05 * Math.sin(Math.floor(at / 3) + (at % 3));
    crowd.modifier(name).setTarget(
      ids,
      positions.map((part, at) => part + offset[at % 3] + jitter(at)),
    );
  }
}

export default {
  measures: '`pose` with four two-bone limbs, a look-at and 8 spring joints; `pose` without them',
  target: { atMost: 2 },
  counts: [10_000, 100_000, 1_000_000],
  async run({ device, count }) {
    const character = walkingHumanoid();
    const modifiers = [
      ...['LeftHand', 'RightHand', 'LeftFoot', 'RightFoot'].map((tip) => twoBoneIk({ name: tip, tip })),
      lookAt(),
      springBones({ chains: [{ root: HAIR[0], preset: 'ponytail' }] }),
    ];
    const plain = await blendingCrowd(device, character, count);
    const modified = await blendingCrowd(device, character, count, { modifiers });
    giveTargets(modified.crowd, modified.ids);

    const times = await timeInTurns(
      { plain: plain.batches.time, modified: modified.batches.time },
      { warmUp: 3, rounds: 10, frames: 2 },
    );
    const plainGpuMs = await timePasses(plain.engine, plain.submitFrame);
    const gpuMs = await timePasses(modified.engine, modified.submitFrame);
    const { memory } = await modified.engine.readStats();
    for (const { verify, engine } of [plain, modified]) {
      await verify();
      engine.destroy();
    }

    const [ms, baselineMs] = [median(times.modified), median(times.plain)];
    // On a fast GPU the main thread sets the pace of both crowds, which flatters the ratio of their frames.
    const onGpu =
      gpuMs && plainGpuMs && plainGpuMs.total > 0
        ? { ms: gpuMs.total, baselineMs: plainGpuMs.total, ratio: gpuMs.total / plainGpuMs.total }
        : undefined;
    return {
      ms,
      baselineMs,
      ratio: Math.max(ms / baselineMs, onGpu?.ratio ?? 0),
      variants: onGpu && { 'GPU time alone': onGpu },
      figures: {
        framesPerWait: modified.batches.framesPerWait,
        gpuBytesPerJoint: memory.total / count / character.skeleton.jointCount,
      },
      gpuMs,
      notes: [
        onGpu
          ? 'The ratio is the worse of two: that of the frames, and that of the GPU time alone.'
          : 'This adapter has no timestamps, so the ratio includes the main thread, which flatters it.',
      ],
    };
  },
} satisfies Scenario;
