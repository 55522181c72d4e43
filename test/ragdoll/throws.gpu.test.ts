import { loadCharacter, ragdoll } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { sharedHumanoid } from './falling.js';
import { HORSE_BODIES } from './horse-bodies.js';
import { SLOPE_AND_STAIRS, throwRagdolls } from './throws.js';

const gpu = useEngine();

async function expectSoundThrows(character, bodies) {
  const crowd = await gpu.crowd({ character, modifiers: [ragdoll({ ground: SLOPE_AND_STAIRS, bodies })] });
  const worst = await throwRagdolls(crowd, { count: 200, random: seededRandom(17), stride: 4 });
  expect(worst.stretch).toBeLessThan(0.01);
  expect(worst.limitDegrees).toBeLessThan(5);
  expect(worst.depthMetres).toBeLessThan(0.02);
  expect(worst.secondsToSleep).toBeLessThan(8);
}

describe('200 random throws onto a slope and stairs', () => {
  test('keep the limbs and limits of a generated humanoid, and leave it above the ground', () =>
    expectSoundThrows(sharedHumanoid()));
});

describeCorpus('the same throws', () => {
  test.each([
    ['kaykit/Knight.glb'],
    ['threejs/RobotExpressive.glb'],
    ['quaternius/AnimationLibrary_Godot_Standard.gltf'],
    ['gdquest/mannequiny-0.3.0.glb'],
    ['khronos/cesium_man.gltf'],
    ['mesh2motion/human-male.glb'],
    ['mesh2motion/human-sintel.glb'],
    ['godot-vrm/Godette_vrm_v4.vrm'],
    ['polygonal-mind/cool_loops.vrm'],
    ['vrm-addon/debug_robot.vrm'],
    ['mesh2motion/horse-animations.glb', HORSE_BODIES],
  ])('of %s', async (path, bodies) => expectSoundThrows(await loadCharacter(corpusSource(path)), bodies));
});
