// Holds detection to the rigs that disguise-rig.ts makes. PHALANX_THOROUGH=1 tries many more, and prints the counts.
import { createCharacter, loadCharacter, mapBones } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { findPlainBones } from '../../src/humanoid/plain-bones.js';
import { findBonesAmong } from '../../src/humanoid/search/split-rigs.js';
import { boneDoubts } from '../../src/retarget/detect-humanoid.js';
import { HUMANOIDS } from '../retarget/corpus-rigs.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { DISGUISES, disguiseRig } from '../support/disguise-rig.js';
import { humanoidRig, REST_POSES, RIG_SCHEMES } from '../support/humanoid-rig.js';
import { verdict } from './verdict.js';

const IS_THOROUGH = Boolean(import.meta.env.PHALANX_THOROUGH);
const SEEDS = IS_THOROUGH ? 5000 : 200;

const GENERATED = Object.entries(RIG_SCHEMES).map(([scheme, { namesOnly }], index) => {
  const { character, bones } = humanoidRig({
    scheme,
    duration: 0,
    restPose: Object.keys(REST_POSES)[index % 4],
  });
  return { name: scheme, skeleton: character.skeleton, bones, namesOnly };
});

function judge({ name, skeleton, bones }, options) {
  const disguised = disguiseRig(createCharacter({ skeleton }), { bones, ...options });
  const own = disguised.character.skeleton;
  const doubts = boneDoubts(own);
  const judged = verdict(disguised.bones, mapBones(own), doubts);
  return {
    ...judged,
    doubts,
    skeleton: own,
    label: `${name}, seed ${options.seed}: ${judged.mainErrors[0]}`,
  };
}

/** The share of each verdict, and the labels of the rigs that are silently wrong. */
function survey(title, rigs, optionsFor) {
  const judged = Array.from({ length: SEEDS }, (_, seed) => {
    const rig = rigs[seed % rigs.length];
    return judge(rig, { seed, ...optionsFor(rig) });
  });
  const withResult = (wanted) => judged.filter(({ result }) => result === wanted);
  const shares = Object.fromEntries(
    ['right', 'refused', 'doubted', 'wrong'].map((result) => [result, withResult(result).length / SEEDS]),
  );
  if (IS_THOROUGH) console.log(title, shares);
  return {
    ...shares,
    labels: withResult('wrong')
      .map(({ label }) => label)
      .join('\n'),
  };
}

function surveyTests(kind, getRigs) {
  test(`${kind} rigs with names are found in any mix of disguises`, async () => {
    const { right, wrong, labels } = survey(`${kind}, named`, await getRigs(), ({ namesOnly }) => ({
      without: ['meaninglessNames', ...(namesOnly ? ['otherNames'] : [])],
    }));
    expect(right, labels).toBeGreaterThanOrEqual(0.98);
    expect(wrong, labels).toBeLessThanOrEqual(0.01);
  });

  test(`${kind} rigs without names are mostly found, and seldom wrong in silence`, async () => {
    const rigs = (await getRigs()).filter(({ namesOnly }) => !namesOnly);
    const { right, wrong, labels } = survey(`${kind}, nameless`, rigs, () => ({
      always: ['meaninglessNames'],
    }));
    expect(right, labels).toBeGreaterThanOrEqual(0.7);
    expect(wrong, labels).toBeLessThanOrEqual(0.02);
  });
}

test.each(DISGUISES.filter((name) => !/Names$/.test(name)))('%s alone misleads no scheme', (disguise) => {
  for (const [seed, rig] of GENERATED.entries()) {
    const { result, mainErrors, doubts } = judge(rig, { seed, disguises: [disguise] });
    expect({ result, mainErrors, doubts }, rig.name).toEqual({ result: 'right', mainErrors: [], doubts: [] });
  }
});

surveyTests('generated', () => GENERATED);

test('the search agrees with the plain reading wherever there is one', () => {
  const rigs = GENERATED.filter(({ skeleton }) => findPlainBones(skeleton.restJoints()));
  expect(rigs.map(({ name }) => name)).toEqual(expect.arrayContaining(['mixamo', 'vroid']));
  const without = ['noWrists', 'spacers', 'splitLimbs', 'meshNodes', 'otherNames', 'meaninglessNames'];
  for (let seed = 0; seed < SEEDS / 4; seed++) {
    const joints = judge(rigs[seed % rigs.length], { seed, without }).skeleton.restJoints();
    const plain = findPlainBones(joints);
    if (plain) expect(findBonesAmong(joints, [...joints.names.keys()]).bones).toEqual(plain);
  }
});

describeCorpus('disguised files', () => {
  // One has no names to begin with, and the other's hips rest a leg's length from its legs.
  const files = Object.keys(HUMANOIDS).filter((file) => !/cesium_man|hips_spine_twisting/.test(file));
  surveyTests('real', () =>
    Promise.all(
      files.map(async (name) => {
        const { skeleton } = await loadCharacter(corpusSource(name));
        return { name, skeleton, bones: findAllBones(skeleton) };
      }),
    ),
  );
});

/** A VRM's own map may leave out bones that it has. */
function findAllBones(skeleton) {
  const joints = skeleton.restJoints();
  const { bones } = findBonesAmong(joints, [...joints.names.keys()]);
  return Object.fromEntries(
    [...bones, ...skeleton.humanoid].map(([bone, joint]) => [bone, joints.names[joint]]),
  );
}
