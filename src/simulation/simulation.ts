import { cached } from '../common/cached.js';
import type { ListenerFailure } from '../control/events/listeners.js';
import type { Crowd } from '../crowd/crowd.js';
import type { Engine } from '../crowd/engine.js';
import type { SimulationStep } from '../crowd/frame-loop.js';
import type { Commands } from '../gpu/passes/commands.js';
import { encodePasses } from '../gpu/passes/pass.js';
import { SimulatedCrowd } from './simulated-crowd.js';
import { STEP_SECONDS, type SharedSystem } from './system.js';

/** After a long stall, the simulation falls behind rather than making the next frame longer still. */
const MAX_STEPS_PER_UPDATE = 8;
/** In steps. Keeps an update of exactly one step from being put off by rounding. */
const STEP_TOLERANCE = 1e-6;

/**
 * The simulate step of an engine's frame: work on the GPU that moves characters, whether or not they are visible.
 * The engine has none until a feature asks for it, so a page that simulates nothing downloads none of this folder.
 */
export class Simulation implements SimulationStep {
  readonly sharedSystems = new Set<SharedSystem>();
  private readonly crowds = new Map<Crowd, SimulatedCrowd>();
  /** Seconds that have been advanced but not yet simulated. Less than a step. */
  private lag = 0;
  /** The fixed steps of the present update. */
  private stepCount = 0;

  static of(engine: Engine): Simulation {
    return (engine.frameLoop.simulation ??= new Simulation()) as Simulation;
  }

  /** The part of the simulation to which a crowd's systems are added. */
  partOf(crowd: Crowd): SimulatedCrowd {
    return cached(this.crowds, crowd, () => new SimulatedCrowd(crowd));
  }

  beforeAdvance(): void {
    for (const system of this.sharedSystems) system.beforeAdvance?.();
  }

  callListeners(): ListenerFailure | undefined {
    return [...this.sharedSystems].map((system) => system.callListeners()).find(Boolean);
  }

  advance(dt: number): boolean {
    const due = Math.floor((this.lag + dt) / STEP_SECONDS + STEP_TOLERANCE);
    this.lag += dt - due * STEP_SECONDS;
    this.stepCount = Math.min(due, MAX_STEPS_PER_UPDATE);
    for (const each of this.crowds.values()) each.freeIfIdle();
    const hasSharedWork = [...this.sharedSystems].map((system) => system.prepare()).includes(true);
    return hasSharedWork || this.liveCrowds().some(({ count }) => count > 0);
  }

  encode(commands: Commands): void {
    const { stepCount, lag } = this;
    const crowds = this.liveCrowds();
    const systems = crowds.flatMap((each) => each.beginUpdate(lag));
    for (const system of this.sharedSystems) system.encode(commands, stepCount);
    const stepPasses = systems.flatMap(({ step = [] }) => step);
    const updatePasses = systems.flatMap(({ update = [] }) => update);
    for (let step = 0; step < stepCount; step++) encodePasses(commands, stepPasses);
    encodePasses(commands, updatePasses);
    if (stepCount > 0) for (const each of crowds) each.reportSteps(commands);
  }

  async sync(): Promise<void> {
    const fetches = this.liveCrowds().map((each) => each.fetch());
    await Promise.all([...fetches, ...Array.from(this.sharedSystems, (system) => system.sync())]);
    const failure = this.callListeners();
    if (failure) throw failure.error;
  }

  private liveCrowds(): SimulatedCrowd[] {
    for (const crowd of this.crowds.keys()) if (crowd.poser.isDestroyed) this.crowds.delete(crowd);
    return [...this.crowds.values()];
  }
}
