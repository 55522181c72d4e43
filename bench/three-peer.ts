// The peer of most scenarios: three.js's AnimationMixer, matrices and Skeleton, on the same character and clips.
import type { Character, Clip, Skeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import type { Frame } from './timing.js';

export const THREE_CROWD = 1000;

const PROPERTY = { translation: 'position', rotation: 'quaternion', scale: 'scale', morph: '' };

export function toThreeClip({ name, duration, tracks, skeleton }: Clip): THREE.AnimationClip {
  const converted = tracks.map(({ path, target, times, values }) => {
    const Track = path === 'rotation' ? THREE.QuaternionKeyframeTrack : THREE.VectorKeyframeTrack;
    return new Track(`${skeleton.names[target]}.${PROPERTY[path]}`, times, values);
  });
  return new THREE.AnimationClip(name, duration, converted);
}

export interface ThreeCharacter {
  readonly root: THREE.Group;
  readonly skeleton: THREE.Skeleton;
  readonly mixer: THREE.AnimationMixer;
}

/** Bones at rest under one root, playing all of `clips` at equal weight from `time` on. */
export function threeCharacter(
  { names, parents, rest }: Skeleton,
  clips: readonly THREE.AnimationClip[],
  time: number,
): ThreeCharacter {
  const root = new THREE.Group();
  const bones: THREE.Bone[] = [];
  names.forEach((name, joint) => {
    const bone = Object.assign(new THREE.Bone(), { name });
    bone.position.fromArray(rest.translations, joint * 3);
    bone.quaternion.fromArray(rest.rotations, joint * 4);
    bone.scale.fromArray(rest.scales, joint * 3);
    (bones[parents[joint]] ?? root).add(bone);
    bones.push(bone);
  });
  root.updateMatrixWorld();
  const mixer = new THREE.AnimationMixer(root);
  for (const clip of clips)
    Object.assign(mixer.clipAction(clip).play(), { weight: 1 / clips.length, time: time % clip.duration });
  return { root, mixer, skeleton: new THREE.Skeleton(bones) };
}

/** One frame of `count` characters that each blend the character's first two clips. */
export function threeCrowdFrame(character: Character, count = THREE_CROWD): Frame {
  const clips = [...character.clips].slice(0, 2).map(toThreeClip);
  const crowd = Array.from({ length: count }, (_, index) =>
    threeCharacter(character.skeleton, clips, index * 0.618),
  );
  return () => {
    for (const { root, mixer, skeleton } of crowd) {
      mixer.update(1 / 60);
      root.updateMatrixWorld();
      skeleton.update();
    }
  };
}
