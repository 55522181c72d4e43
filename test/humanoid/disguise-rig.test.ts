// Other tests rely on a disguise to leave the motion as it was.
import { loadCharacter, mapBones } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { modelMatrices } from '../../src/assets/pose.js';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { DISGUISES, disguiseRig } from '../support/disguise-rig.js';
import { humanoidRig } from '../support/humanoid-rig.js';

/** In the middle of the first clip: the named joints, and the first vertex of each mesh. */
function landmarks({ skeleton, clips, meshes }, names) {
  const [clip] = clips;
  const matrices = modelMatrices(skeleton.parents, sampleClip(clip, clip.duration * 0.43));
  const matrix = (joint) => new Matrix4().fromArray(matrices, joint * 16);
  const vertices = meshes.map(({ positions, joints, weights, skin }) =>
    [0, 1, 2, 3].reduce((sum, i) => {
      const bound = new Vector3().fromArray(positions);
      bound.applyMatrix4(new Matrix4().fromArray(skin.inverseBinds, joints[i] * 16));
      return sum.addScaledVector(bound.applyMatrix4(matrix(skin.joints[joints[i]])), weights[i]);
    }, new Vector3()),
  );
  return [
    ...names.map((name) => new Vector3().setFromMatrixPosition(matrix(skeleton.joint(name)))),
    ...vertices,
  ];
}

function expectSameMotion(original, options) {
  const truth = mapBones(original).bones;
  const { character, bones, toOriginal, applied } = disguiseRig(original, options);
  const kept = Object.keys(bones).filter(
    (bone) => !applied.includes('noWrists') || /Arm|Leg|Head/.test(bone),
  );
  const [before, after] = [
    [original, truth],
    [character, bones],
  ].map(([rig, names]) =>
    landmarks(
      rig,
      kept.map((bone) => names[bone]),
    ),
  );
  const size = Math.max(...before.map((point) => point.length()));
  const errors = after.map((point, i) => point.applyMatrix4(toOriginal).distanceTo(before[i]) / size);
  expect(Math.max(...errors), applied.join()).toBeLessThan(1e-4);
}

test('no disguise changes the motion of a bone or a vertex', () => {
  const { character } = humanoidRig({ shoes: { heel: 0.05, tip: 0.2 }, fps: 4 });
  for (const disguise of DISGUISES) expectSameMotion(character, { disguises: [disguise] });
  expectSameMotion(character, { disguises: DISGUISES });
});

describeCorpus('a disguised file', () => {
  test.each(['gdquest/mannequiny-0.3.0.glb', 'threejs/RobotExpressive.glb', 'cmu/131_01.bvh'])(
    '%s moves as before',
    async (file) => {
      const character = await loadCharacter(corpusSource(file));
      for (let seed = 0; seed < 3; seed++) expectSameMotion(character, { seed, without: ['noWrists'] });
    },
  );
});
