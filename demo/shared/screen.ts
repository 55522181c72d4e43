// Converts between world space and the canvas. `viewProjection` is the built-in renderer's, whose depth is 1 at the near plane.
import { mat4d, vec3d, vec4d } from 'wgpu-matrix';

/** From -1 to 1 across and up the canvas. */
export function pointerOnCanvas(canvas: HTMLElement, { clientX, clientY }: MouseEvent): [number, number] {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [((clientX - left) / width) * 2 - 1, 1 - ((clientY - top) / height) * 2];
}

/** x and y as `pointerOnCanvas` gives them, then depth. Undefined behind the camera. */
export function project(viewProjection: ArrayLike<number>, [x, y, z]: number[]): number[] | undefined {
  const clip = vec4d.transformMat4([x, y, z, 1], Array.from(viewProjection));
  return clip[3] > 0 ? [clip[0] / clip[3], clip[1] / clip[3], clip[2] / clip[3]] : undefined;
}

export function unproject(viewProjection: ArrayLike<number>, point: number[]): number[] {
  return [...vec3d.transformMat4(point, mat4d.inverse(Array.from(viewProjection)))];
}
