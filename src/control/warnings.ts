import { bindClip } from '../assets/bind-clip.js';
import type { Simulation } from './simulation.js';

/** What a crowd's options allow but probably do not mean, given the clips that it has now. */
export function findWarnings({ rootMotion, bank, player }: Simulation): string[] {
  if (!rootMotion) {
    const request = bank.requests.find((candidate) => candidate?.velocity !== undefined);
    return request
      ? [`${request.operation} has a velocity, which does nothing without \`rootMotion: true\`.`]
      : [];
  }
  if (bank.takes.some(({ travel }) => travel !== undefined)) return [];
  const playable = player ? bank.sets.flatMap((set) => [...(set?.library ?? [])]) : [];
  if (playable.some((clip) => rootMotion.travels(bindClip('createCrowd', clip, bank.library.skeleton))))
    return [];
  return [
    `rootMotion is on, but no clip of ${player ? bank.library.skeleton.name : 'the graph'} travels. ` +
      "Give an in-place gait `velocity: 'auto'`, or name the joint that moves with `rootMotion: { joint }`.",
  ];
}
