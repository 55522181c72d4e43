import { NO_MASK, ENTRY_KIND } from '../blend-list/layout.js';
import type { Simulation } from './simulation.js';
import { gateOf, isInside } from './blend-list-builder.js';

/** A clip that shows in a character's pose. */
export interface ActiveClip {
  /** Its name in the library. */
  readonly clip: string;
  /** Seconds into it. */
  readonly time: number;
  /** Clip seconds per second; negative while it runs backward. */
  readonly speed: number;
  /** Its weight on the joints that it counts for most. */
  readonly weight: number;
  readonly isAdditive: boolean;
}

/** Heaviest first. */
export function activeClips(simulation: Simulation, slot: number): ActiveClip[] {
  const walk = simulation.view(slot);
  walk.isDry = true;
  walk.isLive = false;
  simulation.planner.pass();
  const { steps, count } = walk.steps;
  const clips = steps.slice(0, count).flatMap(({ take, kind, gate, layer, ...step }): ActiveClip[] => {
    if (!take?.sources) return [];
    let { weight } = step;
    for (let side = gate; side !== NO_MASK; side = steps[gateOf(side)].gate)
      if (isInside(side)) weight *= steps[gateOf(side)].weight;
    const { duration } = take.sources.clip;
    const isBack = kind === ENTRY_KIND.pingPong && step.time > duration;
    const time = Math.min(Math.max(isBack ? 2 * duration - step.time : step.time, 0), duration);
    return [{ clip: take.name, time, speed: isBack ? -step.rate : step.rate, weight, isAdditive: layer > 0 }];
  });
  return clips.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
}
