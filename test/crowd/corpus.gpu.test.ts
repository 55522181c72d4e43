import { loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { loadWithThree, threeVertices } from '../import/support/posed.js';
import { corpusFiles, corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { boundingDiagonal, maxDistance } from '../support/numbers.js';

const gpu = useEngine();

/** PHALANX_THOROUGH=1 compares every vertex, at many more times. */
const isThorough = Boolean(import.meta.env.PHALANX_THOROUGH);

async function loadInThree(url) {
  const fetchBytes = async (from) => (await fetch(new URL(from, new URL(url, location.href)))).arrayBuffer();
  const bytes = await fetchBytes(url);
  const uris = url.endsWith('.gltf')
    ? JSON.parse(new TextDecoder().decode(bytes)).buffers.map(({ uri }) => uri)
    : [];
  const buffers = new Map(await Promise.all(uris.map(async (uri) => [uri, await fetchBytes(uri)])));
  return loadWithThree(bytes, { readBuffer: (uri) => buffers.get(uri) });
}

/** Both ends, some keys, and some times between keys. */
function probeTimes(clip) {
  const keys = [...new Set(clip.tracks.flatMap(({ times }) => [...times]))].sort((a, b) => a - b);
  const count = isThorough ? 8 : 2;
  const picks = Array.from({ length: count }, (_, i) => Math.floor(((i + 0.5) / count) * (keys.length - 1)));
  const between = picks.map(
    (key, i) => keys[key] + ((keys[key + 1] ?? keys[key]) - keys[key]) * (i % 2 ? 0.5 : 0.21),
  );
  return [...new Set([0, clip.duration, ...picks.map((key) => keys[key]), ...between].map(Math.fround))];
}

function everyNthVertex({ meshes }, vertices, step) {
  const picked = [];
  let first = 0;
  for (const { positions } of meshes) {
    for (let at = 0; at < positions.length; at += step * 3)
      picked.push(...vertices.subarray(first + at, first + at + 3));
    first += positions.length;
  }
  return picked;
}

describeCorpus('GPU vertices against three.js', () => {
  test.each(corpusFiles(/\.(glb|gltf|vrm)$/))(
    '%s is within 0.05% of its diagonal in every clip',
    async (file) => {
      const character = await loadCharacter(corpusSource(file), { cache: false });
      const gltf = await loadInThree(corpusSource(file));
      if (character.vrm?.version === '0.x') gltf.scene.rotation.y = Math.PI;
      const crowd = await gpu.crowd({ character });

      const probes = [{ id: crowd.spawn(), name: 'rest', time: 0 }];
      character.clips.names.forEach((name, index) => {
        for (const time of probeTimes(character.clips.get(name))) {
          const id = crowd.spawn();
          crowd.play(id, name, { loop: 'none' });
          crowd.seek(id, time);
          probes.push({ id, name, time, clip: gltf.animations[index] });
        }
      });
      gpu.engine.update(0);

      const posed = await Promise.all(probes.map(({ id }) => crowd.readVertices(id)));
      const step = isThorough ? 1 : Math.ceil((posed[0].length * probes.length) / 1e6) || 1;
      const diagonal = posed[0].length > 0 ? boundingDiagonal(posed[0]) : 1;
      const errors = probes.map(({ clip, time }, index) => {
        const expected = threeVertices(gltf, clip, time, step).flatMap((vertex) => vertex.toArray());
        return maxDistance(everyNthVertex(character, posed[index], step), expected) / diagonal;
      });
      const worst = errors.indexOf(Math.max(...errors));
      const where = `${probes[worst].name} at ${probes[worst].time} s`;
      if (isThorough) console.log(`${file}: ${(errors[worst] * 100).toFixed(4)}% in ${where}`);
      expect(errors[worst], where).toBeLessThan(5e-4);
    },
  );
});
