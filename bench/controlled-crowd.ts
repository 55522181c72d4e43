// The crowd of the main-thread scenarios: a state machine over a 9-point blend space, a masked one-shot,
// footsteps and root motion.
import {
  addEvents,
  blendSpace2D,
  clip,
  createCharacter,
  oneShot,
  stateMachine,
  type Character,
  type Crowd,
  type GraphNode,
} from 'phalanx-gpu';
import { cycleClip, humanoidSkeleton } from './humanoid.js';

/** Metres. */
export const CITY_SIZE = 600;
/** The share of characters that get new input in each frame. */
const INPUT_SHARE = 0.01;
const WALKING_SPEED = 1.4;

const VELOCITIES = [-1, 0, 1].flatMap((z) =>
  [-1, 0, 1].map((x) => [x * WALKING_SPEED, z * WALKING_SPEED] as const),
);

/** @param surge See `CycleOptions`. */
export function controlledCharacter(surge = 0): Character {
  const skeleton = humanoidSkeleton();
  const gaits = VELOCITIES.map((velocity, index) => {
    const duration = 0.9 + index / 30;
    const steps = [0.2, 0.7].map((share) => ({ name: 'footstep', time: share * duration }));
    return addEvents(
      cycleClip(skeleton, { name: `gait${index}`, duration, swing: 0.3, velocity, surge }),
      steps,
    );
  });
  const others = ['wave', 'cheer'].map((name) => cycleClip(skeleton, { name, duration: 1.5, swing: 0.5 }));
  return createCharacter({ skeleton, clips: [...gaits, ...others] });
}

export function controlGraph(): GraphNode {
  const points = VELOCITIES.map((velocity, index) => [velocity, clip(`gait${index}`)] as const);
  const body = stateMachine({
    states: { move: blendSpace2D(['x', 'z'], points), cheer: clip('cheer', { loop: 'none' }) },
    transitions: [
      { from: 'move', to: 'cheer', fade: 0.2 },
      { from: 'cheer', to: 'move', fade: 0.2, switch: 'atEnd', auto: true },
    ],
  });
  return oneShot('wave', body, clip('wave'), { fadeIn: 0.2, fadeOut: 0.2, mask: { subtrees: ['Chest'] } });
}

export function createRandom(): () => number {
  let state = 1;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Spreads characters over the city, each with its own heading. */
export function populate(crowd: Crowd, count: number): Uint32Array {
  const random = createRandom();
  const ids = Array.from({ length: count }, () => {
    const half = random() * Math.PI;
    const position = [(random() - 0.5) * CITY_SIZE, 0, (random() - 0.5) * CITY_SIZE];
    return crowd.spawn({ position, rotation: [0, Math.sin(half), 0, Math.cos(half)] });
  });
  return Uint32Array.from(ids);
}

export function countFootsteps({ events }: Crowd): number {
  let footsteps = 0;
  for (let i = 0; i < events.count; i++) if (events.name(i) === 'footstep') footsteps++;
  return footsteps;
}

/** The game's part of a frame, in two versions. Both read the footsteps, and return their number. */
export interface Games {
  /** Gives 1% of the characters input. Of those, 90% change their velocity, 8% wave and 2% stop to cheer. */
  readonly steerFew: () => number;
  /** The same waves and cheers, and every character changes its velocity. */
  readonly steerAll: () => number;
}

/** Sets everyone walking. */
export function startGame(crowd: Crowd, ids: Uint32Array): Games {
  const random = createRandom();
  const [x, z, wave] = [crowd.parameter('x'), crowd.parameter('z'), crowd.oneShot('wave')];
  const steer = (id: number): void => {
    x.set(id, (random() * 2 - 1) * WALKING_SPEED);
    z.set(id, (random() * 2 - 1) * WALKING_SPEED);
  };
  ids.forEach(steer);
  crowd.seek(ids, Array.from(ids, random));
  let inputs = 0;
  const steerFew = (): number => {
    const footsteps = countFootsteps(crowd);
    for (let i = 0; i < ids.length * INPUT_SHARE; i++) {
      const id = ids[Math.floor(random() * ids.length)];
      const kind = inputs++ % 50;
      if (kind === 0) crowd.travel(id, 'cheer');
      else if (kind < 5) wave.fire(id);
      else steer(id);
    }
    return footsteps;
  };
  const steerAll = (): number => {
    ids.forEach(steer);
    return steerFew();
  };
  return { steerFew, steerAll };
}
