// Phalanx's side of the scenarios with agents: the crowd of `moving`, in an engine of its own.
import { createEngine, type Crowd, type Engine } from 'phalanx-gpu';
import { createAgents, createNavigation, type AgentGroup, type Navigation } from 'phalanx-gpu/agents';
import { gpuDone, inBatches } from '../gpu-timing.js';
import { DT, MAX_POSED } from '../main-thread.js';
import { movingCharacter, movingGraph } from '../moving-crowd.js';
import { ACCELERATION, checkProgress, RADIUS, SPEED, type Ground, type Journeys } from './journeys.js';

/** Goals that a whole crowd shares. */
export const FEW_GOALS = 16;
const MAX_WALK_SECONDS = 8;

export async function bake({ level }: Ground): Promise<Navigation | undefined> {
  const geometry = level && { positions: level.positions, indices: level.indices };
  return geometry && createNavigation(geometry, { agentRadius: RADIUS });
}

export class Walkers {
  readonly ids: Uint32Array;
  /** The crowd's time when they were sent. */
  private sentAt = 0;
  private group: AgentGroup | undefined = undefined;

  private constructor(
    readonly engine: Engine,
    readonly crowd: Crowd,
    private readonly journeys: Journeys,
  ) {
    this.ids = crowd.spawnMany(journeys.starts.length / 3, { position: journeys.starts });
  }

  /** They stand at their starts, and are not agents yet. */
  static async spawn(device: GPUDevice, journeys: Journeys): Promise<Walkers> {
    const engine = await createEngine({ device });
    const options = { character: movingCharacter(), graph: movingGraph(), maxVisible: MAX_POSED };
    return new Walkers(engine, await engine.createCrowd(options), journeys);
  }

  /** Returns agents that have their paths, and have taken some steps. */
  static async underWay(
    device: GPUDevice,
    navigation: Navigation | undefined,
    journeys: Journeys,
    steps: number,
  ): Promise<Walkers> {
    const walkers = await Walkers.spawn(device, journeys);
    await walkers.join(navigation);
    walkers.send();
    await walkers.walk(steps);
    return walkers;
  }

  async join(navigation: Navigation | undefined): Promise<AgentGroup> {
    const agents = await createAgents(this.engine, { navigation });
    return (this.group = agents.add(this.crowd, {
      radius: RADIUS,
      speed: SPEED,
      acceleration: ACCELERATION,
    }));
  }

  /** Call after `join`. */
  send(): void {
    this.group?.moveTo(this.ids, this.journeys.goals);
    this.sentAt = this.crowd.time;
  }

  /** Waits for all paths, and then takes some steps. */
  async walk(steps: number): Promise<void> {
    const { engine } = this;
    engine.advance(0);
    await engine.sync();
    for (let step = 0; step < steps; step++) {
      engine.advance(DT);
      await gpuDone(engine.device);
    }
    await engine.sync();
  }

  /**
   * Returns a function that times a batch of steps, each with the turns, the gaits and the report, but with no pose.
   * A fast GPU takes thousands of steps, so the walk starts again before many can have arrived.
   */
  async stepTimer(): Promise<() => Promise<number>> {
    const { engine, crowd, ids, journeys } = this;
    const warmUpSteps = Math.round((crowd.time - this.sentAt) / DT);
    const batches = await inBatches(
      () => engine.advance(DT),
      () => gpuDone(engine.device),
    );
    return async () => {
      if (crowd.time - this.sentAt > MAX_WALK_SECONDS) {
        crowd.setTransform(ids, { position: journeys.starts });
        this.send();
        await this.walk(warmUpSteps);
      }
      return batches.time();
    };
  }

  /** See `checkProgress`. */
  async checkProgress(): Promise<number> {
    const { crowd, ids, journeys } = this;
    await this.engine.sync();
    return checkProgress('Phalanx', journeys, crowd.position(ids), crowd.time - this.sentAt);
  }
}
