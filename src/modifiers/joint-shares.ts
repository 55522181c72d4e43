// Reads the options that divide a rotation among several joints.
import { invalidArgument } from '../common/check.js';
import type { ModifierRig } from './stack/modifier-rig.js';

/** Joints that share a rotation: equally, or by name in proportion, as in `{ Neck: 1, Head: 2 }`. */
export type JointShares = readonly string[] | Readonly<Record<string, number>>;

export type Share = { joint: number; share: number };

/** Each joint with the number given for it, or 1 in a list. Parents come first. */
export function namedShares(rig: ModifierRig, what: string, given: JointShares, min = 0): Share[] {
  if (typeof given !== 'object' || given === null)
    throw invalidArgument(rig.operation, what, 'a list of joint names, or shares by name', given);
  const entries: [string, number][] = Array.isArray(given)
    ? given.map((name) => [name, 1])
    : Object.entries(given);
  const names = entries.map(([name]) => name);
  return rig
    .joints(names, what)
    .map((joint, i) => ({ joint, share: rig.number(`${what}.${names[i]}`, entries[i][1], min) }))
    .sort((a, b) => a.joint - b.joint);
}

/** Joints along one line of descent, with shares that add up to 1. */
export function sharesAlongChain(rig: ModifierRig, what: string, given: JointShares): Share[] {
  const shares = namedShares(rig, what, given);
  for (let i = 1; i < shares.length; i++) rig.chain(shares[i - 1].joint, shares[i].joint);
  const total = shares.reduce((sum, { share }) => sum + share, 0);
  if (total === 0) throw rig.error(`every share in ${what} is 0. Give one joint more than that.`);
  return shares.map(({ joint, share }) => ({ joint, share: share / total }));
}

/** The default for the option `what`: the humanoid bones in `shares` that the skeleton has. Throws if it has none. */
export function humanoidShares(
  rig: ModifierRig,
  what: string,
  shares: Readonly<Record<string, number>>,
): Record<string, number> {
  const present = Object.entries(shares).filter(([bone]) => rig.skeleton.humanoid.has(bone));
  if (present.length === 0) throw rig.error(`${rig.skeleton.name} is not a humanoid. Give \`${what}\`.`);
  return Object.fromEntries(present.map(([bone, share]) => [`humanoid:${bone}`, share]));
}
