import { POSE_FIELD, TRACK_WIDTH, type Clip, type Track } from '../assets/clip.js';
import { localMatrix, type Pose } from '../assets/pose.js';
import { clonePose } from '../assets/sample-pose.js';
import { lineage } from '../assets/stature.js';
import { TrackCursor } from '../assets/track-keys.js';
import { mat4d } from '../common/math/index.js';

/** Samples one joint of a clip in model space, without the rest of the skeleton. */
export class JointChain {
  /** The tracks that move the joint or an ancestor. */
  readonly tracks: readonly Track[];
  /** After `sample`: the local pose, valid for the joint and its ancestors. */
  readonly pose: Pose;
  /** After `sample`: the model-space 4x4 of the joint, and of its parent. */
  readonly matrix = new Float64Array(16);
  readonly parentMatrix = new Float64Array(16);
  private readonly cursors: readonly { cursor: TrackCursor; out: Float32Array; offset: number }[];
  /** Views of `pose`, for each joint from the first that has tracks. */
  private readonly locals: readonly Record<'translation' | 'rotation' | 'scale', Float32Array>[];
  /** The model-space 4x4 of the joints above the joints in `locals`. */
  private readonly fixedMatrix = mat4d.identity();

  constructor(
    clip: Clip,
    readonly joint: number,
  ) {
    const joints = lineage(clip.skeleton.parents, joint);
    const pose = (this.pose = clonePose(clip.skeleton.rest));
    this.tracks = clip.tracks.filter(({ path, target }) => path !== 'morph' && joints.includes(target));
    this.cursors = this.tracks.map((track) => ({
      cursor: new TrackCursor(track),
      out: pose[POSE_FIELD[track.path]],
      offset: track.target * TRACK_WIDTH[track.path],
    }));
    const firstMoving = joints.findIndex(
      (at) => at === joint || this.tracks.some(({ target }) => target === at),
    );
    for (const at of joints.slice(0, firstMoving))
      mat4d.multiply(this.fixedMatrix, localMatrix(pose, at, this.matrix), this.fixedMatrix);
    this.locals = joints.slice(firstMoving).map((at) => ({
      translation: pose.translations.subarray(at * 3, at * 3 + 3),
      rotation: pose.rotations.subarray(at * 4, at * 4 + 4),
      scale: pose.scales.subarray(at * 3, at * 3 + 3),
    }));
  }

  /** Whether `parentMatrix` is the same at every time. */
  get hasFixedParent(): boolean {
    return this.locals.length === 1;
  }

  /** Fills `pose` alone. */
  sampleLocals(seconds: number): void {
    for (let i = 0; i < this.cursors.length; i++) {
      const { cursor, out, offset } = this.cursors[i];
      cursor.sample(seconds, out, offset);
    }
  }

  /** It allocates nothing, since a long clip takes a sample per key. Rising times are the quickest. */
  sample(seconds: number): Float64Array {
    const { matrix, parentMatrix, locals } = this;
    this.sampleLocals(seconds);
    for (let i = 0; i < locals.length; i++) {
      const { translation, rotation, scale } = locals[i];
      mat4d.copy(i === 0 ? this.fixedMatrix : matrix, parentMatrix);
      mat4d.scale(mat4d.fromQuat(rotation, matrix), scale, matrix);
      for (let axis = 0; axis < 3; axis++) matrix[12 + axis] = translation[axis];
      mat4d.multiply(parentMatrix, matrix, matrix);
    }
    return matrix;
  }
}
