import { blendingCrowd } from '../blending-crowd.js';
import { walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { THREE_CROWD, threeCrowdFrame } from '../three-peer.js';
import { median, timeInTurns } from '../timing.js';

const COUNT = 10_000;

export default {
  measures: "throughput over three.js's: 64 joints, two clips blended",
  target: { atLeast: 8 },
  async run({ device }) {
    const character = walkingHumanoid();
    const { engine, frame } = await blendingCrowd(device, character, COUNT);
    // Our tables leave out still tracks by themselves, so only three.js gains from clips that have none.
    const times = await timeInTurns({
      phalanx: frame,
      three: threeCrowdFrame(character),
      lean: threeCrowdFrame(walkingHumanoid(true)),
    });
    const { posed, memory } = await engine.readStats();
    engine.destroy();
    if (posed !== COUNT) throw new Error(`Only ${posed} of ${COUNT} characters were posed.`);

    const nsPerJoint = (ms: number[], count: number): number =>
      (median(ms) * 1e6) / count / character.skeleton.jointCount;
    const phalanxNsPerJoint = nsPerJoint(times.phalanx, COUNT);
    const threeNsPerJoint = nsPerJoint(times.three, THREE_CROWD);
    return {
      ratio: threeNsPerJoint / phalanxNsPerJoint,
      figures: {
        phalanxNsPerJoint,
        threeNsPerJoint,
        withoutStillTracksRatio: nsPerJoint(times.lean, THREE_CROWD) / phalanxNsPerJoint,
        gpuBytesPerJoint: memory.total / COUNT / character.skeleton.jointCount,
      },
    };
  },
} satisfies Scenario;
