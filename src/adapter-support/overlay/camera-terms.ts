// In: the matrix from a camera's space to a mesh's. Out: what an overlay's shader needs to know of that camera.

/** A highlight is nearer than its character by this share of its distance, so that it passes the depth test. */
const DEPTH_BIAS = 0.002;
/** The same for an orthographic camera, whose depth is linear, as a share of its range. */
const ORTHOGRAPHIC_DEPTH_BIAS = 0.00005;

/** A column-major 4x4 of the camera's axes in the mesh's space, each of unit length. */
export function billboardAxes(cameraToMesh: ArrayLike<number>): number[] {
  const axes = [0, 4, 8].flatMap((at) => {
    const [x, y, z] = [cameraToMesh[at], cameraToMesh[at + 1], cameraToMesh[at + 2]];
    const length = Math.hypot(x, y, z) || 1;
    return [x / length, y / length, z / length, 0];
  });
  return [...axes, 0, 0, 0, 1];
}

/**
 * A point of the mesh times the result's w, plus its xyz, is nearer the camera and on the same pixel.
 *
 * @param orthographicDepth For an orthographic camera: its z at the near plane, less its z at the far plane.
 */
export function depthBias(cameraToMesh: ArrayLike<number>, orthographicDepth: number | undefined): number[] {
  const column = (at: number, factor: number): number[] =>
    [0, 1, 2].map((i) => cameraToMesh[at + i] * factor);
  return orthographicDepth === undefined
    ? [...column(12, DEPTH_BIAS), 1 - DEPTH_BIAS]
    : [...column(8, orthographicDepth * ORTHOGRAPHIC_DEPTH_BIAS), 1];
}
