import { NullEngine } from '@babylonjs/core/Engines/nullEngine.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { CreateLines } from '@babylonjs/core/Meshes/Builders/linesBuilder.js';
import '@babylonjs/core/Meshes/instancedMesh.js';
import { Mesh as BabylonMesh } from '@babylonjs/core/Meshes/mesh.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { Scene } from '@babylonjs/core/scene.js';
import * as THREE from 'three';
import { describe, expect, it } from 'vitest';
import { createHeightfield } from '../../src/index.js';
import { levelFromBabylon, levelFromHeightfield, levelFromThree } from '../../src/navigation/index.js';
import { hills } from './scenes.js';

/** The volume is positive only if every closed mesh is counter-clockwise from outside. */
function measure({ positions, indices }) {
  const point = (corner) => new THREE.Vector3().fromArray(positions, indices[corner] * 3);
  const box = new THREE.Box3();
  let volume = 0;
  for (let at = 0; at < indices.length; at += 3)
    volume += point(at).dot(point(at + 1).cross(point(at + 2))) / 6;
  indices.forEach((_, corner) => box.expandByPoint(point(corner)));
  return [volume, ...box.min.toArray(), ...box.max.toArray()];
}

const near = (numbers) => numbers.map((value) => expect.closeTo(value, 3));

describe('three.js', () => {
  const cube = () => new THREE.Mesh(new THREE.BoxGeometry());

  it('gives a mesh where three.js has it, also under a mirrored parent that has not been updated', () => {
    const [parent, mesh] = [new THREE.Group(), cube()];
    parent.add(mesh).scale.set(-2, 1, 3);
    parent.rotation.y = 0.7;
    mesh.position.set(5, 1, -2);
    const level = levelFromThree(mesh);
    const { min, max } = new THREE.Box3().setFromObject(parent, true);
    expect(measure(level)).toEqual(near([6, ...min.toArray(), ...max.toArray()]));
  });

  it('gives the instances that are drawn', () => {
    const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), undefined, 3);
    mesh.setMatrixAt(1, new THREE.Matrix4().makeScale(-2, 1, 1).setPosition(10, 0, 0));
    mesh.count = 2;
    mesh.position.y = 4;
    expect(measure(levelFromThree(mesh))).toEqual(near([3, -0.5, 3.5, -0.5, 11, 4.5, 0.5]));
  });

  it('gives the instances of a batched mesh, but not deleted or hidden ones', () => {
    const mesh = new THREE.BatchedMesh(8, 100, 200);
    const [small, large] = [1, 2].map((size) => mesh.addGeometry(new THREE.BoxGeometry(size, size, size)));
    const ids = [small, small, large, small].map((geometry) => mesh.addInstance(geometry));
    ids.forEach((id) => mesh.setMatrixAt(id, new THREE.Matrix4().makeTranslation(10 * id, 0, 0)));
    mesh.deleteInstance(ids[0]).setVisibleAt(ids[1], false);
    expect(measure(levelFromThree(mesh))).toEqual(near([9, 19, -1, -1, 30.5, 1, 1]));
    expect(measure(levelFromThree(mesh, { includeHidden: true }))[0]).toBeCloseTo(10);
  });

  it('reads interleaved, quantised positions without indices, within the draw range', () => {
    const source = new THREE.BoxGeometry().toNonIndexed().attributes.position;
    const words = new Int16Array((source.count + 3) * 4).fill(32767);
    for (let at = 0; at < source.array.length; at++)
      words[Math.floor(at / 3) * 4 + 1 + (at % 3)] = source.array[at] * 32767;
    const position = new THREE.InterleavedBufferAttribute(new THREE.InterleavedBuffer(words, 4), 3, 1, true);
    const geometry = new THREE.BufferGeometry().setAttribute('position', position);
    geometry.setDrawRange(0, source.count);
    expect(measure(levelFromThree(new THREE.Mesh(geometry)))).toEqual(
      near([1, -0.5, -0.5, -0.5, 0.5, 0.5, 0.5]),
    );
  });

  it('leaves out what is hidden, filtered, skinned, a crowd or a far level of detail', () => {
    const [hidden, sky, crowd] = [
      new THREE.Group().add(cube()),
      cube(),
      Object.assign(new THREE.Group().add(cube()), { crowd: {} }),
    ];
    const lod = new THREE.LOD().addLevel(cube(), 0).addLevel(cube(), 50);
    [hidden.visible, lod.children[0].visible, sky.name] = [false, false, 'Sky'];
    const others = [new THREE.SkinnedMesh(sky.geometry), new THREE.Line(sky.geometry), new THREE.Mesh()];
    const scene = new THREE.Scene().add(hidden, sky, crowd, lod, ...others);
    const count = (options) => levelFromThree(scene, options).indices.length / 36;
    expect([
      count(),
      count({ includeHidden: true }),
      count({ filter: ({ name }) => name !== 'Sky' }),
    ]).toEqual([2, 3, 1]);
  });

  it('names a mesh that is at NaN, and refuses what is no object', () => {
    const mesh = Object.assign(cube(), { name: 'Crate' });
    mesh.position.x = NaN;
    expect(() => levelFromThree(mesh)).toThrow('each position of "Crate" must be finite');
    expect(() => levelFromThree({ scene: mesh })).toThrow('such as a scene or gltf.scene');
  });
});

describe.each([
  ['left', -1],
  ['right', 1],
])('a %s-handed Babylon.js scene', (_, sign) => {
  const createScene = () => Object.assign(new Scene(new NullEngine()), { useRightHandedSystem: sign > 0 });
  const span = (from, to) => [Math.min(sign * from, sign * to), Math.max(sign * from, sign * to)];

  it("gives meshes, instances and thin instances in the crowd's space", () => {
    const scene = createScene();
    const [box, thin] = [CreateBox('box', {}, scene), CreateBox('thin', {}, scene)];
    box.position.x = 2;
    const instance = box.createInstance('instance');
    instance.position.set(5, 0, 7);
    instance.scaling.x = -2;
    scene.getEngine().getCaps().instancedArrays = true;
    thin.position.set(3, 10, 0);
    thin.scaling.y = 2;
    thin.thinInstanceAdd([Matrix.Translation(0, 1, 0), Matrix.Translation(0, 2, -4)]);
    const [minX, maxX] = span(1.5, 6);
    expect(measure(levelFromBabylon(scene))).toEqual(near([7, minX, -0.5, -4.5, maxX, 15, 7.5]));
    expect(measure(levelFromBabylon([instance]))[0]).toBeCloseTo(2);
  });

  it("gives a loaded glTF file's own coordinates", async () => {
    const { LoadAssetContainerAsync } = await import('@babylonjs/core/Loading/sceneLoader.js');
    await import('@babylonjs/loaders/glTF/2.0/glTFLoader.js');
    const { Document, WebIO } = await import('@gltf-transform/core');
    const [document, geometry] = [new Document(), new THREE.BoxGeometry().toNonIndexed()];
    const position = document
      .createAccessor('', document.createBuffer())
      .setType('VEC3')
      .setArray(geometry.attributes.position.array);
    const mesh = document
      .createMesh()
      .addPrimitive(document.createPrimitive().setAttribute('POSITION', position));
    document
      .getRoot()
      .setDefaultScene(
        document.createScene().addChild(document.createNode().setMesh(mesh).setTranslation([3, 0, 5])),
      );
    const file = await new WebIO().writeBinary(document);
    const loaded = await LoadAssetContainerAsync(file, createScene(), { pluginExtension: '.glb' });
    expect(measure(levelFromBabylon(loaded))).toEqual(near([1, 2.5, -0.5, 4.5, 3.5, 0.5, 5.5]));
  });

  it('follows a crowd mesh that has been moved, and leaves out what is not scenery', () => {
    const scene = createScene();
    const [box, hidden, disabled, sky, far, part] = Array.from({ length: 6 }, () => CreateBox('', {}, scene));
    const crowdMesh = Object.assign(new BabylonMesh('crowd', scene), { crowd: {} });
    [hidden.isVisible, sky.infiniteDistance, part.parent] = [false, true, crowdMesh];
    disabled.setEnabled(false);
    box.addLODLevel(50, far);
    CreateLines('lines', { points: [Vector3.Zero(), Vector3.One(), Vector3.Up()] }, scene);
    crowdMesh.position.x = 4;
    crowdMesh.scaling.x = sign;
    const [minX, maxX] = span(-4.5, -3.5);
    expect(measure(levelFromBabylon(scene, { crowdMesh }))).toEqual(
      near([1, minX, -0.5, -0.5, maxX, 0.5, 0.5]),
    );
    expect(
      levelFromBabylon(scene, { includeHidden: true, filter: (mesh) => mesh !== box }).indices,
    ).toHaveLength(72);
    expect(() => levelFromBabylon(box)).toThrow('a Scene or a list of meshes');
  });
});

it("a heightfield's triangles face up, and have the heights that modifiers see", () => {
  const field = createHeightfield({ ...hills(6), cellSize: 3 });
  const { positions, indices } = levelFromHeightfield(field);
  expect(indices).toHaveLength(6 * 6 * 6);
  for (let at = 0; at < indices.length; at += 3) {
    const corners = [...indices.subarray(at, at + 3)].map((vertex) =>
      new THREE.Vector3().fromArray(positions, vertex * 3),
    );
    const triangle = new THREE.Triangle(...corners);
    const { x, y, z } = triangle.getMidpoint(new THREE.Vector3());
    expect(y).toBeCloseTo(field.heightAt(x, z), 5);
    expect(triangle.getNormal(new THREE.Vector3()).y).toBeGreaterThan(0);
  }
  expect(() => levelFromHeightfield({ heights: [0, 0, 0], columns: 2 })).toThrow(
    'levelFromHeightfield: heightfield.heights',
  );
});
