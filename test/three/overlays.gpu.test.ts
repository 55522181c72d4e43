import { characterFromObject, characterJoint, characterPosition, characterUserData } from 'phalanx-gpu/three';
import { outline } from 'three/addons/tsl/display/OutlineNode.js';
import { mrt, output, pass, positionWorld, uniform, uv, vec3, vec4, velocity } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { columnModel } from './model.js';
import { changedPixels, compareOwnPixels } from './pixels.js';
import { litScene, useStage } from './stage.js';

// Room for a few characters of the column model in a palette page.
const stage = useStage({ pageBytes: 4400 });
const view = litScene();
const grey = new THREE.MeshBasicNodeMaterial({ color: 0x808080 });
const GREY = { model: { materials: [grey, grey] } };
const ROWS = Array.from({ length: 30 }, (_, i) => [(i % 5) * 1.3 - 2.3, 0, -Math.floor(i / 5) * 1.2]);
const THREE_COLUMNS = [
  [0.3, 0, 0],
  [1.1, 0, -1.5],
  [-0.8, 0, -0.5],
];

/** Turns and scales each character and its twin alike. */
function vary({ crowd, ids, own }) {
  ids.forEach((id, at) => {
    const twin = own.children[at].rotateY(at);
    twin.scale.setScalar(0.6 + (at % 3) * 0.2);
    crowd.setTransform(id, { rotation: twin.quaternion, scale: twin.scale.x });
  });
  own.updateMatrixWorld(true);
}

/** Compares what `show` adds to the crowd with what three.js's own meshes add to it. */
async function expectSameAddition(name, object, own, show, leastPixels, { draw } = {}) {
  const shoot = () => stage.shoot({ ...view, draw });
  view.scene.add(object);
  const empty = await shoot();
  view.scene.add(own);
  const expected = await shoot();
  own.removeFromParent();
  show();
  const { covered, share } = await compareOwnPixels(`three ${name}`, {
    empty,
    expected,
    actual: await shoot(),
  });
  expect(covered).toBeGreaterThan(leastPixels);
  expect(share).toBeGreaterThanOrEqual(0.98);
}

describe('an overlay', () => {
  test('sits on a joint of every character, lit and with a shadow, across pages and levels', async () => {
    const { root, clip } = columnModel(GREY.model);
    const character = characterFromObject(root, [clip]);
    const { crowd, object } = await stage.show(character, {
      lod: [{ meshes: character.meshes, below: 0.4 }],
    });
    const { own } = await stage.columns(ROWS, GREY);
    const ids = ROWS.map((position) => crowd.spawn({ position }));
    crowd.play(ids, 'bend', { time: 0.5 });
    vary({ crowd, ids, own });

    const cone = new THREE.ConeGeometry(0.2, 0.5, 6).translate(0, 0.4, 0);
    const material = new THREE.MeshLambertMaterial({ color: 0xff3030 });
    const cones = new THREE.Group();
    for (const twin of own.children) {
      const mesh = Object.assign(new THREE.Mesh(cone, material), { castShadow: true });
      mesh.applyMatrix4(twin.getObjectByName('top').matrixWorld);
      mesh.position.x += 0.1;
      cones.add(mesh);
    }
    const show = () =>
      (object.addOverlay(cone, material, { joint: 'top', offset: [0.1, 0, 0] }).castShadow = true);
    await expectSameAddition('cones', object, cones, show, 1000);
    expect(crowd.drawing.pages.length).toBeGreaterThan(1);
    expect((await crowd.readCounts()).drawnByView[0].filter(Boolean).length).toBe(2);
  });

  test('faces the camera and shows user data, in a crowd that is moved, with motion vectors', async () => {
    const columns = await stage.columns(THREE_COLUMNS, GREY);
    const { crowd, object, own, ids } = columns;
    for (const each of [object, own]) each.rotateY(0.5).translateX(0.2);
    vary(columns);
    const bar = new THREE.PlaneGeometry(0.8, 0.2);
    const barMaterial = (health) =>
      new THREE.MeshBasicNodeMaterial({ colorNode: vec3(1, uv().x.step(health), 0) });
    const bars = new THREE.Group();
    ids.forEach((id, at) => {
      crowd.setUserData(id, [0.2 + at * 0.3, 0, 0, 0]);
      crowd.setTint(id, [0.5, 0.5, 1]);
      const mesh = new THREE.Mesh(bar, barMaterial(uniform(0.2 + at * 0.3)));
      own.children[at].getObjectByName('top').getWorldPosition(mesh.position).y += 0.3;
      mesh.quaternion.copy(view.camera.quaternion);
      bars.add(mesh);
    });
    const scenePass = pass(view.scene, view.camera).setMRT(mrt({ output, velocity }));
    // Nothing moves, so any velocity is an error, and shows.
    const picture = scenePass.getTextureNode().add(scenePass.getTextureNode('velocity').xy.length().mul(20));
    const pipeline = new THREE.RenderPipeline(stage.renderer, picture);
    const options = { joint: 'top', offset: new THREE.Vector3(0, 0.3, 0), billboard: true };
    const show = () => object.addOverlay(bar, barMaterial(characterUserData.x), options);
    await expectSameAddition('bars', object, bars, show, 800, { draw: () => pipeline.render() });
  });

  test('is on the selected characters only, and not on the next to take a slot', async () => {
    const columns = await stage.columns(ROWS, GREY);
    const { crowd, object, own, ids } = columns;
    vary(columns);
    const ring = new THREE.RingGeometry(0.4, 0.6).rotateX(-Math.PI / 2).translate(0, 0.02, 0);
    const material = new THREE.MeshBasicMaterial({ color: 0xffff00 });
    const chosen = [2, 8, 27];
    const expected = new THREE.Group();
    for (const at of chosen) {
      const mesh = new THREE.Mesh(ring, material);
      mesh.applyMatrix4(own.children[at].matrixWorld);
      expected.add(mesh);
    }
    const rings = object.addOverlay(ring, material, { ids: [] });
    const show = () => rings.select(chosen.map((at) => ids[at]));
    await expectSameAddition('rings', object, expected, show, 500);

    rings.select(ids[2]);
    crowd.despawn(ids[2]);
    columns.spawn(ROWS[2]);
    const without = await stage.shoot(view);
    rings.select(null);
    expect(changedPixels(without, await stage.shoot(view))).toBeGreaterThan(1500);
    rings.dispose();
    expect(changedPixels(without, await stage.shoot(view))).toBe(0);
  });

  test('refuses bad input, and then is as it was', async () => {
    const { object, ids } = await stage.columns([[0, 0, 0]], GREY);
    const plane = new THREE.PlaneGeometry();
    const { length } = object.children;
    expect(() => object.addOverlay(new THREE.Mesh(), grey)).toThrow(/^addOverlay: the geometry/);
    expect(() => object.addOverlay(plane, plane)).toThrow(/^addOverlay: material/);
    expect(() => object.addOverlay(plane, grey, { joint: 'tip' })).toThrow(/^addOverlay: no joint "tip"/);
    expect(() => object.addOverlay(plane, grey, { offset: [1] })).toThrow(/^addOverlay: offset/);
    expect(() => object.addHighlight({ ids: [ids[0] + 1] })).toThrow(/^addHighlight: /);
    expect(object.children.length).toBe(length);
    expect(() => object.addHighlight().select('all')).toThrow(/^select: ids must be/);
    object.dispose();
    expect(() => object.addHighlight()).toThrow(/^addHighlight: .*disposed/);
  });
});

describe('a highlight', () => {
  test('draws the selected characters again with its material', async () => {
    const red = new THREE.MeshBasicMaterial({ color: 0xff0000 });
    const { object, own, ids } = await stage.columns(THREE_COLUMNS, GREY);
    own.children[1].traverse((node) => node.isMesh && (node.material = red));
    object.addHighlight({ material: red, ids: ids[1] });
    await stage.expectMatch('highlight', view, { own, object });
  });

  // Before r187 an OutlineNode ignores position nodes.
  test.skipIf(THREE.REVISION < 187).each([
    ['perspective', view.camera],
    ['orthographic', new THREE.OrthographicCamera(-2, 2, 2, -2, 0.1, 100)],
  ])("has the %s outline of three.js's own meshes, seen and hidden", async (name, camera) => {
    camera.position.copy(view.camera.position);
    camera.quaternion.copy(view.camera.quaternion);
    const { object, own, ids } = await stage.columns([[0.3, 0, 0], [0.5, 0, -1], THREE_COLUMNS[2]], GREY);
    const selected = object.addHighlight({ ids: ids.slice(1) });
    // Another highlight of the same characters must not hide them.
    object.addHighlight({ ids });
    const edges = outline(view.scene, camera, { selectedObjects: [selected, ...own.children.slice(1)] });
    const pipeline = new THREE.RenderPipeline(
      stage.renderer,
      vec4(edges.visibleEdge, edges.hiddenEdge, 0, 1),
    );
    await stage.expectMatch(
      `outline ${name}`,
      { ...view, draw: () => pipeline.render() },
      { own, object },
      1000,
      0.97,
    );
  });
});

test("a crowd's material reads the character's position and a joint", async () => {
  const point = vec4(0.2, 0.1, 0, 1);
  const shade = (position, joint) =>
    new THREE.MeshBasicNodeMaterial({
      colorNode: vec3(
        positionWorld.distance(position),
        positionWorld.distance(joint.mul(point).xyz),
        0,
      ).fract(),
    });
  const material = shade(characterPosition, characterJoint('top'));
  const columns = await stage.columns(THREE_COLUMNS, { material });
  for (const each of [columns.object, columns.own]) each.rotateY(0.5).translateX(0.2);
  vary(columns);
  for (const twin of columns.own.children) {
    const position = uniform(twin.getWorldPosition(new THREE.Vector3()));
    const ownMaterial = shade(position, uniform(twin.getObjectByName('top').matrixWorld));
    twin.traverse((node) => node.isMesh && (node.material = ownMaterial));
  }
  await stage.expectMatch('joint nodes', view, columns);
});

test('a joint that the crowd lacks warns once', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  // Other files of this page leave their spies in place.
  warn.mockClear();
  onTestFinished(() => warn.mockRestore());
  const colorNode = characterJoint('tip', 'model').mul(vec4(1, 0, 0, 1));
  const { object } = await stage.columns([[0, 0, 0]], {
    material: new THREE.MeshBasicNodeMaterial({ colorNode }),
  });
  view.scene.add(object);
  await stage.shoot(view);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/^characterJoint: no joint "tip".*"top"/)]]);
});
