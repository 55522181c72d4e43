import { POSE_FIELD, TRACK_WIDTH, type Clip } from './clip.js';
import type { Pose } from './pose.js';
import { sampleTrack } from './sample-clip.js';

export function clonePose(pose: Pose): Pose {
  return {
    translations: pose.translations.slice(),
    rotations: pose.rotations.slice(),
    scales: pose.scales.slice(),
    morphs: pose.morphs.slice(),
  };
}

/** The whole local pose at `time` seconds. */
export function sampleClip(clip: Clip, time: number, out: Pose = clonePose(clip.skeleton.rest)): Pose {
  for (const field of Object.values(POSE_FIELD)) out[field].set(clip.skeleton.rest[field]);
  for (const track of clip.tracks) {
    sampleTrack(track, time, out[POSE_FIELD[track.path]], track.target * TRACK_WIDTH[track.path]);
  }
  return out;
}
