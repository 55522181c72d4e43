// A crowd whose motion comes from a buffer that the test writes.
import { createEngine, createMotionSource } from 'phalanx-gpu';
import { onTestFinished } from 'vitest';
import { DT, move, walker } from '../locomotion/walking.js';

export const character = walker();

/** A row is `struct { position: vec3f, yaw: f32, velocity: vec3f }`. */
export const STRIDE = 32;

export const storage = (device, size) =>
  device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST });

export const fieldsOf = (buffer) => ({
  position: { buffer, stride: STRIDE },
  yaw: { buffer, stride: STRIDE, offset: 12 },
  velocity: { buffer, stride: STRIDE, offset: 16 },
});

export function writeRow(device, buffer, row, { position = [0, 0, 0], velocity = [0, 0, 0], yaw = NaN }) {
  device.queue.writeBuffer(buffer, row * STRIDE, Float32Array.of(...position, yaw, ...velocity));
}

export async function sourceScene(device, { rows = 64, engineOptions, ...options } = {}) {
  const engine = await createEngine({ device, ...engineOptions });
  onTestFinished(() => engine.destroy());
  const crowd = await engine.createCrowd({ character, graph: move(), ...options });
  const buffer = storage(device, rows * STRIDE);
  const source = await createMotionSource(crowd, fieldsOf(buffer));
  const write = (id, motion) => writeRow(device, buffer, crowd.slot(id), motion);
  const run = (frames, dt = DT) => Array.from({ length: frames }, () => engine.update(dt));
  return { engine, crowd, buffer, source, write, run };
}

/**
 * Pairs of characters that are given the same motion: `id` through the buffer, and `twin` through `setMotion`.
 * `step` takes a function from a pair's index to its velocity and yaw.
 */
export function twins({ engine, crowd, source, write }, count, transform) {
  const pairs = Array.from({ length: count }, () => ({
    id: crowd.spawn(transform),
    twin: crowd.spawn(transform),
    position: [0, 0, 0],
  }));
  for (const [index, { id, twin }] of pairs.entries()) crowd.setSeed([id, twin], [index, index]);
  const step = (motionOf, dt = DT) => {
    for (const [index, pair] of pairs.entries()) {
      const { velocity, yaw } = motionOf(index);
      crowd.setMotion(pair.twin, { velocity, yaw });
      pair.position = pair.position.map((value, axis) => value + velocity[axis] * dt);
      if (source.has(pair.id)) write(pair.id, { position: pair.position, velocity, yaw });
      else if (pair.isOnCpu) crowd.setMotion(pair.id, { velocity, yaw });
    }
    engine.update(dt);
  };
  return { pairs, step, ids: pairs.map(({ id }) => id), twinIds: pairs.map(({ twin }) => twin) };
}

/** World xyz of a character's origin as it is drawn. */
export async function drawnAt(crowd, id) {
  return [...(await crowd.readJoints(id, { joints: ['Root'] })).subarray(12, 15)];
}
