import { loadCharacter, retarget } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { jointPosition, ourVertices } from '../import/support/posed.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';

const ROBOT = 'threejs/RobotExpressive.glb';
const KNIGHT = 'kaykit/Knight.glb';
const QUATERNIUS = 'quaternius/AnimationLibrary_Godot_Standard.gltf';

const lowestVertex = (character, clip, time) =>
  ourVertices(character, clip, time).reduce((lowest, { y }) => Math.min(lowest, y), Infinity);

function legLength(character) {
  const [hip, knee, ankle] = ['UpperLeg', 'LowerLeg', 'Foot'].map(
    (bone) => new Vector3(...jointPosition(character, `humanoid:Left${bone}`)),
  );
  return hip.distanceTo(knee) + knee.distanceTo(ankle);
}

// The robot has no toes, so its ankles say little of where its soles are. Its mesh does.
// Retargeting grounds joints, not soles, so these bounds hold a known limit: see docs/retargeting.md.
describeCorpus('soles on the ground', () => {
  test.each([
    [QUATERNIUS, 'Idle_Loop', ROBOT, 0.1],
    [QUATERNIUS, 'Walk_Loop', ROBOT, 0.21],
    [KNIGHT, 'Walking_A', ROBOT, 0.1],
    [ROBOT, 'Idle', QUATERNIUS, 0.01],
    [ROBOT, 'Walking', QUATERNIUS, 0.09],
  ])('%s in %s, on %s, are within %f leg lengths', async (from, name, to, allowed) => {
    const [source, target] = await Promise.all([from, to].map((file) => loadCharacter(corpusSource(file))));
    const clips = [
      source.clips.get(name),
      (await retarget(source, target, { clips: [name] })).clips.get(name),
    ];
    const errors = Array.from({ length: 8 }, (_, step) => {
      const [theirs, ours] = [source, target].map(
        (character, side) =>
          (lowestVertex(character, clips[side], (step / 8) * clips[0].duration) - lowestVertex(character)) /
          legLength(character),
      );
      return ours - theirs;
    });
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(allowed);
  });
});
