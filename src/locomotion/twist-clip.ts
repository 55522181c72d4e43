// In: a humanoid's gait, in place. Out: the same steps in another direction, with the chest still to the front. This is
// orientation warping, done once for the clip. The legs turn as a whole, so a planted foot stays planted.
import { TRACK_WIDTH, type Clip, type Track } from '../assets/clip.js';
import { lineage, statureOf } from '../assets/stature.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';

const UP = [0, 1, 0];
const SPINE_BONES = ['Spine', 'Chest', 'UpperChest'];

/** A joint's track, or else its rest value, rotated in its parent's space. That is linear, so it holds for tangents too. */
function rotated(clip: Clip, target: number, path: 'rotation' | 'translation', by: Float64Array): Track {
  const width = TRACK_WIDTH[path];
  const track = clip.tracks.find((each) => each.target === target && each.path === path) ?? {
    ...{ path, target, interpolation: 'linear' as const, times: Float32Array.of(0) },
    values: clip.skeleton.rest[`${path}s`].subarray(target * width, (target + 1) * width),
  };
  const values = Float32Array.from(track.values);
  for (let at = 0; at < values.length; at += width) {
    const value = values.subarray(at, at + width);
    values.set(path === 'rotation' ? quatd.multiply(by, value) : vec3d.transformQuat(value, by), at);
  }
  return { ...track, values };
}

/** @param angle Radians about model +Y. */
export function twistClip(clip: Clip, angle: number): Clip {
  const { skeleton } = clip;
  const { humanoid, parents } = skeleton;
  const root = lineage(parents, humanoid.get('Hips')!)[0];
  const twist = quatd.fromAxisAngle(UP, angle);
  const spine = SPINE_BONES.flatMap((bone) => humanoid.get(bone) ?? []);
  const changed = [
    rotated(clip, root, 'rotation', twist),
    rotated(clip, root, 'translation', twist),
    ...spine.map((joint) => {
      const parent = statureOf(skeleton).matrices.subarray(parents[joint] * 16, (parents[joint] + 1) * 16);
      const up = vec3d.normalize(vec3d.transformMat4Upper3x3(UP, mat4d.inverse(parent)));
      // A mirrored parent reverses the sense of rotation.
      const share = (-angle / spine.length) * Math.sign(mat4d.determinant(parent));
      return rotated(clip, joint, 'rotation', quatd.fromAxisAngle(up, share));
    }),
  ];
  const isKept = ({ target, path }: Track): boolean =>
    !changed.some((track) => track.target === target && track.path === path);
  return { ...clip, tracks: [...clip.tracks.filter(isKept), ...changed] };
}
