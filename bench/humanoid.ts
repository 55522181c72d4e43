// The benchmark's character: a 64-joint humanoid with fingers, a face and hair, built in code so that it is the same everywhere.
import {
  createCharacter,
  createClip,
  createSkeleton,
  type Character,
  type Clip,
  type JointOptions,
  type Skeleton,
  type TrackOptions,
} from 'phalanx-gpu';
import { quatn } from 'wgpu-matrix';

type Link = readonly [name: string, x: number, y: number, z: number];

function chain(parent: string | undefined, links: readonly Link[]): JointOptions[] {
  return links.map(([name, ...translation], index) => ({
    name,
    parent: index === 0 ? parent : links[index - 1][0],
    translation,
  }));
}

function side(name: 'Left' | 'Right'): JointOptions[] {
  const x = name === 'Left' ? 1 : -1;
  const finger = (
    finger: string,
    z: number,
    parts = ['Proximal', 'Intermediate', 'Distal'],
  ): JointOptions[] =>
    chain(
      `${name}Hand`,
      parts.map((part, i): Link => [name + finger + part, x * (i === 0 ? 0.08 : 0.03), 0, i === 0 ? z : 0]),
    );
  return [
    ...chain('UpperChest', [
      [`${name}Shoulder`, x * 0.05, 0.1, 0],
      [`${name}UpperArm`, x * 0.12, 0, 0],
      [`${name}LowerArm`, x * 0.28, 0, -0.01],
      [`${name}Hand`, x * 0.26, 0, 0.01],
    ]),
    ...finger('Thumb', 0.05, ['Metacarpal', 'Proximal', 'Distal']),
    ...['Index', 'Middle', 'Ring', 'Little'].flatMap((each, i) => finger(each, 0.03 - i * 0.02)),
    ...chain('Hips', [
      [`${name}UpperLeg`, x * 0.09, -0.05, 0],
      [`${name}LowerLeg`, 0, -0.42, 0.02],
      [`${name}Foot`, 0, -0.42, -0.02],
      [`${name}Toes`, 0, -0.06, 0.13],
    ]),
    ...chain('Head', [[`${name}Eye`, x * 0.03, 0.08, 0.08]]),
  ];
}

/** Eight joints that hang from the head, for springs. */
export const HAIR = Array.from({ length: 8 }, (_, index) => `Hair${index}`);

export function humanoidSkeleton(): Skeleton {
  const joints = [
    ...chain(undefined, [
      ['Root', 0, 0, 0],
      ['Hips', 0, 0.97, 0],
      ['Spine', 0, 0.1, 0],
      ['Chest', 0, 0.12, 0],
      ['UpperChest', 0, 0.13, 0],
      ['Neck', 0, 0.15, 0],
      ['Head', 0, 0.1, 0],
      ['Jaw', 0, 0.01, 0.04],
    ]),
    ...chain(
      'Head',
      HAIR.map((name, i): Link => (i === 0 ? [name, 0, 0.12, -0.1] : [name, 0, -0.06, -0.01])),
    ),
    ...side('Left'),
    ...side('Right'),
  ];
  return createSkeleton({ name: 'the benchmark humanoid', joints });
}

export interface CycleOptions {
  name: string;
  /** Seconds. Keys are at 30 Hz. */
  duration: number;
  /** Radians that the joints swing to either side. */
  swing: number;
  /** Metres per second of the root along x and z. */
  velocity?: readonly [number, number];
  /** The share by which the root's speed rises and falls within each step. */
  surge?: number;
  /** Leaves out the tracks that never change. */
  lean?: boolean;
}

/**
 * A loop in which every joint turns and the hips bob. Like a file from Blender it has a translation, a rotation and
 * a scale track for every joint, of which those that never change have two keys.
 */
export function cycleClip(
  skeleton: Skeleton,
  { name, duration, swing, velocity = [0, 0], surge = 0, lean = false }: CycleOptions,
): Clip {
  const intervals = Math.round(duration * 30);
  const times = Array.from({ length: intervals + 1 }, (_, key) => (key / intervals) * duration);
  const wave = (time: number, phase: number): number => Math.sin((2 * Math.PI * time) / duration + phase);
  const paced = (time: number): number => time + (surge * duration * wave(2 * time, 0)) / (4 * Math.PI);

  const tracks = skeleton.names.flatMap((joint, index): TrackOptions[] => {
    const [x, y, z] = skeleton.rest.translations.subarray(index * 3, index * 3 + 3);
    const moving = (path: 'translation' | 'rotation', value: (time: number) => number[]): TrackOptions[] => [
      { joint, path, times, values: times.flatMap(value) },
    ];
    const still = (path: 'translation' | 'rotation' | 'scale', value: number[]): TrackOptions[] =>
      lean ? [] : [{ joint, path, times: [0, duration], values: [...value, ...value] }];
    const turn = (time: number): number[] =>
      quatn.fromEuler(
        swing * wave(time, index),
        (swing / 2) * wave(time, index * 2),
        (swing / 3) * wave(time, index * 3),
        'xyz',
      );

    let translation = still('translation', [x, y, z]);
    if (joint === 'Root')
      translation = moving('translation', (time) => [
        velocity[0] * paced(time),
        0,
        velocity[1] * paced(time),
      ]);
    if (joint === 'Hips') translation = moving('translation', (time) => [x, y + 0.03 * wave(2 * time, 0), z]);
    const rotation = joint === 'Root' ? still('rotation', [0, 0, 0, 1]) : moving('rotation', turn);
    return [...translation, ...rotation, ...still('scale', [1, 1, 1])];
  });
  return createClip({ name, skeleton, tracks });
}

/** With two clips in place, 'walk' and 'run'. */
export function walkingHumanoid(lean = false): Character {
  const skeleton = humanoidSkeleton();
  const clips = [
    cycleClip(skeleton, { name: 'walk', duration: 1.2, swing: 0.3, lean }),
    cycleClip(skeleton, { name: 'run', duration: 0.8, swing: 0.5, lean }),
  ];
  return createCharacter({ skeleton, clips });
}
