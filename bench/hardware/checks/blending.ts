// The GPU's poses before modifiers, against the CPU's and three.js's.
import { add2, blend2, blendSpace2D, clip, type Engine, type GraphNode } from 'phalanx-gpu';
import { controlGraph, controlledCharacter, startGame } from '../../controlled-crowd.js';
import { threeCharacter, toThreeClip } from '../../three-peer.js';
import type { Check, Errors } from '../check.js';
import { errorAgainstCpuMm, FAR_AWAY, matrixErrorMm, readGpuPoses, spawnCrowd, worst } from '../poses.js';

/** Clip tables are within 0.1 mm at their keys, 3 cm from a joint. This allows for 10 cm and for times between keys. */
const ONE_CLIP_MM = 0.5;
/** The GPU's mean of rotations is an approximation, within 0.06° at each joint of a chain. */
const BLEND_MM = 2;
const UPPER_BODY = { subtrees: ['Chest'], joints: [['Spine', 0.5]] } as const;

/** Gives each character its own value, from 0 to 1, of every parameter. */
async function checkGraph(engine: Engine, graph: GraphNode, limitMm: number): Promise<Errors> {
  const { crowd, ids, random } = await spawnCrowd(engine, { graph });
  for (const name of crowd.parameterNames) crowd.parameter(name).set(ids, ids.map(random));
  engine.update(0.37);
  engine.update(0.5);
  return { againstCpuMm: [await errorAgainstCpuMm(crowd, ids), limitMm] };
}

export default {
  'one clip': (engine) => checkGraph(engine, clip('walk'), ONE_CLIP_MM),

  'translation and uneven scale': (engine) =>
    checkGraph(engine, blend2('a', clip('walk'), clip('stretch')), BLEND_MM),

  'a blend space': (engine) => {
    const points = [
      [[0, 0], clip('walk')],
      [[2, 0], clip('run')],
      [[0, 2], clip('wave')],
    ] as const;
    return checkGraph(engine, blendSpace2D(['x', 'y'], points), BLEND_MM);
  },

  'nested masks': (engine) => {
    const upper = blend2('a', clip('walk'), clip('wave'), { mask: UPPER_BODY });
    return checkGraph(
      engine,
      blend2('b', upper, clip('run'), { mask: { subtrees: ['LeftShoulder'] } }),
      BLEND_MM,
    );
  },

  'additive layers': (engine) => {
    const first = add2('a', clip('walk'), clip('wave'), { reference: 'firstFrame', mask: UPPER_BODY });
    return checkGraph(engine, add2('b', first, clip('run')), BLEND_MM);
  },

  async 'a cross-fade, against three.js'(engine) {
    const { crowd, ids } = await spawnCrowd(engine);
    crowd.play(ids, 'walk');
    engine.update(0.3);
    crowd.play(ids, 'run', { fade: 2 });
    engine.update(0.1);
    engine.update(0.3);
    const poses = await readGpuPoses(crowd, ids);
    const clips = [crowd.clips.get('walk'), crowd.clips.get('run')].map(toThreeClip);
    const { root, mixer, skeleton } = threeCharacter(crowd.character.skeleton, clips, 0);
    const errors = ids.flatMap((id, index) => {
      for (const { clip: name, time, weight } of crowd.activeClips(id))
        Object.assign(mixer.clipAction(clips[name === 'walk' ? 0 : 1]), { time, weight });
      mixer.update(0);
      root.updateMatrixWorld();
      return skeleton.bones.map((bone) => matrixErrorMm(poses[index](bone.name), bone.matrixWorld.elements));
    });
    return { againstThreeMm: [worst(errors), BLEND_MM] };
  },

  async 'a game with a state machine and root motion'(engine) {
    const options = { character: controlledCharacter(0.2), graph: controlGraph(), rootMotion: true };
    const { crowd, ids } = await spawnCrowd(engine, options);
    const game = startGame(crowd, Uint32Array.from(ids));
    for (let frame = 0; frame < 90; frame++) {
      game.steerFew();
      engine.update(1 / 60);
    }
    return { againstCpuMm: [await errorAgainstCpuMm(crowd, ids), BLEND_MM] };
  },

  async '100 km from the origin, after a day'(engine) {
    const { crowd, ids } = await spawnCrowd(engine, { graph: clip('walk') }, FAR_AWAY);
    crowd.setActive(ids, false);
    engine.update(86_400);
    crowd.setActive(ids, true);
    engine.update(0.4);
    return {
      modelSpaceMm: [await errorAgainstCpuMm(crowd, ids, 'model'), ONE_CLIP_MM],
      // World matrices are read as 32-bit floats, which are 7.8 mm apart there, on two axes.
      worldSpaceMm: [await errorAgainstCpuMm(crowd, ids), 12],
    };
  },
} satisfies Record<string, Check>;
