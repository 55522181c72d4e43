// A stadium, as a game would build it: rings of tinted spectators who fade from one gesture to another at random, and a wave
// that goes round.
import {
  blend2,
  clip,
  createCharacter,
  createEngine,
  oneShot,
  randomChoice,
  type AnimationLodOptions,
  type Character,
  type Crowd,
  type Engine,
  type GraphNode,
  type View,
} from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { cycleClip, humanoidSkeleton } from './humanoid.js';

/** What the spectators do. In 'loops' each keeps to one gesture, and in 'blends' each mixes two that are out of step. */
export type Behavior = 'match' | 'loops' | 'blends';

export interface Stadium {
  readonly engine: Engine;
  readonly crowd: Crowd;
  readonly advance: () => void;
  /** Advances, and poses for a camera that sees everyone. */
  readonly submitFrame: () => void;
}

const DT = 1 / 60;
const GESTURES = { idle: 4, look: 3, cheer: 2, clap: 1.6 };
/** Metres. */
const PITCH_RADIUS = 60;
const SEAT_WIDTH = 0.5;
const ROW_DEPTH = 0.8;
const ROW_RISE = 0.35;
const WAVE_SECONDS = 1.5;
const LAP_SECONDS = 30;

export function spectator(): Character {
  const skeleton = humanoidSkeleton();
  const clips = Object.entries({ ...GESTURES, wave: WAVE_SECONDS }).map(([name, duration]) =>
    cycleClip(skeleton, { name, duration, swing: 0.6 / duration }),
  );
  return createCharacter({ skeleton, clips });
}

/** Positions, yaws that face the centre, each seat's share of the way round, and the outer radius. */
export function seats(count: number): {
  position: Float32Array;
  yaw: Float32Array;
  turn: Float32Array;
  radius: number;
} {
  const [position, yaw, turn] = [3, 1, 1].map((width) => new Float32Array(count * width));
  let radius = PITCH_RADIUS;
  for (let seat = 0, row = 0; seat < count; row++, radius += ROW_DEPTH) {
    const inRow = Math.floor((2 * Math.PI * radius) / SEAT_WIDTH);
    for (let place = 0; place < inRow && seat < count; place++, seat++) {
      const angle = 2 * Math.PI * (turn[seat] = place / inRow);
      position.set([radius * Math.sin(angle), row * ROW_RISE, radius * Math.cos(angle)], seat * 3);
      yaw[seat] = angle + Math.PI;
    }
  }
  return { position, yaw, turn, radius };
}

/** From an airship, just far enough to see the whole bowl. */
function viewOfAll(radius: number): View {
  const view = mat4.lookAt([0, radius * 1.3, radius * 1.7], [0, 0, radius * 0.2], [0, 1, 0]);
  return { viewProjection: mat4.multiply(mat4.perspective(0.9, 16 / 9, 1, radius * 10), view) };
}

function graphOf(behavior: Behavior): GraphNode {
  const names = Object.keys(GESTURES);
  const anyGesture = (options = {}): GraphNode =>
    randomChoice(names, { randomStart: true, speedSpread: 0.1, ...options });
  if (behavior === 'loops') return anyGesture();
  if (behavior === 'blends') return blend2('mix', anyGesture(), anyGesture());
  const mask = { subtrees: ['Chest'] };
  const gestures = anyGesture({ autoAdvance: true, fade: 0.3 });
  return oneShot('wave', gestures, clip('wave'), { fadeIn: 0.25, fadeOut: 0.25, mask });
}

export async function stadium(
  device: GPUDevice,
  count: number,
  behavior: Behavior,
  animationLod: AnimationLodOptions = {},
): Promise<Stadium> {
  const engine = await createEngine({ device, timing: true });
  const crowd = await engine.createCrowd({ character: spectator(), graph: graphOf(behavior), animationLod });
  await crowd.drawing.prepare();
  const { position, yaw, turn, radius } = seats(count);
  const ids = crowd.spawnMany(count, { position, yaw });
  const scattered = (_: unknown, index: number): number => (index * 0.618034) % 1;
  crowd.setTint(
    ids,
    Float32Array.from({ length: count * 4 }, (_, at) => (at % 4 === 3 ? 1 : scattered(_, at))),
  );
  if (behavior === 'blends') crowd.parameter('mix').set(ids, Float32Array.from({ length: count }, scattered));

  const views = [viewOfAll(radius)];
  const advance = (): void => {
    const [from, to] = [crowd.time / LAP_SECONDS, (crowd.time + DT) / LAP_SECONDS];
    if (behavior === 'match')
      crowd.oneShot('wave').fire(ids.filter((_, seat) => Math.ceil(from - turn[seat]) < to - turn[seat]));
    engine.advance(DT);
  };
  const submitFrame = (): void => {
    advance();
    engine.pose({ views });
  };
  return { engine, crowd, advance, submitFrame };
}
