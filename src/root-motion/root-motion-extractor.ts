import type { Clip, LoopMode } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { cached } from '../common/cached.js';
import { finish, type Sliced } from '../common/sliced.js';
import { bodyJoint } from './body-joint.js';
import { motionOfFeet } from './measure-gait.js';
import { MotionCurve, traceWholePath } from './motion-curve.js';
import {
  rootMotionSettings,
  type RootMotionOptions,
  type RootMotionSettings,
} from './root-motion-options.js';
import { findRootPath, isMoving } from './root-path.js';
import { stripRoot, type StrippedClip } from './strip-root.js';

/** How a clip is played. */
export interface MotionRequest {
  /** Seconds: the part of the clip that is played. */
  readonly start: number;
  readonly length: number;
  readonly loop: LoopMode;
  /** Metres per second to add. 'auto' measures an in-place gait. */
  readonly velocity: readonly number[] | 'auto' | undefined;
  /** True leaves the clip's own root motion in its pose. */
  readonly keepsRoot: boolean;
}

const ROUGH_INTERVALS = 256;

const measuredVelocities = new WeakMap<Clip['tracks'], readonly number[]>();

function velocityOfFeet(clip: Clip): readonly number[] {
  return cached(measuredVelocities, clip.tracks, () => {
    const { x, z } = motionOfFeet(clip);
    return [x, 0, z];
  });
}

/** In: a clip, and one crowd's root-motion options. Out: the clip in place, and the `MotionCurve` that was taken out. */
export class RootMotionExtractor {
  readonly settings: RootMotionSettings;

  constructor(skeleton: Skeleton, options: true | RootMotionOptions) {
    this.settings = rootMotionSettings(skeleton, options);
  }

  strip(clip: Clip): StrippedClip {
    return finish(stripRoot(clip, this.settings));
  }

  /** Does the work of `strip`, and most of the work of `curveOf`, ahead of time. */
  *prepare(clip: Clip): Sliced<void> {
    const { path } = yield* stripRoot(clip, this.settings);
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
    { start, length, loop, velocity: wanted, keepsRoot }: MotionRequest,
  ): MotionCurve | undefined {
    const stripped: StrippedClip = keepsRoot ? { clip } : this.strip(clip);
    const path = stripped.path && isMoving(stripped.path) ? stripped.path : undefined;
    let velocity: readonly number[] = [0, 0, 0];
    if (typeof wanted === 'object') velocity = wanted;
    else if (wanted === 'auto' && !path) velocity = velocityOfFeet(stripped.clip);
    if (!path && velocity.every((value) => value === 0)) return undefined;
    const joint = path?.joint ?? (this.settings.joint >= 0 ? this.settings.joint : bodyJoint(clip.skeleton));
    return new MotionCurve({ path, velocity, joint, duration: clip.duration, start, length, loop });
  }
}
