import { ccdIk, fabrikIk, jacobianIk, loadCharacter, lookAt, twoBoneIk } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { flat, pose, randomDirection, stretchBetween, vector, worst } from './posing.js';

const gpu = useEngine();
const ARM = ['humanoid:RightUpperArm', 'humanoid:RightLowerArm', 'humanoid:RightHand'];
const CHARACTERS = [
  ['kaykit/Knight.glb', ARM],
  ['quaternius/AnimationLibrary_Godot_Standard.gltf', ARM],
  ['threejs/RobotExpressive.glb', ['UpperArm.R', 'LowerArm.R', 'Palm2.R']],
  ['godot-vrm/Godette_vrm_v4.vrm', ARM],
  ['khronos/Fox.glb', ['b_RightUpperArm_06', 'b_RightForeArm_07', 'b_RightHand_08']],
];

describeCorpus('modifiers on corpus characters', () => {
  test.each(CHARACTERS)('every solver reaches on %s', async (path, [root, middle, tip]) => {
    const character = await loadCharacter(corpusSource(path));
    const { skeleton } = character;
    const above = skeleton.names[skeleton.parents[skeleton.joint(root)]];
    const modifiers = [
      twoBoneIk({ root, middle, tip }),
      ...[fabrikIk, ccdIk, jacobianIk].map((solver) => solver({ root: above, tip })),
    ];
    const crowd = await gpu.crowd({ character, modifiers });
    const ids = crowd.spawnMany(100, { position: [1, 0, -1], rotation: [0, 0.6, 0, 0.8] });
    const clip = character.clips.names.find((name) => /^walk/i.test(name));
    if (clip) crowd.play(ids, clip);
    const before = await pose(crowd, ids[0], 0.3);
    const lengths = [[above, root], [root, middle], [middle, tip]].map((bone) => before.line(...bone).length()); // prettier-ignore
    const random = seededRandom(1);

    for (const { name } of modifiers) {
      const isAnalytic = name === 'twoBoneIk';
      const bones = lengths.slice(isAnalytic ? 1 : 0);
      const length = bones.reduce((sum, bone) => sum + bone);
      const nearest = Math.max(2 * Math.max(...bones) - length, 0);
      const targets = Array.from(ids, () =>
        before
          .at(isAnalytic ? root : above)
          .addScaledVector(randomDirection(random), nearest + random() * (length - nearest)),
      );
      crowd.modifier(name).setTarget(ids, flat(targets));
      const poses = await pose(crowd, ids);
      const errors = poses
        .map((after, i) => after.at(tip).distanceTo(targets[i]) / length)
        .sort((a, b) => b - a);
      expect(errors[isAnalytic ? 0 : 1], name).toBeLessThan(isAnalytic ? 1e-4 : 0.005);
      expect(worst(poses.map((after) => stretchBetween(before, after, [root, middle, tip])))).toBeLessThan(
        1e-4,
      );
      crowd.modifier(name).clearTarget(ids);
    }
  });

  test.each(CHARACTERS.slice(0, 4))('lookAt needs no options on %s', async (path) => {
    const crowd = await gpu.crowd({
      character: await loadCharacter(corpusSource(path)),
      modifiers: [lookAt()],
    });
    const id = crowd.spawn();
    const before = await pose(crowd, id);
    const target = vector([3, 1, 4]).add(before.at('humanoid:Head'));
    crowd.modifier('lookAt').setTarget(id, target.toArray());
    const after = await pose(crowd, id);
    const change = after.matrix('humanoid:Head').multiply(before.matrix('humanoid:Head').invert());
    expect(
      vector([0, 0, 1])
        .transformDirection(change)
        .angleTo(target.sub(after.at('humanoid:Head'))),
    ).toBeLessThan(1e-3);
  });

  test('a foot that does not hang on its leg is refused by name', async () => {
    const character = await loadCharacter(corpusSource('threejs/RobotExpressive.glb'));
    await expect(gpu.crowd({ character, modifiers: [twoBoneIk({ tip: 'LeftFoot' })] })).rejects.toThrow(
      /"LowerLeg.L" to "Foot.L" is not a chain/,
    );
  });
});
