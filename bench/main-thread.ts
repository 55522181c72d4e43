// Times what a large crowd costs the main thread.
import { createEngine, type Crowd, type CrowdOptions, type Engine, type View } from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { CITY_SIZE, controlGraph, controlledCharacter, populate, startGame } from './controlled-crowd.js';
import { timePasses } from './gpu-timing.js';
import type { BenchContext, BenchResult, Measurement } from './scenario.js';
import { threePeer, type Peer } from './three-peer.js';
import { median, percentile } from './timing.js';

export const DT = 1 / 60;
/** Enough for the first waves and cheers to have ended, so that as many start as end. */
const SETTLING_FRAMES = 150;
const ROUNDS = 5;
const MAX_FRAMES_PER_ROUND = 24;
/** A round of slow frames ends after this long. */
const MAX_ROUND_MS = 1500;
const PEER_FRAMES_PER_ROUND = 4;
/** A software adapter would take over a second to pose everyone. The main thread's work is the same. */
export const MAX_POSED = 256;

/** The game's own work in a frame, which is timed with the update. */
type Game = () => unknown;

/** A camera at eye height that drives down the city's middle at 10 m/s. */
export function streetView(frame: number): View {
  const z = -CITY_SIZE / 20 + frame * DT * 10;
  const view = mat4.lookAt([0, 1.7, z], [0, 1.7, z + 1], [0, 1, 0]);
  return { viewProjection: mat4.multiply(mat4.perspective(1, 16 / 9, 0.1, 1000), view) };
}

/** Spawns a crowd over the city, in an engine of its own. */
export async function cityCrowd(
  device: GPUDevice,
  count: number,
  options: CrowdOptions,
): Promise<{ engine: Engine; crowd: Crowd; ids: Uint32Array }> {
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ ...options, maxVisible: MAX_POSED });
  return { engine, crowd, ids: populate(crowd, count) };
}

export function settle(engine: Engine, game: Game): void {
  engine.update(0, { views: [streetView(0)] });
  for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
    game();
    engine.advance(DT);
  }
}

/**
 * Times frames in rounds, in turns with the peer's. The first round warms up. Waits for the GPU are not timed.
 *
 * @param prepare Runs before each frame, and is not timed.
 */
export async function timeMainThread(
  engine: Engine,
  game: Game,
  peer?: Peer,
  prepare?: Game,
): Promise<BenchResult & { ms: number }> {
  const frames: { ms: number; advanceMs: number; bytes: number; ticked: number }[] = [];
  const peerMs: number[] = [];
  let frame = 0;
  const submitFrame = (): number => {
    const views = [streetView(frame++)];
    prepare?.();
    const start = performance.now();
    game();
    engine.update(DT, { views });
    return performance.now() - start;
  };
  for (let round = -1; round < ROUNDS; round++) {
    for (let i = 0, roundMs = 0; i < MAX_FRAMES_PER_ROUND && roundMs < MAX_ROUND_MS; i++) {
      const ms = submitFrame();
      roundMs += ms;
      const { cpuMs, bytesUploaded: bytes, ticked } = await engine.readStats();
      if (round >= 0) frames.push({ ms, advanceMs: cpuMs.advance, bytes, ticked });
    }
    for (let i = 0; peer && i < PEER_FRAMES_PER_ROUND; i++) {
      const ms = peer();
      if (round >= 0) peerMs.push(ms);
    }
  }

  const all = (key: keyof (typeof frames)[number]): number[] => frames.map((each) => each[key]);
  const ms = median(all('ms'));
  return {
    ms,
    ...(peer && { baselineMs: median(peerMs), ratio: median(peerMs) / ms }),
    figures: {
      p99FrameMs: percentile(all('ms'), 0.99),
      worstFrameMs: Math.max(...all('ms')),
      advanceMs: median(all('advanceMs')),
      uploadedBytesPerFrame: median(all('bytes')),
      tickedPerFrame: median(all('ticked')),
    },
    gpuMs: await timePasses(engine, submitFrame),
    notes: [`The GPU culls everyone and poses the nearest ${MAX_POSED}. Its time is not in the frame's.`],
  };
}

export const tableRow = ({ ms, baselineMs, ratio }: Measurement): Measurement => ({ ms, baselineMs, ratio });

/** Times the crowd with the full graph. Little input and an even stride are the cheap cases, so the others are timed too. */
export async function timeControlledCrowd(
  { device, count }: BenchContext,
  options: Pick<CrowdOptions, 'tickRate'>,
): Promise<BenchResult> {
  const peer = threePeer(count);
  const time = async (surge: number, paces: readonly ('steerFew' | 'steerAll')[]): Promise<BenchResult[]> => {
    const { engine, crowd, ids } = await cityCrowd(device, count, {
      ...options,
      character: controlledCharacter(surge),
      graph: controlGraph(),
      rootMotion: true,
    });
    const game = startGame(crowd, ids);
    settle(engine, game.steerFew);
    const results = [];
    for (const pace of paces) results.push(await timeMainThread(engine, game[pace], peer));
    engine.destroy();
    return results;
  };
  const [few, all] = await time(0, ['steerFew', 'steerAll']);
  const [uneven] = await time(0.2, ['steerFew']);
  return {
    ...few,
    variants: { 'all given input': tableRow(all), '1% given input, uneven stride': tableRow(uneven) },
    notes: [
      ...(few.notes ?? []),
      'three.js does other work: it blends two clips and computes every joint, with no graph, input or events.',
    ],
  };
}
