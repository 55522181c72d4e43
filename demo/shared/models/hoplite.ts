// The mannequin with a crest, and a cape on joints of its own.
import {
  createCharacter,
  createMesh,
  createSkeleton,
  type Character,
  type JointOptions,
  type Mesh,
  type Skeleton,
  type SpringCollider,
} from 'phalanx-gpu';
import { mat4, quat, vec3 } from 'wgpu-matrix';
import { loadActor } from './moves.js';
import { restMatrix } from './rest-pose.js';
import { ball, between, sheet, transform, type Vector } from './shapes.js';

/** The first joint of each of the cape's chains. */
export const CAPE_CHAINS = ['capeLeft', 'capeMiddle', 'capeRight'];
/** The colliders that keep the cape out of the body. */
export const BODY_COLLIDERS: SpringCollider[] = [
  { shape: 'capsule', joint: 'hips', offset: [0, 0, 0.03], tail: [0, 0.4, -0.05], radius: 0.17 },
  { shape: 'capsule', joint: 'leftUpperLeg', tail: [0, 0.42, 0], radius: 0.12 },
  { shape: 'capsule', joint: 'rightUpperLeg', tail: [0, 0.42, 0], radius: 0.12 },
];

const LINKS = 4;
const GRID = { columns: 12, rows: 8 };
const CLOTH = { baseColor: [0.55, 0.5, 0.5, 1], roughness: 0.95, doubleSided: true };

/** In model space, from the left edge across and from the collar down. */
function capePoint(across: number, down: number): Vector {
  const side = 1 - 2 * across;
  const folds = Math.cos(side * 3 * Math.PI) * 0.03 * down;
  return [
    side * (0.17 + 0.17 * down ** 0.6),
    1.52 - 0.95 * down,
    -0.13 - 0.17 * down ** 0.5 + 0.07 * side ** 2 + folds,
  ];
}

export async function loadHoplite(): Promise<Character> {
  const actor = await loadActor();
  const { names, parents, rest } = actor.skeleton;
  const body = names.map((name, joint) => ({
    name,
    parent: names[parents[joint]],
    translation: rest.translations.subarray(joint * 3, joint * 3 + 3),
    rotation: rest.rotations.subarray(joint * 4, joint * 4 + 4),
  }));
  const skeleton = createSkeleton({ name: 'hoplite', joints: [...body, ...capeJoints(actor.skeleton)] });
  const toHead = mat4.inverse(restMatrix(skeleton, skeleton.joint('head')));
  const crest = transform(ball([0, 1.81, -0.04], [0.028, 0.14, 0.19], 12, 0.2), toHead);
  const meshes = [
    ...actor.meshes.map((mesh) => ({ ...mesh, skeleton })),
    createMesh({ skeleton, name: 'crest', joint: 'head', ...crest, material: CLOTH }),
    capeMesh(skeleton, names.length),
  ];
  const hoplite = createCharacter({ name: 'hoplite', skeleton, meshes });
  for (const [name, clip] of actor.clips.entries()) hoplite.clips.set(name, clip);
  return hoplite;
}

function capeJoints(skeleton: Skeleton): JointOptions[] {
  const toChest = mat4.inverse(restMatrix(skeleton, skeleton.joint('upperChest')));
  return CAPE_CHAINS.flatMap((chain, column) => {
    const point = (link: number): Vector => capePoint(column / 2, link / LINKS);
    const translation = vec3.transformMat4(point(0), toChest);
    const joints: JointOptions[] = [
      { name: chain, parent: 'upperChest', translation, rotation: quat.fromMat(toChest) },
    ];
    for (let link = 1; link < LINKS; link++) {
      const translation = vec3.subtract(point(link), point(link - 1));
      joints.push({ name: chain + link, parent: joints[link - 1].name, translation });
    }
    return joints;
  });
}

function capeMesh(skeleton: Skeleton, firstJoint: number): Mesh {
  const { columns, rows } = GRID;
  const shape = sheet(columns, rows, (u, v) => capePoint(u, 1 - v));
  const influences = Array.from({ length: shape.positions.length / 3 }, (_, vertex) => {
    const across = (vertex % (columns + 1)) / columns;
    const down = 1 - Math.floor(vertex / (columns + 1)) / rows;
    return between(across * 2, 2).flatMap(([chain, chainShare]) =>
      between(down * LINKS - 0.5, LINKS - 1).map(([link, share]) => [
        firstJoint + chain * LINKS + link,
        chainShare * share,
      ]),
    );
  }).flat();
  const [joints, weights] = [0, 1].map((part) => influences.map((influence) => influence[part]));
  return createMesh({ skeleton, name: 'cape', ...shape, joints, weights, material: CLOTH });
}
