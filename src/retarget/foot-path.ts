// Where a pinned foot goes. Its offset from the unpinned path is the least-squares compromise between two wishes:
// to be small, and to change from frame to frame just as it must to keep the foot on the source's scaled path.
// The second wish is all but absolute while the source's foot is planted, and lapses once it lifts.
import { quatn, vec3n } from 'wgpu-matrix';

/** Plain arrays, since a long clip makes very many, and typed ones cost far more to collect. */
export type Point = number[];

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
    const move = vec3n.subtract(lower[frame].guides[1], lower[frame - 1].guides[1]);
    if (lower[frame].height < PLANTED_HEIGHT)
      low.push(vec3n.divScalar(move, times[frame] - times[frame - 1]));
  }
  const median = [0, 0, 0].map(
    (_, axis) => Float64Array.from(low, (one) => one[axis]).sort()[low.length >> 1] ?? 0,
  );
  vec3n.addScaled(median, up, -vec3n.dot(median, up), median);
  const stillCount = low.filter((one) => vec3n.length(one) < STILL_SPEED / 3).length;
  return vec3n.length(median) < STILL_SPEED * 2 || stillCount > low.length / 5 ? [0, 0, 0] : median;
}

function link(change: Point, speed: number, limit: number): Link {
  const hold = LOOSE + FIRM * Math.exp(-4 * (speed / limit) ** 2);
  return { change: vec3n.scale(change, 1 - LOOSE / hold, change), hold };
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
  const offsets = [vec3n.clone(bases[0])];
  const firmness = [Infinity];
  for (const [frame, { change }] of links.entries()) {
    if (frame % FRAMES_BETWEEN_PAUSES === 0) await pause();
    const carried = 1 / (1 / firmness[frame] + 1 / weights[frame]);
    const own = times[frame + 1] - times[frame];
    const offset = vec3n.add(offsets[frame], change);
    offsets.push(vec3n.lerp(offset, bases[frame + 1], own / (carried + own), offset));
    firmness.push(carried + own);
  }
  if (isLoop) vec3n.copy(offsets[0], offsets[links.length]);
  const wished = [0, 0, 0];
  for (let frame = links.length - 1; frame > 0; frame--) {
    vec3n.subtract(offsets[frame + 1], links[frame].change, wished);
    vec3n.lerp(offsets[frame], wished, weights[frame] / (weights[frame] + firmness[frame]), offsets[frame]);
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
        vec3n.addScaled(start, ground, seconds, carried);
        // A foot that is at a standstill counts too: the ground's motion is only a guess.
        least = Math.min(least, vec3n.distance(carried, end) / seconds, vec3n.distance(start, end) / seconds);
      }
    }
    return least;
  }
  const slips = await perLink((_from, _to, frame) => [slip(frame, 0), slip(frame, 1)]);
  const [opening, closing] = [samples[0], samples[last]].map(({ hip, points }) =>
    vec3n.subtract(points[0], hip),
  );
  const isLoop = vec3n.distance(opening, closing) < 0.002;
  const instep = ([ankle, toe]: readonly Point[]): Point => vec3n.subtract(toe, ankle);

  // A longer foot would magnify the rocking of a planted one, so it rocks less.
  const length = vec3n.length(instep(samples[0].points));
  const damping =
    length > 0 ? Math.max(1 - vec3n.length(instep(samples[0].guides)) / length, 0) / length ** 2 : 0;
  const rocking = await perLink((from, to, frame) =>
    link(
      vec3n.scale(vec3n.cross(instep(to.points), instep(from.points)), damping),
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
  const turns = tilts.map(([x, y, z]) => quatn.normalize([x / 2, y / 2, z / 2, 1]));

  const creep = [0, 0, 0];
  const links = await perLink((from, to, frame) => {
    // The foot turns about whichever end moves less.
    const [ankle, toe] = slips[frame];
    const pivot = ankle ** 4 / (ankle ** 4 + toe ** 4 + 1e-12);
    const at = (points: readonly Point[], turn = quatn.identity()): Point =>
      vec3n.addScaled(points[0], vec3n.transformQuat(instep(points), turn), pivot);
    const step = vec3n.subtract(at(to.guides), at(from.guides));
    const speed = Math.min(ankle, toe);
    if (speed < STILL_SPEED && vec3n.lengthSq(ground) === 0) {
      const held = vec3n.truncate(vec3n.add(creep, step), MAX_CREEP);
      vec3n.subtract(step, vec3n.subtract(held, creep), step);
      vec3n.copy(held, creep);
    } else if (speed > PLANTED_SPEED) creep.fill(0);
    const unpinned = vec3n.subtract(at(to.points, turns[frame + 1]), at(from.points, turns[frame]));
    const isLow = Math.max(from.height, to.height) < PLANTED_HEIGHT;
    return link(
      vec3n.subtract(step, unpinned),
      speed,
      isLow ? PLANTED_SPEED + vec3n.length(ground) / 3 : STILL_SPEED,
    );
  });
  const rises = samples.map(({ rise }) => rise);
  const offsets = await compromise(times, links, rises, isLoop, pause);
  return {
    ankles: offsets.map((offset, frame) => vec3n.add(samples[frame].points[0], offset, offset)),
    turns,
  };
}
