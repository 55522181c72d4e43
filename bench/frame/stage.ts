// What every contender of the `frame` scenario draws: the same figure, on the same grid, through the same camera.
import { createCharacter, createMesh, type Character, type MeshOptions, type Skeleton } from 'phalanx-gpu';
import * as THREE from 'three';
import { walkingHumanoid } from '../humanoid.js';
import { threeCharacter } from '../three-peer.js';

export const COUNT = 2000;
export const SIZE = 512;
export const STEP = 1 / 60;
export const CAMERA = {
  position: [22, 45, 78],
  target: [22, 0, 25],
  degrees: 50,
  near: 1,
  far: 200,
} as const;

export interface Contender {
  /** Animates and draws one frame without waiting for the GPU, and gives the canvas. */
  readonly submitFrame: () => HTMLCanvasElement;
  /** The animation alone. Undefined where it is all in the vertex shader. */
  readonly animate?: () => void;
  /** Waits until the GPU has done all that was submitted. */
  readonly wait: () => unknown;
  readonly destroy: () => unknown;
}

/** The grid of `blendingCrowd`. */
export function gridPosition(index: number): [number, number, number] {
  const columns = Math.ceil(Math.sqrt(COUNT));
  return [index % columns, 0, Math.floor(index / columns)];
}

export function threeView(): { scene: THREE.Scene; camera: THREE.Camera } {
  const camera = new THREE.PerspectiveCamera(CAMERA.degrees, 1, CAMERA.near, CAMERA.far);
  camera.position.set(...CAMERA.position);
  camera.lookAt(...CAMERA.target);
  const scene = new THREE.Scene().add(new THREE.HemisphereLight(0xffffff, 0x808080, 3));
  scene.background = new THREE.Color(0);
  return { scene, camera };
}

/** Chains of joints, and the radius of the tube around each. */
export type Tubes = readonly (readonly [joints: readonly string[], radius: number])[];

export const TUBES: Tubes = [
  [['Hips', 'Spine', 'Chest', 'UpperChest', 'Neck', 'Head', 'Hair0'], 0.13],
  ...['Left', 'Right'].flatMap((side) =>
    [
      ['UpperArm', 'LowerArm', 'Hand', 'MiddleProximal', 'MiddleDistal'],
      ['UpperLeg', 'LowerLeg', 'Foot', 'Toes'],
    ].map((limb) => [limb.map((joint) => side + joint), 0.07] as const),
  ),
];

/** A tube's number of sides, and how many joints lie from one of its rings to the next. */
export interface Detail {
  readonly sides: number;
  readonly jointsPerRing: number;
}

export const DETAIL = {
  /** 230 triangles. */
  low: { sides: 5, jointsPerRing: 1 },
  /** 46 triangles, as at the coarsest level of detail. */
  least: { sides: 3, jointsPerRing: 3 },
} as const;

/**
 * The benchmark humanoid as a tube for the trunk and each limb, with two weights a vertex.
 * Its clips have no still tracks, which spares three.js some work.
 */
export function tubeHumanoid(detail: Detail): Character {
  const { skeleton, clips } = walkingHumanoid(true);
  return createCharacter({ skeleton, clips, meshes: [createMesh(tubeMesh(skeleton, TUBES, detail))] });
}

export function tubeMesh(skeleton: Skeleton, tubes: Tubes, { sides, jointsPerRing }: Detail): MeshOptions {
  const { bones } = threeCharacter(skeleton, [], 0).skeleton;
  const [positions, normals, joints, weights, indices]: number[][] = [[], [], [], [], []];
  for (const [names, radius] of tubes) {
    const chain = names.filter((_, at) => at % jointsPerRing === 0).map((name) => skeleton.joint(name));
    const points = chain.map((joint) => bones[joint].getWorldPosition(new THREE.Vector3()));
    const axis = points[1].clone().sub(points[0]).normalize();
    const first = positions.length / 3;
    const corner = (ring: number, side: number): number => first + ring * sides + (side % sides);
    chain.forEach((joint, ring) => {
      for (let side = 0; side < sides; side++) {
        const outward = new THREE.Vector3(0, 0, 1).applyAxisAngle(axis, (2 * Math.PI * side) / sides);
        positions.push(...points[ring].clone().addScaledVector(outward, radius));
        normals.push(...outward);
        joints.push(joint, skeleton.parents[joint]);
        weights.push(0.6, 0.4);
        if (ring === 0) continue;
        indices.push(corner(ring - 1, side), corner(ring - 1, side + 1), corner(ring, side));
        indices.push(corner(ring, side), corner(ring - 1, side + 1), corner(ring, side + 1));
      }
    });
    const last = chain.length - 1;
    for (let side = 1; side < sides - 1; side++) {
      indices.push(corner(0, 0), corner(0, side + 1), corner(0, side));
      indices.push(corner(last, 0), corner(last, side), corner(last, side + 1));
    }
  }
  return { skeleton, positions, normals, joints, weights, indices };
}

export function threeGeometry({ meshes: [mesh] }: Character): THREE.BufferGeometry {
  return new THREE.BufferGeometry()
    .setIndex(new THREE.BufferAttribute(mesh.indices, 1))
    .setAttribute('position', new THREE.BufferAttribute(mesh.positions, 3))
    .setAttribute('normal', new THREE.BufferAttribute(mesh.normals as Float32Array, 3))
    .setAttribute('skinIndex', new THREE.BufferAttribute(mesh.joints.slice(), 4))
    .setAttribute('skinWeight', new THREE.BufferAttribute(mesh.weights, 4));
}
