// In: the fitted bodies. Out: the few pairs that are kept from passing through each other.
import type { Skeleton } from '../../assets/skeleton.js';
import { vec3d } from '../../common/math/index.js';
import { SIDES } from '../../humanoid/profile.js';
import type { RagdollBody, RagdollModel } from '../model.js';
import { distanceBetweenAxes, type Capsule } from './geometry.js';

type Pair = readonly [number, number];

/** Bodies that are not a humanoid's usual ones get pairs until there are this many, and at least `MIN_OTHER_PAIRS`. */
const MAX_PAIRS = 20;
const MIN_OTHER_PAIRS = 4;
/** A share of the sum of two radii, or of the distance at rest if that is less. Flesh gives, and capsules are rough. */
const FIRMNESS = 0.8;

/** @param chest A humanoid's joint of that body. */
export function collidingPairs(
  skeleton: Skeleton,
  bodies: readonly RagdollBody[],
  chest: number | undefined,
): RagdollModel['collidingPairs'] {
  const capsules = bodies.map(({ start, end, radius }) => ({ start: [...start], end: [...end], radius }));
  const usual = chest === undefined ? [] : humanoidPairs(skeleton, bodies, chest);
  const bones = new Set(skeleton.humanoid.values());
  const others = likeliestPairs(bodies, capsules, (pair) =>
    pair.some((body) => !bones.has(bodies[body].joint)),
  );
  const chosen = [...usual, ...others.slice(0, Math.max(MAX_PAIRS - usual.length, MIN_OTHER_PAIRS))];
  return chosen.flatMap(([a, b]) => {
    const atRest = distanceBetweenAxes(capsules[a], capsules[b]);
    return atRest > 0
      ? [[a, b, FIRMNESS * Math.min(bodies[a].radius + bodies[b].radius, atRest)] as const]
      : [];
  });
}

/** An upper arm needs none: the shoulder's limit holds one end, and the forearm's pairs hold the other. */
function humanoidPairs({ humanoid }: Skeleton, bodies: readonly RagdollBody[], chestJoint: number): Pair[] {
  const indexOf = (joint: number | undefined): number => bodies.findIndex((body) => body.joint === joint);
  const body = (bone: string): number => indexOf(humanoid.get(bone));
  const between = (some: number[], others: number[]): Pair[] =>
    some.flatMap((a) => others.map((b): Pair => [Math.min(a, b), Math.max(a, b)]));
  const both = (bone: string): number[] => SIDES.map((side) => body(side + bone));
  const [leftLeg, rightLeg] = SIDES.map((side) => [body(`${side}UpperLeg`), body(`${side}LowerLeg`)]);
  return [
    ...between([body('Hips'), indexOf(chestJoint), body('Head')], [...both('LowerArm'), ...both('Hand')]),
    ...between(leftLeg, rightLeg),
    ...between([indexOf(chestJoint)], both('LowerLeg')),
    ...between([body('LeftFoot')], [body('RightFoot')]),
  ].filter(([a, b]) => a >= 0 && bodies[b].parent !== a);
}

/** The pairs that can touch within their limits, with first those that are thick and can pass far into each other. */
function likeliestPairs(
  bodies: readonly RagdollBody[],
  capsules: readonly Capsule[],
  isWanted: (pair: Pair) => boolean,
): Pair[] {
  return bodies
    .flatMap(({ parent }, b) => bodies.slice(0, b).flatMap((_, a): Pair[] => (a === parent ? [] : [[a, b]])))
    .filter(isWanted)
    .map((pair) => {
      const [a, b] = pair;
      const radii = bodies[a].radius + bodies[b].radius;
      const gap = Math.max(distanceBetweenAxes(capsules[a], capsules[b]), radii) - radii;
      const travel = travelOf(bodies, a, b) + travelOf(bodies, b, a);
      return { pair, score: (radii * (travel - gap)) / (gap + radii) };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ pair }) => pair);
}

function lineageOf(bodies: readonly RagdollBody[], body: number): number[] {
  return body < 0 ? [] : [body, ...lineageOf(bodies, bodies[body].parent)];
}

/** Roughly how far a body's capsule can move, by the joints that do not also move `other`. */
function travelOf(bodies: readonly RagdollBody[], body: number, other: number): number {
  const shared = lineageOf(bodies, other);
  const center = vec3d.lerp([...bodies[body].start], [...bodies[body].end], 0.5);
  return lineageOf(bodies, body)
    .filter((above) => !shared.includes(above))
    .reduce((sum, above) => {
      const { pivot, limit } = bodies[above];
      return sum + Math.max(limit!.twist, ...limit!.swing) * vec3d.distance([...pivot], center);
    }, 0);
}
