// In: a ragdoll's bodies. Out: which of them move when one is hit or goes limp. A set of bodies is a bit for each.
import type { RagdollBody } from '../model.js';

/** A body without children that comes within this share of the ragdoll's height of its lowest point is a foot. */
const MAX_FOOT_HEIGHT = 0.1;

export function hasBody(bodies: number, body: number): boolean {
  return ((bodies >>> body) & 1) !== 0;
}

function feetOf(bodies: readonly RagdollBody[]): number {
  const lows = bodies.map(({ start, end, radius }) => Math.min(start[1], end[1]) - radius);
  const top = Math.max(...bodies.map(({ start, end, radius }) => Math.max(start[1], end[1]) + radius));
  const bottom = Math.min(...lows);
  const isFoot = (body: number): boolean =>
    lows[body] - bottom <= MAX_FOOT_HEIGHT * (top - bottom) && !bodies.some(({ parent }) => parent === body);
  return lows.reduce((feet, _, body) => (isFoot(body) ? feet | (1 << body) : feet), 0);
}

/**
 * The trunk is the first body, and any other that stands on two or more feet, such as a horse's chest. It never flinches,
 * since that would move the feet. Each branch off the trunk is a chain: a leg, a tail, or a person's whole upper body.
 */
export class Chains {
  /** By body: itself and all below it. */
  readonly below: readonly number[];
  /** The bodies of all chains. */
  readonly all: number = 0;
  /** By body: the first body of its chain, or -1 in the trunk. */
  private readonly starts: number[] = [];
  /** It takes the hits on the trunk: the start of the heaviest chain, and of one that is no leg if there is any. */
  private readonly upperBody: number;

  constructor(private readonly bodies: readonly RagdollBody[]) {
    const below = bodies.map((_, body) => 1 << body);
    const masses = bodies.map(({ mass }) => mass);
    for (let body = bodies.length - 1; body > 0; body--) {
      below[bodies[body].parent] |= below[body];
      masses[bodies[body].parent] += masses[body];
    }
    this.below = below;

    const feet = feetOf(bodies);
    const footCounts = below.map((each) => bodies.filter((_, body) => hasBody(each & feet, body)).length);
    for (const [body, { parent }] of bodies.entries()) {
      if (body === 0 || footCounts[body] > 1) this.starts.push(-1);
      else this.starts.push(this.starts[parent] < 0 ? body : this.starts[parent]);
      if (this.starts[body] >= 0) this.all |= 1 << body;
    }
    const candidates = this.starts.filter((start, body) => start === body);
    candidates.sort((a, b) => footCounts[a] - footCounts[b] || masses[b] - masses[a]);
    this.upperBody = candidates[0] ?? 0;
  }

  /** The body that takes a hit on `body`, in a character that stays on its feet. */
  struckFor(body: number): number {
    return this.starts[body] < 0 ? this.upperBody : body;
  }

  /** The bodies that flinch with one that is struck. None, in a ragdoll that is all trunk. */
  chainOf(struck: number): number {
    return this.below[this.starts[struck]] ?? 0;
  }

  /** The whole limb of `limp` that a body is a part of, and all below the body. */
  limbAround(body: number, limp: number): number {
    const { parent } = this.bodies[body];
    return parent >= 0 && hasBody(limp, parent) ? this.limbAround(parent, limp) : this.below[body];
  }
}
