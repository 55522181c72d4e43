import { loadCharacter, mapBones } from 'phalanx-gpu';
import { Matrix4 } from 'three';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusSource } from '../support/corpus.js';
import { ourVertices } from '../import/support/posed.js';
import { observer } from './measure.js';

/**
 * `standing`: the heights of ankle and toe on the ground, where the rest pose does not show them.
 * `startsNeutral`: the rest pose is twisted, and the first frame is the T-pose.
 */
export const HUMANOIDS = {
  'kaykit/Knight.glb': {},
  'kaykit/Med_MovementAdvanced.glb': {},
  'quaternius/AnimationLibrary_Godot_Standard.gltf': {},
  'mesh2motion/human-male.glb': {},
  'mesh2motion/human-sintel.glb': {},
  'gdquest/mannequiny-0.3.0.glb': { standing: { Foot: 0.11, Toes: 0.02 } },
  'threejs/RobotExpressive.glb': {},
  'khronos/cesium_man.gltf': { toBody: new Matrix4().makeRotationY(-Math.PI / 2) },
  'godot-vrm/Godette_vrm_v4.vrm': {},
  'polygonal-mind/cool_loops.vrm': {},
  'vrm-addon/debug_robot.vrm': {},
  'three-vrm/test.vrma': {},
  'vrm-addon/hips_spine_twisting.vrma': { startsNeutral: true, standing: { Foot: 0 } },
  'cmu/01_01.bvh': { standing: { Foot: 1.55, Toes: 1.1 } },
  'cmu/131_01.bvh': { standing: { Foot: 1.55, Toes: 1.1 } },
};

/** The character with only the vertices whose heaviest joint is a foot, or is under one. */
function feetOf(character, bones) {
  const { names, parents } = character.skeleton;
  const isFoot = (joint) =>
    joint >= 0 && ([bones.LeftFoot, bones.RightFoot].includes(names[joint]) || isFoot(parents[joint]));
  const meshes = character.meshes.map(({ skin, positions, joints, weights }) => {
    const vertices = [...Array(joints.length / 4).keys()].filter((at) => isFoot(skin.joints[joints[at * 4]]));
    const pick = (values, width) => vertices.flatMap((at) => [...values.slice(at * width, (at + 1) * width)]);
    return {
      skin,
      positions: pick(positions, 3),
      joints: pick(joints, 4),
      weights: pick(weights, 4),
      morphTargets: [],
    };
  });
  return { ...character, meshes: meshes.filter(({ positions }) => positions.length > 0) };
}

export async function loadHumanoid(file) {
  const character = await loadCharacter(corpusSource(file));
  const { bones } = mapBones(character);
  const { toBody, startsNeutral, standing } = HUMANOIDS[file];
  const rig = observer(
    character.skeleton,
    bones,
    toBody,
    startsNeutral && sampleClip([...character.clips][0], 0),
  );
  const soles = ['Foot', 'Toes'].filter((bone) => bones[`Left${bone}`]);
  const atRest = Object.fromEntries(soles.map((bone) => [bone, rig.rest.at(`Left${bone}`).y]));
  const feet = feetOf(character, bones);
  /** The height of the feet's lowest skinned vertex, in leg lengths. */
  const soleHeight = (clip, time) =>
    ourVertices(feet, clip, time).reduce((lowest, { y }) => Math.min(lowest, y), Infinity) / rig.legLength;
  return { file, character, rig, soleHeight, hasToes: soles.length > 1, standing: standing ?? atRest };
}
