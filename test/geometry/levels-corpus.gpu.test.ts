// By default one character of each kind is measured. PHALANX_THOROUGH=1 adds the others.
import { loadCharacter, retarget } from 'phalanx-gpu';
import { afterEach, expect, test } from 'vitest';
import { commands } from 'vitest/browser';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { measureLevels } from './measure-levels.js';

const gpu = useEngine();
const CLIP_SOURCE = 'gdquest/mannequiny-0.3.0.glb';
const SAMPLE = [
  'kaykit/Knight.glb',
  'khronos/Fox.glb',
  'godot-vrm/Godette_vrm_v4.vrm',
  'kenney/character.glb',
  'rocketbox/Male_Adult_04.fbx',
  'sharpgltf/InfiniteSkinnedTentacle.glb',
  'khronos/rigged_simple.gltf',
];
const OTHERS = [
  'quaternius/AnimationLibrary_Godot_Standard.gltf',
  'khronos/cesium_man.gltf',
  'mesh2motion/horse-animations.glb',
  'polygonal-mind/cool_loops.vrm',
  'threejs/RobotExpressive.glb',
  CLIP_SOURCE,
  'mesh2motion/human-male.glb',
  'ufbx/maya_kenney_character_7700_binary.fbx',
  'mesh2motion/human-sintel.glb',
];
const FILES = import.meta.env.PHALANX_THOROUGH ? [...SAMPLE, ...OTHERS] : SAMPLE;

/** The aim is 5%. These proxy meshes miss it at some size, as docs/rendering.md says. */
const PROXY_COLOR_MISSES = {
  'khronos/Fox.glb': 0.085,
  [CLIP_SOURCE]: 0.055,
  'khronos/cesium_man.gltf': 0.06,
  'mesh2motion/horse-animations.glb': 0.075,
  'godot-vrm/Godette_vrm_v4.vrm': 0.095,
};

/** With its own clips, or else with retargeted ones. */
async function loadAnimated(file) {
  const character = await loadCharacter(corpusSource(file));
  if (character.clips.size === 0) {
    const source = await loadCharacter(corpusSource(CLIP_SOURCE));
    const { clips } = await retarget(source, character, { clips: ['idle', 'run', 'fight_punch'] });
    character.clips.add('borrowed', clips);
  }
  const { names } = character.clips;
  const common = [/idle/i, /walk/i, /run|jog/i, /cheer|wave|punch|dance/i].flatMap(
    (pattern) => names.find((name) => pattern.test(name) && !/crouch|2H|_RM/i.test(name)) ?? [],
  );
  return { character, clips: common.length > 0 ? common : names };
}

describeCorpus('mesh levels of real characters', () => {
  const report = {};
  afterEach(() => commands.writeFile('.cache/mesh-levels.json', JSON.stringify(report)));

  test.each(FILES)('%s keeps its coverage and mean colour', { timeout: 900_000 }, async (file) => {
    const { character, clips } = await loadAnimated(file);
    report[file] = await measureLevels(gpu, character, { clips });
    for (const { level, size, coverage, color } of report[file]) {
      expect.soft(Math.abs(coverage), `coverage of level ${level} at ${size} px`).toBeLessThan(0.05);
      const bound = (level === report[file].at(-1).level && PROXY_COLOR_MISSES[file]) || 0.05;
      expect.soft(color, `colour of level ${level} at ${size} px`).toBeLessThan(bound);
    }
  });
});
