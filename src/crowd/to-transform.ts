import { mat4d, quatd } from '../common/math/index.js';
import { MAX_SCALE, MIN_SCALE, type Transform } from '../control/transform.js';

/** The nearest that a valid position, rotation and scale come to a matrix, even one that flattens or shears. */
export function toTransform(matrix: Float64Array): Required<Transform> {
  const scale = Math.cbrt(mat4d.determinant(matrix));
  const rotation = scale === 0 ? quatd.identity() : quatd.fromMat(mat4d.uniformScale(matrix, 1 / scale));
  return {
    position: mat4d.getTranslation(matrix),
    rotation: quatd.normalize(rotation),
    scale: Math.min(Math.max(Math.abs(scale), MIN_SCALE), MAX_SCALE),
  };
}
