import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { mat4d, vec3d } from '../common/math/index.js';
import { readVector, type Vector2Input, type Vector3Input } from '../common/vectors.js';

/** Where a picture is taken from. Plain data, in world space: change it freely between frames. */
export interface Camera {
  position: ArrayLike<number>;
  /** The point in the middle of the picture. */
  target: ArrayLike<number>;
  /** Default +Y. Looking straight along it, -Z is up. */
  up?: ArrayLike<number>;
  /** Vertical, in radians. Default 0.8. */
  fov?: number;
  /** Makes the camera orthographic, seeing this many metres from bottom to top. */
  height?: number;
  /** Default 0.05. */
  near?: number;
  /** Default: none, or 1,000 for an orthographic camera. */
  far?: number;
  /** Moves the picture by this many pixels right and down, for temporal antialiasing. Motion vectors leave it out. */
  jitter?: ArrayLike<number>;
}

/** What calls take for a `Camera`: its points and directions may also be vectors. */
export interface CameraInput extends Omit<Camera, 'position' | 'target' | 'up' | 'jitter'> {
  position: Vector3Input;
  target: Vector3Input;
  up?: Vector3Input;
  jitter?: Vector2Input;
}

/** A camera's axes and matrices, computed for a picture of one size. */
export interface ResolvedCamera {
  /** World space. The camera's position in 32 bits: shaders see everything relative to it. */
  readonly origin: Float64Array;
  /** The camera's position, less the origin. */
  readonly eye: Float64Array;
  /** Unit length. */
  readonly forward: Float64Array;
  /** From the middle of the picture to its edges: in perspective, one metre ahead. */
  readonly right: Float64Array;
  readonly up: Float64Array;
  readonly isPerspective: boolean;
  /** Metres to the camera's target. */
  readonly focus: number;
  /** From world space less the origin to clip space, with depth reversed and no jitter. */
  readonly viewProjection: Float64Array;
  /** In clip space. */
  readonly jitter: readonly [number, number];
}

const CAMERA_OPTIONS = ['position', 'target', 'up', 'fov', 'height', 'near', 'far', 'jitter'];

export function resolveCamera(
  operation: string,
  camera: CameraInput,
  width: number,
  height: number,
): ResolvedCamera {
  checkOptions(operation, camera, CAMERA_OPTIONS);
  const { up: upward = [0, 1, 0], jitter: offset = [0, 0] } = camera;
  const position = checkVector(operation, 'camera.position', camera.position);
  const ahead = vec3d.subtract(checkVector(operation, 'camera.target', camera.target), position);
  const focus = vec3d.length(ahead);
  if (focus === 0) throw invalidArgument(operation, 'camera.target', 'away from its position', camera.target);
  const jitter = readVector(operation, 'camera.jitter', offset, 'vector2');

  const forward = vec3d.divScalar(ahead, focus);
  const [right, up] = axesAround(forward, checkVector(operation, 'camera.up', upward));
  const origin = position.map(Math.fround);
  const eye = vec3d.subtract(position, origin);
  const { projection, halfHeight } = project(operation, camera, width / height);
  return {
    origin,
    eye,
    forward,
    right: vec3d.scale(right, (halfHeight * width) / height),
    up: vec3d.scale(up, halfHeight),
    isPerspective: camera.height === undefined,
    focus,
    viewProjection: mat4d.multiply(projection, mat4d.lookAt(eye, vec3d.add(eye, forward), up)),
    jitter: [(jitter[0] * 2) / width, (-jitter[1] * 2) / height],
  };
}

/** Unit right and up for a unit direction of view. */
export function axesAround(forward: Float64Array, upward: ArrayLike<number>): [Float64Array, Float64Array] {
  const sides = [upward, [0, 0, -1], [0, 1, 0]].map((up) => vec3d.cross(forward, up as number[]));
  const right = vec3d.normalize(sides.find((side) => vec3d.length(side) > 1e-4) as Float64Array);
  return [right, vec3d.cross(right, forward)];
}

/** A matrix that takes positions less `origin`, made to take them less `newOrigin`. */
export function withOrigin(
  matrix: Float64Array,
  origin: Float64Array,
  newOrigin: ArrayLike<number> = [0, 0, 0],
): Float64Array {
  return mat4d.translate(matrix, vec3d.subtract(newOrigin as number[], origin));
}

export function checkVector(operation: string, what: string, values: Vector3Input): Float64Array {
  return Float64Array.from(readVector(operation, what, values, 'vector3'));
}

function project(
  operation: string,
  { fov = 0.8, height, near = 0.05, far = height === undefined ? Infinity : 1000 }: CameraInput,
  aspect: number,
): { projection: Float64Array; halfHeight: number } {
  checkNumber(operation, 'camera.near', near, height === undefined ? 1e-6 : -Infinity);
  if (far !== Infinity || height !== undefined) checkNumber(operation, 'camera.far', far, near + 1e-6);
  if (height === undefined) {
    checkNumber(operation, 'camera.fov', fov, 0.001, 3.1);
    return { projection: mat4d.perspectiveReverseZ(fov, aspect, near, far), halfHeight: Math.tan(fov / 2) };
  }
  const half = checkNumber(operation, 'camera.height', height, 1e-6) / 2;
  return { projection: mat4d.ortho(-half * aspect, half * aspect, -half, half, far, near), halfHeight: half };
}
