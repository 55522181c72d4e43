// Moves clips to another skeleton of the same rig, by the names of joints and morphs.
import { cached } from '../../common/cached.js';
import { PhalanxError } from '../../common/errors.js';
import { clipBinding } from '../bind-clip.js';
import type { Clip } from '../clip.js';
import type { Skeleton } from '../skeleton.js';
import { bindJointTracks } from './bind-joint-tracks.js';
import { bindMorphTracks } from './bind-morph-tracks.js';
import { describeProblems, type Cause, type Problem } from './problems.js';
import { RigPair } from './rig-pair.js';

/** If a smaller fraction of a clip's joints match, the two skeletons count as different rigs. */
const MIN_MATCHING_SHARE = 0.3;

/** What is known about one source for one target. */
interface Route {
  readonly pair: RigPair;
  readonly boundClips: WeakMap<Clip, Clip>;
  readonly logged: Set<Cause>;
}

/** From now on, libraries take clips of other skeletons. */
export function enableClipBinding(): ClipBinder {
  return (clipBinding.binder ??= new ClipBinder());
}

export class ClipBinder {
  /** By target and then by source. */
  private readonly routes = new WeakMap<Skeleton, WeakMap<Skeleton, Route>>();
  /** By bound clip. */
  private readonly problems = new WeakMap<Clip, readonly Problem[]>();

  /** The clip on `skeleton`: the same object each time. Throws for a clip of a different rig. */
  bind(operation: string, clip: Clip, skeleton: Skeleton): Clip {
    if (clip.skeleton === skeleton) return clip;
    const { pair, boundClips } = this.route(clip.skeleton, skeleton);
    return cached(boundClips, clip, () => {
      const joints = bindJointTracks(clip, pair);
      const morphs = bindMorphTracks(clip, skeleton);
      const { curves } = morphs;
      const bound = {
        ...clip,
        skeleton,
        tracks: [...joints.tracks, ...morphs.tracks],
        ...(curves && { curves }),
      };
      const { matched } = joints;
      const moved = matched + joints.lost;
      const isEmptied = clip.tracks.length > 0 && joints.tracks.length === 0 && !morphs.hasMatch;
      if (isEmptied || matched < Math.min(moved, skeleton.jointCount) * MIN_MATCHING_SHARE) {
        throw new PhalanxError(
          'invalid-argument',
          `${operation}: clip "${clip.name}" moves ${moved} joints of ${clip.skeleton.name}, and ` +
            `${skeleton.name} has ${matched} of them by name. To move a clip to a different rig, use retarget().`,
        );
      }
      this.problems.set(bound, [...this.problemsOf(clip), ...joints.problems, ...morphs.problems]);
      return bound;
    });
  }

  /** Empty for a clip that was never bound. */
  problemsOf(bound: Clip): readonly Problem[] {
    return this.problems.get(bound) ?? [];
  }

  /** Logs a cause only the first time that it arises between two skeletons. */
  bindAndLog(operation: string, clips: readonly Clip[], skeleton: Skeleton): Clip[] {
    const bound = clips.map((clip) => this.bind(operation, clip, skeleton));
    const loggedFor = ({ source }: Problem): Set<Cause> => this.route(source, skeleton).logged;
    const fresh = clips
      .flatMap((clip, index) =>
        this.problemsOf(bound[index]).filter(
          ({ source }) => clip !== bound[index] && source === clip.skeleton,
        ),
      )
      .filter((problem) => !loggedFor(problem).has(problem.cause));
    for (const problem of fresh) loggedFor(problem).add(problem.cause);
    for (const warning of describeProblems(fresh, skeleton))
      console.warn(`Phalanx: ${operation}: ${warning}`);
    return bound;
  }

  /** @param clips Each is on `skeleton`, or has been bound to it. */
  warningsOf(clips: Iterable<Clip>, skeleton: Skeleton): string[] {
    const problems = [...clips].flatMap((clip) => this.problemsOf(this.bind('warnings', clip, skeleton)));
    return describeProblems(problems, skeleton);
  }

  private route(from: Skeleton, to: Skeleton): Route {
    return cached(
      cached(this.routes, to, () => new WeakMap<Skeleton, Route>()),
      from,
      () => ({
        pair: new RigPair(from, to),
        boundClips: new WeakMap(),
        logged: new Set(),
      }),
    );
  }
}
