import { mat4d, vec3d } from '../common/math/index.js';
import { withOrigin, type ResolvedCamera } from './camera.js';
import type { Cascade } from './cascades.js';
import { MAX_CASCADES } from './renderer-options.js';
import type { Scenery } from './scenery.js';

/** What one picture is made from, beside the crowds. */
export interface FrameInputs {
  readonly camera: ResolvedCamera;
  /** The camera of the previous frame. */
  readonly previousCamera: ResolvedCamera;
  readonly cascades: readonly Cascade[];
  readonly scenery: Scenery;
}

/** The sizes of light.wgsl's `Scene` and view.wgsl's `View`. */
export const SCENE_BYTES = (2 + MAX_CASCADES) * 64 + 14 * 16;
export const VIEW_BYTES = 80;

/** The camera's `View`, then each cascade's. */
export function packViews({ camera, cascades }: FrameInputs): Float32Array<ArrayBuffer>[] {
  const jittered = mat4d.multiply(mat4d.translation([...camera.jitter, 0]), camera.viewProjection);
  return [jittered, ...cascades.map((cascade) => cascade.viewProjection)].map((matrix) =>
    Float32Array.of(...matrix, ...camera.origin, 0),
  );
}

export function packScene(frame: FrameInputs, encodesSrgb: boolean): Float32Array<ArrayBuffer> {
  const { camera, previousCamera, cascades, scenery } = frame;
  const { sky, terrain, tileSize } = scenery;
  const { origin } = camera;
  const all = Array.from({ length: MAX_CASCADES }, (_, index): Cascade | undefined => cascades[index]);
  const tileShift = [origin[0], origin[2]].map((along) => along % (2 * tileSize) || 0);
  const groundHeight = scenery.groundHeight ?? terrain?.lowest ?? 0;
  // prettier-ignore
  const rows: (ArrayLike<number> | number | boolean)[] = [
    camera.viewProjection,
    withOrigin(previousCamera.viewProjection, previousCamera.origin, origin),
    ...all.map((cascade) => cascade?.viewProjection ?? mat4d.identity()),
    all.map((cascade) => cascade?.texelSize ?? 0),
    camera.eye, camera.isPerspective,
    camera.right, camera.jitter[0],
    camera.up, camera.jitter[1],
    camera.forward, cascades.length,
    scenery.toSun, scenery.fog && 1 / scenery.fog,
    vec3d.scale(scenery.sunColor as number[], scenery.sunIntensity), scenery.exposure,
    sky.zenith, scenery.toneMapping !== 'none',
    sky.horizon, sky.ambient,
    sky.bounce, scenery.background !== null,
    scenery.background ?? [0, 0, 0, 0],
    scenery.groundColor, scenery.hasGround,
    tileShift, tileSize, groundHeight - origin[1],
    vec3d.subtract([...(terrain?.corner ?? origin)], origin), encodesSrgb,
  ];
  return Float32Array.from(rows.flatMap((row) => (typeof row === 'object' ? Array.from(row) : Number(row))));
}
