// Agents depend on atomics, on integer sums and on half floats. They are judged by the level's own boxes.
import type { Engine } from 'phalanx-gpu';
import type { AgentGroup } from 'phalanx-gpu/agents';
import { clearance, type Level } from '../../../test/agents/levels.js';
import { RADIUS, spreadJourneys, townFor, type Journeys } from '../../agents/journeys.js';
import { bake, Walkers } from '../../agents/walkers.js';
import { DT } from '../../main-thread.js';
import type { Check } from '../check.js';

const STEPS_PER_UPDATE = 6;
const COUNT = 200;

/** The deepest overlap of any two agents, as a share of a diameter. */
function deepestOverlap(positions: number[]): number {
  let nearest = Infinity;
  for (let a = 0; a < positions.length; a += 3)
    for (let b = 0; b < a; b += 3)
      nearest = Math.min(
        nearest,
        Math.hypot(positions[a] - positions[b], positions[a + 2] - positions[b + 2]),
      );
  return Math.max(1 - nearest / (2 * RADIUS), 0);
}

/** Runs until all have arrived or the time is over, and shows `look` the positions after each update. */
async function walk(
  { engine, crowd, ids }: Walkers,
  group: AgentGroup,
  seconds: number,
  look: (positions: number[]) => void,
): Promise<number> {
  let walking = ids.length;
  group.on('arrived', () => walking--);
  for (await engine.sync(); walking > 0 && crowd.time < seconds;) {
    engine.advance(DT * STEPS_PER_UPDATE);
    await engine.sync();
    look(crowd.position(ids) as number[]);
  }
  return walking;
}

/** Two blocks of agents that change places. */
function crossing(): Journeys {
  const starts = Float64Array.from({ length: COUNT * 3 }, (_, at) => {
    const index = Math.floor(at / 3);
    const x = (3 + (Math.floor(index / 2) % 5) * 1.2) * (index % 2 ? 1 : -1);
    return [x, 0, Math.floor(index / 10) * 1.2][at % 3];
  });
  return {
    starts,
    goals: starts.map((value, at) => (at % 3 === 0 ? value - Math.sign(value) * 10.8 : value)),
  };
}

async function cross({ device }: Engine): Promise<{ late: number; overlap: number; ends: number[] }> {
  const walkers = await Walkers.spawn(device, crossing());
  const group = await walkers.join(undefined);
  let [overlap, ends] = [0, [0]];
  walkers.send();
  const late = await walk(walkers, group, 40, (positions) => {
    overlap = Math.max(overlap, deepestOverlap((ends = positions)));
  });
  walkers.engine.destroy();
  return { late, overlap, ends };
}

export default {
  async 'two blocks pass through each other, the same way twice'(engine) {
    const [first, second] = [await cross(engine), await cross(engine)];
    return {
      lateAgents: [first.late, 0],
      overlapInDiameters: [first.overlap, 0.1],
      changedNumbers: [first.ends.filter((value, at) => value !== second.ends[at]).length, 0],
    };
  },

  async 'all find their goals among buildings, and none enters one'({ device }) {
    const ground = townFor(COUNT);
    const level = ground.level as Level;
    const journeys = spreadJourneys(ground, 2 * COUNT, COUNT);
    const [starts, goals] = [journeys.starts, journeys.goals].map((points) => points.subarray(0, COUNT * 3));
    const walkers = await Walkers.spawn(device, { starts, goals });
    const group = await walkers.join(await bake(ground));
    let [depth, missed] = [0, 0];
    walkers.send();
    const late = await walk(walkers, group, 120, (positions) => {
      missed = 0;
      for (let at = 0; at < positions.length; at += 3) {
        const [x, y, z] = positions.slice(at, at + 3);
        depth = Math.max(depth, -clearance(level, x, y, z));
        missed = Math.max(missed, Math.hypot(x - goals[at], y, z - goals[at + 2]));
      }
    });
    walkers.engine.destroy();
    return { lateAgents: [late, 0], depthInWallMetres: [depth, 0], farthestFromGoalMetres: [missed, 1] };
  },
} satisfies Record<string, Check>;
