// What can go wrong when a clip is bound by name, and how it is told.
import { cached } from '../../common/cached.js';
import type { Skeleton } from '../skeleton.js';
import { listNames } from './match-joints.js';

type Describe = (source: string, target: string, names: string) => string;

const wrongly =
  (reason: (names: string) => string): Describe =>
  (source, target, names) =>
    `Clips of ${source} will not play right on ${target}: ${reason(names)}. Move them with retarget().`;

const MESSAGES = {
  restPose: wrongly((names) => `the rest pose or the joint axes differ at ${names}`),
  proportions: wrongly((names) => `the proportions differ at ${names}`),
  hierarchy: wrongly((names) => `the hierarchy differs at ${names}`),
  otherNames: wrongly((names) => `the joints for ${names} have other names`),
  rootScale: (source, target, names) =>
    `Clips of ${source} may have the wrong size on ${target}: they scale ${names}, which rests at another scale in ` +
    'each file. Export both files at the same scale.',
  lostJoints: (source, target, names) =>
    `${target} has no joint for ${names} of ${source}: those tracks are left out.`,
  lostScales: (source, target, names) =>
    `Clips of ${source} scale ${names} apart from the joints below, which ${target} cannot do: that scaling is left ` +
    'out. Export the model in one FBX file with those clips.',
  lostMorphs: (source, target, names) =>
    `${target} has no morph or expression for ${names} of ${source}: those tracks are left out.`,
} satisfies Record<string, Describe>;

export type Cause = keyof typeof MESSAGES;

/** One joint or morph of a clip's own skeleton, and what is wrong with it. */
export interface Problem {
  readonly source: Skeleton;
  readonly cause: Cause;
  readonly name: string;
}

const RETARGETING_MENDS = new Set<Cause>(['restPose', 'proportions', 'hierarchy', 'otherNames']);

/** Whether the clip's motion is wrong in a way that retargeting mends. */
export const needsRetarget = ({ cause }: Problem): boolean => RETARGETING_MENDS.has(cause);

/** One message for each source and cause. */
export function describeProblems(problems: Iterable<Problem>, target: Skeleton): string[] {
  const bySource = new Map<Skeleton, Map<Cause, Set<string>>>();
  for (const { source, cause, name } of problems)
    cached(
      cached(bySource, source, () => new Map<Cause, Set<string>>()),
      cause,
      () => new Set(),
    ).add(name);
  const messages = [...bySource].flatMap(([source, byCause]) =>
    [...byCause].map(([cause, names]) => MESSAGES[cause](source.name, target.name, listNames(names))),
  );
  return [...new Set(messages)];
}
