// The controller's weights are straight lines in time, which is enough for events and root motion. The pose of an inertial
// fade must not have their corners, so there a weight also carries the cubic that the GPU adds to the line.
import type { LinearWeight } from './playback.js';

/** The coefficients of t, t² and t³, for t in seconds. The sum is 0 at both ends of the line. */
export type Easing = readonly [number, number, number];

const NO_EASING: Easing = [0, 0, 0];

function toCubic({ weight, slope, easing = NO_EASING }: LinearWeight): number[] {
  return [weight, slope + easing[0], easing[1], easing[2]];
}

/**
 * The easing of a product of two weights. The product may be of degree six. It is replaced by the cubic that has the same
 * value and slope now and after `interval` seconds.
 *
 * @param slope Of the straight line that stands for the product.
 */
export function easingOfProduct(a: LinearWeight, b: LinearWeight, slope: number, interval: number): Easing {
  const product = [0, 0, 0, 0, 0, 0, 0];
  const [left, right] = [toCubic(a), toCubic(b)];
  for (let i = 0; i < 4; i++) for (let k = 0; k < 4; k++) product[i + k] += left[i] * right[k];
  // The remainder of a division by t² (t - interval)².
  for (let degree = 6; degree > 3; degree--) {
    product[degree - 1] += 2 * interval * product[degree];
    product[degree - 2] -= interval ** 2 * product[degree];
  }
  return [product[1] - slope, product[2], product[3]];
}

/** The easing of 1 minus a weight. */
export function negated(easing: Easing | undefined): Easing | undefined {
  return easing && [-easing[0], -easing[1], -easing[2]];
}
