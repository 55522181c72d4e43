import { isMoving } from './motion/root-path.js';
import { stripRoot } from './motion/strip-root.js';
import type { Simulation } from './simulation.js';

/** What a new crowd's options allow, but probably do not mean. */
export function findWarnings({ rootMotion, bank, player }: Simulation): string[] {
  if (!rootMotion) {
    const request = bank.requests.find((candidate) => candidate?.velocity !== undefined);
    return request
      ? [`${request.operation} has a velocity, which does nothing without \`rootMotion: true\`.`]
      : [];
  }
  const travels = player
    ? [...bank.library].some((clip) => {
        const { path } = stripRoot(clip, rootMotion);
        return path !== undefined && isMoving(path);
      })
    : bank.takes.some(({ travel }) => travel !== undefined);
  if (travels) return [];
  return [
    `rootMotion is on, but no clip of ${player ? bank.library.skeleton.name : 'the graph'} travels. ` +
      "Give an in-place gait `velocity: 'auto'`, or name the joint that moves with `rootMotion: { joint }`.",
  ];
}
