// Squares that follow from one to eight joints, each in a material of its own, and so with its own skinning function.
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { onTestFinished, vi } from 'vitest';
import { square } from '../render/studio.js';

const MOVES = [
  [0, 0.2, 0],
  [0.3, 0.9, 0],
  [-0.8, 0.5, 0.4],
  [0.9, -0.6, -0.5],
];
const WEIGHTS = [
  [0, 1, 0, 0],
  [0.3, 0, 0.7, 0],
  [0.1, 0.4, 0.2, 0.3],
];

/** Its clip 'move' shifts each joint. With `isBaked` nothing moves, and the squares are built where the weights would take them. */
export function weightedSquares(isBaked) {
  const skeleton = createSkeleton({ joints: MOVES.map((_, at) => ({ name: `joint${at}` })) });
  const meshes = WEIGHTS.map((weights, at) => {
    const shift = [0, 1, 2].map((axis) => MOVES.reduce((sum, move, i) => sum + move[axis] * weights[i], 0));
    const centre = [at * 1.1 - 1, 0.5, 0].map((value, axis) => value + (isBaked ? shift[axis] : 0));
    const { joint, ...options } = square({
      half: 0.3,
      centre,
      material: { name: `material${at}`, doubleSided: true },
    });
    const forEachCorner = (values) => [values, values, values, values].flat();
    const binding = isBaked
      ? { joint }
      : { joints: forEachCorner([0, 1, 2, 3]), weights: forEachCorner(weights) };
    return createMesh({ skeleton, ...options, ...binding });
  });
  const tracks = MOVES.map((move, at) => ({
    joint: `joint${at}`,
    path: 'translation',
    times: [0],
    values: isBaked ? [0, 0, 0] : move,
  }));
  return createCharacter({ skeleton, meshes, clips: [createClip({ name: 'move', skeleton, tracks })] });
}

/** Returns a function that lists the bytes per vertex of each pipeline made since, whose label matches. */
export function watchVertexBytes(device, method) {
  const create = device[method].bind(device);
  const made = [];
  // three.js empties its descriptor after the call.
  const spy = vi.spyOn(device, method).mockImplementation((descriptor) => {
    const { label, vertex } = descriptor;
    made.push({
      label,
      bytes: (vertex.buffers ?? []).reduce((sum, { arrayStride }) => sum + arrayStride, 0),
    });
    return create(descriptor);
  });
  onTestFinished(() => spy.mockRestore());
  return (pattern) => made.flatMap(({ label, bytes }) => (pattern.test(label) ? bytes : [])).sort();
}

const PIVOT = new Vector3(0.2, 0.7, 0);
const AXIS = new Vector3(0.3, 0.2, 1).normalize();
const ANGLES = [-0.9, 1.1, 0.2, -0.4, 1.5, 1.3, 1.6, 1.2];
const TURNING_WEIGHTS = [
  [0.55, 0.45, 0, 0, 0, 0, 0, 0],
  [0.16, 0.15, 0.14, 0.13, 0.12, 0.11, 0.1, 0.09],
];

export const SKINNINGS = [
  { dualQuaternion: true },
  { influences: 8 },
  { dualQuaternion: true, influences: 8 },
];

/** Where a direction goes when the joints turn about one axis. For dual quaternions that is a turn too, by a mean angle. */
function turn(vector, weights, { dualQuaternion, influences = 4 }) {
  const sum = (term) =>
    weights.slice(0, influences).reduce((all, weight, i) => all + weight * term(ANGLES[i]), 0);
  const by = (angle) => vector.clone().applyAxisAngle(AXIS, angle);
  if (dualQuaternion)
    return by(
      2 *
        Math.atan2(
          sum((angle) => Math.sin(angle / 2)),
          sum((angle) => Math.cos(angle / 2)),
        ),
    );
  return new Vector3(...['x', 'y', 'z'].map((axis) => sum((angle) => by(angle)[axis]) / sum(() => 1)));
}

/** Its clip 'move' turns eight joints. With `bakedSkinning` nothing moves, and the squares are built where that would take them. */
export function turningSquares(bakedSkinning) {
  const skeleton = createSkeleton({
    joints: ANGLES.map((_, at) => ({ name: `joint${at}`, translation: PIVOT.toArray() })),
  });
  const meshes = TURNING_WEIGHTS.map((weights, at) => {
    const material = { name: `material${at}`, doubleSided: true };
    const { positions, indices } = square({ half: 0.35, centre: [at * 1.6 - 0.7, 0.8, 0] });
    const corners = [0, 3, 6, 9].map((first) => new Vector3().fromArray(positions, first));
    const moved = corners.map((corner) =>
      bakedSkinning ? turn(corner.sub(PIVOT), weights, bakedSkinning).add(PIVOT) : corner,
    );
    const normal = moved[1].clone().sub(moved[0]).cross(moved[3].clone().sub(moved[0])).normalize();
    const forEachCorner = (values) => corners.flatMap(() => values);
    return createMesh({
      ...{ skeleton, indices, material, positions: moved.flatMap((corner) => corner.toArray()) },
      normals: forEachCorner(normal.toArray()),
      joints: forEachCorner([...ANGLES.keys()]),
      weights: forEachCorner(bakedSkinning ? ANGLES.map((_, i) => Number(i === 0)) : weights),
    });
  });
  const tracks = ANGLES.map((angle, at) => ({
    joint: `joint${at}`,
    path: 'rotation',
    times: [0],
    values: new Quaternion().setFromAxisAngle(AXIS, bakedSkinning ? 0 : angle).toArray(),
  }));
  return createCharacter({ skeleton, meshes, clips: [createClip({ name: 'move', skeleton, tracks })] });
}
