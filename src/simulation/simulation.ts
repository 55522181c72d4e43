import type { Crowd } from '../crowd/crowd.js';
import type { Engine } from '../crowd/engine.js';
import type { SimulationStep } from '../crowd/frame-loop.js';
import type { Commands } from '../gpu/passes/commands.js';
import { encodePasses } from '../gpu/passes/pass.js';
import { SimulatedCrowd, STEP_SECONDS, type SimulationSystem } from './simulated-crowd.js';

/** After a long stall, the simulation falls behind rather than making the next frame longer still. */
const MAX_STEPS_PER_UPDATE = 8;
/** In steps. Keeps an update of exactly one step from being put off by rounding. */
const STEP_TOLERANCE = 1e-6;

/**
 * The simulate step of an engine's frame: fixed steps on the GPU that move characters, whether or not they are visible.
 * The engine has none until a feature asks for it, so a page that simulates nothing downloads none of this folder.
 */
export class Simulation implements SimulationStep {
  private readonly crowds = new Set<SimulatedCrowd>();
  /** Seconds that have been advanced but not yet simulated. Less than a step. */
  private lag = 0;

  static of(engine: Engine): Simulation {
    return (engine.frameLoop.simulation ??= new Simulation()) as Simulation;
  }

  /** Lets a system move characters of a crowd. The result hands characters over to it, and back. */
  async add(crowd: Crowd, system: SimulationSystem): Promise<SimulatedCrowd> {
    const simulated = [...this.crowds].find((each) => each.crowd === crowd) ?? new SimulatedCrowd(crowd);
    this.crowds.add(simulated);
    await simulated.addSystem(system);
    return simulated;
  }

  takeSteps(dt: number): number {
    const due = Math.floor((this.lag + dt) / STEP_SECONDS + STEP_TOLERANCE);
    this.lag += dt - due * STEP_SECONDS;
    for (const each of this.crowds) if (each.crowd.poser.isDestroyed) this.crowds.delete(each);
    return [...this.crowds].some(({ count }) => count > 0) ? Math.min(due, MAX_STEPS_PER_UPDATE) : 0;
  }

  encode(commands: Commands, stepCount: number): void {
    const crowds = [...this.crowds].filter((each) => each.beginSteps(commands, stepCount, this.lag));
    const passes = crowds.flatMap((each) => each.stepPasses());
    for (let step = 0; step < stepCount; step++) encodePasses(commands, passes);
    for (const each of crowds) each.report(commands);
  }
}
