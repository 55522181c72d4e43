import { add2, blendSpace1D, clip, oneShot, stateMachine, type GraphNode } from 'phalanx-gpu';
import { controlledCharacter, countFootsteps } from '../controlled-crowd.js';
import { cityCrowd, DT, settle, tableRow, timeMainThread } from '../main-thread.js';
import type { BenchContext, BenchResult, Scenario } from '../scenario.js';
import { threePeer, type Peer } from '../three-peer.js';

interface Variant {
  readonly halfLife?: number;
  /** Whether the game also gives everyone a position and a rotation. */
  readonly moves?: boolean;
  readonly hasLayer?: boolean;
}

/** Standing, walking and running by `speed`, which a condition also reads. */
function speedGraph({ halfLife, hasLayer }: Variant): GraphNode {
  const points = [
    [0, clip('gait4')],
    [1.4, clip('gait7')],
    [4, clip('gait1')],
  ] as const;
  const body = stateMachine({
    states: { move: blendSpace1D('speed', points, { halfLife }), cheer: clip('cheer') },
    transitions: [{ from: 'move', to: 'cheer', when: 'speed > 5', fade: 0.2 }],
  });
  const mask = { subtrees: ['Chest'] };
  return oneShot('wave', hasLayer ? add2(0.5, body, clip('cheer'), { mask }) : body, clip('wave'), { mask });
}

async function timeBlend(
  { device, count }: BenchContext,
  peer: Peer,
  variant: Variant,
): Promise<BenchResult> {
  const options = { character: controlledCharacter(), graph: speedGraph(variant) };
  const { engine, crowd, ids } = await cityCrowd(device, count, options);
  const speed = crowd.parameter('speed');
  const speeds = new Float32Array(count);
  const position = crowd.position(ids, new Float32Array(count * 3));
  const rotation = crowd.rotation(ids, new Float32Array(count * 4));
  let time = 0;
  const navigate = (): void => {
    time += DT;
    for (let i = 0; i < count; i++) speeds[i] = 2 + 1.9 * Math.sin(i + time);
  };
  const game = (): void => {
    countFootsteps(crowd);
    if (variant.moves) crowd.setTransform(ids, { position, rotation });
    speed.set(ids, speeds);
  };
  settle(engine, () => (navigate(), game()));
  const result = await timeMainThread(engine, game, peer, navigate);
  engine.destroy();
  return result;
}

export default {
  measures: 'main thread: all given a new blend parameter, footsteps read; three.js blending two clips',
  target: { atLeast: 250 },
  counts: [100_000],
  async run(context) {
    const peer = threePeer(context.count);
    const result = await timeBlend(context, peer, {});
    return {
      ...result,
      variants: {
        smoothed: tableRow(await timeBlend(context, peer, { halfLife: 0.1 })),
        'and a position and a rotation': tableRow(await timeBlend(context, peer, { moves: true })),
        'under an additive layer': tableRow(await timeBlend(context, peer, { hasLayer: true })),
      },
    };
  },
} satisfies Scenario;
