import type { MotionInput } from 'phalanx-gpu';
import { countFootsteps } from '../controlled-crowd.js';
import { cityCrowd, DT, settle, tableRow, timeMainThread } from '../main-thread.js';
import { movingCharacter, movingGraph, Wanderers } from '../moving-crowd.js';
import type { BenchContext, BenchResult, Scenario } from '../scenario.js';
import { threePeer, type Peer } from '../three-peer.js';

/** What the game tells the crowd in a frame, if anything. */
type Input = (wanderers: Wanderers, frame: number) => MotionInput | undefined;

async function timeMoving({ device, count }: BenchContext, peer: Peer, input: Input): Promise<BenchResult> {
  const options = { character: movingCharacter(), graph: movingGraph() };
  const { engine, crowd, ids } = await cityCrowd(device, count, options);
  const wanderers = new Wanderers(crowd, ids);
  let [frames, footsteps] = [0, 0];
  const navigate = (): void => wanderers.step(DT);
  const game = (): void => {
    footsteps += countFootsteps(crowd);
    const motion = input(wanderers, frames++);
    if (motion) crowd.setMotion(ids, motion);
  };
  settle(engine, () => (navigate(), game()));
  const result = await timeMainThread(engine, game, peer, navigate);
  engine.destroy();
  return { ...result, figures: { ...result.figures, footstepsPerFrame: footsteps / frames } };
}

export default {
  measures: 'main thread: all given a position and a velocity, footsteps read; three.js blending two clips',
  target: { atLeast: 1000 },
  counts: [100_000, 1_000_000],
  async run(context) {
    const peer = threePeer(context.count);
    const time = (input: Input): Promise<BenchResult> => timeMoving(context, peer, input);
    const result = await time(({ position, velocity }) => ({ position, velocity }));
    const strafing = await time(({ position, velocity, yaw }) => ({ position, velocity, yaw }));
    const server = await time(({ position }, frame) => (frame % 6 === 0 ? { position } : undefined));
    return {
      ...result,
      variants: {
        'and a yaw, so that they strafe': tableRow(strafing),
        'only a position, at 10 Hz': tableRow(server),
      },
      notes: [
        ...(result.notes ?? []),
        'The time includes setMotion and the upload, but not the navigation that gives the positions.',
        'three.js does other work: it blends two clips and computes every joint, with no graph, input or events.',
      ],
    };
  },
} satisfies Scenario;
