import { bindClip } from '../assets/bind-clip.js';
import type { ClipBank } from './clips/clip-bank.js';

/** What a crowd's options allow but probably do not mean, given the clips that the crowd has now. */
export function findWarnings({
  extractor,
  requests,
  instances,
  sets,
  library,
  hasGraph,
}: ClipBank): string[] {
  if (!extractor) {
    const request = requests.find((candidate) => candidate?.velocity !== undefined);
    return request
      ? [`${request.operation} has a velocity, which does nothing without \`rootMotion: true\`.`]
      : [];
  }
  if (instances.some(({ motion }) => motion !== undefined)) return [];
  const playable = hasGraph ? [] : sets.flatMap((set) => [...(set?.library ?? [])]);
  if (playable.some((clip) => extractor.hasMotion(bindClip('createCrowd', clip, library.skeleton))))
    return [];
  return [
    `rootMotion is on, but no clip of ${hasGraph ? 'the graph' : library.skeleton.name} travels. ` +
      "Give an in-place gait `velocity: 'auto'`, or name the joint that moves with `rootMotion: { joint }`.",
  ];
}
