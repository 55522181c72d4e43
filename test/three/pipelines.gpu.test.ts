import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { litScene, useStage } from './stage.js';
import { onRamp, steel, sword } from './swordsman.js';

const stage = useStage();

// Releases before r187 have no such pipelines, and a bundler would refuse an import of them.
const PIPELINES = ['MeshletDrawingPipeline', 'VisibilityBufferDrawingPipeline'];
test.skipIf(THREE.REVISION < 187).each(PIPELINES)(
  'a crowd, an overlay and a follower under %s',
  async (name) => {
    const { [name]: Pipeline } = await import(/* @vite-ignore */ `/@id/three/addons/pipelines/${name}.js`);
    const hero = await onRamp(stage);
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
