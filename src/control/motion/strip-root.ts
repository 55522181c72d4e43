// Takes a clip's travel out of its pose, so that the character can carry it instead.
import { mat4d, quatd, vec3d } from 'wgpu-matrix';
import type { Clip, Track } from '../../assets/clip.js';
import { cached } from '../clips/cached.js';
import { JointChain, lineage } from './joint-chain.js';
import type { RootMotionSettings } from './root-motion-options.js';
import { findRootPath, frameAt, type RootPath } from './root-path.js';

export interface StrippedClip {
  /** The original, if it neither travels nor turns. */
  readonly clip: Clip;
  readonly path?: RootPath;
}

/** Seconds. Nearer keys are merged. */
const LEAST_KEY_GAP = 2e-5;

const strippedClips = new WeakMap<Clip, Map<string, StrippedClip>>();

function keyTimes(clip: Clip, path: RootPath, chain: JointChain): Float32Array {
  const frames = Array.from({ length: path.intervals + 1 }, (_, i) => (clip.duration * i) / path.intervals);
  // A key just before each step keeps it sharp.
  const keys = chain.tracks.flatMap(({ times, interpolation }) =>
    [...times].flatMap((time) => (interpolation === 'step' ? [time - 4 * LEAST_KEY_GAP, time] : [time])),
  );
  const times = Float32Array.from([...frames, ...keys].filter((time) => time >= 0)).sort();
  return times.filter((time, i) => !(times[i + 1] - time < LEAST_KEY_GAP));
}

/** Tracks that show the joint as it is seen from the path's frame. */
function strippedTracks(clip: Clip, path: RootPath, joint: number): Track[] {
  const chain = new JointChain(clip, joint);
  const times = keyTimes(clip, path, chain);
  const translations = new Float32Array(times.length * 3);
  const rotations = new Float32Array(times.length * 4);
  let turns = false;
  times.forEach((time, key) => {
    const [x, y, z, yaw] = frameAt(path, time / clip.duration || 0);
    const matrix = chain.sample(time);
    const toParent = mat4d.inverse(chain.parentMatrix);
    const seen = vec3d.rotateY([matrix[12] - x, matrix[13] - y, matrix[14] - z], [0, 0, 0], -yaw);
    const translation = vec3d.transformMat4(seen, toParent);
    const up = vec3d.normalize(vec3d.transformMat4Upper3x3([0, 1, 0], toParent));
    const turn = quatd.fromAxisAngle(up, mat4d.determinant(toParent) < 0 ? yaw : -yaw);
    const rotation = chain.pose.rotations.subarray(joint * 4, joint * 4 + 4);
    // Under a parent of scale 0 nothing shows, and there is no inverse.
    const isVisible = toParent.every(Number.isFinite);
    translations.set(isVisible ? translation : [0, 0, 0], key * 3);
    rotations.set(isVisible ? quatd.multiply(turn, rotation) : rotation, key * 4);
    turns ||= yaw !== 0;
  });
  const keys = { target: joint, interpolation: 'linear', times } as const;
  const tracks: Track[] = [{ ...keys, path: 'translation', values: translations }];
  return turns ? [...tracks, { ...keys, path: 'rotation', values: rotations }] : tracks;
}

/**
 * Branches beside the root joint that belong to the body, such as feet that are IK targets: those that go along
 * with it, and a humanoid's own, which may be planted. The character would otherwise carry them a second time.
 */
function companions(clip: Clip, path: RootPath): number[] {
  const { parents } = clip.skeleton;
  const ancestors = [-1, ...lineage(parents, path.joint).slice(0, -1)];
  const journey = (joint: number): number => {
    const chain = new JointChain(clip, joint);
    const start = chain.sample(0).slice(12, 15);
    return Math.max(
      ...[0.5, 1].map((share) => vec3d.distance(start, chain.sample(clip.duration * share).subarray(12))),
    );
  };
  const least = journey(path.joint) / 2;
  const body = new Set([...clip.skeleton.humanoid.values()].flatMap((joint) => lineage(parents, joint)));
  return [...parents.keys()].filter(
    (joint) =>
      joint !== path.joint &&
      ancestors.includes(parents[joint]) &&
      !ancestors.includes(joint) &&
      (body.has(joint) || journey(joint) > least),
  );
}

export function stripRoot(clip: Clip, settings: RootMotionSettings): StrippedClip {
  const bySettings = cached(strippedClips, clip, () => new Map<string, StrippedClip>());
  return cached(bySettings, [settings.joint, settings.axes, settings.yaw, settings.facing].join(), () => {
    const path = findRootPath(clip, settings);
    if (!path) return { clip };
    const added = [path.joint, ...companions(clip, path)].flatMap((joint) =>
      strippedTracks(clip, path, joint),
    );
    const kept = clip.tracks.filter(
      (old) => !added.some((track) => track.path === old.path && track.target === old.target),
    );
    return { clip: { ...clip, tracks: [...kept, ...added] }, path };
  });
}
