import { createMotionSource } from 'phalanx-gpu';
import { storageBufferOf } from 'phalanx-gpu/three';
import { Fn, instancedArray, instanceIndex, vec3 } from 'three/tsl';
import { expect, test } from 'vitest';
import { near } from '../import/support/posed.js';
import { DT, move, walker } from '../locomotion/walking.js';
import { useStage } from './stage.js';

const stage = useStage();

test('a TSL compute shader moves a crowd', async () => {
  const { renderer, engine } = stage;
  const [positions, velocities] = [instancedArray(3, 'vec3'), instancedArray(3, 'vec3')];
  const walk = Fn(() => {
    const velocity = velocities.element(instanceIndex);
    velocity.assign(vec3(instanceIndex.toFloat().add(1), 0, 0));
    positions.element(instanceIndex).addAssign(velocity.mul(DT));
  })().compute(3);
  expect(() => storageBufferOf(renderer, positions)).toThrow(/First run a compute shader that uses it/);
  expect(() => storageBufferOf(renderer, vec3())).toThrow(/must be a storage node or its attribute/);

  const crowd = await stage.crowd({ character: walker(), graph: move() });
  const ids = crowd.spawnMany(3);
  renderer.compute(walk);
  const source = await createMotionSource(crowd, {
    position: storageBufferOf(renderer, positions),
    velocity: storageBufferOf(renderer, velocities.value),
  });
  source.add(ids);
  for (let frame = 1; frame < 60; frame++) {
    renderer.compute(walk);
    engine.update(DT);
  }
  await engine.sync();
  expect(crowd.position(ids)).toEqual(near([1, 0, 0, 2, 0, 0, 3, 0, 0]));
  expect(crowd.yaw(ids)).toEqual(near([Math.PI / 2, Math.PI / 2, Math.PI / 2]));
  expect([ids[0], ids[2]].map((id) => crowd.activeClips(id)[0].clip)).toEqual(['walk', 'run']);
});
