import type { Clip, LoopMode } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { cached } from '../common/cached.js';
import { finish, type Sliced } from '../common/sliced.js';
import { bodyJoint } from './body-joint.js';
import type { ClipRootMotionOptions } from './clip-options.js';
import { MotionCurve, traceWholePath } from './motion-curve.js';
import {
  rootMotionSettings,
  type RootMotionOptions,
  type RootMotionSettings,
} from './root-motion-options.js';
import { findRootPath, isMoving } from './root-path.js';
import { slideVelocity } from './slide-velocity.js';
import { stripRoot, type StrippedClip } from './strip-root.js';

/** What replaces the crowd's options for one clip. False leaves the clip's own root motion in its pose. */
type ClipSettings = false | ClipRootMotionOptions | undefined;

/** How a clip is played. */
export interface MotionRequest {
  /** Seconds: the part of the clip that is played. */
  readonly start: number;
  readonly length: number;
  readonly loop: LoopMode;
  /** Metres per second to add. 'auto' measures an in-place gait. */
  readonly velocity: readonly number[] | 'auto' | undefined;
  readonly rootMotion: ClipSettings;
}

const ROUGH_INTERVALS = 256;

const measuredVelocities = new WeakMap<Clip['tracks'], readonly number[]>();

/** In: a clip, and one crowd's root-motion options. Out: the clip in place, and the `MotionCurve` that was taken out. */
export class RootMotionExtractor {
  readonly settings: RootMotionSettings;

  constructor(skeleton: Skeleton, options: true | RootMotionOptions) {
    this.settings = rootMotionSettings(skeleton, options);
  }

  strip(clip: Clip, own: ClipSettings): StrippedClip {
    return finish(this.stripInSlices(clip, own));
  }

  /** Does the work of `strip`, and most of the work of `curveOf`, ahead of time. */
  *prepare(clip: Clip, own: ClipSettings): Sliced<void> {
    const { path } = yield* this.stripInSlices(clip, own);
    if (path) yield* traceWholePath(path);
  }

  /** Judges by a rough path, since a warning asks this of a whole library. */
  hasMotion(clip: Clip): boolean {
    const path = findRootPath(clip, this.settings, ROUGH_INTERVALS);
    return path !== undefined && isMoving(path);
  }

  /** Undefined if the clip does not move the character. */
  curveOf(
    clip: Clip,
    { start, length, loop, velocity: wanted, rootMotion }: MotionRequest,
  ): MotionCurve | undefined {
    const stripped = this.strip(clip, rootMotion);
    const path = stripped.path && isMoving(stripped.path) ? stripped.path : undefined;
    let velocity: readonly number[] = [0, 0, 0];
    if (typeof wanted === 'object') velocity = wanted;
    else if (wanted === 'auto' && !path)
      velocity = cached(measuredVelocities, stripped.clip.tracks, () => slideVelocity(stripped.clip));
    if (!path && velocity.every((value) => value === 0)) return undefined;
    const joint = path?.joint ?? (this.settings.joint >= 0 ? this.settings.joint : bodyJoint(clip.skeleton));
    return new MotionCurve({ path, velocity, joint, duration: clip.duration, start, length, loop });
  }

  private *stripInSlices(clip: Clip, own: ClipSettings = {}): Sliced<StrippedClip> {
    if (own === false) return { clip };
    const { yaw = this.settings.yaw, facing = this.settings.facing } = own;
    return yield* stripRoot(clip, { ...this.settings, yaw, facing });
  }
}
