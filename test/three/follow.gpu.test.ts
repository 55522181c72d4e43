import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { changedPixels } from './pixels.js';
import { litScene, useStage } from './stage.js';
import { onRamp, steel, sword } from './swordsman.js';

const stage = useStage();
const view = litScene();

test("a follower's meshes and shadows are on the GPU's joint, while its matrix is the CPU's", async () => {
  const hero = await onRamp(stage);
  const { crowd, object, id, twin } = hero;
  const follower = object.follow(id, 'top', { gpuJoint: true }).add(sword());
  twin.bones[2].add(sword());
  for (const x of [0.8, -0.5]) {
    hero.moveTo(x);
    await stage.expectMatch('gpu joint', view, hero);
    expect(follower.position.y).toBeCloseTo(crowd.jointMatrix(id, 'top')[13], 5);
  }

  // Out of every view it has no joint on the GPU, and a spear that reaches into view is drawn with the CPU's.
  hero.moveTo(40, 0);
  for (const parent of [follower, twin.bones[2]]) {
    const tip = new THREE.Mesh(new THREE.BoxGeometry(0.4, 0.4, 0.4), steel);
    tip.position.copy(parent.worldToLocal(new THREE.Vector3(0, 1, 0)));
    parent.clear().add(tip);
  }
  await stage.expectMatch('culled joint', view, hero, 400);
  expect((await crowd.readCounts()).posed).toBe(0);

  const empty = await stage.shoot(view);
  crowd.despawn(id);
  crowd.spawn({ position: [40, 0, 0] });
  view.scene.add(object);
  expect(changedPixels(empty, await stage.shoot(view))).toBe(0);
});

test('a mesh gets its own material back when it leaves, and changes to either show meanwhile', async () => {
  const { object, id } = await onRamp(stage);
  const [first, second] = [sword(), sword()];
  const follower = object.follow(id, 'top', { gpuJoint: true }).add(first, second);
  object.updateMatrixWorld();
  first.material.wireframe = true;
  expect(steel.wireframe).toBe(true);
  steel.wireframe = false;
  expect(first.material.wireframe).toBe(false);
  expect(first.material.clone().positionNode).toBeUndefined();

  first.removeFromParent();
  object.updateMatrixWorld();
  follower.removeFromParent();
  for (const blade of [first, second]) {
    expect(blade.material).toBe(steel);
    expect(blade.children[0].material[5]).toBe(steel);
    expect(blade.frustumCulled).toBe(true);
  }
  expect(() => object.follow(id, 'top', { gpuJoint: 1 })).toThrow(/^follow: gpuJoint must be/);
});
