// A generated humanoid with flesh of known dimensions, for ragdolls.
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { ModifierRig } from '../../src/modifiers/stack/modifier-rig.js';
import { fitRagdoll } from '../../src/ragdoll/fit/fit-ragdoll.js';
import { bothSides, exercise, humanoidRig } from '../support/humanoid-rig.js';

export const fit = (character, options) => fitRagdoll(new ModifierRig(character, 'ragdoll'), options);

const idle = (time) => ({
  Spine: [0.03 * Math.sin(2 * Math.PI * time), 0, 0],
  ...bothSides({ UpperArm: [0, 0, -1.3], LowerArm: [0, -0.2, 0] }),
});

/** On the spot, once a second. */
function walk(time) {
  const [s, c] = [Math.sin(2 * Math.PI * time), Math.cos(2 * Math.PI * time)];
  return {
    ...bothSides({ LowerArm: [0, -0.5, 0] }),
    LeftUpperArm: [-0.4 * s, 0, -1.3],
    RightUpperArm: [0.4 * s, 0, 1.3],
    LeftUpperLeg: [0.35 * s - 0.15, 0, 0],
    RightUpperLeg: [-0.35 * s - 0.15, 0, 0],
    LeftLowerLeg: [0.15 + 0.7 * Math.max(-c, 0), 0, 0],
    RightLowerLeg: [0.15 + 0.7 * Math.max(c, 0), 0, 0],
  };
}

/** Metres. */
export const FLESH = { torso: 0.11, head: 0.1, UpperArm: 0.045, LowerArm: 0.04, Hand: 0.025, UpperLeg: 0.07, LowerLeg: 0.05, Foot: 0.04 }; // prettier-ignore

/** A model-space Matrix4 for each joint of a pose. */
export function matricesOf({ parents }, { translations, rotations, scales }) {
  const matrices = [];
  parents.forEach((parent, joint) => {
    const local = new Matrix4().compose(
      new Vector3().fromArray(translations, joint * 3),
      new Quaternion().fromArray(rotations, joint * 4),
      new Vector3().fromArray(scales, joint * 3),
    );
    matrices.push(parent < 0 ? local : local.premultiply(matrices[parent]));
  });
  return matrices;
}

/** [bone, from, to, radius, half width] for each closed tube, in metres in the T-pose. */
function tubesOf(at, bones) {
  const moved = (point, ...offset) => point.clone().add(new Vector3(...offset));
  const chest = bones.Chest ? 'Chest' : 'Spine';
  const shoulders = at('LeftUpperArm').setX(0);
  const tubes = [
    ['Hips', moved(at('Hips'), 0, -0.12, 0), at('Spine'), FLESH.torso, 0.16],
    ['Spine', at('Spine'), at(chest), FLESH.torso, 0.15],
    [chest, at(chest), moved(shoulders, 0, 0.04, 0), FLESH.torso, 0.16],
    ['Head', at('Head'), moved(at('Head'), 0, 0.22, 0), FLESH.head],
  ];
  for (const [side, outward] of Object.entries({ Left: 1, Right: -1 })) {
    const ankle = at(`${side}Foot`).setY(FLESH.Foot);
    const ends = {
      UpperArm: at(`${side}LowerArm`),
      LowerArm: at(`${side}Hand`),
      Hand: moved(at(`${side}Hand`), 0.18 * outward, 0, 0),
      UpperLeg: at(`${side}LowerLeg`),
      LowerLeg: at(`${side}Foot`),
    };
    for (const [bone, end] of Object.entries(ends))
      tubes.push([side + bone, at(side + bone), end, FLESH[bone]]);
    tubes.push([`${side}Foot`, moved(ankle, 0, 0, -0.06), moved(ankle, 0, 0, 0.2), FLESH.Foot]);
  }
  return tubes;
}

const AROUND = 12;

function tubeTriangles(from, to, radius, halfWidth = radius) {
  const along = to.clone().sub(from).normalize();
  const u = Math.abs(along.x) > 0.9 ? new Vector3(0, 1, 0) : new Vector3(1, 0, 0);
  const v = along.clone().cross(u).normalize();
  const rim = (centre, step, angle = (2 * Math.PI * step) / AROUND) =>
    centre.clone().addScaledVector(u, halfWidth * Math.cos(angle)).addScaledVector(v, radius * Math.sin(angle)); // prettier-ignore
  return Array.from({ length: AROUND }, (_, step) => {
    const [a, b, c, d] = [rim(from, step), rim(from, step + 1), rim(to, step + 1), rim(to, step)];
    return [a, b, c, a, c, d, from, b, a, to, d, c];
  }).flat();
}

/** The skeleton under one more root, which mirrors it. */
function mirrored({ name, names, parents, rest }) {
  const joints = names.map((name, joint) => ({
    name,
    parent: parents[joint] + 1,
    translation: rest.translations.slice(joint * 3, joint * 3 + 3),
    rotation: rest.rotations.slice(joint * 4, joint * 4 + 4),
  }));
  return createSkeleton({ name, joints: [{ name: 'mirror', scale: [-1, 1, 1] }, ...joints] });
}

/**
 * A humanoid 1.8 m tall that stands on y = 0 and faces +Z, with the clips 'idle', 'walk' and 'exercise'.
 * It takes the options of `humanoidRig`, and:
 * - `mirror`: true scales it by -1 along X
 * - `moreMotions`: by a clip's name, a function from seconds to a pose. Each lasts 2 s.
 * - `moreTubes(at)`: more [bone, from, to, radius, half width], given a function from a bone to its position
 */
export function fleshedHumanoid({ mirror = false, moreTubes = () => [], moreMotions = {}, ...options } = {}) {
  const motions = Object.entries({ idle, walk, exercise, ...moreMotions });
  const rigs = motions.map(([name, motion]) =>
    humanoidRig({ ...options, motion, duration: name === 'idle' || name === 'walk' ? 1 : 2 }),
  );
  const plain = rigs[0].character.skeleton;
  const skeleton = mirror ? mirrored(plain) : plain;
  const clips = rigs.map(({ character }, i) => {
    const tracks = character.clips
      .get('motion')
      .tracks.map(({ target, path, times, values }) => ({ joint: plain.names[target], path, times, values }));
    return createClip({ name: motions[i][0], skeleton, tracks });
  });

  const { character: straight, bones, toMetres } = humanoidRig({ ...options, restPose: 'T', duration: 0 });
  const inMetres = matricesOf(plain, straight.skeleton.rest).map((matrix) => matrix.premultiply(toMetres));
  const matrixOf = (bone) => inMetres[plain.joint(bones[bone])];
  const at = (bone) => new Vector3().setFromMatrixPosition(matrixOf(bone));
  const tubes = [...tubesOf(at, bones), ...moreTubes(at)].filter(([, from, to]) => !from.equals(to));
  const corners = tubes.flatMap(([, ...tube], entry) =>
    tubeTriangles(...tube).map((point) => ({ entry, point })),
  );
  const joints = Object.keys(bones);
  const mesh = createMesh({
    skeleton,
    positions: corners.flatMap(({ point }) => point.toArray()),
    joints: corners.map(({ entry }) => joints.indexOf(tubes[entry][0])),
    weights: corners.map(() => 1),
    skin: {
      joints: joints.map((bone) => bones[bone]),
      inverseBinds: joints.flatMap((bone) => matrixOf(bone).clone().invert().elements),
    },
  });
  return createCharacter({ skeleton, meshes: [mesh], clips });
}

/** Options of `fleshedHumanoid`, by what sets the rig apart. */
export const DISGUISED_RIGS = {
  plain: {},
  'in centimetres, with Z up and random axes': {
    unit: 100,
    orientation: [Math.PI / 2, 0, 1],
    randomAxes: true,
  },
  mirrored: { mirror: true },
  'with twist bones': { scheme: 'unreal', restPose: 'A' },
  'with feet that are not children of the legs': { scheme: 'looseFeet' },
};
