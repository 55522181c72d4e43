// The one way into root motion's code, which is fetched only for crowds that use it.
import type { Clip } from '../../assets/clip.js';
import { measureVelocity } from '../../assets/measure-velocity.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { finish, type Sliced } from '../../common/sliced.js';
import { cached } from '../../common/cached.js';
import type { ClipBank } from '../clips/clip-bank.js';
import type { ClipRequest, Take } from '../clips/take.js';
import type { Program } from '../program.js';
import type { RecordStore } from '../record-store.js';
import { Mover, type MoverParts } from './mover.js';
import { Odometer } from './odometer.js';
import {
  rootMotionSettings,
  type RootMotionOptions,
  type RootMotionSettings,
} from './root-motion-options.js';
import { bodyJoint, findRootPath, isMoving } from './root-path.js';
import { stripRoot, type StrippedClip } from './strip-root.js';
import { traceWholePath, Travel } from './travel.js';

type Parts = Omit<MoverParts, 'odometer' | 'applies'> & {
  bank: ClipBank;
  records: RecordStore;
  program: Program;
};

const ROUGH_INTERVALS = 256;

const measuredVelocities = new WeakMap<Clip['tracks'], readonly number[]>();

/** One crowd's root motion. */
export class RootMotion {
  readonly settings: RootMotionSettings;

  constructor(skeleton: Skeleton, options: true | RootMotionOptions) {
    this.settings = rootMotionSettings(skeleton, options);
  }

  createMover(parts: Parts): Mover {
    const odometer = new Odometer(parts.bank, parts.records, parts.program.stateSize);
    return new Mover({ ...parts, odometer, applies: this.settings.apply });
  }

  strip(clip: Clip): StrippedClip {
    return finish(stripRoot(clip, this.settings));
  }

  /** Does the work of `strip` ahead of time, and most of that of `travelOf`. */
  *prepare(clip: Clip): Sliced<void> {
    const { path } = yield* stripRoot(clip, this.settings);
    if (path) yield* traceWholePath(path);
  }

  /** From a rough path, since a warning asks this of a whole library. */
  travels(clip: Clip): boolean {
    const path = findRootPath(clip, this.settings, ROUGH_INTERVALS);
    return path !== undefined && isMoving(path);
  }

  travelOf(take: Take, clip: Clip, request: ClipRequest, stripped: StrippedClip): Travel | undefined {
    const { settings } = this;
    const path = stripped.path && isMoving(stripped.path) ? stripped.path : undefined;
    let velocity: readonly number[] = [0, 0, 0];
    if (typeof request.velocity === 'object') velocity = request.velocity;
    else if (request.velocity === 'auto' && !path) {
      const posed = stripped.clip;
      velocity = cached(measuredVelocities, posed.tracks, () => measureVelocity(posed));
    }
    if (take.period === 0 || (!path && velocity.every((value) => value === 0))) return undefined;
    return new Travel({
      path,
      velocity,
      joint: path?.joint ?? (settings.joint >= 0 ? settings.joint : bodyJoint(clip.skeleton)),
      duration: clip.duration,
      start: take.start,
      length: take.length,
      loops: take.loops,
      isPingPong: request.loop === 'pingPong',
    });
  }
}
