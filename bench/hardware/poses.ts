// What the checks share: a character, crowds of it, and ways to compare poses.
import {
  createCharacter,
  createClip,
  type Character,
  type Crowd,
  type CrowdOptions,
  type Engine,
} from 'phalanx-gpu';
import { vec3d } from 'wgpu-matrix';
import { createRandom } from '../controlled-crowd.js';
import { cycleClip, humanoidSkeleton } from '../humanoid.js';

/** More than two workgroups of 64, and a multiple of no subgroup size. */
export const CHECK_COUNT = 131;
export const FAR_AWAY = [100_000.123, 0, -100_000.456];

/** The benchmark humanoid with 'walk', 'run' and 'wave', and 'stretch', which also moves and unevenly scales joints. */
export function checkCharacter(): Character {
  const skeleton = humanoidSkeleton();
  const times = [0, 0.4, 1];
  const stretch = createClip({
    name: 'stretch',
    skeleton,
    tracks: [
      { joint: 'Spine', path: 'scale', times, values: [1, 1, 1, 1.3, 0.8, 1.1, 1, 1, 1] },
      { joint: 'Chest', path: 'rotation', times, values: [0, 0, 0, 1, 0, 0, 0.28, 0.96, 0, 0, 0, 1] },
      { joint: 'LeftLowerArm', path: 'translation', times, values: [0.28, 0, 0, 0.4, 0.1, 0, 0.28, 0, 0] },
    ],
  });
  const cycles = [
    { name: 'walk', duration: 1.2, swing: 0.3 },
    { name: 'run', duration: 0.8, swing: 0.5 },
    { name: 'wave', duration: 1.5, swing: 0.4 },
  ].map((options) => cycleClip(skeleton, options));
  return createCharacter({ skeleton, clips: [...cycles, stretch] });
}

export interface CheckCrowd {
  readonly crowd: Crowd;
  readonly ids: number[];
  readonly random: () => number;
}

/** Characters within 5 m of `centre`, each with its own heading and speed, so that no two have the same pose. */
export async function spawnCrowd(
  engine: Engine,
  options: Partial<CrowdOptions> = {},
  centre: readonly number[] = [0, 0, 0],
): Promise<CheckCrowd> {
  const crowd = await engine.createCrowd({ character: checkCharacter(), ...options });
  const random = createRandom();
  const ids = Array.from({ length: CHECK_COUNT }, () => {
    const half = random() * Math.PI;
    const position = [centre[0] + random() * 10 - 5, centre[1], centre[2] + random() * 10 - 5];
    const id = crowd.spawn({ position, rotation: [0, Math.sin(half), 0, Math.cos(half)] });
    crowd.setSpeed(id, 0.2 + 2 * random());
    return id;
  });
  return { crowd, ids, random };
}

/** A joint's column-major 4x4 by its name. */
export type JointMatrices = (joint: string) => Float64Array;

export async function readGpuPoses(
  crowd: Crowd,
  ids: readonly number[],
  space: 'world' | 'model' = 'model',
): Promise<JointMatrices[]> {
  const { skeleton } = crowd.character;
  const matrices = Float64Array.from(await crowd.readJoints(ids, { space }));
  return ids.map((_, index) => (joint) => {
    const start = (index * skeleton.jointCount + skeleton.joint(joint)) * 16;
    return matrices.subarray(start, start + 16);
  });
}

export const positionOf = (matrix: Float64Array): Float64Array => matrix.subarray(12, 15);

/** The largest of many errors. It is NaN if any of them is. */
export const worst = (errors: readonly number[]): number => errors.reduce((a, b) => Math.max(a, b), 0);

export const distanceMm = (a: ArrayLike<number>, b: ArrayLike<number>): number =>
  1000 * vec3d.distance(Array.from(a), Array.from(b));

/** The distance between two joints, or between their points 10 cm along any axis if that is more. */
export function matrixErrorMm(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const pointOn = (matrix: ArrayLike<number>, axis: number, metres: number): number[] =>
    [0, 1, 2].map((i) => matrix[12 + i] + metres * matrix[axis * 4 + i]);
  const errors = [0, 1, 2].map((axis) => distanceMm(pointOn(a, axis, 0.1), pointOn(b, axis, 0.1)));
  return worst([distanceMm(pointOn(a, 0, 0), pointOn(b, 0, 0)), ...errors]);
}

/**
 * The worst joint of the last pose, against `jointMatrix`, which samples the clips' own keys on the CPU in doubles.
 * That is slow, so the characters share the joints out: each is compared at every eighth.
 */
export async function errorAgainstCpuMm(
  crowd: Crowd,
  ids: readonly number[],
  space: 'world' | 'model' = 'world',
  joints = crowd.character.skeleton.names,
): Promise<number> {
  const poses = await readGpuPoses(crowd, ids, space);
  const stride = Math.min(8, joints.length);
  return worst(
    ids.flatMap((id, index) =>
      joints
        .filter((_, at) => at % stride === index % stride)
        .map((joint) => matrixErrorMm(poses[index](joint), crowd.jointMatrix(id, joint, [], space))),
    ),
  );
}
