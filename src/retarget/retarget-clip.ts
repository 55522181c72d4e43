// In: one clip of the source. Out: the target's joint tracks, solved frame by frame.
import { TRACK_WIDTH, type Clip, type Track } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { keepTrack } from './kept-joints.js';
import { FootPins } from './pin-feet.js';
import type { PoseSolver } from './pose-solver.js';
import { jointTracks, restValue } from './posture.js';
import { maxAngularSpeed, isConstant, sharedTimeline } from './timeline.js';

const FRAMES_BETWEEN_PAUSES = 32;
/** Changes smaller than this, in a quaternion or relative to a translation's length, are rounding. */
const NOISE = 2e-6;

/** Drops a track that stays at rest, and reduces any other constant track to one key. */
function compact(skeleton: Skeleton, track: Track): Track[] {
  const rest = restValue(skeleton, track);
  const tolerance = NOISE * (track.path === 'translation' ? Math.hypot(...rest) : 1);
  if (isConstant(track, tolerance, rest)) return [];
  if (track.interpolation === 'cubic' || !isConstant(track, tolerance)) return [track];
  return [{ ...track, times: Float32Array.of(0), values: track.values.slice(0, TRACK_WIDTH[track.path]) }];
}

/** `clip` belongs to the solver's source, and the result to its target. */
export async function retargetTracks(
  clip: Clip,
  solver: PoseSolver,
  pinFeet: boolean,
  pause: () => Promise<void>,
): Promise<Track[]> {
  const { plan, source, target, outputs } = solver;
  const keptBySource = new Map(plan.kept.map((joint) => [joint.source, joint]));
  const read: Track[] = [];
  const moving: Track[] = [];
  const kept: Track[] = [];
  let angularSpeed = 0;
  for (const track of jointTracks(clip.tracks)) {
    if (solver.sourceJoints.includes(track.target)) {
      read.push(track);
      if (!isConstant(track, 0)) moving.push(track);
      // Between keys a constrained joint moves in a straight line while its constraint parent sweeps an arc.
      if (plan.followers.length > 0) angularSpeed = Math.max(angularSpeed, maxAngularSpeed(track));
    }
    const joint = keptBySource.get(track.target);
    if (joint) kept.push(...compact(target.skeleton, keepTrack(track, joint)));
    if (track.times.length > 1000) await pause();
  }
  // Kept joints that lie between bones move the bones below them.
  const between = kept.filter((track) => plan.order.includes(track.target));
  const { times, interpolation } = sharedTimeline([...moving, ...between], angularSpeed);
  source.sample(read, 0);

  async function eachFrame(visit: (frame: number) => void): Promise<void> {
    for (let frame = 0; frame < times.length; frame++) {
      if (frame % FRAMES_BETWEEN_PAUSES === 0) await pause();
      source.sample(moving, times[frame]);
      target.sample(between, times[frame]);
      solver.solve();
      visit(frame);
    }
  }

  const pins = pinFeet ? new FootPins(solver, times) : undefined;
  if (pins) {
    await eachFrame(() => pins.observe());
    await pins.decide(pause);
  }
  const tracks = outputs.map(({ path, target: joint }) => {
    const values = new Float32Array(times.length * TRACK_WIDTH[path]);
    return { path, target: joint, interpolation, times, values };
  });
  const results = outputs.map((property) => target.valueOf(property));
  await eachFrame((frame) => {
    if (pins) pins.apply(frame);
    else solver.liftOutOfGround();
    for (let i = 0; i < tracks.length; i++) storeKey(tracks[i].values, frame, results[i]);
  });
  source.reset(read);
  target.reset(between);
  return [...tracks.flatMap((track) => compact(target.skeleton, track)), ...kept];
}

/** Of a rotation's two quaternions, stores whichever is nearer the previous key's. */
function storeKey(values: Float32Array, key: number, value: Float64Array): void {
  const at = key * value.length;
  let dot = 0;
  if (value.length === 4 && key > 0) for (let i = 0; i < 4; i++) dot += values[at - 4 + i] * value[i];
  for (let i = 0; i < value.length; i++) values[at + i] = dot < 0 ? -value[i] : value[i];
}
