// A few poses from a rig's own clips. They show what its rest pose may not: up, forward, the ground and the hinges.
import type { Clip } from '../assets/clip.js';
import { jointTracks, Posture, withAncestors, type ModelPose } from './posture.js';
import { pairOf, type Rig } from './rig.js';

const CLIPS_SAMPLED = 8;
const FRAMES_SAMPLED = 96;
const FIRST_FRAMES = 12;

export interface MotionSample {
  readonly clip: Clip;
  readonly time: number;
  /** Of the bones other than fingers, of their ancestors, and of the hands' and feet's children. */
  readonly pose: ModelPose;
}

/** Both lists are empty for a rig without clips that move it. */
export interface MotionSamples {
  /** The first frame of each of the first clips. */
  readonly starts: readonly MotionSample[];
  /** Spread evenly over the first clips. */
  readonly frames: readonly MotionSample[];
}

export const isFinger = (bone: string): boolean => /(Metacarpal|Proximal|Intermediate|Distal)$/.test(bone);

export function sampleMotion(rig: Rig): MotionSamples {
  const { skeleton, bones } = rig;
  const ends = [...pairOf(rig, 'Hand'), ...pairOf(rig, 'Foot')];
  const joints = withAncestors(skeleton, [
    ...[...bones].flatMap(([bone, joint]) => (isFinger(bone) ? [] : joint)),
    ...[...skeleton.parents.keys()].filter((joint) => ends.includes(skeleton.parents[joint])),
  ]);
  const posture = new Posture(skeleton);
  // A clip of a face, or of another rig in the file, would only show the rest pose.
  const clips = rig.clips.filter(({ tracks }) =>
    jointTracks(tracks).some(({ target }) => joints.includes(target)),
  );

  function sample(clip: Clip, shares: readonly number[]): MotionSample[] {
    const tracks = jointTracks(clip.tracks).filter(({ target }) => joints.includes(target));
    const samples = shares.map((share) => {
      const time = share * clip.duration;
      posture.sample(tracks, time);
      for (const joint of joints) posture.update(joint);
      return { clip, time, pose: posture.snapshot(joints) };
    });
    posture.reset(tracks);
    return samples;
  }

  const count = Math.ceil(FRAMES_SAMPLED / Math.min(clips.length || 1, CLIPS_SAMPLED));
  const shares = Array.from({ length: count }, (_, i) => (i + 0.5) / count);
  return {
    starts: clips.slice(0, FIRST_FRAMES).flatMap((clip) => sample(clip, [0])),
    frames: clips.slice(0, CLIPS_SAMPLED).flatMap((clip) => sample(clip, shares)),
  };
}

/** The whole skeleton's pose at a sample. */
export function postureAt({ clip, time }: MotionSample): Posture {
  const pose = new Posture(clip.skeleton);
  pose.sample(jointTracks(clip.tracks), time);
  pose.updateAll();
  return pose;
}
