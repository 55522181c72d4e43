// Takes a clip's root motion out of its pose, so that the motion can move the character instead.
import type { Clip, Track } from '../assets/clip.js';
import { lineage } from '../assets/stature.js';
import { mergeTimes } from '../assets/track-keys.js';
import { cached } from '../common/cached.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import type { Sliced } from '../common/sliced.js';
import { forEachInSlices } from './for-each-in-slices.js';
import { JointChain } from './joint-chain.js';
import { MOTION_SIZE } from './motion.js';
import type { RootMotionSettings } from './root-motion-options.js';
import { findRootPathInSlices, frameAt, type RootPath } from './root-path.js';

export interface StrippedClip {
  /** The original, if it neither travels nor rotates. */
  readonly clip: Clip;
  readonly path?: RootPath;
}

/** Seconds. Nearer keys are merged. */
const MIN_KEY_GAP = 2e-5;

const strippedClips = new WeakMap<Clip, Map<string, StrippedClip>>();

function keyTimes(path: RootPath, chain: JointChain): Float32Array {
  const lists = chain.tracks.flatMap(({ times, interpolation }) =>
    // A key just before each step keeps it sharp.
    interpolation === 'step' ? [times, times.map((time) => time - 4 * MIN_KEY_GAP)] : [times],
  );
  const times = mergeTimes([new Float32Array(path.times), ...lists]);
  const kept = new Float32Array(times.length);
  let count = 0;
  for (let i = 0; i < times.length; i++)
    if (times[i] >= 0 && (i + 1 === times.length || times[i + 1] - times[i] >= MIN_KEY_GAP))
      kept[count++] = times[i];
  return kept.subarray(0, count);
}

/** Takes the path's frame out of a joint's model-space transform, and gives what is left in its parent's space. */
class FrameRemover {
  readonly translation = vec3d.create();
  readonly rotation = quatd.create();
  private readonly toParent = mat4d.create();
  /** World +Y in the parent's space, or its opposite if the parent mirrors. */
  private readonly yawAxis = vec3d.create();
  private readonly localTranslation: Float32Array;
  private readonly localRotation: Float32Array;
  private isVisible = true;

  constructor(private readonly chain: JointChain) {
    this.localTranslation = chain.pose.translations.subarray(chain.joint * 3, chain.joint * 3 + 3);
    this.localRotation = chain.pose.rotations.subarray(chain.joint * 4, chain.joint * 4 + 4);
    chain.sample(0);
    this.invertParent();
  }

  /** @param frame x, y, z and yaw. */
  removeAt(seconds: number, frame: Float64Array): void {
    const { chain, translation, rotation } = this;
    if (chain.hasFixedParent) chain.sampleLocals(seconds);
    else {
      chain.sample(seconds);
      this.invertParent();
    }
    if (!this.isVisible) {
      translation.fill(0);
      rotation.set(this.localRotation);
      return;
    }
    const position = vec3d.transformMat4(this.localTranslation, chain.parentMatrix, translation);
    const x = position[0] - frame[0];
    const z = position[2] - frame[2];
    const sine = Math.sin(frame[3]);
    const cosine = Math.cos(frame[3]);
    vec3d.set(cosine * x - sine * z, position[1] - frame[1], cosine * z + sine * x, translation);
    vec3d.transformMat4(translation, this.toParent, translation);
    quatd.multiply(quatd.fromAxisAngle(this.yawAxis, -frame[3], rotation), this.localRotation, rotation);
  }

  private invertParent(): void {
    const { toParent, yawAxis } = this;
    mat4d.inverse(this.chain.parentMatrix, toParent);
    const determinant = mat4d.determinant(toParent);
    // Under a parent of scale 0 nothing shows, and there is no inverse.
    this.isVisible = Number.isFinite(determinant);
    vec3d.normalize(vec3d.set(toParent[4], toParent[5], toParent[6], yawAxis), yawAxis);
    if (determinant < 0) vec3d.negate(yawAxis, yawAxis);
  }
}

/** Tracks that show the joint as it is seen from the path's frame. */
function* strippedTracks(clip: Clip, path: RootPath, joint: number): Sliced<Track[]> {
  const chain = new JointChain(clip, joint);
  const times = keyTimes(path, chain);
  yield;
  const translations = new Float32Array(times.length * 3);
  const rotations = new Float32Array(times.length * 4);
  const remover = new FrameRemover(chain);
  const frame = new Float64Array(MOTION_SIZE);
  let rotates = false;
  yield* forEachInSlices(times.length, (key) => {
    remover.removeAt(times[key], frameAt(path, times[key] / clip.duration || 0, frame));
    for (let i = 0; i < 3; i++) translations[key * 3 + i] = remover.translation[i];
    for (let i = 0; i < 4; i++) rotations[key * 4 + i] = remover.rotation[i];
    rotates ||= frame[3] !== 0;
  });
  const keys = { target: joint, interpolation: 'linear', times } as const;
  const tracks: Track[] = [{ ...keys, path: 'translation', values: translations }];
  return rotates ? [...tracks, { ...keys, path: 'rotation', values: rotations }] : tracks;
}

/**
 * Branches beside the root joint that belong to the body, such as feet that are IK targets: those that go along
 * with it, and a humanoid's own, which may be planted. The character would otherwise carry them a second time.
 */
function companions(clip: Clip, path: RootPath): number[] {
  const { parents } = clip.skeleton;
  const ancestors = [-1, ...lineage(parents, path.joint).slice(0, -1)];
  const distanceMoved = (joint: number): number => {
    const chain = new JointChain(clip, joint);
    const start = chain.sample(0).slice(12, 15);
    return Math.max(
      ...[0.5, 1].map((share) => vec3d.distance(start, chain.sample(clip.duration * share).subarray(12))),
    );
  };
  const minDistance = distanceMoved(path.joint) / 2;
  const body = new Set([...clip.skeleton.humanoid.values()].flatMap((joint) => lineage(parents, joint)));
  return [...parents.keys()].filter(
    (joint) =>
      joint !== path.joint &&
      ancestors.includes(parents[joint]) &&
      !ancestors.includes(joint) &&
      (body.has(joint) || distanceMoved(joint) > minDistance),
  );
}

/** The result is kept for as long as the clip lives. */
export function* stripRoot(clip: Clip, settings: RootMotionSettings): Sliced<StrippedClip> {
  const bySettings = cached(strippedClips, clip, () => new Map<string, StrippedClip>());
  const key = [settings.joint, settings.axes, settings.yaw, settings.facing].join();
  const stripped = bySettings.get(key) ?? (yield* stripAfresh(clip, settings));
  // A `play` may have stripped the clip between two slices. Its result is in use, so it stays.
  return cached(bySettings, key, () => stripped);
}

function* stripAfresh(clip: Clip, settings: RootMotionSettings): Sliced<StrippedClip> {
  const path = yield* findRootPathInSlices(clip, settings);
  return path ? { clip: yield* withoutPath(clip, path), path } : { clip };
}

/** The clip as it is seen from the path's frame. */
export function* withoutPath(clip: Clip, path: RootPath): Sliced<Clip> {
  const added: Track[] = [];
  for (const joint of [path.joint, ...companions(clip, path)])
    added.push(...(yield* strippedTracks(clip, path, joint)));
  const kept = clip.tracks.filter(
    (old) => !added.some((track) => track.path === old.path && track.target === old.target),
  );
  return { ...clip, tracks: [...kept, ...added] };
}
