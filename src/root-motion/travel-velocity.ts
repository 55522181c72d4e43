// In: a clip. Out: the mean velocity at which it carries its body over the ground.
import type { Clip } from '../assets/clip.js';
import { lineage, statureOf } from '../assets/stature.js';
import { finish } from '../common/sliced.js';
import { bodyJoint, isOnGround } from './body-joint.js';
import { JointChain } from './joint-chain.js';
import { staysUp, yawFromRest } from './joint-trace.js';
import { limbEnds } from './limb-ends.js';
import { traceWithoutGap } from './loop-gap.js';
import { MOTION_SIZE, YAW } from './motion.js';
import { pathTimes } from './path-times.js';
import { startsTurned } from './start-facing.js';

/** In skeleton sizes. Hips that move less are swaying or leaning, unless the clip is a loop of short steps. */
const MIN_TRAVEL = { root: 0.005, hips: 0.25, hipsInLoop: 0.04, fallingHips: 1 };
/** Radians. Hips that turn this far in a few short steps turn on the spot. */
const MAX_SHORT_STEP_TURN = 0.5;
const MAX_INTERVALS = 1024;

function minTravel(clip: Clip, chain: JointChain, turn: number): number {
  if (isOnGround(clip.skeleton, chain.joint)) return MIN_TRAVEL.root;
  const isLoop = ['closed', 'open'].includes(limbEnds(clip, chain));
  // A loop that ends at another height is on stairs.
  if (!staysUp(clip, chain, isLoop)) return MIN_TRAVEL.fallingHips;
  return MIN_TRAVEL[isLoop && Math.abs(turn) < MAX_SHORT_STEP_TURN ? 'hipsInLoop' : 'hips'];
}

/**
 * Units per second, with y = 0: the displacement of the topmost joint that travels, over the clip's duration. It is in
 * model space, except that a clip which starts turned is straightened, as root motion would. Undefined for a clip in place.
 */
export function travelVelocity(
  clip: Clip,
  facing: 'auto' | 'joint' | 'model',
): [number, number, number] | undefined {
  const { skeleton, duration } = clip;
  for (const joint of lineage(skeleton.parents, bodyJoint(skeleton))) {
    const chain = new JointChain(clip, joint);
    if (!chain.tracks.some(({ target }) => target === joint)) continue;
    const samples = finish(traceWithoutGap(clip, chain, pathTimes(duration, chain.tracks, MAX_INTERVALS)));
    const net = samples.slice(-MOTION_SIZE).map((last, k) => last - samples[k]);
    const [x, , z] = net;
    const distance = Math.hypot(x, z) / statureOf(skeleton).size;
    if (!(distance > minTravel(clip, chain, net[YAW]))) continue;
    const isTurned = facing === 'auto' ? startsTurned(clip, chain) : facing === 'joint';
    const yaw = isTurned ? yawFromRest(clip, chain, 0) : 0;
    const [sine, cosine] = [Math.sin(yaw), Math.cos(yaw)];
    return [(cosine * x - sine * z) / duration, 0, (cosine * z + sine * x) / duration];
  }
  return undefined;
}
