import { bindClip } from '../../assets/bind-clip.js';
import type { RootMotionExtractor } from '../../root-motion/root-motion-extractor.js';
import type { ClipBank } from '../clips/clip-bank.js';

/** `findWarnings` for a crowd that has root motion. */
export function findMotionWarnings(
  { instances, sets, library, hasGraph }: ClipBank,
  extractor: RootMotionExtractor,
): string[] {
  if (instances.some(({ motion }) => motion !== undefined)) return [];
  const playable = hasGraph ? [] : sets.flatMap((set) => [...(set?.library ?? [])]);
  if (playable.some((clip) => extractor.hasMotion(bindClip('createCrowd', clip, library.skeleton))))
    return [];
  return [
    `rootMotion is on, but no clip of ${hasGraph ? 'the graph' : library.skeleton.name} travels. ` +
      "Give an in-place gait `velocity: 'auto'`, or name the joint that moves with `rootMotion: { joint }`.",
  ];
}
