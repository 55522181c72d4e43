// Shared poses, whose hash table many invocations fill at once.
import { blend2, clip, createCharacter, createMesh, type Crowd, type Engine } from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { createRandom } from '../../controlled-crowd.js';
import type { Check, Errors } from '../check.js';
import { readDrawn } from '../drawn.js';
import { checkCharacter, distanceMm, worst } from '../poses.js';

const JOINTS = ['LeftHand', 'RightFoot'];
/** From 150 m, where a character fills 1.5% of the height, and a pixel at 1080p is 150 mm. */
const VIEW = {
  viewProjection: mat4.multiply(mat4.perspective(1, 1, 1, 1000), mat4.translation([0, 0, -150])),
};

async function mixingCrowd(engine: Engine, count: number): Promise<Crowd> {
  const { skeleton, clips } = checkCharacter();
  const positions = [0, 0, 0, 0.1, 0, 0, 0, 0.1, 0];
  const meshes = JOINTS.map((joint) => createMesh({ skeleton, name: joint, joint, positions }));
  const graph = blend2('mix', clip('walk', { randomStart: true }), clip('wave', { randomStart: true }));
  const character = createCharacter({ skeleton, meshes, clips: [...clips] });
  const crowd = await engine.createCrowd({ character, graph, animationLod: { joints: 0 } });
  await crowd.drawing.prepare();
  crowd.spawnMany(count);
  return crowd;
}

/** Poses twice at the same time. */
async function measure(crowd: Crowd, limitMm: number): Promise<Errors> {
  const ids = crowd.ids();
  crowd.engine.update(0.37, { views: [VIEW] });
  const first = await readDrawn(crowd, ids);
  crowd.engine.update(0, { views: [VIEW] });
  const second = await readDrawn(crowd, ids);
  const sample = [...ids.keys()].filter((index) => index % 97 === 0);
  const errors = sample.flatMap((index) =>
    JOINTS.map((joint, mesh) =>
      distanceMm(first[index]?.points[mesh] ?? [NaN], crowd.jointMatrix(ids[index], joint).slice(12, 15)),
    ),
  );
  const changed = first.filter((drawn, index) => String(drawn?.points) !== String(second[index]?.points));
  return {
    againstCpuMm: [worst(errors), limitMm],
    notSharedCharacters: [first.filter((drawn) => !drawn?.page).length, 0],
    changedCharacters: [changed.length, 0],
  };
}

export default {
  async 'many characters on few poses'(engine) {
    return measure(await mixingCrowd(engine, 50_000), 25);
  },

  async 'more blends than the table holds'(engine) {
    const crowd = await mixingCrowd(engine, 50_000);
    crowd.parameter('mix').set(crowd.ids(), Float32Array.from({ length: crowd.count }, createRandom()));
    return measure(crowd, 150);
  },
} satisfies Record<string, Check>;
