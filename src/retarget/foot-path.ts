// Where a pinned foot goes. Its offset from the unpinned path is the least-squares compromise between two wishes:
// to be small, and to change from frame to frame just as it must to keep the foot on the source's scaled path.
// The second wish is all but absolute while the source's foot is planted, and lapses once it lifts.
import { quatd, vec3d } from '../common/math/index.js';

/** Plain arrays, since a long clip makes very many, and typed ones cost far more to collect. */
export type Point = number[];

export const newPoint = (): Point => [0, 0, 0];

// Distances are in leg lengths, speeds in leg lengths a second.
/** A foot this low is planted up to about `PLANTED_SPEED`; at any height, up to about `STILL_SPEED`. */
const PLANTED_HEIGHT = 0.08;
const PLANTED_SPEED = 0.35;
const STILL_SPEED = 0.15;
/** How much of a still foot's creep is taken for noise and removed. */
const MAX_CREEP = 0.05;
/** Motion that comes to nothing within this many seconds, and frames, is jitter. */
const JITTER_TIME = 1 / 22;
const JITTER_FRAMES = 5;
/** Seconds for which an offset lingers, in the air and when planted. */
const LOOSE = 0.06;
const FIRM = 300;
const FRAMES_BETWEEN_PAUSES = 256;

/** One foot in one frame, before pinning. In the target's model space, divided by its leg length. */
export interface FootSample {
  /** The target's hip joint, and its ankle and toe. */
  readonly hip: Point;
  readonly points: readonly Point[];
  /** The source's ankle and toe, turned and scaled. */
  readonly guides: readonly Point[];
  /** How far the source's foot is off the ground. */
  readonly height: number;
  /** The offset that puts the target's foot as far off the ground. */
  readonly rise: Point;
}

/** How one frame's offset should differ from the one before, and for how many seconds that wish holds. */
interface Link {
  readonly change: Point;
  readonly hold: number;
}

export interface FootPath {
  /** Per frame: where the ankle goes, in leg lengths, and a model-space rotation to add to the foot's. */
  readonly ankles: Point[];
  readonly turns: number[][];
}

/** Zero, unless the clip walks on the spot: then the velocity at which the ground goes by. */
export function groundVelocity(feet: readonly FootSample[][], times: Float32Array, up: Float64Array): Point {
  const low: Point[] = [];
  for (let frame = 1; frame < times.length; frame += Math.ceil(times.length / 1000)) {
    const lower = feet[feet[0][frame].height < feet[1][frame].height ? 0 : 1];
    const move = vec3d.subtract(lower[frame].guides[1], lower[frame - 1].guides[1], newPoint());
    if (lower[frame].height < PLANTED_HEIGHT)
      low.push(vec3d.divScalar(move, times[frame] - times[frame - 1], newPoint()));
  }
  const median = [0, 0, 0].map(
    (_, axis) => Float64Array.from(low, (one) => one[axis]).sort()[low.length >> 1] ?? 0,
  );
  vec3d.addScaled(median, up, -vec3d.dot(median, up), median);
  const stillCount = low.filter((one) => vec3d.length(one) < STILL_SPEED / 3).length;
  return vec3d.length(median) < STILL_SPEED * 2 || stillCount > low.length / 5 ? [0, 0, 0] : median;
}

function link(change: Point, speed: number, limit: number): Link {
  const hold = LOOSE + FIRM * Math.exp(-4 * (speed / limit) ** 2);
  return { change: vec3d.scale(change, 1 - LOOSE / hold, change), hold };
}

/** The offsets that best honour `links` while staying near `bases`. The first is its base; so is a loop's last. */
async function compromise(
  times: Float32Array,
  links: readonly Link[],
  bases: readonly Point[],
  isLoop: boolean,
  pause: () => Promise<void>,
): Promise<Point[]> {
  // The system is tridiagonal. Going forwards, each frame learns where it and all before it would have it, and how firmly.
  const weights = links.map(({ hold }, frame) => hold ** 2 / (times[frame + 1] - times[frame]));
  const offsets = [vec3d.copy(bases[0], newPoint())];
  const firmness = [Infinity];
  for (const [frame, { change }] of links.entries()) {
    if (frame % FRAMES_BETWEEN_PAUSES === 0) await pause();
    const carried = 1 / (1 / firmness[frame] + 1 / weights[frame]);
    const own = times[frame + 1] - times[frame];
    const offset = vec3d.add(offsets[frame], change, newPoint());
    offsets.push(vec3d.lerp(offset, bases[frame + 1], own / (carried + own), offset));
    firmness.push(carried + own);
  }
  if (isLoop) vec3d.copy(offsets[0], offsets[links.length]);
  const wished = [0, 0, 0];
  for (let frame = links.length - 1; frame > 0; frame--) {
    vec3d.subtract(offsets[frame + 1], links[frame].change, wished);
    vec3d.lerp(offsets[frame], wished, weights[frame] / (weights[frame] + firmness[frame]), offsets[frame]);
  }
  return offsets;
}

export async function planFootPath(
  samples: readonly FootSample[],
  times: Float32Array,
  ground: Point,
  pause: () => Promise<void>,
): Promise<FootPath> {
  const last = samples.length - 1;
  async function perLink<T>(make: (from: FootSample, to: FootSample, frame: number) => T): Promise<T[]> {
    const made = [];
    for (let frame = 0; frame < last; frame++) {
      if (frame % FRAMES_BETWEEN_PAUSES === 0) await pause();
      made.push(make(samples[frame], samples[frame + 1], frame));
    }
    return made;
  }

  const carried = [0, 0, 0];
  /** The speed over the ground of the source's ankle (`point` 0) or toe (1), from one frame to the next. */
  function slip(frame: number, point: number): number {
    let least = Infinity;
    for (let from = Math.max(frame + 1 - JITTER_FRAMES, 0); from <= frame; from++) {
      for (let to = frame + 1; to <= Math.min(from + JITTER_FRAMES, last); to++) {
        const seconds = times[to] - times[from];
        if (seconds > JITTER_TIME && to - from > 1) break;
        const [start, end] = [samples[from].guides[point], samples[to].guides[point]];
        vec3d.addScaled(start, ground, seconds, carried);
        // A foot that is at a standstill counts too: the ground's motion is only a guess.
        least = Math.min(least, vec3d.distance(carried, end) / seconds, vec3d.distance(start, end) / seconds);
      }
    }
    return least;
  }
  const slips = await perLink((_from, _to, frame) => [slip(frame, 0), slip(frame, 1)]);
  const [opening, closing] = [samples[0], samples[last]].map(({ hip, points }) =>
    vec3d.subtract(points[0], hip, newPoint()),
  );
  const isLoop = vec3d.distance(opening, closing) < 0.002;
  const instep = ([ankle, toe]: readonly Point[]): Point => vec3d.subtract(toe, ankle, newPoint());

  // A longer foot would magnify the rocking of a planted one, so it rocks less.
  const length = vec3d.length(instep(samples[0].points));
  const damping =
    length > 0 ? Math.max(1 - vec3d.length(instep(samples[0].guides)) / length, 0) / length ** 2 : 0;
  const rocking = await perLink((from, to, frame) =>
    link(
      vec3d.scale(vec3d.cross(instep(to.points), instep(from.points), newPoint()), damping, newPoint()),
      Math.max(...slips[frame]),
      STILL_SPEED,
    ),
  );
  const none = [0, 0, 0];
  const tilts = await compromise(
    times,
    rocking,
    samples.map(() => none),
    isLoop,
    pause,
  );
  const turns = tilts.map(([x, y, z]) => quatd.normalize([x / 2, y / 2, z / 2, 1], [0, 0, 0, 1]));

  const creep = [0, 0, 0];
  const links = await perLink((from, to, frame) => {
    // The foot turns about whichever end moves less.
    const [ankle, toe] = slips[frame];
    const pivot = ankle ** 4 / (ankle ** 4 + toe ** 4 + 1e-12);
    const at = (points: readonly Point[], turn = [0, 0, 0, 1]): Point =>
      vec3d.addScaled(points[0], vec3d.transformQuat(instep(points), turn, newPoint()), pivot, newPoint());
    const step = vec3d.subtract(at(to.guides), at(from.guides), newPoint());
    const speed = Math.min(ankle, toe);
    if (speed < STILL_SPEED && vec3d.lengthSq(ground) === 0) {
      const held = vec3d.add(creep, step, newPoint());
      vec3d.scale(held, Math.min(MAX_CREEP / vec3d.length(held), 1), held);
      vec3d.subtract(step, vec3d.subtract(held, creep, newPoint()), step);
      vec3d.copy(held, creep);
    } else if (speed > PLANTED_SPEED) creep.fill(0);
    const unpinned = vec3d.subtract(
      at(to.points, turns[frame + 1]),
      at(from.points, turns[frame]),
      newPoint(),
    );
    const isLow = Math.max(from.height, to.height) < PLANTED_HEIGHT;
    return link(
      vec3d.subtract(step, unpinned, newPoint()),
      speed,
      isLow ? PLANTED_SPEED + vec3d.length(ground) / 3 : STILL_SPEED,
    );
  });
  const rises = samples.map(({ rise }) => rise);
  const offsets = await compromise(times, links, rises, isLoop, pause);
  return {
    ankles: offsets.map((offset, frame) => vec3d.add(samples[frame].points[0], offset, offset)),
    turns,
  };
}
