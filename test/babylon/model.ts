// A bending column, built twice from the same numbers: as a character, and as Babylon.js's own skinned mesh.
import { Bone } from '@babylonjs/core/Bones/bone.js';
import { Skeleton } from '@babylonjs/core/Bones/skeleton.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { Matrix, Quaternion } from '@babylonjs/core/Maths/math.vector.js';
import { CreateCylinderVertexData } from '@babylonjs/core/Meshes/Builders/cylinderBuilder.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { MorphTarget } from '@babylonjs/core/Morph/morphTarget.js';
import { MorphTargetManager } from '@babylonjs/core/Morph/morphTargetManager.js';
import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';

// Babylon.js turns normals by the blended matrix itself, which a sharp bend squashes, so its highlights would stray.
const BEND = Quaternion.FromEulerAngles(0.1, 0.15, 0.4);
const BULGE = 0.6;

function columnData() {
  const data = CreateCylinderVertexData({ height: 1.5, diameter: 0.5, tessellation: 12, subdivisions: 6 });
  data.transform(Matrix.Translation(0, 0.75, 0));
  // Babylon.js's builders wind triangles the other way from glTF.
  data.indices.reverse();
  const heights = Array.from(
    data.positions.filter((_, at) => at % 3 === 1),
    (y) => Math.max(y / 1.5, 0),
  );
  data.matricesIndices = heights.flatMap(() => [0, 1, 0, 0]);
  data.matricesWeights = heights.flatMap((height) => [1 - height, height, 0, 0]);
  const bulge = data.positions.map((value, at) =>
    at % 3 === 0 ? value * heights[Math.floor(at / 3)] * 2 : 0,
  );
  return { data, bulge };
}

export function columnCharacter() {
  const { data, bulge } = columnData();
  const skeleton = createSkeleton({
    joints: [{ name: 'base' }, { name: 'top', parent: 'base', translation: [0, 0.75, 0] }],
    morphs: ['bulge'],
  });
  const { positions, normals, indices, matricesIndices: joints, matricesWeights: weights } = data;
  const morphTargets = [{ morph: 'bulge', positions: bulge }];
  const tracks = [
    { joint: 'top', path: 'rotation', times: [0, 1], values: [...BEND.asArray(), 0, 0, 0, 1] },
    { morph: 'bulge', times: [0], values: [BULGE] },
  ];
  return createCharacter({
    skeleton,
    meshes: [
      createMesh({ skeleton, name: 'body', positions, normals, indices, joints, weights, morphTargets }),
    ],
    clips: [createClip({ name: 'bend', skeleton, tracks })],
  });
}

/** In the clip's first pose. */
export function columnMesh(scene, material, parent) {
  const { data, bulge } = columnData();
  const mesh = new Mesh('column', scene, parent);
  data.applyToMesh(mesh);
  const skeleton = new Skeleton('column', 'column', scene);
  const top = new Bone('top', skeleton, new Bone('base', skeleton), Matrix.Translation(0, 0.75, 0));
  top.setRotationQuaternion(BEND);
  const morph = new MorphTarget('bulge', BULGE, scene);
  morph.setPositions(data.positions.map((value, at) => value + bulge[at]));
  const morphTargetManager = new MorphTargetManager(scene);
  morphTargetManager.addTarget(morph);
  const { ClockWiseSideOrientation, CounterClockWiseSideOrientation } = Material;
  const sideOrientation = scene.useRightHandedSystem
    ? CounterClockWiseSideOrientation
    : ClockWiseSideOrientation;
  return Object.assign(mesh, {
    material,
    skeleton,
    morphTargetManager,
    sideOrientation,
    receiveShadows: true,
  });
}
