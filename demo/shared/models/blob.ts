import { createCharacter, createMesh, createSkeleton, type Character } from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { ball, merge, sheet, transform, type Shape } from './shapes.js';

const MORPHS = ['smile', 'frown', 'gasp', 'blink', 'squash'] as const;
type Weights = Partial<Record<(typeof MORPHS)[number], number>>;

const RADIUS = 0.5;
/** The z of the body's front. */
const front = (x: number, y: number): number => Math.sqrt(RADIUS ** 2 - x ** 2 - (y - RADIUS) ** 2);

function body(): Shape {
  const ears = [-0.27, 0.27].map((x) => ball([x, 0.95, 0], [0.1, 0.17, 0.07]));
  return merge(ball([0, RADIUS, 0], [RADIUS, RADIUS, RADIUS], 32), ...ears);
}

function face({ smile = 0, frown = 0, gasp = 0, blink = 0 }: Weights): Shape {
  const eye = [0.05 + 0.015 * (gasp + blink), 0.075 + 0.025 * gasp - 0.068 * blink, 0.035];
  const eyes = [-0.16, 0.16].map((x) => ball([x, 0.63, front(x, 0.63)], eye));
  const mouth = sheet(16, 4, (u, v) => {
    const side = Math.sin((u - 0.5) * Math.PI * 0.98);
    const x = side * (0.12 + 0.08 * smile - 0.04 * gasp);
    const opening = (0.025 + 0.07 * smile + 0.17 * gasp) * Math.sqrt(1 - side ** 2);
    const y = 0.41 + (smile - frown) * 0.09 * (side ** 2 - 0.4) + (v - 0.5) * opening;
    return [x, y, front(x, y) + 0.012];
  });
  return merge(...eyes, mouth);
}

/** A round creature with one joint, 'root', and the morphs smile, frown, gasp, blink and squash. */
export function createBlob(): Character {
  const skeleton = createSkeleton({ name: 'blob', joints: [{ name: 'root' }], morphs: [...MORPHS] });
  const meshes = [body, face].map((part) => {
    const build = ({ squash = 0, ...weights }: Weights): Shape =>
      transform(part(weights), mat4.scaling([1 + 0.25 * squash, 1 - 0.35 * squash, 1 + 0.25 * squash]));
    const rest = build({});
    const morphTargets = MORPHS.map((morph) => {
      const { positions, normals } = build({ [morph]: 1 });
      return {
        morph,
        positions: positions.map((value, index) => value - rest.positions[index]),
        normals: normals.map((value, index) => value - rest.normals[index]),
      };
    });
    const material = { baseColor: part === face ? [0.02, 0.02, 0.02, 1] : [1, 1, 1, 1], roughness: 0.4 };
    return createMesh({ skeleton, joint: 'root', ...rest, morphTargets, material });
  });
  return createCharacter({ name: 'blob', skeleton, meshes });
}
