import { mat4d, vec3d } from 'wgpu-matrix';
import { withOrigin, type Lens } from './camera.js';
import type { Cascade } from './cascades.js';
import { MAX_CASCADES } from './renderer-options.js';
import type { Scenery } from './scenery.js';

/** What one picture is made from, beside the crowds. */
export interface Shot {
  readonly lens: Lens;
  /** The last picture's. */
  readonly previousLens: Lens;
  readonly cascades: readonly Cascade[];
  readonly scenery: Scenery;
}

/** Of light.wgsl's `Scene` and view.wgsl's `View`. */
export const SCENE_BYTES = (2 + MAX_CASCADES) * 64 + 14 * 16;
export const VIEW_BYTES = 80;

/** The camera's `View`, then each cascade's. */
export function packViews({ lens, cascades }: Shot): Float32Array<ArrayBuffer>[] {
  const jittered = mat4d.multiply(mat4d.translation([...lens.jitter, 0]), lens.viewProjection);
  return [jittered, ...cascades.map((cascade) => cascade.viewProjection)].map((matrix) =>
    Float32Array.of(...matrix, ...lens.origin, 0),
  );
}

export function packScene(shot: Shot, encodesSrgb: boolean): Float32Array<ArrayBuffer> {
  const { lens, previousLens, cascades, scenery } = shot;
  const { sky, terrain, tileSize } = scenery;
  const { origin } = lens;
  const all = Array.from({ length: MAX_CASCADES }, (_, index): Cascade | undefined => cascades[index]);
  const tileShift = [origin[0], origin[2]].map((along) => along % (2 * tileSize) || 0);
  const groundHeight = scenery.groundHeight ?? terrain?.lowest ?? 0;
  // prettier-ignore
  const rows: (ArrayLike<number> | number | boolean)[] = [
    lens.viewProjection,
    withOrigin(previousLens.viewProjection, previousLens.origin, origin),
    ...all.map((cascade) => cascade?.viewProjection ?? mat4d.identity()),
    all.map((cascade) => cascade?.texelSize ?? 0),
    lens.eye, lens.isPerspective,
    lens.right, lens.jitter[0],
    lens.up, lens.jitter[1],
    lens.forward, cascades.length,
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
