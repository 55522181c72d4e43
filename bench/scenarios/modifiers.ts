import { lookAt, springBones, twoBoneIk, type Crowd } from 'phalanx-gpu';
import { blendingCrowd } from '../blending-crowd.js';
import { HAIR, walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

const COUNT = 10_000;
const TIMED_FRAMES = 7;

/** By modifier: where its targets lie, from each character's position. All are within reach. */
const TARGETS = {
  LeftHand: [0.35, 1.2, 0.25],
  RightHand: [-0.35, 1.2, 0.25],
  LeftFoot: [0.1, 0.25, 0.1],
  RightFoot: [-0.1, 0.25, -0.1],
  lookAt: [1, 1.8, 3],
};

function giveTargets(crowd: Crowd, ids: Uint32Array): void {
  for (const [name, offset] of Object.entries(TARGETS)) {
    const targets = Array.from(ids, (id, index) =>
      Array.from(crowd.position(id), (part, axis) => part + offset[axis] + 0.05 * Math.sin(index + axis)),
    );
    crowd.modifier(name).setTarget(ids, targets.flat());
  }
}

export default {
  measures: 'GPU time with four two-bone limbs, a look-at and 8 spring joints, over that without',
  target: { atMost: 2 },
  async run({ device }) {
    const character = walkingHumanoid();
    const modifiers = [
      ...['LeftHand', 'RightHand', 'LeftFoot', 'RightFoot'].map((tip) => twoBoneIk({ name: tip, tip })),
      lookAt(),
      springBones({ chains: [{ root: HAIR[0], preset: 'ponytail' }] }),
    ];
    const crowds = {
      plain: await blendingCrowd(device, character, COUNT),
      modified: await blendingCrowd(device, character, COUNT, { modifiers }),
    };
    giveTargets(crowds.modified.crowd, crowds.modified.ids);

    // From the moment that the work is submitted, so that the main thread's share does not flatter the ratio.
    const gpuFrame = (which: keyof typeof crowds) => async (): Promise<number> => {
      const encoder = device.createCommandEncoder();
      crowds[which].engine.update(1 / 60, { encoder });
      await device.queue.onSubmittedWorkDone();
      const start = performance.now();
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
      return performance.now() - start;
    };
    const times = await timeInTurns(
      { plain: gpuFrame('plain'), modified: gpuFrame('modified') },
      { warmUp: 3, rounds: 10, frames: 2 },
    );

    const { engine, frame } = crowds.modified;
    const passes: Record<string, number[]> = {};
    engine.timing = true;
    for (let i = 0; i < TIMED_FRAMES; i++) {
      await frame();
      for (const [pass, ms] of Object.entries((await engine.readStats()).gpuMs))
        (passes[pass] ??= []).push(ms);
    }
    const { posed, memory } = await engine.readStats();
    for (const each of Object.values(crowds)) each.engine.destroy();
    if (posed !== COUNT) throw new Error(`Only ${posed} of ${COUNT} characters were posed.`);

    const [plainMs, modifiedMs] = [median(times.plain), median(times.modified)];
    const passFigures = Object.entries(passes).map(([pass, ms]) => [
      `${pass.replace(/ (.)/g, (_, letter: string) => letter.toUpperCase())}Ms`,
      median(ms),
    ]);
    return {
      ratio: modifiedMs / plainMs,
      figures: {
        plainMs,
        modifiedMs,
        ...Object.fromEntries(passFigures),
        gpuBytesPerJoint: memory.total / COUNT / character.skeleton.jointCount,
      },
      notes:
        passFigures.length > 0
          ? []
          : ["This adapter has no timestamps, so each modifier's own cost is left out."],
    };
  },
} satisfies Scenario;
