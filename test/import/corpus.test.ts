import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { corpusFiles, corpusSource, describeCorpus } from '../support/corpus.js';
import { expectSameAsThree, loadWithThree } from './support/posed.js';

describeCorpus('glTF and VRM files', () => {
  test.each(corpusFiles(/\.(glb|gltf|vrm)$/))('%s poses as in three.js', async (file) => {
    const path = corpusSource(file);
    const character = await loadCharacter(path, { cache: false });
    const gltf = await loadWithThree(readFileSync(path), {
      readBuffer: (uri) => readFileSync(join(dirname(path), uri)),
    });
    if (character.vrm?.version === '0.x') gltf.scene.rotation.y = Math.PI;
    const vertexCount = character.meshes.reduce((sum, mesh) => sum + mesh.positions.length / 3, 0);
    expectSameAsThree(character, gltf, { step: Math.ceil(vertexCount / 300), tolerance: 1e-4 });
    expect(character.warnings.filter((warning) => !/KHR_materials|"l.jpg"/.test(warning))).toEqual([]);
  });
});
