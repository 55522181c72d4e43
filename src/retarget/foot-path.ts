// In: one foot's samples before pinning. Out: its pinned path.
//
// The foot's offset from its unpinned path is a weighted least-squares fit to two goals: the offset should be small,
// and it should change between frames so that the foot stays on the source's scaled path. The second goal has a very
// high weight while the source's foot is planted, and almost none once that foot lifts.
import { quatd, vec3d } from '../common/math/index.js';
import { smoothstep } from './smoothstep.js';

/** Plain arrays, since a long clip makes very many, and typed arrays cost far more to garbage-collect. */
export type Point = number[];

export const newPoint = (): Point => [0, 0, 0];

// Distances are in leg lengths, speeds in leg lengths a second.
/** A foot this low is planted up to about `PLANTED_SPEED`; at any height, up to about `STILL_SPEED`. */
const PLANTED_HEIGHT = 0.08;
const PLANTED_SPEED = 0.35;
const STILL_SPEED = 0.15;
/** How much of a still foot's creep is taken for noise and removed. */
const MAX_CREEP = 0.05;
/** Motion that cancels out within this many seconds, and frames, is jitter. */
const JITTER_TIME = 1 / 22;
const JITTER_FRAMES = 5;
/** Seconds over which an offset decays, in the air and when planted. */
const AIRBORNE_HOLD = 0.06;
const PLANTED_HOLD = 300;
const FRAMES_BETWEEN_PAUSES = 256;

/** One foot in one frame, before pinning. In the target's model space, divided by its leg length. */
export interface FootSample {
  /** The target's hip joint, and its ankle and toe. */
  readonly hip: Point;
  readonly points: readonly Point[];
  /** The source's ankle and toe, rotated and scaled. */
  readonly guides: readonly Point[];
  /** How far the source's foot is off the ground. */
  readonly height: number;
  /** The offset that puts the target's foot as far off the ground. */
  readonly rise: Point;
}

/** How one frame's offset should differ from the previous frame's. `hold`, in seconds, sets the weight of that goal. */
interface OffsetConstraint {
  readonly change: Point;
  readonly hold: number;
}

export interface FootPath {
  /** Per frame: where the ankle goes, in leg lengths. */
  readonly ankles: Point[];
  /** Per frame: a model-space rotation to add to the foot's. */
  readonly rotations: number[][];
  /** Per frame: 1 where the source's foot is moving freely, down to 0 where it is planted. */
  readonly freedom: number[];
  /** The same for its toe alone. */
  readonly toeFreedom: number[];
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
    (_, axis) => Float64Array.from(low, (velocity) => velocity[axis]).sort()[low.length >> 1] ?? 0,
  );
  vec3d.addScaled(median, up, -vec3d.dot(median, up), median);
  const stillCount = low.filter((velocity) => vec3d.length(velocity) < STILL_SPEED / 3).length;
  return vec3d.length(median) < STILL_SPEED * 2 || stillCount > low.length / 5 ? [0, 0, 0] : median;
}

function constrain(change: Point, speed: number, limit: number): OffsetConstraint {
  const hold = AIRBORNE_HOLD + PLANTED_HOLD * Math.exp(-4 * (speed / limit) ** 2);
  return { change: vec3d.scale(change, 1 - AIRBORNE_HOLD / hold, change), hold };
}

/**
 * The offsets that best meet `constraints` while staying near `bases`.
 * The first, and a loop's last, equal the first base.
 */
async function solveOffsets(
  times: Float32Array,
  constraints: readonly OffsetConstraint[],
  bases: readonly Point[],
  isLoop: boolean,
  pause: () => Promise<void>,
): Promise<Point[]> {
  // The system is tridiagonal. The forward pass gives each frame's best offset given the earlier frames, and its
  // stiffness. The backward pass substitutes.
  const weights = constraints.map(({ hold }, frame) => hold ** 2 / (times[frame + 1] - times[frame]));
  const offsets = [vec3d.copy(bases[0], newPoint())];
  const stiffness = [Infinity];
  for (const [frame, { change }] of constraints.entries()) {
    if (frame % FRAMES_BETWEEN_PAUSES === 0) await pause();
    const propagated = 1 / (1 / stiffness[frame] + 1 / weights[frame]);
    const own = times[frame + 1] - times[frame];
    const offset = vec3d.add(offsets[frame], change, newPoint());
    offsets.push(vec3d.lerp(offset, bases[frame + 1], own / (propagated + own), offset));
    stiffness.push(propagated + own);
  }
  if (isLoop) vec3d.copy(offsets[0], offsets[constraints.length]);
  const desired = [0, 0, 0];
  for (let frame = constraints.length - 1; frame > 0; frame--) {
    vec3d.subtract(offsets[frame + 1], constraints[frame].change, desired);
    vec3d.lerp(offsets[frame], desired, weights[frame] / (weights[frame] + stiffness[frame]), offsets[frame]);
  }
  return offsets;
}

export async function solveFootPath(
  samples: readonly FootSample[],
  times: Float32Array,
  ground: Point,
  pause: () => Promise<void>,
): Promise<FootPath> {
  const last = samples.length - 1;
  async function perInterval<T>(make: (from: FootSample, to: FootSample, frame: number) => T): Promise<T[]> {
    const made = [];
    for (let frame = 0; frame < last; frame++) {
      if (frame % FRAMES_BETWEEN_PAUSES === 0) await pause();
      made.push(make(samples[frame], samples[frame + 1], frame));
    }
    return made;
  }

  const withGround = newPoint();
  /** The speed over the ground of the source's ankle (`point` 0) or toe (1), from one frame to the next. */
  function slip(frame: number, point: number): number {
    let minSpeed = Infinity;
    for (let from = Math.max(frame + 1 - JITTER_FRAMES, 0); from <= frame; from++) {
      for (let to = frame + 1; to <= Math.min(from + JITTER_FRAMES, last); to++) {
        const seconds = times[to] - times[from];
        if (seconds > JITTER_TIME && to - from > 1) break;
        const [start, end] = [samples[from].guides[point], samples[to].guides[point]];
        vec3d.addScaled(start, ground, seconds, withGround);
        // A foot that is at a standstill counts too: the ground's motion is only a guess.
        minSpeed = Math.min(
          minSpeed,
          vec3d.distance(withGround, end) / seconds,
          vec3d.distance(start, end) / seconds,
        );
      }
    }
    return minSpeed;
  }
  const slips = await perInterval((_from, _to, frame) => [slip(frame, 0), slip(frame, 1)]);
  const [opening, closing] = [samples[0], samples[last]].map(({ hip, points }) =>
    vec3d.subtract(points[0], hip, newPoint()),
  );
  const isLoop = vec3d.distance(opening, closing) < 0.002;
  const instep = ([ankle, toe]: readonly Point[]): Point => vec3d.subtract(toe, ankle, newPoint());

  // A longer foot would magnify the rocking of a planted foot, so its rocking is damped.
  const length = vec3d.length(instep(samples[0].points));
  const damping =
    length > 0 ? Math.max(1 - vec3d.length(instep(samples[0].guides)) / length, 0) / length ** 2 : 0;
  const rocking = await perInterval((from, to, frame) =>
    constrain(
      vec3d.scale(vec3d.cross(instep(to.points), instep(from.points), newPoint()), damping, newPoint()),
      Math.max(...slips[frame]),
      STILL_SPEED,
    ),
  );
  const none = [0, 0, 0];
  const tilts = await solveOffsets(
    times,
    rocking,
    samples.map(() => none),
    isLoop,
    pause,
  );
  const rotations = tilts.map(([x, y, z]) => quatd.normalize([x / 2, y / 2, z / 2, 1], [0, 0, 0, 1]));

  const creep = [0, 0, 0];
  const constraints = await perInterval((from, to, frame) => {
    // The foot pivots about whichever end moves less.
    const [ankle, toe] = slips[frame];
    const pivot = ankle ** 4 / (ankle ** 4 + toe ** 4 + 1e-12);
    const at = (points: readonly Point[], rotation = [0, 0, 0, 1]): Point => {
      const toToe = instep(points);
      return vec3d.addScaled(points[0], vec3d.transformQuat(toToe, rotation, toToe), pivot, toToe);
    };
    const step = vec3d.subtract(at(to.guides), at(from.guides), newPoint());
    const speed = Math.min(ankle, toe);
    if (speed < STILL_SPEED && vec3d.lengthSq(ground) === 0) {
      const held = vec3d.add(creep, step, newPoint());
      vec3d.scale(held, Math.min(MAX_CREEP / vec3d.length(held), 1), held);
      vec3d.subtract(step, vec3d.subtract(held, creep, newPoint()), step);
      vec3d.copy(held, creep);
    } else if (speed > PLANTED_SPEED) creep.fill(0);
    const unpinned = vec3d.subtract(
      at(to.points, rotations[frame + 1]),
      at(from.points, rotations[frame]),
      newPoint(),
    );
    const isLow = Math.max(from.height, to.height) < PLANTED_HEIGHT;
    return constrain(
      vec3d.subtract(step, unpinned, newPoint()),
      speed,
      isLow ? PLANTED_SPEED + vec3d.length(ground) / 3 : STILL_SPEED,
    );
  });
  const freedomOf = (speedOf: (speeds: number[]) => number): number[] =>
    samples.map((_, frame) => {
      // On a treadmill no foot stands still, so none can be seen to rise.
      if (vec3d.lengthSq(ground) > 0) return 1;
      const [before, after] = [frame - 1, frame].map((at) => slips[isLoop ? (at + last) % last : at]);
      const speed = Math.min(before ? speedOf(before) : Infinity, after ? speedOf(after) : Infinity);
      return smoothstep(speed, STILL_SPEED, PLANTED_SPEED);
    });
  const rises = samples.map(({ rise }) => rise);
  const offsets = await solveOffsets(times, constraints, rises, isLoop, pause);
  return {
    ankles: offsets.map((offset, frame) => vec3d.add(samples[frame].points[0], offset, offset)),
    rotations,
    freedom: freedomOf((speeds) => Math.min(...speeds)),
    toeFreedom: freedomOf(([, toe]) => toe),
  };
}
