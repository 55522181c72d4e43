import { mat4d } from 'wgpu-matrix';
import { POSE_FIELD, TRACK_WIDTH, type Clip, type Track } from '../../assets/clip.js';
import { clonePose, localMatrix, type Pose } from '../../assets/pose.js';
import { sampleTrack } from '../../assets/sample-clip.js';

/** A joint and its ancestors, topmost first. */
export function lineage(parents: Int32Array, joint: number): number[] {
  const joints: number[] = [];
  for (let at = joint; at >= 0; at = parents[at]) joints.push(at);
  return joints.reverse();
}

/** Samples one joint of a clip in model space, without the rest of the skeleton. */
export class JointChain {
  /** Those that move the joint or an ancestor. */
  readonly tracks: readonly Track[];
  /** After `sample`: the local pose, valid for the joint and its ancestors. */
  readonly pose: Pose;
  /** After `sample`: the model-space 4x4 of the joint, and of its parent. */
  readonly matrix = new Float64Array(16);
  readonly parentMatrix = new Float64Array(16);
  private readonly joints: readonly number[];

  constructor(
    clip: Clip,
    readonly joint: number,
  ) {
    const joints = (this.joints = lineage(clip.skeleton.parents, joint));
    this.tracks = clip.tracks.filter(({ path, target }) => path !== 'morph' && joints.includes(target));
    this.pose = clonePose(clip.skeleton.rest);
  }

  sample(seconds: number): Float64Array {
    const { pose, matrix, parentMatrix } = this;
    for (const track of this.tracks)
      sampleTrack(track, seconds, pose[POSE_FIELD[track.path]], track.target * TRACK_WIDTH[track.path]);
    mat4d.identity(matrix);
    for (const joint of this.joints) {
      parentMatrix.set(matrix);
      mat4d.multiply(parentMatrix, localMatrix(pose, joint, matrix), matrix);
    }
    return matrix;
  }
}
