import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import { unpackRecord } from '../support/unpack-record.js';

export function boxMesh(skeleton, name, joint, size, centre = [0, 0, 0], more = {}) {
  const { attributes, index } = new THREE.BoxGeometry(...size).translate(...centre);
  return createMesh({
    skeleton,
    name,
    joint,
    positions: attributes.position.array,
    indices: index.array,
    ...more,
  });
}

/**
 * A 2 m post with a 1 m arm along +X at the top, and a small finger. 'raise' turns the arm up by 90° in a second,
 * 'point' bends the finger, 'leave' carries all of it 20 m along +X, and 'grow' sets the morph 'tall'.
 */
export function signpost({ rigScale = 1 } = {}) {
  const inRig = (vector) => vector.map((value) => value / rigScale);
  const skeleton = createSkeleton({
    name: 'signpost',
    joints: [
      { name: 'post', scale: [rigScale, rigScale, rigScale] },
      { name: 'arm', parent: 'post', translation: inRig([0, 2, 0]) },
      { name: 'hand', parent: 'arm', translation: inRig([1, 0, 0]) },
      { name: 'finger', parent: 'arm', translation: inRig([0.1, 0, 0.1]) },
      { name: 'socket', parent: 'arm', translation: inRig([0.05, 0, 0]) },
    ],
    morphs: ['tall'],
  });
  const lift = {
    morph: 'tall',
    positions: Array.from({ length: 72 }, (_, i) => (i % 3 === 1 ? 1 / rigScale : 0)),
  };
  const meshes = [
    boxMesh(skeleton, 'post', 'post', inRig([0.2, 2, 0.2]), inRig([0, 1, 0]), { morphTargets: [lift] }),
    boxMesh(skeleton, 'arm', 'arm', inRig([1, 0.1, 0.1]), inRig([0.5, 0, 0])),
    boxMesh(skeleton, 'hand', 'hand', inRig([0.15, 0.15, 0.15])),
    boxMesh(skeleton, 'finger', 'finger', inRig([0.02, 0.02, 0.02])),
  ];
  const quarterTurn = {
    path: 'rotation',
    times: [0, 1],
    values: [0, 0, 0, 1, 0, 0, Math.SQRT1_2, Math.SQRT1_2],
  };
  const tracksByClip = {
    raise: [{ joint: 'arm', ...quarterTurn }],
    point: [
      { joint: 'finger', ...quarterTurn },
      { joint: 'socket', ...quarterTurn },
    ],
    leave: [{ joint: 'post', path: 'translation', times: [0, 1], values: [0, 0, 0, 20, 0, 0] }],
    grow: [{ morph: 'tall', times: [0, 1], values: [0, 1] }],
  };
  const clips = Object.entries(tracksByClip).map(([name, tracks]) => createClip({ name, skeleton, tracks }));
  return createCharacter({ skeleton, meshes, clips });
}

/** One joint with a stick along its +Y. */
export function stick(length = 0.5) {
  const skeleton = createSkeleton({
    name: 'stick',
    joints: [{ name: 'grip' }, { name: 'tip', parent: 'grip', translation: [0, length, 0] }],
  });
  return createCharacter({
    skeleton,
    meshes: [boxMesh(skeleton, 'stick', 'grip', [0.05, length, 0.05], [0, length / 2, 0])],
  });
}

export function viewOf(camera, position, target) {
  camera.coordinateSystem = THREE.WebGPUCoordinateSystem;
  camera.updateProjectionMatrix();
  camera.position.set(...position);
  camera.lookAt(...target);
  camera.updateMatrixWorld();
  return { viewProjection: camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse).elements };
}

export const lookAt = (position, target, degrees = 60) =>
  viewOf(new THREE.PerspectiveCamera(degrees, 1, 0.1, 5000), position, target);

export async function readBuffer(device, buffer, offset, size) {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, offset, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

/** What a renderer would find in one draw list: by character slot, its record as `unpackRecord` gives it. */
export async function drawnRecords({ drawing, poser }, view = 0, level = 0, palette = 'palette') {
  const records = new Map();
  for (const [index, page] of drawing.pages.entries()) {
    const lists = new Uint32Array(await readBuffer(drawing.device, page.lists, 0, page.lists.size));
    const floats = new Float32Array(await readBuffer(drawing.device, page[palette], 0, page[palette].size));
    const { countAt, recordsAt } = drawing.list(index, view, level);
    for (const record of lists.subarray(recordsAt, recordsAt + lists[countAt])) {
      const unpacked = unpackRecord(floats, record, poser.data);
      records.set(unpacked[15], unpacked);
    }
  }
  return records;
}

export const drawnSlots = async (...where) =>
  [...(await drawnRecords(...where)).keys()].sort((a, b) => a - b);

/** A record's world position. */
export const recordPosition = (record) => [0, 1, 2].map((axis) => record[axis * 4 + 3] + record[12 + axis]);
