// Times what a large crowd costs the main thread, against what one blended character costs it in three.js.
import { createEngine, type Crowd, type CrowdOptions, type View } from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { CITY_SIZE, controlGraph, controlledCharacter, populate, startGame } from './controlled-crowd.js';
import { walkingHumanoid } from './humanoid.js';
import type { BenchResult } from './scenario.js';
import { THREE_CROWD, threeCrowdFrame } from './three-peer.js';
import { median, percentile } from './timing.js';

const DT = 1 / 60;
/** Enough for the first waves and cheers to have ended, so that as many start as end. */
const SETTLING_FRAMES = 150;
const WARM_UP_FRAMES = 20;
const ROUNDS = 5;
const FRAMES_PER_ROUND = 24;
/** A software adapter would take over a second to pose everyone. The main thread's work is the same. */
const MOST_POSED = 256;

/** A camera at eye height that drives down the city's middle at 10 m/s. */
export function streetView(frame: number): View {
  const z = -CITY_SIZE / 20 + frame * DT * 10;
  const view = mat4.lookAt([0, 1.7, z], [0, 1.7, z + 1], [0, 1, 0]);
  return { viewProjection: mat4.multiply(mat4.perspective(1, 16 / 9, 0.1, 1000), view) };
}

/** @param start Fills the crowd, and returns the game's work in each frame, which is timed with the update. */
export async function timeMainThread(
  device: GPUDevice,
  options: CrowdOptions,
  start: (crowd: Crowd) => () => unknown,
): Promise<BenchResult> {
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ ...options, maxVisible: MOST_POSED });
  const game = start(crowd);
  engine.update(0, { views: [streetView(0)] });
  for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
    game();
    engine.advance(DT);
  }

  const three = threeCrowdFrame(walkingHumanoid());
  const threeMs: number[] = [];
  const frames: { ms: number; advanceMs: number; bytes: number; ticked: number }[] = [];
  for (let round = -1, frame = 0; round < ROUNDS; round++) {
    for (let i = 0; i < (round < 0 ? WARM_UP_FRAMES : FRAMES_PER_ROUND); i++) {
      const views = [streetView(frame++)];
      const before = performance.now();
      game();
      engine.update(DT, { views });
      const ms = performance.now() - before;
      const { cpuMs, bytesUploaded: bytes, ticked } = await engine.readStats();
      if (round >= 0) frames.push({ ms, advanceMs: cpuMs.advance, bytes, ticked });
    }
    for (let i = 0; i < 4; i++) {
      const before = performance.now();
      await three();
      if (round >= 0) threeMs.push(performance.now() - before);
    }
  }
  const { count } = crowd;
  engine.destroy();

  const all = (key: keyof (typeof frames)[number]): number[] => frames.map((frame) => frame[key]);
  const phalanxNsPerCharacter = (median(all('ms')) * 1e6) / count;
  const threeNsPerCharacter = (median(threeMs) * 1e6) / THREE_CROWD;
  return {
    ratio: threeNsPerCharacter / phalanxNsPerCharacter,
    figures: {
      phalanxNsPerCharacter,
      threeNsPerCharacter,
      medianFrameMs: median(all('ms')),
      medianAdvanceMs: median(all('advanceMs')),
      p99OverMedianRatio: percentile(all('ms'), 0.99) / median(all('ms')),
      uploadedBytesPerFrame: median(all('bytes')),
      tickedPerFrame: median(all('ticked')),
    },
    notes: [
      `The GPU culls all ${count} characters and poses the nearest ${MOST_POSED}; its time is not counted.`,
    ],
  };
}

/** Times the controlled crowd. A root that keeps one speed is the cheaper kind, so one that surges is timed too. */
export async function timeControlledCrowd(
  device: GPUDevice,
  options: Pick<CrowdOptions, 'tickRate'>,
): Promise<BenchResult> {
  const time = (surge: number): Promise<BenchResult> =>
    timeMainThread(
      device,
      { ...options, character: controlledCharacter(surge), graph: controlGraph(), rootMotion: true },
      (crowd) => startGame(crowd, populate(crowd)),
    );
  const { ratio, figures, notes = [] } = await time(0);
  return {
    ratio,
    figures: { ...figures, withUnevenStrideRatio: (await time(0.2)).ratio },
    notes: [...notes, "The clips' roots keep one speed. For roots that do not, see withUnevenStrideRatio."],
  };
}
