// Real gaits slide to and fro of themselves, so these tests ask only that a planted foot does not drift one way.
import { loadCharacter, locomotion } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { DT, oneWalker, quantile, traceFeet } from './walking.js';

/** For each file: its idle, its gaits, the joints that touch the ground, and speeds below, between and above the gaits'. */
const FILES = {
  'kaykit/Knight.glb': [
    'Idle',
    ['Walking_A', 'Running_A', 'Walking_Backwards', 'Running_Strafe_Left', 'Running_Strafe_Right'],
    ['toes.l', 'toes.r'],
    [0.3, 0.8, 1.5, 2.5, 4],
  ],
  'quaternius/AnimationLibrary_Godot_Standard.gltf': [
    'Idle_Loop',
    ['Walk_Loop', 'Jog_Fwd_Loop', 'Sprint_Loop'],
    ['DEF-toe.L', 'DEF-toe.R'],
    [0.4, 1, 2, 3, 5, 7, 10],
  ],
  'threejs/RobotExpressive.glb': ['Idle', ['Walking', 'Running'], ['Foot.L', 'Foot.R'], [1, 3, 4, 8]],
  'mesh2motion/horse-animations.glb': [
    'Idle',
    ['Walk', 'Trot', 'Run'],
    ['front_leg_leaf_l', 'front_leg_leaf_r', 'back_leg_leaf_l', 'back_leg_leaf_r'],
    [0.5, 1, 2, 3, 5, 8],
  ],
  'khronos/Fox.glb': [
    'Survey',
    ['Walk', 'Run'],
    ['b_RightHand_08', 'b_LeftHand_011', 'b_LeftFoot02_018', 'b_RightFoot02_022'],
    [40, 80, 120, 200],
  ],
};

/** A share of the body's speed: the median velocity along X of the feet, while they are in the lowest fifth of their range. */
function drift(frames, speed) {
  const velocities = frames[0].flatMap((_, foot) => {
    const heights = frames.map((feet) => feet[foot][1]);
    const limit = 0.8 * Math.min(...heights) + 0.2 * Math.max(...heights);
    return frames
      .slice(1)
      .map((feet, i) => (feet[foot][0] - frames[i][foot][0]) / DT)
      .filter((_, i) => Math.max(heights[i], heights[i + 1]) < limit);
  });
  return quantile(velocities, 0.5) / speed;
}

describeCorpus('locomotion on real files', () => {
  test("the Knight's strafes, which run at 60° with the hips turned, go straight to the side", async () => {
    const [idle, gaits, feet] = FILES['kaykit/Knight.glb'];
    const character = await loadCharacter(corpusSource('kaykit/Knight.glb'));
    for (const [yaw, speed] of [
      [0, 0.8],
      [0, 4],
      [Math.PI, 0.8],
      [-Math.PI / 4, 0.8],
    ]) {
      const walking = oneWalker({ character, graph: locomotion({ idle, gaits }) });
      walking.crowd.setMotion(walking.id, { velocity: [speed, 0, 0], yaw });
      walking.run(1.5);
      expect(Math.abs(drift(traceFeet(walking, 4, undefined, feet), speed)), `yaw ${yaw}`).toBeLessThan(0.1);
    }
  });

  test.each(Object.keys(FILES))('the feet of %s cover the ground speed', async (file) => {
    const [idle, gaits, feet, speeds] = FILES[file];
    const character = await loadCharacter(corpusSource(file));
    for (const speed of speeds) {
      // The quadrupeds' own clips have planted feet that move by half of the body's speed, either way. At the lowest
      // speed the pose is mostly the idle, and the feet lift so little that some of their swing counts as planted.
      const maxDrift = feet.length > 2 ? 0.28 : speed === speeds[0] ? 0.15 : 0.1;
      const walking = oneWalker({ character, graph: locomotion({ idle, gaits }) });
      walking.crowd.setMotion(walking.id, { velocity: [speed, 0, 0] });
      walking.run(1);
      expect(Math.abs(drift(traceFeet(walking, 8, undefined, feet), speed)), `at ${speed}`).toBeLessThan(
        maxDrift,
      );
    }
  });
});
