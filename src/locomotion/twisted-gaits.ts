// Many strafes are a run with the hips turned. The idle and the backward walk turn those hips back, so no blend with them
// goes sideways. This file chooses twisted copies of the other gaits that do.
import { DEGREE } from '../common/angles.js';
import { wrapAngle } from '../root-motion/joint-trace.js';
import type { Gait } from './gait.js';
import { headingOf, RAY_WIDTH, type GaitTable, type Ray } from './gait-table.js';

export interface TwistedGait {
  readonly gait: Gait;
  /** Radians about +Y. */
  readonly twist: number;
}

/** From forward: the directions in which a ray counts as a strafe. */
const STRAFE = { min: 30 * DEGREE, max: 105 * DEGREE };
const SIDEWAYS = 90 * DEGREE;
const OBLIQUELY_BACK = 135 * DEGREE;
/** A forward gait is copied beside a strafe if it has at most this share of the strafe's speed. */
const SLOWER = 0.75;

export function twistedGaits({ rays, forwardRay }: GaitTable): TwistedGait[] {
  const angleOf = (way: Ray | Gait): number => wrapAngle(headingOf(way) - headingOf(forwardRay));
  const rayAt = (angle: number): Ray | undefined =>
    rays.find((ray) => Math.abs(wrapAngle(angleOf(ray) - angle)) <= RAY_WIDTH);
  const toward = (angle: number, gaits: readonly Gait[]): TwistedGait[] =>
    gaits.map((gait) => ({ gait, twist: wrapAngle(angle - angleOf(gait)) }));
  const isTwistedStrafe = (ray: Ray): boolean => {
    const size = Math.abs(angleOf(ray));
    const hipsYaw = wrapAngle(ray.gaits[0].hipsYaw - forwardRay.gaits[0].hipsYaw);
    return size >= STRAFE.min && size <= STRAFE.max && hipsYaw / angleOf(ray) > 0.5;
  };
  const slowerThan = ({ gaits }: Ray): Gait[] =>
    forwardRay.gaits.filter(({ speed }) => speed <= gaits[0].speed * SLOWER);

  const strafes = rays.filter(isTwistedStrafe);
  const copies = strafes.flatMap((ray) => toward(angleOf(ray), slowerThan(ray)));
  for (const side of [1, -1]) {
    const widest = strafes.reduce<Ray | undefined>(
      (best, ray) => (angleOf(ray) * side > (best ? angleOf(best) * side : 0) ? ray : best),
      undefined,
    );
    if (!widest) continue;
    if (!rayAt(side * SIDEWAYS))
      copies.push(...toward(side * SIDEWAYS, [...slowerThan(widest), ...widest.gaits]));
    if (!rayAt(side * OBLIQUELY_BACK))
      copies.push(...toward(side * OBLIQUELY_BACK, rayAt(Math.PI)?.gaits ?? []));
  }
  return copies;
}
