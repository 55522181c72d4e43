import { POSE_FIELD, TRACK_WIDTH, type Track } from '../assets/clip.js';
import { sampleTrack } from '../assets/sample-clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { quatd, vec3d } from '../common/math/index.js';

export type Vector = Float64Array;
/** A unit quaternion, xyzw. */
export type Rotation = Float64Array;

interface Transforms {
  readonly translations: Vector[];
  readonly rotations: Rotation[];
  readonly scales: Vector[];
}

const scratch = /* @__PURE__ */ new Float64Array(4);

/** A rotation as it appears through a scale that may mirror it. Applying it twice undoes it. */
function throughScale(rotation: Rotation, scale: Vector, out: Rotation): Rotation {
  out[0] = scale[1] * scale[2] < 0 ? -rotation[0] : rotation[0];
  out[1] = scale[0] * scale[2] < 0 ? -rotation[1] : rotation[1];
  out[2] = scale[0] * scale[1] < 0 ? -rotation[2] : rotation[2];
  out[3] = rotation[3];
  return out;
}

const split = (values: Float32Array, width: number): Float64Array[] =>
  Array.from({ length: values.length / width }, (_, joint) =>
    Float64Array.from(values.subarray(joint * width, (joint + 1) * width)),
  );

/** Joints' positions and rotations in model space. */
export class ModelPose {
  constructor(
    readonly positions: Vector[],
    readonly rotations: Rotation[],
  ) {}

  /** The model-space unit vector from one joint to another; zero if they coincide. */
  direction(from: number, to: number, out: Vector = vec3d.create()): Vector {
    vec3d.subtract(this.positions[to], this.positions[from], out);
    return vec3d.divScalar(out, vec3d.length(out) || 1, out);
  }

  distance(a: number, b: number): number {
    return vec3d.distance(this.positions[a], this.positions[b]);
  }

  /** The point midway between two joints. */
  middle([a, b]: readonly number[], out: Vector = vec3d.create()): Vector {
    return vec3d.lerp(this.positions[a], this.positions[b], 0.5, out);
  }
}

/**
 * A skeleton's pose in both local and model space, in double precision. It starts at rest.
 * Rotations are kept separate from scales, which is exact unless a scale stretches a joint's children unevenly.
 */
export class Posture extends ModelPose {
  readonly local: Transforms;
  readonly scales: Vector[];

  constructor(readonly skeleton: Skeleton) {
    const { translations, rotations, scales } = skeleton.rest;
    super(split(translations, 3), split(rotations, 4));
    this.local = {
      translations: split(translations, 3),
      rotations: split(rotations, 4),
      scales: split(scales, 3),
    };
    this.scales = split(scales, 3);
    this.updateAll();
  }

  /** The local value that a joint's track animates. */
  override valueOf({ path, target }: Pick<Track, 'path' | 'target'>): Float64Array {
    return this.local[POSE_FIELD[path] as keyof Transforms][target];
  }

  /** Sets local values from joint tracks. Model space is left for `update`. */
  sample(tracks: readonly Track[], time: number): void {
    for (const track of tracks) sampleTrack(track, time, this.valueOf(track));
  }

  /** Puts back at rest what `sample` changed. */
  reset(tracks: readonly Track[]): void {
    for (const track of tracks) this.valueOf(track).set(restValue(this.skeleton, track));
  }

  /** Derives a joint's model-space transform from its local one. Its parent's must be current. */
  update(joint: number): void {
    const { local, positions, rotations, scales } = this;
    const parent = this.skeleton.parents[joint];
    if (parent < 0) {
      positions[joint].set(local.translations[joint]);
      quatd.normalize(local.rotations[joint], rotations[joint]);
      scales[joint].set(local.scales[joint]);
      return;
    }
    const position = vec3d.multiply(local.translations[joint], scales[parent], positions[joint]);
    vec3d.add(positions[parent], vec3d.transformQuat(position, rotations[parent], position), position);
    quatd.multiply(
      rotations[parent],
      throughScale(local.rotations[joint], scales[parent], scratch),
      rotations[joint],
    );
    vec3d.multiply(scales[parent], local.scales[joint], scales[joint]);
  }

  updateAll(): void {
    for (let joint = 0; joint < this.positions.length; joint++) this.update(joint);
  }

  /** Sets the local rotation that gives a model-space rotation. Call `update` afterwards. */
  setModelRotation(joint: number, rotation: Rotation): void {
    const parent = this.skeleton.parents[joint];
    const local = this.local.rotations[joint];
    if (parent < 0) return local.set(rotation);
    quatd.multiply(quatd.conjugate(this.rotations[parent], scratch), rotation, local);
    throughScale(quatd.normalize(local, local), this.scales[parent], local);
  }

  /** Sets the local translation that gives a model-space position. Call `update` afterwards. */
  setModelPosition(joint: number, position: Vector): void {
    const parent = this.skeleton.parents[joint];
    const local = this.local.translations[joint];
    if (parent < 0) return local.set(position);
    vec3d.subtract(position, this.positions[parent], local);
    vec3d.transformQuat(local, quatd.conjugate(this.rotations[parent], scratch), local);
    for (let axis = 0; axis < 3; axis++) local[axis] /= this.scales[parent][axis] || 1;
  }

  /** The model-space transforms that `joints` have now. */
  snapshot(joints: readonly number[]): ModelPose {
    const pose = new ModelPose([], []);
    for (const joint of joints) {
      pose.positions[joint] = this.positions[joint].slice();
      pose.rotations[joint] = this.rotations[joint].slice();
    }
    return pose;
  }
}

export function restValue(
  skeleton: Skeleton,
  { path, target }: Pick<Track, 'path' | 'target'>,
): Float32Array {
  const width = TRACK_WIDTH[path];
  return skeleton.rest[POSE_FIELD[path]].subarray(target * width, (target + 1) * width);
}

/** `joints` and all their ancestors, parents first. */
export function withAncestors(skeleton: Skeleton, joints: Iterable<number>): number[] {
  const found = new Set<number>();
  for (let joint of joints)
    for (; joint >= 0 && !found.has(joint); joint = skeleton.parents[joint]) found.add(joint);
  return [...found].sort((a, b) => a - b);
}

export const jointTracks = (tracks: readonly Track[]): Track[] =>
  tracks.filter(({ path }) => path !== 'morph');
