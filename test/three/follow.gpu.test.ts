import { standOnGround } from 'phalanx-gpu';
import { characterFromObject } from 'phalanx-gpu/three';
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { columnModel, poseModel } from './model.js';
import { changedPixels } from './pixels.js';
import { litScene, useStage } from './stage.js';

const stage = useStage({ pageBytes: 4400 });
const view = litScene();
const grey = new THREE.MeshBasicNodeMaterial({ color: 0x808080 });
const steel = new THREE.MeshLambertMaterial({ color: 0xc0c0ff });

/** A mesh with a child, which has a list of materials, and a sprite. */
function sword(length = 1.2) {
  const blade = new THREE.Mesh(new THREE.BoxGeometry(length, 0.12, 0.12).translate(length / 2, 0, 0), steel);
  const guard = new THREE.Mesh(new THREE.BoxGeometry(0.1, 0.5, 0.3), Array(6).fill(steel));
  const glint = new THREE.Sprite(new THREE.SpriteMaterial({ color: 0xffff00 }));
  guard.translateX(0.5).rotateX(0.4);
  glint.translateX(1).scale.setScalar(0.25);
  blade.castShadow = guard.castShadow = true;
  return blade.rotateY(-0.3).add(guard, glint);
}

/** A column on a ramp that only the GPU knows of, and three.js's own model to compare it with. */
async function onRamp() {
  const { root, clip } = columnModel({ materials: [grey, grey] });
  const ground = { wgsl: 'fn groundHeight(xz: vec2f) -> f32 { return 0.4 * xz.x; }' };
  const modifiers = [standOnGround({ ground, range: 2 })];
  const { crowd, object } = await stage.show(characterFromObject(root, [clip]), {}, { modifiers });
  const id = crowd.spawn();
  crowd.play(id, 'bend', { time: 0.5 });
  const twin = columnModel({ materials: [grey, grey] });
  const own = new THREE.Group().add(poseModel(twin.root, twin.clip, 0.5));
  for (const each of [object, own]) each.rotateY(0.3).scale.setScalar(0.8);
  const moveTo = (x, y = 0.4 * x) => {
    crowd.teleport(id, { position: [x, 0, 0] });
    twin.root.position.set(x, y, 0);
  };
  return { crowd, object, id, own, twin, moveTo };
}

test("a follower's meshes and shadows are on the GPU's joint, while its matrix is the CPU's", async () => {
  const hero = await onRamp();
  const { crowd, object, id, twin } = hero;
  const follower = object.follow(id, 'top', { gpuJoint: true }).add(sword());
  twin.bones[2].add(sword());
  for (const x of [0.8, -0.5]) {
    hero.moveTo(x);
    await stage.expectMatch('gpu joint', view, hero);
    expect(follower.position.y).toBeCloseTo(crowd.jointMatrix(id, 'top')[13], 5);
  }

  // Out of every view it has no joint on the GPU, and a spear that reaches into view is drawn with the CPU's.
  for (const parent of [follower, twin.bones[2]]) parent.clear().add(sword(0.1).add(spear(parent)));
  function spear() {
    return new THREE.Mesh(new THREE.BoxGeometry(0.4, 0.4, 0.4), steel);
  }
  hero.moveTo(40, 0);
  view.scene.add(object, hero.own).updateMatrixWorld();
  for (const parent of [follower, twin.bones[2]]) {
    const tip = parent.children[0].children.at(-1);
    tip.position.copy(tip.parent.worldToLocal(new THREE.Vector3(0, 1, 0)));
  }
  view.scene.remove(object, hero.own);
  await stage.expectMatch('culled joint', view, hero, 400);
  expect((await crowd.readCounts()).posed).toBe(0);

  const empty = await stage.shoot(view);
  crowd.despawn(id);
  crowd.spawn({ position: [40, 0, 0] });
  view.scene.add(object);
  expect(changedPixels(empty, await stage.shoot(view))).toBe(0);
});

test('a mesh gets its own material back when it leaves, and changes to either show meanwhile', async () => {
  const { object, id } = await onRamp();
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

// Releases before r187 have no such pipelines, and a bundler would refuse an import of them.
const PIPELINES = ['MeshletDrawingPipeline', 'VisibilityBufferDrawingPipeline'];
test.skipIf(THREE.REVISION < 187).each(PIPELINES)(
  'a crowd, an overlay and a follower under %s',
  async (name) => {
    const { [name]: Pipeline } = await import(/* @vite-ignore */ `/@id/three/addons/pipelines/${name}.js`);
    const hero = await onRamp();
    const { object, id, twin } = hero;
    hero.moveTo(0.8);
    const ring = new THREE.TorusGeometry(0.4, 0.08);
    object.addOverlay(ring, steel, { joint: 'middle' });
    twin.bones[1].add(new THREE.Mesh(ring, steel));
    object.follow(id, 'top', { gpuJoint: true }).add(sword());
    twin.bones[2].add(sword());
    // The pipeline must leave the oracle's rigid meshes alone too, since it rasterizes them in its own way.
    hero.own.traverse((node) => (node.onBeforeRender = () => {}));

    const { renderer } = stage;
    const standard = renderer.drawingPipeline;
    const pipeline = (renderer.drawingPipeline = new Pipeline());
    onTestFinished(() => {
      renderer.drawingPipeline = standard;
      pipeline.dispose();
    });
    // A ball that the pipeline draws itself, and that hides some of the character.
    const ball = new THREE.Mesh(
      new THREE.SphereGeometry(0.3),
      new THREE.MeshLambertMaterial({ color: 0xff0000 }),
    );
    ball.position.set(0.8, 1, 0.6);
    const scene = litScene();
    scene.scene.add(ball, object);
    await renderer.compileAsync(scene.scene, scene.camera);
    const computes = renderer.info.compute.calls;
    await stage.shoot(scene);
    expect(renderer.info.compute.calls).toBeGreaterThan(computes);
    object.removeFromParent();
    await stage.expectMatch(name, scene, hero);
  },
);
