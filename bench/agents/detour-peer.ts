// The peer of `agents`: DetourCrowd, compiled to WebAssembly, on one thread.
import type { Navigation } from 'phalanx-gpu/agents';
import { Crowd, init, type NavMesh, type Vector3 } from 'recast-navigation';
import { DT } from '../main-thread.js';
import { toDetourMesh } from './detour-mesh.js';
import { ACCELERATION, checkProgress, RADIUS, SPEED, type Journeys } from './journeys.js';

/** DetourCrowd's grid has 16-bit indices, and four entries for each agent. */
export const MAX_DETOUR_AGENTS = 16_383;

/** The lowest quality of avoidance in Recast's demo. The default tries about six times as many velocities. */
const LOW_QUALITY = { velBias: 0.5, adaptiveDivs: 5, adaptiveRings: 2, adaptiveDepth: 1 };

/** Agents of Phalanx's size, speed and acceleration. All else is as recast-navigation sets it. */
export class DetourPeer {
  private readonly mesh: NavMesh;
  private readonly crowd: Crowd;
  private steps = 0;

  private constructor(
    private readonly navigation: Navigation,
    private readonly journeys: Journeys,
  ) {
    const { origin, navMesh, agentHeight } = navigation;
    const { starts, goals } = journeys;
    const inLevel = (points: Float64Array, at: number): Vector3 => ({
      x: points[at] - origin[0],
      y: points[at + 1] - origin[1],
      z: points[at + 2] - origin[2],
    });
    this.mesh = toDetourMesh(navMesh);
    this.crowd = new Crowd(this.mesh, { maxAgents: starts.length / 3, maxAgentRadius: RADIUS });
    const options = { radius: RADIUS, height: agentHeight, maxSpeed: SPEED, maxAcceleration: ACCELERATION };
    for (let at = 0; at < starts.length; at += 3)
      if (!this.crowd.addAgent(inLevel(starts, at), options).requestMoveTarget(inLevel(goals, at)))
        throw new Error('DetourCrowd refused a goal.');
  }

  static async create(navigation: Navigation, journeys: Journeys): Promise<DetourPeer> {
    await init();
    return new DetourPeer(navigation, journeys);
  }

  step(): void {
    this.crowd.update(DT);
    this.steps++;
  }

  useLowQuality(): void {
    const { raw } = this.crowd;
    raw.setObstacleAvoidanceParams(0, Object.assign(raw.getObstacleAvoidanceParams(0), LOW_QUALITY));
  }

  /** See `checkProgress`. */
  checkProgress(): number {
    const { origin } = this.navigation;
    const positions = this.crowd.getAgents().flatMap((agent) => {
      const { x, y, z } = agent.position();
      return [x + origin[0], y + origin[1], z + origin[2]];
    });
    return checkProgress('DetourCrowd', this.journeys, positions, this.steps * DT);
  }

  destroy(): void {
    this.crowd.destroy();
    this.mesh.destroy();
  }
}
