// Random skeletons and clips, each built twice from the same numbers: for Phalanx, and for three.js as the oracle.
import { createCharacter, createClip, createSkeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import { seededRandom } from './random.js';

const THREE_PROPERTY = { translation: 'position', rotation: 'quaternion', scale: 'scale' };

/** A rotation of up to `angle` radians about a random axis. */
export function randomRotation(random, angle = Math.PI) {
  const axis = new THREE.Vector3(random() - 0.5, random() - 0.5, random() - 0.5).normalize();
  return new THREE.Quaternion().setFromAxisAngle(axis, random() * angle).toArray();
}

/**
 * `swing` is how far keys turn from rest. `stretch` gives joints non-uniform scales, and clips translation and
 * scale tracks. `branching` is the chance that a joint hangs on an earlier one rather than on the last.
 */
export function randomRig({
  seed = 1,
  jointCount = 12,
  clipCount = 2,
  swing = 1,
  stretch = 0.2,
  branching = 0.3,
  interpolation = 'linear',
} = {}) {
  const random = seededRandom(seed);
  const around = (centre, spread) => centre.map((value) => value + (random() * 2 - 1) * spread);
  const joints = Array.from({ length: jointCount }, (_, index) => ({
    name: `joint${index}`,
    parent: random() < branching && index > 0 ? Math.floor(random() * index) : index - 1,
    translation: around([0, 0.1, 0], 0.1),
    rotation: randomRotation(random),
    scale: around([1, 1, 1], stretch),
  }));
  const skeleton = createSkeleton({ joints });

  const keyValue = {
    translation: (joint) => around(joint.translation, stretch / 4),
    scale: (joint) => around(joint.scale, stretch),
    rotation: (joint) =>
      new THREE.Quaternion(...joint.rotation)
        .multiply(new THREE.Quaternion(...randomRotation(random, swing)))
        .toArray(),
  };
  const clips = Array.from({ length: clipCount }, (_, index) => {
    const duration = 1 + index / 4;
    const tracks = joints.flatMap((joint) =>
      Object.keys(keyValue)
        .filter((path) => random() < (path === 'rotation' ? 0.85 : stretch))
        .map((path) => {
          const times = [0, 0.125, 0.25, 0.5, 0.625, 1]
            .filter((share) => share === 1 || random() < 0.7)
            .map((share) => share * duration);
          return {
            joint: joint.name,
            path,
            interpolation,
            times,
            values: times.flatMap(() => keyValue[path](joint)),
          };
        }),
    );
    return { name: `clip${index}`, duration, tracks };
  });
  const character = createCharacter({
    skeleton,
    clips: clips.map((clip) => createClip({ ...clip, skeleton })),
  });
  return { character, skeleton, joints, clips };
}

/** A three.js clip from `createClip`'s options. */
export function toThreeClip({ name, duration, tracks }) {
  const converted = tracks.map(({ joint, path, times, values, interpolation }) => {
    const Track = path === 'rotation' ? THREE.QuaternionKeyframeTrack : THREE.VectorKeyframeTrack;
    const mode = interpolation === 'step' ? THREE.InterpolateDiscrete : THREE.InterpolateLinear;
    return new Track(`${joint}.${THREE_PROPERTY[path]}`, times, values, mode);
  });
  return new THREE.AnimationClip(name, duration, converted);
}

/** three.js bones from `createSkeleton`'s joints, parents first, under one root. */
export function toThreeBones(joints) {
  const root = new THREE.Group();
  const bones = [];
  for (const { name, parent, translation, rotation, scale } of joints) {
    const bone = Object.assign(new THREE.Bone(), { name });
    bone.position.fromArray(translation);
    bone.quaternion.fromArray(rotation);
    bone.scale.fromArray(scale);
    (bones[parent] ?? root).add(bone);
    bones.push(bone);
  }
  return { root, bones };
}

/** What three.js's mixer makes of some `{ clip, time, weight }`: a world 4x4 per joint. */
export function threeJoints(joints, layers, place = () => {}) {
  const { root, bones } = toThreeBones(joints);
  const mixer = new THREE.AnimationMixer(root);
  for (const { clip, time, weight = 1 } of layers) {
    const action = mixer.clipAction(clip instanceof THREE.AnimationClip ? clip : toThreeClip(clip));
    Object.assign(action.play(), { time, weight, paused: true });
  }
  mixer.update(0);
  place(root, bones);
  root.updateMatrixWorld(true);
  return bones.flatMap((bone) => bone.matrixWorld.elements);
}
