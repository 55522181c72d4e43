// A space with one crowd, for tests through the public API.
import { createEngine } from 'phalanx-gpu';
import { createAgents } from 'phalanx-gpu/agents';
import { onTestFinished } from 'vitest';
import { stick } from '../crowd/fixtures.js';

export const STEP = 1 / 60;

/**
 * `run` takes steps without posing, and then syncs. With `each`, it syncs and calls that after every `every` steps.
 * `events` collects `[type, id]`.
 */
export async function agentScene(
  gpu,
  { navigation, settings, crowd: crowdOptions, engine: engineOptions } = {},
) {
  const engine = await createEngine({ device: gpu.device, ...engineOptions });
  onTestFinished(() => engine.destroy());
  const crowd = await engine.createCrowd({ character: stick(), ...crowdOptions });
  const agents = await createAgents(engine, { navigation });
  const walkers = agents.add(crowd, settings);
  const events = [];
  for (const type of ['arrived', 'blocked']) walkers.on(type, ({ id }) => events.push([type, id]));
  const run = async (seconds, each, every = each ? 1 : 30) => {
    const steps = Math.round(seconds / STEP);
    for (let step = 1; step <= steps; step++) {
      engine.advance(STEP);
      if (step % every !== 0 && step < steps) continue;
      await engine.sync();
      each?.(step * STEP);
    }
  };
  return { engine, crowd, agents, walkers, events, run };
}
