// Squares that follow one, two and four joints, each in a material of its own, and so with its own skinning function.
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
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
