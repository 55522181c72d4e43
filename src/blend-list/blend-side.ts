// Which way round a blend of two rotations goes. shaders/pose/blend.wgsl does the same in `sampleOnBlendSide`.
//
// The shorter way changes sides whenever two clips pass through 180° apart, as the hips of opposite strafes do, and the
// pose then flips. To keep to one way needs a memory, but a pose has no state. So each sample has an *anchor*, a fixed time
// in its clip: where it was when its fade began, or else its first frame. The way that is taken between the anchors is
// carried along each clip to the present.
import { dot } from '../common/math/vec4.js';

export const SIDE = {
  /** How strongly the anchors count in a steady blend. They then matter only to rotations over 120° apart. */
  steadyPull: 0.5,
  /** In a fade the anchors are recent, so they decide until a joint has turned nearly 180° from its anchor. */
  fadePull: 8,
  /** The dot product above which rotations blend the shorter way, without a look at the anchors: 52° apart. */
  near: 0.9,
  /** Anchors that are nearly opposite blend through the rest pose, so strafes up to 101° each way turn through the front. */
  restPull: 0.5,
} as const;

/** One joint's rotation in one sample. */
export interface AnchoredRotation {
  readonly now: Float64Array;
  readonly atAnchor: Float64Array;
}

/** 1 or -1: the sign with which `other` is added to `first`. */
export function blendSide(
  first: AnchoredRotation,
  other: AnchoredRotation,
  rest: Float64Array,
  isFading: boolean,
): number {
  let score = dot(first.now, other.now);
  if (Math.abs(score) < (isFading ? SIDE.near : SIDE.steadyPull)) {
    const [start, end] = [first.atAnchor, other.atAnchor];
    const anchored = dot(start, end) + SIDE.restPull * dot(start, rest) * dot(end, rest);
    const pull = (isFading ? SIDE.fadePull : SIDE.steadyPull) * dot(first.now, start) * dot(other.now, end);
    score += anchored < 0 ? -pull : pull;
  }
  return score < 0 ? -1 : 1;
}
