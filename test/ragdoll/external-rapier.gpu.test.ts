// Runs the code of the demo's example, which docs/own-physics.md shows too.
import RAPIER from '@dimforge/rapier3d-compat';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { createBodies, showBodies } from '../../demo/examples/rapier-ragdoll.js';
import { useEngine } from '../support/engine.js';
import { seededRandom } from '../support/random.js';
import { farthestApart, jointPositions, ragdollCrowd, STEP } from './falling.js';
import { fleshedHumanoid, matricesOf } from './fixtures.js';

const gpu = useEngine();
const DEGREE = Math.PI / 180;
beforeAll(() => RAPIER.init());

function createWorld(gravity) {
  const world = new RAPIER.World({ x: 0, y: -gravity, z: 0 });
  world.createCollider(RAPIER.ColliderDesc.cuboid(500, 1, 500).setTranslation(0, -1, 0));
  onTestFinished(() => world.free());
  return world;
}

/** Radians by which each joint is past its limits about X, Y and Z, from the joints that are drawn. */
async function excesses(crowd, id) {
  const { skeleton } = crowd.character;
  const { bodies } = crowd.ragdoll();
  const [numbers, rest] = [await crowd.readJoints(id), matricesOf(skeleton, skeleton.rest)];
  const rotations = bodies.map(({ joint }) => {
    const restToPose = new Matrix4().fromArray(numbers, joint * 16).multiply(rest[joint].clone().invert());
    return new Quaternion().setFromRotationMatrix(new Matrix4().extractRotation(restToPose));
  });
  return bodies.slice(1).map(({ parent, limit: { parentFrame, bodyFrame, twist, swing } }, i) => {
    const frameOf = (body, frame) => rotations[body].clone().multiply(new Quaternion(...frame));
    const relative = frameOf(parent, parentFrame)
      .invert()
      .multiply(frameOf(i + 1, bodyFrame));
    const angles = [relative.x, relative.y, relative.z].map(
      (sine) => 2 * Math.atan2(Math.abs(sine), Math.abs(relative.w)),
    );
    return angles.map((angle, axis) => angle - [twist, ...swing][axis]);
  });
}

test('a walker goes on in Rapier as it moved', async () => {
  const crowd = await ragdollCrowd(gpu);
  const [id, walker] = crowd.spawnMany(2, { position: [4, 2, 0], scale: 1.2 });
  crowd.play([id, walker], 'walk');
  crowd.setMotion([id, walker], { velocity: [0, 0, 3] });
  gpu.engine.update(0.21);
  const world = createWorld(0);
  const bodies = createBodies(world, crowd, id);
  const gapAfter = async (seconds) => {
    showBodies(crowd, id, bodies);
    gpu.engine.update(seconds);
    return farthestApart(await jointPositions(crowd, id), await jointPositions(crowd, walker));
  };
  expect(await gapAfter(0)).toBeLessThan(1e-3);
  world.step();
  // The walker moves by 5 cm and more.
  expect(await gapAfter(STEP)).toBeLessThan(0.015);
});

test('thrown bodies come to lie on the ground, joined and within their limits', async () => {
  const rig = { unit: 100, randomAxes: true, restPose: 'A' };
  const crowd = await ragdollCrowd(gpu, {}, { character: fleshedHumanoid(rig) });
  const ids = Array.from({ length: 12 }, (_, i) =>
    crowd.spawn({ position: [30 * i - 180, 1, 0], yaw: i, scale: 0.01 }),
  );
  crowd.play(ids, 'walk');
  gpu.engine.update(0.3);
  const leg = ['humanoid:LeftUpperLeg', 'humanoid:LeftLowerLeg'];
  const thighLength = async (id) => (await jointPositions(crowd, id, leg)).reduce((a, b) => a.distanceTo(b));
  const before = await thighLength(ids[0]);
  const [world, random] = [createWorld(9.81), seededRandom(4)];
  const dolls = ids.map((id) => createBodies(world, crowd, id));
  for (const body of dolls.flat())
    body.applyImpulse(
      new Vector3(random() - 0.5, random() - 0.5, random() - 0.5).multiplyScalar(12 * body.mass()),
      true,
    );
  for (let step = 0; step < 300; step++) world.step();
  ids.forEach((id, i) => showBodies(crowd, id, dolls[i]));
  gpu.engine.update(STEP);
  for (const id of ids) {
    // Some joint of each rests against its limit.
    expect(Math.abs(Math.max(...(await excesses(crowd, id)).flat()))).toBeLessThan(5 * DEGREE);
    expect((await thighLength(id)) / before).toBeCloseTo(1, 2);
    expect(crowd.position(id)[1]).toBeCloseTo(0, 1);
    expect((await jointPositions(crowd, id, ['humanoid:Head']))[0].y).toBeLessThan(0.8);
  }
});
