import { Constants } from '@babylonjs/core/Engines/constants.js';
import '@babylonjs/core/Engines/WebGPU/Extensions/engine.multiRender.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { CreateSphere } from '@babylonjs/core/Meshes/Builders/sphereBuilder.js';
import '@babylonjs/core/Meshes/instancedMesh.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { PassPostProcess } from '@babylonjs/core/PostProcesses/passPostProcess.js';
import '@babylonjs/core/Rendering/outlineRenderer.js';
import '@babylonjs/core/Rendering/prePassRendererSceneComponent.js';
import { createCharacter, createMesh, createSkeleton, standOnGround } from 'phalanx-gpu';
import { createCrowdMesh } from 'phalanx-gpu/babylon';
import { expect, onTestFinished, test, vi } from 'vitest';
import { changedPixels } from '../three/pixels.js';
import { columnCharacter, columnMesh } from './model.js';
import { standardMaterial, useStage } from './stage.js';

// Room for a few characters in a palette page.
const stage = useStage({ pageBytes: 4400 });
const ROWS = Array.from({ length: 24 }, (_, i) => [(i % 4) * 1.3 - 1.7, 0, -Math.floor(i / 4) * 1.2]);

function unlit(scene, ...color) {
  const settings = { disableLighting: true, emissiveColor: new Color3(...color) };
  return Object.assign(standardMaterial(scene, 0, 0, 0), settings);
}

/** The column at some places: as a crowd, and as Babylon.js's own meshes, each with a node on its top joint. */
async function columns({ scene, shadows }, places, crowdOptions = {}) {
  const crowd = await stage.engine.createCrowd({
    character: columnCharacter(),
    animationLod: false,
    ...crowdOptions,
  });
  onTestFinished(() => crowd.destroy());
  const mesh = await createCrowdMesh(crowd, scene, { lod: false, material: unlit(scene, 0.5, 0.5, 0.5) });
  shadows.addShadowCaster(mesh);
  const own = new Mesh('own', scene);
  own.scaling.copyFrom(mesh.scaling);
  const material = unlit(scene, 0.5, 0.5, 0.5);
  const twins = places.map((position) => {
    const twin = columnMesh(scene, material, own);
    twin.position.fromArray(position);
    shadows.addShadowCaster(twin);
    const top = new Mesh('top', scene, twin);
    twin.skeleton.bones[1].getLocalMatrix().decomposeToTransformNode(top);
    return { twin, top };
  });
  const ids = places.map((position) => crowd.spawn({ position }));
  crowd.play(ids, 'bend');
  return { crowd, mesh, own, ids, twins };
}

test.each([true, false])(
  'overlays on joints and facing the camera, over several pages (right-handed: %s)',
  async (rightHanded) => {
    const view = stage.litScene({ rightHanded });
    const { scene, shadows, camera } = view;
    const group = await columns(view, ROWS);
    const { crowd, mesh, own, ids, twins } = group;
    const box = Object.assign(CreateBox('box', { width: 1.1, height: 0.2, depth: 0.7 }, scene), {
      material: standardMaterial(scene, 0.9, 0.2, 0.2),
    });
    const bar = Object.assign(CreatePlane('bar', { width: 0.7, height: 0.15 }, scene), {
      material: unlit(scene, 0, 1, 0),
    });
    // A plane faces the camera of a left-handed scene.
    if (rightHanded) bar.flipFaces();
    const chosen = [1, 6, 22];
    shadows.addShadowCaster(mesh.addOverlay(box, { joint: 'top', ids: chosen.map((at) => ids[at]) }));
    mesh.addOverlay(bar, { offset: [0, 1.8, 0], billboard: true });

    for (const at of chosen) shadows.addShadowCaster(box.clone('box', twins[at].top));
    const bars = twins.map(({ twin }) => {
      const copy = bar.clone('bar');
      copy.position = twin
        .computeWorldMatrix(true)
        .getTranslation()
        .add(new Vector3(0, 1.8, 0));
      camera
        .computeWorldMatrix()
        .decompose(undefined, (copy.rotationQuaternion = camera.rotation.toQuaternion()));
      return copy;
    });
    own.onEnabledStateChangedObservable.add((isEnabled) =>
      bars.forEach((copy) => copy.setEnabled(isEnabled)),
    );
    for (const template of [box, bar]) template.dispose();
    await stage.expectMatch(`overlays ${rightHanded}`, view, group);
    expect(crowd.drawing.pages.length).toBeGreaterThan(1);
  },
);

test('a highlight draws the selected characters again with its material', async () => {
  const view = stage.litScene();
  const { scene } = view;
  const group = await columns(view, ROWS.slice(0, 3));
  const { mesh, ids, twins } = group;
  const plain = await stage.shoot(scene);
  const red = mesh.addHighlight({ material: unlit(scene, 1, 0, 0) });
  expect(changedPixels(plain, await stage.shoot(scene))).toBe(0);

  red.select(ids[1]);
  twins[1].twin.material = unlit(scene, 1, 0, 0);
  await stage.expectMatch('highlight', view, group);

  expect(() => mesh.addHighlight({})).toThrow(/^addHighlight: material must be/);
  expect(() => mesh.addOverlay(mesh)).toThrow(/^addOverlay: the mesh must be/);
  mesh.dispose();
  expect(red.isDisposed()).toBe(true);
});

// Babylon.js's outline has front faces too, which show at hard edges.
test("an unlit outline of a smooth mesh is like Babylon.js's own", async () => {
  const view = stage.litScene({ rightHanded: false });
  const { scene, shadows } = view;
  const material = unlit(scene, 0.5, 0.5, 0.5);
  const own = Object.assign(CreateSphere('ball', { diameter: 1 }, scene), { material });
  const skeleton = createSkeleton({ joints: [{ name: 'root' }] });
  const [positions, normals] = ['position', 'normal'].map((kind) => own.getVerticesData(kind));
  const ball = createMesh({ skeleton, joint: 0, positions, normals, indices: own.getIndices().toReversed() });
  const { crowd, mesh } = await stage.show(view, createCharacter({ skeleton, meshes: [ball] }), { material });
  const ids = crowd.spawn({ position: [0, 1, 0] });
  mesh.addHighlight({ ids, material: unlit(scene, 1, 1, 0), outlineWidth: 0.15 });

  own.position.y = 1;
  shadows.addShadowCaster(own);
  Object.assign(own, { renderOutline: true, outlineWidth: 0.15, outlineColor: Color3.Yellow() });
  // Babylon.js fetches its outline's shader, and the scene does not wait for that.
  const yellowPixels = ({ data }) =>
    data.filter((blue, at) => at % 4 === 2 && blue === 0 && data[at - 1] === 255).length;
  mesh.setEnabled(false);
  await expect.poll(() => yellowPixels(stage.frame(scene)), { timeout: 60_000 }).toBeGreaterThan(500);
  await stage.expectMatch('outline', view, { own, mesh });
});

test('an overlay has motion vectors', async () => {
  const view = stage.litScene();
  const { scene, camera } = view;
  const { crowd, mesh, own, ids } = await columns(view, [[0, 0, 0]]);
  own.dispose();
  const prePass = scene.enablePrePassRenderer();
  const texturesRequired = [Constants.PREPASS_VELOCITY_LINEAR_TEXTURE_TYPE];
  const configuration = prePass.addEffectConfiguration({ name: 'velocity', enabled: true, texturesRequired });
  Object.assign(new PassPostProcess('pass', 1, camera), { _prePassEffectConfiguration: configuration });
  prePass.markAsDirty();
  const box = Object.assign(CreateBox('box', { size: 0.6 }, scene), { material: unlit(scene, 1, 0, 0) });
  mesh.addOverlay(box, { joint: 'top', offset: [1, 0, 0] });
  box.dispose();
  await stage.shoot(scene);
  crowd.setTransform(ids, { position: [0.2, 0, 0] });
  stage.frame(scene);
  const texture = prePass.getRenderTarget().textures[prePass.getIndex(texturesRequired[0])];
  const moving = Array.from(await texture.readPixels()).filter(
    (x, at) => at % 4 === 0 && Math.abs(x) > 0.005,
  );
  // All of it is at much the same distance, and so moves at much the same speed on screen.
  expect(moving.length).toBeGreaterThan(3000);
  expect(Math.max(...moving) / Math.min(...moving)).toBeCloseTo(1, 0);
});

test("a follower's meshes and shadows are on the GPU's joint", async () => {
  const view = stage.litScene({ rightHanded: false });
  const { scene, shadows } = view;
  const ground = { wgsl: 'fn groundHeight(xz: vec2f) -> f32 { return 0.4; }' };
  const group = await columns(view, [[0.3, 0, 0]], { modifiers: [standOnGround({ ground, range: 2 })] });
  const { crowd, mesh, ids, twins } = group;
  const [{ twin, top }] = twins;
  twin.position.y = 0.4;
  const sword = (parent) => {
    const blade = CreateBox('blade', { width: 2, height: 0.2, depth: 0.2 }, scene);
    const guard = CreateBox('guard', { width: 0.2, height: 0.8, depth: 0.4 }, scene);
    Object.assign(blade, { parent, material: standardMaterial(scene, 0.7, 0.7, 1) });
    Object.assign(guard, {
      parent: blade,
      material: Object.assign(new PBRMaterial('', scene), { roughness: 1, metallic: 0 }),
    });
    guard.position.x = 0.6;
    shadows.addShadowCaster(blade);
    return blade;
  };
  const follower = mesh.follow(ids[0], 'top', { gpuJoint: true });
  const [blade, expected] = [sword(follower), sword(top)];
  await stage.expectMatch('gpu joint', view, group);
  expect(follower.position.y).toBeCloseTo(0.75);

  // Out of every view it has no joint on the GPU, and what reaches into view is drawn with the CPU's.
  crowd.teleport(ids, { position: [40.3, 0, 0] });
  twin.position.set(40.3, 0, 0);
  for (const node of [twin, top]) node.computeWorldMatrix(true);
  const inView = Vector3.TransformCoordinates(new Vector3(0, 1, 0), top.getWorldMatrix().clone().invert());
  for (const each of [blade, expected]) each.position.copyFrom(inView);
  await stage.expectMatch('culled joint', view, group);
  expect((await crowd.readCounts()).posed).toBe(0);
  for (const each of [blade, expected]) each.position.setAll(0.5);

  // A mesh that leaves is an ordinary mesh again.
  blade.parent = mesh;
  expected.parent = group.own;
  await stage.expectMatch('left the joint', view, group);
  expect(blade.alwaysSelectAsActiveMesh).toBe(false);

  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  blade.createInstance('copy').parent = follower;
  crowd.despawn(ids);
  await stage.shoot(scene);
  expect(follower.isEnabled()).toBe(false);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/^follow: "copy" stays on the CPU's joint/)]]);
});
