// Phalanx's side of the scenarios with agents: the crowd of `moving`, in an engine of its own.
import { createEngine, type Crowd, type Engine } from 'phalanx-gpu';
import { createAgents, createNavigation, type AgentGroup, type Navigation } from 'phalanx-gpu/agents';
import { gpuDone, inBatches, type Batches } from '../gpu-timing.js';
import { DT, MAX_POSED } from '../main-thread.js';
import { movingCharacter, movingGraph } from '../moving-crowd.js';
import { ACCELERATION, checkProgress, RADIUS, SPEED, type Ground, type Journeys } from './journeys.js';

/** Goals that a whole crowd shares. */
export const FEW_GOALS = 16;

export async function bake({ level }: Ground): Promise<Navigation | undefined> {
  const geometry = level && { positions: level.positions, indices: level.indices };
  return geometry && createNavigation(geometry, { agentRadius: RADIUS });
}

export class Walkers {
  readonly ids: Uint32Array;
  /** The crowd's time when they were sent. */
  private sentAt = 0;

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
    walkers.send(await walkers.join(navigation));
    await walkers.walk(steps);
    return walkers;
  }

  async join(navigation: Navigation | undefined): Promise<AgentGroup> {
    const agents = await createAgents(this.engine, { navigation });
    return agents.add(this.crowd, { radius: RADIUS, speed: SPEED, acceleration: ACCELERATION });
  }

  send(group: AgentGroup): void {
    group.moveTo(this.ids, this.journeys.goals);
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

  /** Each frame is one step until the GPU is done, with the turns, the gaits and the report, but with no pose. */
  inBatches(): Promise<Batches> {
    const { engine } = this;
    return inBatches(
      () => engine.advance(DT),
      () => gpuDone(engine.device),
    );
  }

  /** See `checkProgress`. */
  async checkProgress(): Promise<number> {
    const { crowd, ids, journeys } = this;
    await this.engine.sync();
    return checkProgress('Phalanx', journeys, crowd.position(ids), crowd.time - this.sentAt);
  }
}
