import { loadCharacter, mapBones } from 'phalanx-gpu';
import { Matrix4 } from 'three';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusSource } from '../support/corpus.js';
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
  return { file, character, rig, hasToes: soles.length > 1, standing: standing ?? atRest };
}
