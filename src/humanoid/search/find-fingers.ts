// In: an arm. Out: its finger bones, found by name or else by position.
import { vec3d } from '../../common/math/index.js';
import { FINGER_NAMES, PALM_NAME } from '../joint-names.js';
import { best, type Limb } from '../joint-tree.js';
import { fingerBones, FINGERS } from '../profile.js';
import type { SearchTree } from './search-tree.js';

/** The chains of two joints or more below a joint, split wherever several branch from one palm bone. */
function findChains(tree: SearchTree, palm: number, depth = 0): number[][] {
  return tree.children[palm].flatMap((child) => {
    const inner = depth < 2 ? findChains(tree, child, depth + 1) : [];
    if (inner.length > 1) return inner;
    const chain = tree.chain(child, 16).filter((joint) => !tree.names[joint].isHelper);
    return chain.length > 1 ? [chain] : [];
  });
}

/** Drops the bone inside the palm that some rigs put before a finger's knuckle. */
function fromKnuckle(tree: SearchTree, hand: number, chain: number[]): number[] {
  const [first, second] = chain;
  const isInPalm =
    PALM_NAME.test(tree.names[first].core) ||
    tree.distance(hand, first) < tree.distance(first, second) * (chain.length > 3 ? 1 : 0.2);
  return isInPalm ? chain.slice(1) : chain;
}

/** Where fingers hang from the forearm, an arm's end may be one of them. The hand is then the middle palm bone, or nothing. */
export function withRealHand(tree: SearchTree, arm: Limb): Limb {
  const [upper, lower, end] = arm;
  const { part } = tree.names[end];
  if (end === lower || part === 'hand' || part === 'palm' || findChains(tree, end).length > 1) return arm;
  const chains = findChains(tree, lower);
  const startingWithin = (share: number): number[][] =>
    chains.filter(([first]) => tree.distance(first, end) < share * tree.distance(lower, end));
  // Palm bones start together at the wrist, and fingers side by side.
  const palms = part === 'finger' ? [] : startingWithin(0.01);
  const middle = best(
    palms,
    ([, knuckle]) => -palms.reduce((sum, [, other]) => sum + tree.distance(knuckle, other), 0),
  );
  if (palms.length > 1) return [upper, lower, middle![0]];
  return part === 'finger' || startingWithin(0.45).length > 2 ? [upper, lower, lower] : arm;
}

/** Bone names, without their side, and joints. Fingers of one joint are left out: they belong to a mitten hand. */
export function findFingers(tree: SearchTree, [, forearm, hand]: Limb): [string, number][] {
  let chains = findChains(tree, hand);
  if (hand === forearm) {
    // The second half of a forearm is no finger.
    chains = chains.map((chain) => chain.filter((joint) => !/arm/i.test(tree.names[joint].part ?? '')));
    chains = chains.filter((chain) => chain.length > 1);
  } else if (chains.length < 2 && tree.parents[hand] >= 0) {
    // With no wrist bone, the palm bones are children of the forearm, and one of them serves as the hand.
    const siblings = findChains(tree, tree.parents[hand]);
    if (siblings.length > 2) chains = siblings;
  }
  const fingers = FINGER_NAMES.map((pattern) =>
    best(chains, (chain) => (pattern.test(tree.names[chain[1]].core) ? tree.rank(chain[1]) : -Infinity)),
  );
  const unnamed = chains.filter(
    (chain) => !FINGER_NAMES.some((name) => name.test(tree.names[chain[1]].core)),
  );
  if (chains.length > 2 && fingers.filter(Boolean).length < 3) {
    // The thumb is the chain whose second joint is nearest the wrist. The other fingers are ordered across the palm.
    const second = (chain: number[]): number => fromKnuckle(tree, hand, chain)[1] ?? chain[1];
    const along = chains.reduce((sum, chain) => vec3d.add(sum, tree.offset(hand, chain[1])), vec3d.create());
    const thumb = (fingers[0] ??= best(
      unnamed,
      (chain) => -vec3d.dot(tree.offset(hand, second(chain)), along),
    ));
    const others = unnamed.filter((chain) => chain !== thumb);
    const knuckle = (chain: number[]): number => fromKnuckle(tree, hand, chain)[0];
    const last = thumb && best(others, (chain) => tree.distance(knuckle(chain), second(thumb)));
    if (last)
      others.sort(
        (a, b) => tree.distance(knuckle(b), knuckle(last)) - tree.distance(knuckle(a), knuckle(last)),
      );
    for (let finger = 1; finger < FINGERS.length; finger++) fingers[finger] ??= others.shift();
  }
  return fingers.flatMap((chain, finger) => {
    if (!chain) return [];
    const joints = (finger > 0 ? fromKnuckle(tree, hand, chain) : chain).filter((joint) => joint !== hand);
    const bones = fingerBones(FINGERS[finger]).slice(finger === 0 && joints.length === 2 ? 1 : 0);
    return joints.length < 2 ? [] : joints.slice(0, 3).map((joint, i): [string, number] => [bones[i], joint]);
  });
}
