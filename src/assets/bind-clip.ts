// The way to the code that moves clips between skeletons. A page with one skeleton has no use for that code, so it
// comes with `createSkeleton`, and with every load but the first.
import type { ClipBinder } from './binding/clip-binder.js';
import type { Clip } from './clip.js';
import type { Skeleton } from './skeleton.js';

/** `binder` is set by the time that two skeletons exist. */
export const clipBinding: { binder?: ClipBinder } = {};

/** The clips on `skeleton`, bound by name where they have another. Logs each new cause for a warning. */
export function bindClips(operation: string, clips: Clip[], skeleton: Skeleton): Clip[] {
  return clipBinding.binder?.bindAndLog(operation, clips, skeleton) ?? clips;
}

export function bindClip(operation: string, clip: Clip, skeleton: Skeleton): Clip {
  return clip.skeleton === skeleton ? clip : bindClips(operation, [clip], skeleton)[0];
}

/** What went wrong in binding these clips to `skeleton`, once for each cause. */
export function bindingWarnings(clips: Iterable<Clip>, skeleton: Skeleton): string[] {
  return clipBinding.binder?.warningsOf(clips, skeleton) ?? [];
}
