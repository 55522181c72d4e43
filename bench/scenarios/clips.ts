import { createEngine, loadCharacter, type Character, type Clip } from 'phalanx-gpu';
import { matrixAt, modelMatrices } from '../../src/assets/pose.js';
import { sampleClip } from '../../src/assets/sample-clip.js';
import { walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';

const FILES = { knight: 'kaykit/Knight.glb', quaternius: 'quaternius/AnimationLibrary_Godot_Standard.gltf' };
const RAW_BYTES_PER_SAMPLE = 40;
const SHELL_METRES = 0.03;

/** ACL's measure: the farthest that a point 3 cm along an axis of any joint is from where it should be. */
function shellError(actual: Float32Array, exact: Float64Array): number {
  let most = 0;
  for (let joint = 0; joint * 16 < exact.length; joint++) {
    const [a, b] = [matrixAt(actual, joint), matrixAt(exact, joint)];
    for (let axis = 0; axis < 12; axis += 4) {
      const offset = SHELL_METRES / (Math.hypot(b[axis], b[axis + 1], b[axis + 2]) || 1);
      most = Math.max(
        most,
        Math.hypot(...[0, 1, 2].map((i) => a[12 + i] - b[12 + i] + (a[axis + i] - b[axis + i]) * offset)),
      );
    }
  }
  return most;
}

/** As in ACL, the error is taken at the clip's own keys. */
function keyTimes(clip: Clip): number[] {
  return [...new Set(clip.tracks.flatMap((track) => [...track.times]))];
}

async function measure(
  device: GPUDevice,
  character: Character,
): Promise<{ ratio: number; bytes: number; errorMm: number }> {
  const { skeleton } = character;
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ character });
  const probes = character.clips.names.flatMap((name) =>
    keyTimes(character.clips.get(name)).map((time) => {
      const id = crowd.spawn();
      crowd.play(id, name, { loop: 'none' });
      crowd.seek(id, time);
      return { id, time, clip: character.clips.get(name) };
    }),
  );
  engine.update(0);
  const matrices = await crowd.readJoints(
    probes.map(({ id }) => id),
    { space: 'model' },
  );
  const bytes = engine.stats.memory.clips;
  engine.destroy();

  const errors = probes.map(({ clip, time }, index) =>
    shellError(
      matrices.subarray(index * skeleton.jointCount * 16),
      modelMatrices(skeleton.parents, sampleClip(clip, time)),
    ),
  );
  // The raw size counts only the joints of the largest skin, not the other nodes that we keep as joints.
  const joints =
    Math.max(0, ...character.meshes.map((mesh) => mesh.skin.joints.length)) || skeleton.jointCount;
  const samples = [...character.clips].reduce((sum, clip) => sum + Math.round(clip.duration * 30) + 1, 0);
  return {
    ratio: (joints * samples * RAW_BYTES_PER_SAMPLE) / bytes,
    bytes,
    errorMm: Math.max(...errors) * 1000,
  };
}

export default {
  measures: '40 B per joint per 30 Hz sample, over the clip tables: the worse of two files',
  target: { atLeast: 12 },
  async run({ device, corpusFile }) {
    const characters = new Map<string, Character>();
    for (const [name, path] of Object.entries(FILES)) {
      const source = corpusFile(path);
      if (source) characters.set(name, await loadCharacter(source));
    }
    const notes =
      characters.size > 0
        ? []
        : ['The corpus is absent, so this is the generated humanoid, whose joints all move.'];
    if (characters.size === 0) characters.set('generated', walkingHumanoid());

    const figures: Record<string, number> = {};
    let ratio = Infinity;
    for (const [name, character] of characters) {
      const result = await measure(device, character);
      ratio = Math.min(ratio, result.ratio);
      Object.assign(figures, {
        [`${name}Ratio`]: result.ratio,
        [`${name}Bytes`]: result.bytes,
        [`${name}ErrorMm`]: result.errorMm,
      });
    }
    return { ratio, figures, notes };
  },
} satisfies Scenario;
