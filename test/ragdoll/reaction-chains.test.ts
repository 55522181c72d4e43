import { loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { Chains, hasBody } from '../../src/ragdoll/reactions/chains.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { fit, fleshedHumanoid } from './fixtures.js';
import { HORSE_BODIES } from './horse-bodies.js';

/** Returns a function from a struck body's name to the names of those that flinch. */
function flinchingOf({ bodies }) {
  const chains = new Chains(bodies);
  const names = bodies.map(({ name }) => name.replace('mixamorig:', ''));
  return (name) =>
    names.filter((_, body) => hasBody(chains.chainOf(chains.struckFor(names.indexOf(name))), body));
}

test("a person's chains are each leg and the upper body, which also takes a hit on the hips", () => {
  const flinching = flinchingOf(fit(fleshedHumanoid()));
  expect(flinching('LeftFoot')).toEqual(['LeftUpLeg', 'LeftLeg', 'LeftFoot']);
  expect(flinching('Hips')).toHaveLength(8);
  expect(flinching('Hips')).toEqual(expect.arrayContaining(['Spine', 'Head', 'LeftHand', 'RightHand']));
  expect(flinching('LeftHand')).toEqual(flinching('Hips'));
});

test('a row of 32 bodies is one chain, and a single body has none', () => {
  const row = (length) =>
    Array.from({ length }, (_, i) => ({ name: `${i}`, parent: i - 1, start: [i, 0, 0], end: [i + 1, 0, 0], radius: 0.2, mass: 1 })); // prettier-ignore
  expect(flinchingOf({ bodies: row(32) })('31')).toHaveLength(31);
  expect(flinchingOf({ bodies: row(1) })('0')).toEqual([]);
});

describeCorpus('the chains of a corpus character', () => {
  test("a hit on a horse's chest moves its neck, and none of its legs", async () => {
    const horse = await loadCharacter(corpusSource('mesh2motion/horse-animations.glb'));
    const flinching = flinchingOf(fit(horse, { bodies: HORSE_BODIES }));
    expect(flinching('spine_2')).toEqual(['spine_5', 'head']);
    expect(flinching('tail_1')).toEqual(['tail_1']);
    expect(flinching('front_leg_lower_l')).toEqual(
      ['upper', 'lower', 'ankle'].map((part) => `front_leg_${part}_l`),
    );
  });
});
