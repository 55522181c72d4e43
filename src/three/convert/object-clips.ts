// In: three.js AnimationClips. Out: Phalanx clips.
import { InterpolateDiscrete, InterpolateLinear, PropertyBinding } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import {
  createClip,
  type Clip,
  type CurveOptions,
  type Interpolation,
  type TrackOptions,
} from '../../index.js';
import type { ObjectCurves } from './object-curves.js';
import type { ObjectRig } from './object-rig.js';

const PATHS = new Map<string, 'translation' | 'rotation' | 'scale'>([
  ['position', 'translation'],
  ['quaternion', 'rotation'],
  ['scale', 'scale'],
]);
/** Keys per second, for curves whose interpolation a Phalanx clip lacks. */
const RESAMPLING_RATE = 60;
const MAX_RESAMPLED_KEYS = 2 ** 18;

interface Keys {
  interpolation: Interpolation;
  times: ArrayLike<number>;
  values: ArrayLike<number>;
}

/** `createInterpolant` is public, though three.js's types leave it out. GLTFLoader marks its splines on it. */
interface Interpolating {
  createInterpolant: { (): THREE.Interpolant; isInterpolantFactoryMethodGLTFCubicSpline?: boolean };
}

/** What a track moves, found as three.js's mixer finds it. */
export function trackTarget(
  root: THREE.Object3D,
  track: THREE.KeyframeTrack,
): { node: THREE.Object3D | undefined; property: string; index: string | undefined; movesNode: boolean } {
  const { nodeName, objectName, objectIndex, propertyName, propertyIndex } = PropertyBinding.parseTrackName(
    track.name,
  );
  let node = (PropertyBinding.findNode(root, nodeName) ?? undefined) as THREE.Object3D | undefined;
  if (objectName) {
    const bones = objectName === 'bones' ? (node as THREE.SkinnedMesh)?.skeleton?.bones : undefined;
    node = bones?.find((bone, index) => [bone.name, String(index)].includes(objectIndex as string));
  }
  const movesNode = PATHS.has(propertyName) && propertyIndex === undefined;
  return { node, property: propertyName, index: propertyIndex, movesNode };
}

export function convertClip(
  rig: ObjectRig,
  materials: ObjectCurves,
  root: THREE.Object3D,
  clip: THREE.AnimationClip,
  name: string,
  warnings: Set<string>,
): Clip {
  // By target, since the meshes of one glTF node each get a copy of its morph track.
  const tracks = new Map<string, TrackOptions>();
  const curves = new Map<string, CurveOptions>();
  for (const track of clip.tracks) {
    const { node, property, index, movesNode } = trackTarget(root, track);
    const firstMorph = node && property === 'morphTargetInfluences' ? rig.firstMorphOf(node) : undefined;
    const morphs = firstMorph === undefined ? [] : morphsOfTrack(node as THREE.Mesh, index);
    const components = track.times.length > 0 ? materials.follow(track) : [];
    if (track.times.length === 0 || !((node && movesNode) || morphs.length + components.length > 0)) {
      warnings.add(
        `Left out track "${track.name}": it moves no joint, morph, colour or opacity of the character.`,
      );
      continue;
    }
    const keys = readKeys(track);
    const path = PATHS.get(property);
    if (path) {
      for (const joint of rig.jointsOf(node as THREE.Object3D)) {
        tracks.set(`${path} ${joint}`, { ...keys, joint, path });
      }
    }
    morphs.forEach((own, column) => {
      const morph = (firstMorph as number) + own;
      tracks.set(`morph ${morph}`, { ...keys, values: columnOf(keys, column, morphs.length), morph });
    });
    components.forEach(({ factor, ...curve }, column) => {
      const values = columnOf(keys, column, components.length).map((value) => value * factor);
      curves.set(curve.name, { ...keys, values, ...curve });
    });
  }
  const duration = clip.duration >= 0 ? clip.duration : undefined;
  return createClip({
    name,
    skeleton: rig.skeleton,
    duration,
    tracks: [...tracks.values()],
    curves: [...curves.values()],
  });
}

function columnOf({ values }: Keys, column: number, width: number): Float32Array {
  return Float32Array.from(values).filter((_, at) => at % width === column);
}

/** The mesh's morphs, one for each number of a key. */
function morphsOfTrack(mesh: THREE.Mesh, index: string | undefined): number[] {
  const all = [...(mesh.morphTargetInfluences ?? []).keys()];
  if (index === undefined) return all;
  const names = mesh.morphTargetDictionary ?? {};
  return all.filter((morph) => morph === (Object.hasOwn(names, index) ? names[index] : Number(index)));
}

function readKeys(track: THREE.KeyframeTrack): Keys {
  const { times, values } = track;
  const curve = track as unknown as Interpolating;
  if (times.every((time, key) => (key === 0 ? time >= 0 : time > times[key - 1]))) {
    const mode = track.getInterpolation();
    if (mode === InterpolateLinear) return { interpolation: 'linear', times, values };
    if (mode === InterpolateDiscrete) return { interpolation: 'step', times, values };
    if (curve.createInterpolant.isInterpolantFactoryMethodGLTFCubicSpline) {
      return { interpolation: 'cubic', times, values };
    }
  }
  const end = Math.max(times[times.length - 1], 0);
  const intervals = Math.min(Math.ceil(end * RESAMPLING_RATE), MAX_RESAMPLED_KEYS);
  const samples = Array.from({ length: intervals + 1 }, (_, key) => (end * key) / Math.max(intervals, 1));
  const interpolant = curve.createInterpolant();
  return {
    interpolation: 'linear',
    times: samples,
    values: samples.flatMap((time) => [...interpolant.evaluate(time)]),
  };
}
