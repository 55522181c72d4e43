// Things for the mannequin to wear, and patterns for its shirt. A game would load these from files.
import {
  createMesh,
  loadTexture,
  type Character,
  type Mesh,
  type MeshOptions,
  type Texture,
} from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { restMatrix } from './rest-pose.js';
import { lathe, sheet, transform, triples, type Vector } from './shapes.js';

const CLOTH = { name: 'cloth', baseColor: [0.9, 0.9, 0.9, 1], roughness: 0.95, doubleSided: true };
const STRAW = { name: 'straw', baseColor: [0.75, 0.55, 0.22, 1], doubleSided: true };
const STEEL = {
  name: 'steel',
  baseColor: [0.7, 0.73, 0.78, 1],
  metallic: 0.5,
  roughness: 0.35,
  doubleSided: true,
};
const PATTERN_SIZE = 64;

type Garment = 'strawHat' | 'pointedHat' | 'helmet' | 'shirt' | 'vest' | 'trousers' | 'shorts' | 'skirt';

export function createGarments(body: Character): Record<Garment, Mesh> {
  return {
    strawHat: hat(body, STRAW, [0.27, 1.73], [0.11, 1.76], [0.1, 1.84], [0, 1.86]),
    pointedHat: hat(body, CLOTH, [0.17, 1.745], [0.105, 1.76], [0.06, 1.92], [0, 2.12]),
    helmet: hat(body, STEEL, [0.135, 1.7], [0.11, 1.73], [0.105, 1.79], [0.07, 1.85], [0, 1.89]),
    shirt: cover(body, 0.02, ([x, y]) => y > 1 && y < 1.53 && Math.abs(x) < 0.66),
    vest: cover(body, 0.02, ([x, y]) => y > 1 && y < 1.53 && Math.abs(x) < 0.2),
    trousers: cover(body, 0.012, ([, y]) => y > 0.14 && y < 1.06),
    shorts: cover(body, 0.012, ([, y]) => y > 0.58 && y < 1.06),
    skirt: skirt(body),
  };
}

/** @param outline Radius and height, in model space, from the brim to the top. */
function hat({ skeleton }: Character, material: MeshOptions['material'], ...outline: Vector[]): Mesh {
  const toHead = mat4.inverse(restMatrix(skeleton, skeleton.joint('head')));
  const shape = transform(lathe(outline, 16), mat4.scale(toHead, [1, 1, 1.15]));
  return createMesh({ skeleton, name: 'hat', joint: 'head', ...shape, material });
}

/** The body's own triangles within a region of model space, moved outward by `thickness` metres, with UVs from the front. */
function cover(
  { skeleton, meshes }: Character,
  thickness: number,
  isCovered: (point: Vector) => boolean,
): Mesh {
  const [{ skin, ...body }] = meshes;
  const toModel = mat4.multiply(restMatrix(skeleton, skin.joints[0]), skin.inverseBinds.subarray(0, 16));
  const { positions, normals } = transform(
    { positions: [...body.positions], normals: [...body.normals!], indices: [] },
    toModel,
  );
  const points = triples(positions);
  return createMesh({
    ...{ skeleton, name: 'garment', normals, weights: body.weights, material: CLOTH },
    joints: body.joints.map((entry) => skin.joints[entry]),
    positions: positions.map((value, i) => value + normals[i] * thickness),
    uvs: points.flatMap(([x, y]) => [0.5 + x * 1.6, (1.58 - y) * 1.6]),
    indices: triples([...body.indices])
      .filter((triangle) => triangle.some((vertex) => isCovered(points[vertex])))
      .flat(),
  });
}

/** The hem follows the thighs, and the waist follows the hips. */
function skirt({ skeleton }: Character): Mesh {
  const shape = sheet(20, 5, (u, v) => {
    const radius = 0.33 - 0.17 * v ** 1.5;
    return [
      Math.sin(u * 2 * Math.PI) * radius,
      0.5 + 0.56 * v,
      Math.cos(u * 2 * Math.PI) * radius * 0.9 - 0.02,
    ];
  });
  const points = triples(shape.positions);
  const weights = points.flatMap(([x, y]) => {
    const legs = Math.min((1.06 - y) / 0.4, 0.85);
    const leftShare = Math.min(Math.max(0.5 + x * 3, 0), 1);
    return [1 - legs, legs * leftShare, legs * (1 - leftShare)].map((weight) => Math.max(weight, 0));
  });
  const joints = points.flatMap(() =>
    ['hips', 'leftUpperLeg', 'rightUpperLeg'].map((name) => skeleton.joint(name)),
  );
  return createMesh({ skeleton, name: 'skirt', ...shape, joints, weights, material: CLOTH });
}

/** A small grey image. `shade` is from 0 to 1, at u and v from 0 to 1. */
export async function pattern(shade: (u: number, v: number) => number): Promise<Texture> {
  const image = new ImageData(PATTERN_SIZE, PATTERN_SIZE);
  for (let pixel = 0; pixel < PATTERN_SIZE ** 2; pixel++) {
    const [u, v] = [pixel % PATTERN_SIZE, Math.floor(pixel / PATTERN_SIZE)].map((at) => at / PATTERN_SIZE);
    image.data.fill(255 * shade(u, v), pixel * 4, pixel * 4 + 3)[pixel * 4 + 3] = 255;
  }
  const canvas = new OffscreenCanvas(PATTERN_SIZE, PATTERN_SIZE);
  canvas.getContext('2d')!.putImageData(image, 0, 0);
  return loadTexture(await canvas.convertToBlob());
}
