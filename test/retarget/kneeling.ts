// Poses on the ground, and a character with thick legs to try them on.
import { createCharacter, createMesh } from 'phalanx-gpu';
import { Matrix4, Vector3 } from 'three';
import { jointMatrices, ourVertices } from '../import/support/posed.js';
import { bothSides, humanoidRig } from '../support/humanoid-rig.js';
import { leg, SHOES } from './stride.js';

const KNEELING = { UpperLeg: [0, 0, 0], LowerLeg: [1.65, 0, 0], Foot: [0.9, 0, 0] };

/** In each, the knees or the heels of the plain body are 5 cm over the ground, or its feet are on it. */
export const GROUND_POSES = {
  kneeling: { travel: [0, -0.44, 0], ...bothSides(KNEELING) },
  'on one knee': { travel: [0, -0.44, 0], ...bothSides(KNEELING), ...leg('Left', 0.4, 0.4) },
  crawling: {
    travel: [0, -0.49, 0],
    Hips: [1.5, 0, 0],
    ...bothSides({ ...KNEELING, UpperLeg: [-1.5, 0, 0] }),
  },
  'lying on the back': { travel: [0, -0.9, 0], Hips: [-Math.PI / 2, 0, 0] },
  'on the heels': {
    travel: [0, -0.08, 0],
    ...leg('Left', 0.2, 0.75, -0.5),
    ...leg('Right', 0.2, 0.75, -0.5),
  },
};

/** Goes from standing into a pose in a second. */
export function goingInto(pose, options = {}) {
  const motion = (time) =>
    Object.fromEntries(
      Object.entries(pose).map(([bone, values]) => [
        bone,
        values.map((value) => value * (bone === 'travel' ? time ** 2 : time)),
      ]),
    );
  return humanoidRig({ motion, duration: 1, fps: 12, randomAxes: true, ...options });
}

/** A rig with short thighs, long heels, and a box 20 cm thick around each knee. It is in centimetres with +Z up. */
export function thickLegged(scheme) {
  const shoes = { ...SHOES, heel: 0.16 };
  const proportions = { leg: 0.7, shin: 1.4 };
  const rig = humanoidRig({
    scheme,
    duration: 0,
    seed: 3,
    randomAxes: true,
    unit: 100,
    orientation: [Math.PI / 2, 0, 0],
    proportions,
    shoes,
  });
  const { skeleton, meshes } = rig.character;
  const knees = ['LeftLowerLeg', 'RightLowerLeg'].map((bone) => {
    const joint = skeleton.joint(rig.bones[bone]);
    const toModel = new Matrix4().fromArray(jointMatrices(rig.character), joint * 16);
    const toMetres = toModel.premultiply(rig.toMetres);
    const centre = new Vector3().setFromMatrixPosition(toMetres);
    const corners = [-0.06, 0.06].flatMap((x) =>
      [-0.15, 0.04].flatMap((y) => [-0.1, 0.1].map((z) => new Vector3(x, y, z).add(centre))),
    );
    const positions = corners.flatMap((corner) => corner.applyMatrix4(toMetres.clone().invert()).toArray());
    return createMesh({ skeleton, name: 'knee', joint, positions, indices: [0, 1, 4, 1, 5, 4] });
  });
  return { ...rig, character: createCharacter({ skeleton, meshes: [...meshes, ...knees] }) };
}

/** In metres. */
export const lowestVertex = ({ character, toMetres }, clip, time) =>
  Math.min(...ourVertices(character, clip, time).map((vertex) => vertex.applyMatrix4(toMetres).y));
