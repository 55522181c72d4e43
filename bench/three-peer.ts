// The peer of most scenarios: three.js's AnimationMixer, matrices and Skeleton, on the same character and clips.
import type { Clip, Skeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import { walkingHumanoid } from './humanoid.js';

/** A larger crowd would take three.js seconds a frame, so its time is scaled up from this many. */
const MAX_THREE_CROWD = 1000;

const PROPERTY = { translation: 'position', rotation: 'quaternion', scale: 'scale', morph: '' };

type Rig = Pick<Skeleton, 'names' | 'parents' | 'rest'>;

export function toThreeClip({
  name,
  duration,
  tracks,
  skeleton,
}: Omit<Clip, 'skeleton'> & { skeleton: Rig }): THREE.AnimationClip {
  const converted = tracks.map(({ path, target, times, values, interpolation }) => {
    const Track = path === 'rotation' ? THREE.QuaternionKeyframeTrack : THREE.VectorKeyframeTrack;
    if (interpolation === 'cubic')
      throw new Error(`Clip "${name}" has a cubic track, which is not converted.`);
    const mode = interpolation === 'step' ? THREE.InterpolateDiscrete : THREE.InterpolateLinear;
    return new Track(`${skeleton.names[target]}.${PROPERTY[path]}`, times, values, mode);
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
  { names, parents, rest }: Rig,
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

/** Runs one frame, and returns its milliseconds. */
export type Peer = () => number;

/**
 * `count` benchmark humanoids in three.js, each blending two clips.
 *
 * @param lean Takes the tracks that never change out of the clips, as Phalanx's tables do by themselves.
 */
export function threePeer(count: number, lean = true): Peer {
  const character = walkingHumanoid(lean);
  const clips = [...character.clips].map(toThreeClip);
  return mixerPeer(count, (time) => threeCharacter(character.skeleton, clips, time));
}

/** Mixes and skins `count` characters. `create` makes one that starts at a given time in its clips. */
export function mixerPeer(count: number, create: (time: number) => ThreeCharacter): Peer {
  const crowd = Array.from({ length: Math.min(count, MAX_THREE_CROWD) }, (_, index) => create(index * 0.618));
  return () => {
    const start = performance.now();
    for (const { root, mixer, skeleton } of crowd) {
      mixer.update(1 / 60);
      root.updateMatrixWorld();
      skeleton.update();
    }
    return ((performance.now() - start) * count) / crowd.length;
  };
}
