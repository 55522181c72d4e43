// The crowd of the `moving` scenario: a `locomotion` node in a state machine, under a masked one-shot.
import {
  addEvents,
  clip,
  createCharacter,
  locomotion,
  oneShot,
  stateMachine,
  type Character,
  type Crowd,
  type GraphNode,
} from 'phalanx-gpu';
import { createRandom } from './controlled-crowd.js';
import { cycleClip, humanoidSkeleton } from './humanoid.js';

/** Metres per second along x and z, and seconds per stride. */
const GAITS = {
  walk: [0, 1.4, 1.1],
  run: [0, 4, 0.7],
  back: [0, -1, 1.2],
  left: [1, 0, 1],
  right: [-1, 0, 1],
} as const;

export function movingCharacter(): Character {
  const skeleton = humanoidSkeleton();
  const gaits = Object.entries(GAITS).map(([name, [x, z, duration]]) =>
    addEvents(
      cycleClip(skeleton, { name, duration, swing: 0.3, velocity: [x, z] }),
      [0.2, 0.7].map((share) => ({ name: 'footstep', time: share * duration })),
    ),
  );
  const others = ['idle', 'wave', 'cheer'].map((name) =>
    cycleClip(skeleton, { name, duration: 2, swing: name === 'idle' ? 0.02 : 0.5 }),
  );
  return createCharacter({ skeleton, clips: [...gaits, ...others] });
}

export function movingGraph(): GraphNode {
  const move = locomotion({ idle: 'idle', gaits: Object.keys(GAITS), randomStart: true });
  const body = stateMachine({
    states: { move, cheer: clip('cheer', { loop: 'none' }) },
    transitions: [
      { from: 'move', to: 'cheer', fade: 0.2 },
      { from: 'cheer', to: 'move', fade: 0.2, switch: 'atEnd', auto: true },
    ],
  });
  return oneShot('wave', body, clip('wave'), { fadeIn: 0.2, fadeOut: 0.2, mask: { subtrees: ['Chest'] } });
}

/** Seconds between a character's sudden right-angle turns. */
const CORNER_INTERVAL = 8;

/** Stands in for a navigation library. Everyone's speed and heading change in every step, from a stroll to a run. */
export class Wanderers {
  readonly position: Float32Array;
  readonly velocity: Float32Array;
  /** A way to face that has nothing to do with the velocity. */
  readonly yaw: Float32Array;
  private readonly seeds: Float32Array;
  private time = 0;

  constructor(crowd: Crowd, ids: Uint32Array) {
    this.position = Float32Array.from(Array.from(ids).flatMap((id) => crowd.position(id)));
    this.velocity = new Float32Array(ids.length * 3);
    this.yaw = new Float32Array(ids.length);
    this.seeds = Float32Array.from(ids, createRandom());
  }

  step(dt: number): void {
    const { position, velocity, yaw, seeds } = this;
    const time = (this.time += dt);
    for (let i = 0; i < seeds.length; i++) {
      const phase = seeds[i] * 1000;
      const speed = 2 + 1.7 * Math.sin(phase + time * 0.7);
      const corners = Math.floor(phase + time / CORNER_INTERVAL);
      const heading = phase * 7 + time * (seeds[i] - 0.5) * 3 + (corners * Math.PI) / 2;
      position[i * 3] += (velocity[i * 3] = speed * Math.sin(heading)) * dt;
      position[i * 3 + 2] += (velocity[i * 3 + 2] = speed * Math.cos(heading)) * dt;
      yaw[i] = phase + time * 0.5;
    }
  }
}
