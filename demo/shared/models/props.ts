// Each prop is a character of one joint. Weapons are shaped to sit on a joint of the mannequin with no offset.
import { createCharacter, createMesh, createSkeleton, type Character, type MeshOptions } from 'phalanx-gpu';
import { mat4, type Mat4 } from 'wgpu-matrix';
import { ball, bar, lathe, merge, sheet, transform, type Shape } from './shapes.js';

type Finish = MeshOptions['material'];

const WOOD: Finish = { baseColor: [0.2, 0.09, 0.035, 1] };
const BRONZE: Finish = { baseColor: [0.95, 0.58, 0.18, 1], metallic: 0.45, roughness: 0.38 };
const STEEL: Finish = { baseColor: [0.85, 0.88, 0.92, 1], metallic: 0.5, roughness: 0.3 };
/** From a shape along +Y to the inside of the right fist. */
const IN_FIST = mat4.rotateX(mat4.translation([-0.035, 0.1, 0]), Math.PI / 2);
/** From a shape that faces +Y to the outside of the left forearm. */
const ON_FOREARM = mat4.rotateZ(mat4.translation([-0.06, 0.18, 0]), Math.PI / 2);

function prop(name: string, place: Mat4, ...parts: [Shape, Finish][]): Character {
  const skeleton = createSkeleton({ name, joints: [{ name: 'grip' }] });
  const meshes = parts.map(([shape, material]) =>
    createMesh({ skeleton, name, joint: 'grip', ...transform(shape, place), material }),
  );
  return createCharacter({ name, skeleton, meshes });
}

/** A cube of 1 m about its origin. */
export function createCrate(): Character {
  const side = sheet(1, 1, (u, v) => [u - 0.5, v - 0.5, 0.5]);
  const turns = [0, 1, 2, 3].map((quarter) => mat4.rotationY((quarter * Math.PI) / 2));
  turns.push(mat4.rotationX(Math.PI / 2), mat4.rotationX(-Math.PI / 2));
  return prop('crate', mat4.identity(), [
    merge(...turns.map((turn) => transform(side, turn))),
    { baseColor: [0.6, 0.36, 0.15, 1] },
  ]);
}

/** A ball with a radius of 1 m about its origin. */
export function createBoulder(): Character {
  return prop('boulder', mat4.identity(), [
    ball([0, 0, 0], [1, 1, 1], 24),
    { baseColor: [0.3, 0.3, 0.32, 1] },
  ]);
}

const blade = (outline: number[][]): Shape => transform(lathe(outline, 4), mat4.scaling([0.3, 1, 1]));

/** For 'RightHand'. */
export function createSpear(): Character {
  const shaft = lathe(
    [
      [0, -0.85],
      [0.018, -0.8],
      [0.018, 1.4],
    ],
    5,
  );
  return prop(
    'spear',
    IN_FIST,
    [shaft, WOOD],
    [
      blade([
        [0.02, 1.36],
        [0.06, 1.47],
        [0, 1.75],
      ]),
      STEEL,
    ],
  );
}

/** For 'RightHand'. */
export function createSword(): Character {
  const hilt = merge(bar([0, 0.09, -0.12], [0, 0.09, 0.12], 0.02), ball([0, -0.1, 0], [0.03, 0.03, 0.03], 8));
  const edge = blade([
    [0.035, 0.09],
    [0.035, 0.25],
    [0.05, 0.62],
    [0, 0.85],
  ]);
  return prop('sword', IN_FIST, [bar([0, -0.1, 0], [0, 0.1, 0], 0.018), WOOD], [hilt, BRONZE], [edge, STEEL]);
}

/** For 'LeftLowerArm'. */
export function createShield(): Character {
  const back = lathe(
    [
      [0, 0.01],
      [0.33, 0],
    ],
    16,
  );
  const face = lathe(
    [
      [0.33, 0],
      [0.32, 0.025],
      [0.28, 0.025],
      [0.2, 0.07],
      [0.07, 0.09],
      [0, 0.125],
    ],
    16,
  );
  return prop('shield', ON_FOREARM, [back, WOOD], [face, BRONZE]);
}
