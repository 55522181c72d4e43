// Real FBX files, against the poses that their authoring tools exported as OBJ.
import { readFileSync } from 'node:fs';
import { loadCharacter, loadClips } from 'phalanx-gpu';
import { Box3, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { ourVertices } from './support/posed.js';

const load = (name) => loadCharacter(corpusSource(`${name}.fbx`));

/** The farthest that a point of either is from the other, as a part of the OBJ's diagonal. */
function errorAgainst(obj, metresPerUnit, vertices) {
  const points = [
    ...readFileSync(corpusSource(`ufbx/${obj}.obj`), 'utf8').matchAll(/^v (\S+) (\S+) (\S+)/gm),
  ].map(([, ...xyz]) => new Vector3(...xyz.map((text) => text * metresPerUnit)));
  const farthest = (from, to) =>
    Math.max(...from.map((a) => to.reduce((min, b) => Math.min(min, a.distanceTo(b)), Infinity)));
  const diagonal = new Box3().setFromPoints(points).getSize(new Vector3()).length();
  return Math.max(farthest(points, vertices), farthest(vertices, points)) / diagonal;
}

describeCorpus('FBX files', () => {
  // Frames count from the take's start.
  test.each([
    ['maya_kenney_character', '7700_binary', 'Take 001', 4, '_4'],
    ['maya_kenney_character', '7700_binary', 'Take 001', 9, '_9'],
    ['maya_game_sausage', '7500_ascii_combined', 'wiggle', 9, '_wiggle_10'],
    ['maya_game_sausage', '7500_ascii_combined', 'spin', 7, '_spin_7'],
    ['maya_game_sausage', '7500_binary_wiggle', 'wiggle', 9, '_wiggle_10'],
    ['blender_279_sausage', '7400_binary', 'Skeleton|Spin', 15, '_spin_15'],
    ['blender_279_sausage', '7400_binary', 'Skeleton|Wiggle', 20, '_wiggle_20'],
    ['maya_advanced_skinned_pivot', '7700_binary', undefined, 0, ''],
  ])('%s %s in %s at frame %i', async (name, version, clip, frame, pose) => {
    const character = await load(`ufbx/${name}_${version}`);
    const vertices = ourVertices(character, clip && character.clips.get(clip), frame / 24);
    expect(errorAgainst(name + pose, name.startsWith('maya') ? 0.01 : 1, vertices)).toBeLessThan(0.001);
    expect(character.warnings).toEqual([]);
  });

  test.each(['7500', '6100'])("a model of version %s plays another file's clip", async (version) => {
    const model = await load(`ufbx/maya_game_sausage_${version}_binary`);
    await loadClips(model, { wiggle: corpusSource('ufbx/maya_game_sausage_7500_binary_wiggle.fbx') });
    const vertices = ourVertices(model, model.clips.get('wiggle'), 9 / 24);
    expect(errorAgainst('maya_game_sausage_wiggle_10', 0.01, vertices)).toBeLessThan(0.001);
  });

  test("Maya's blend shapes are animated morphs", async () => {
    const { skeleton, clips } = await load('ufbx/maya_blend_shape_cube_7700_binary');
    expect(skeleton.morphs.map(({ name }) => name)).toEqual(['TopH', 'TopV']);
    expect(clips.get('Take 001').tracks.map(({ path }) => path)).toEqual(['morph', 'morph']);
  });

  test('a 3ds Max Biped stands up as a humanoid of human size', async () => {
    const man = await load('rocketbox/Male_Adult_04');
    const { min, max } = new Box3().setFromPoints(ourVertices(man));
    expect([min.y, max.y]).toEqual([expect.closeTo(0, 1), expect.closeTo(1.85, 1)]);
    expect(man.skeleton.humanoid.size).toBeGreaterThan(50);
    expect(man.clips.names).toEqual([]);
    expect(man.warnings.filter((warning) => !/\.tga" was left out/.test(warning))).toEqual([]);
  });
});
