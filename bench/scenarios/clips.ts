import { NodeIO, WebIO } from '@gltf-transform/core';
import { createEngine, loadCharacter, type Character, type Clip } from 'phalanx-gpu';
import { walkingHumanoid } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { threeCharacter, toThreeClip } from '../three-peer.js';

const FILES = { knight: 'kaykit/Knight.glb', quaternius: 'quaternius/AnimationLibrary_Godot_Standard.gltf' };
const RAW_BYTES_PER_SAMPLE = 40;
const SHELL_METRES = 0.03;

/** ACL's measure, for one joint: the farthest that a point 3 cm along one of its axes is from where it should be. */
function shellError(actual: Float32Array, exact: number[]): number {
  const errors = [0, 4, 8].map((axis) => {
    const offset = SHELL_METRES / (Math.hypot(exact[axis], exact[axis + 1], exact[axis + 2]) || 1);
    return Math.hypot(
      ...[0, 1, 2].map((i) => actual[12 + i] - exact[12 + i] + (actual[axis + i] - exact[axis + i]) * offset),
    );
  });
  return Math.max(...errors);
}

/** The bytes of a glTF file's key times and values. An accessor that several tracks share counts once. */
async function animationBytesInFile(source: string): Promise<number> {
  const io = typeof document === 'undefined' ? new NodeIO() : new WebIO();
  const samplers = (await io.read(source))
    .getRoot()
    .listAnimations()
    .flatMap((animation) => animation.listSamplers());
  const accessors = new Set(samplers.flatMap((sampler) => [sampler.getInput(), sampler.getOutput()]));
  return [...accessors].reduce((sum, accessor) => sum + (accessor?.getByteLength() ?? 0), 0);
}

/** As in ACL, the error is taken at the clip's own keys. */
function keyTimes(clip: Clip): number[] {
  return [...new Set(clip.tracks.flatMap((track) => [...track.times]))];
}

async function measure(
  device: GPUDevice,
  character: Character,
): Promise<{ tableBytes: number; rawBytes: number; errorMm: number }> {
  const { skeleton } = character;
  const engine = await createEngine({ device });
  const crowd = await engine.createCrowd({ character });
  const ids = character.clips.names.flatMap((name) =>
    keyTimes(character.clips.get(name)).map((time) => {
      const id = crowd.spawn();
      crowd.play(id, name, { loop: 'none' });
      crowd.seek(id, time);
      return id;
    }),
  );
  engine.update(0);
  const matrices = await crowd.readJoints(ids, { space: 'model' });
  const tableBytes = (await engine.readStats()).memory.clips;
  engine.destroy();

  // three.js samples the clips' own keys. Its joints are named by number, since it reads a dot in a name as a path.
  const numbered = {
    names: skeleton.names.map((_, joint) => `joint${joint}`),
    parents: skeleton.parents,
    rest: skeleton.rest,
  };
  let [error, start] = [0, 0];
  for (const clip of character.clips) {
    const converted = toThreeClip({ ...clip, skeleton: numbered });
    const three = threeCharacter(numbered, [converted], 0);
    const action = three.mixer.clipAction(converted);
    for (const time of keyTimes(clip)) {
      action.time = time;
      three.mixer.update(0);
      three.root.updateMatrixWorld();
      for (const { matrixWorld } of three.skeleton.bones)
        error = Math.max(error, shellError(matrices.subarray(start, (start += 16)), matrixWorld.elements));
    }
  }

  // The raw size counts only the joints of the largest skin, not the other nodes that we keep as joints.
  const joints =
    Math.max(0, ...character.meshes.map((mesh) => mesh.skin.joints.length)) || skeleton.jointCount;
  const samples = [...character.clips].reduce((sum, clip) => sum + Math.round(clip.duration * 30) + 1, 0);
  return { tableBytes, rawBytes: joints * samples * RAW_BYTES_PER_SAMPLE, errorMm: error * 1000 };
}

export default {
  measures: 'size: 40 B a joint at 30 Hz over the clip tables, for the worse of two files',
  target: { atLeast: 12 },
  async run({ device, corpusFile }) {
    const figures: Record<string, number> = {};
    const [overRaw, overFile]: number[][] = [[], []];
    for (const [name, path] of Object.entries(FILES)) {
      const source = corpusFile(path);
      if (!source) continue;
      const sizes = await measure(device, await loadCharacter(source));
      const fileBytes = await animationBytesInFile(source);
      const ratios = { rawRatio: sizes.rawBytes / sizes.tableBytes, fileRatio: fileBytes / sizes.tableBytes };
      overRaw.push(ratios.rawRatio);
      overFile.push(ratios.fileRatio);
      for (const [figure, value] of Object.entries({ ...sizes, fileBytes, ...ratios }))
        figures[`${name}.${figure}`] = value;
    }
    if (overRaw.length > 0) {
      const variants = { "the file's own animation data over the tables": { ratio: Math.min(...overFile) } };
      return { ratio: Math.min(...overRaw), variants, figures };
    }
    const generated = await measure(device, walkingHumanoid());
    return {
      ratio: generated.rawBytes / generated.tableBytes,
      figures: generated,
      notes: ['The corpus is absent, so this is the generated humanoid, whose joints all move.'],
    };
  },
} satisfies Scenario;
