// Throws ragdolls onto a slope and onto stairs, and finds the worst that any of them does.
import type { Crowd } from 'phalanx-gpu';
import type { Vector3 } from 'three';
import { depthIn, limitExcessOf, readBodies, stretchOf } from './fall-measures.js';

const STEP = 1 / 60;
/** 20 degrees. */
const SLOPE = 0.36;
const [RISE, TREAD] = [0.17, 0.3];
/** Both rise in this direction, which is along no axis. */
const [UPHILL_X, UPHILL_Z] = [Math.cos(0.5), Math.sin(0.5)];
/** The slope lies this far to one side of the origin, and the stairs to the other. */
const ASIDE = 60;

/** One ground for both, so that its shader compiles once. */
export const SLOPE_AND_STAIRS = {
  wgsl: `fn groundHeight(xz: vec2f) -> f32 {
    let uphill = dot(xz, vec2f(${UPHILL_X}, ${UPHILL_Z}));
    let isStairs = dot(xz, vec2f(${-UPHILL_Z}, ${UPHILL_X})) > 0;
    return select(uphill * ${SLOPE}, floor(uphill / ${TREAD}) * ${RISE}, isStairs);
  }`,
};

/** A point of the ground. */
export function groundPoint(isStairs: boolean, uphill: number): [number, number, number] {
  const aside = isStairs ? ASIDE : -ASIDE;
  const height = isStairs ? Math.floor(uphill / TREAD) * RISE : uphill * SLOPE;
  return [uphill * UPHILL_X - aside * UPHILL_Z, height, uphill * UPHILL_Z + aside * UPHILL_X];
}

/** Exact: the stairs are a union of quadrants, one for each step. */
export function distanceToGround({ x, y, z }: Vector3): number {
  const uphill = x * UPHILL_X + z * UPHILL_Z;
  if (z * UPHILL_X - x * UPHILL_Z < 0) return (y - uphill * SLOPE) / Math.hypot(1, SLOPE);
  let nearest = Infinity;
  const under = Math.floor(uphill / TREAD);
  for (let step = under - 1; step <= under + 3; step++) {
    const [before, above] = [step * TREAD - uphill, y - step * RISE];
    const outside = Math.sqrt(Math.max(before, 0) ** 2 + Math.max(above, 0) ** 2);
    nearest = Math.min(nearest, outside + Math.min(Math.max(before, above), 0));
  }
  return nearest;
}

export interface ThrowOptions {
  readonly count: number;
  readonly random: () => number;
  /** Measures after every so many steps. */
  readonly stride: number;
  /** Metres. The characters are scaled to it. */
  readonly height?: number;
}

export interface Worst {
  /** A share of a bone's length. */
  stretch: number;
  limitDegrees: number;
  depthMetres: number;
  /** From first touching the ground. Infinity for one that never sleeps. */
  secondsToSleep: number;
}

const MAX_SECONDS = 9;
/** A ragdoll that begins outside its limits has this long to get within them. */
const EASING_SECONDS = 0.35;

/** Half of the throws are on each ground, at up to 8 m/s and with a blow to one body that makes them tumble. */
export async function throwRagdolls(crowd: Crowd, options: ThrowOptions): Promise<Worst> {
  const { count, random, stride, height = 1.8 } = options;
  const { engine } = crowd;
  const ragdolls = crowd.ragdoll();
  const { bodies } = ragdolls;
  const within = (size: number): number => (2 * random() - 1) * size;
  const scale =
    height / Math.max(...bodies.map(({ start, end, radius }) => Math.max(start[1], end[1]) + radius));
  const ids = crowd.spawnMany(count, { scale });
  ids.forEach((id, index) => {
    const [x, y, z] = groundPoint(index < count / 2, within(3));
    crowd.setTransform(id, { position: [x, y + 1 + random(), z], yaw: within(Math.PI) });
  });
  engine.update(STEP);
  const standing = await readBodies(crowd, ids);
  for (const id of ids) {
    const joint = bodies[Math.floor(random() * bodies.length)].name;
    const [velocity, impulse] = [5, 60].map((size) => [within(size), within(0.8 * size), within(size)]);
    ragdolls.start(id, { velocity, impulse, joint });
  }

  const worst = { stretch: 0, limitDegrees: 0, depthMetres: 0, secondsToSleep: 0 };
  const landedAt: number[] = [];
  let awake = Array.from(ids, (_, index) => index);
  for (let seconds = stride * STEP; awake.length > 0; seconds += stride * STEP) {
    if (seconds > MAX_SECONDS) return { ...worst, secondsToSleep: Infinity };
    engine.update(stride * STEP);
    await engine.sync();
    const poses = await readBodies(crowd, awake.map((index) => ids[index])); // prettier-ignore
    poses.forEach((drawn, at) => {
      const index = awake[at];
      const depth = depthIn(distanceToGround, drawn);
      if (depth > -0.01) landedAt[index] ??= seconds;
      worst.depthMetres = Math.max(worst.depthMetres, depth);
      worst.stretch = Math.max(worst.stretch, stretchOf(bodies, standing[index], drawn));
      worst.secondsToSleep = Math.max(worst.secondsToSleep, seconds - (landedAt[index] ?? seconds));
      if (seconds > EASING_SECONDS)
        worst.limitDegrees = Math.max(worst.limitDegrees, limitExcessOf(bodies, drawn));
    });
    awake = awake.filter((index) => !ragdolls.isAsleep(ids[index]));
  }
  return worst;
}
