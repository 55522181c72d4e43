import { mat4d, vec3d } from '../common/math/index.js';
import { axesAround, type ResolvedCamera } from './camera.js';
import type { ShadowSettings } from './renderer-options.js';

/** One shadow map. */
export interface Cascade {
  /** From world space less the camera's origin to clip space. Depth grows away from the sun. */
  readonly viewProjection: Float64Array;
  /** In metres. */
  readonly texelSize: number;
}

/** Each cascade reaches this many times as far as the previous cascade. */
const GROWTH = 3;
/** Room for the band in which light.wgsl fades one cascade into the next. */
const RIM = 1.08;

/**
 * Fits a sphere round each slice of the view, so that a cascade keeps its size as the camera rotates, and moves it
 * in whole texels, so that shadows' edges do not crawl.
 */
export function fitCascades(
  camera: ResolvedCamera,
  toSun: Float64Array,
  settings: ShadowSettings,
): Cascade[] {
  const { cascades: count, resolution, distance = automaticDistance(camera) } = settings;
  const sunward = vec3d.negate(toSun);
  const [right, up] = axesAround(sunward, [0, 1, 0]);
  const spread = Math.hypot(vec3d.length(camera.right), vec3d.length(camera.up));

  return Array.from({ length: count }, (_, index) => {
    const sphere = camera.isPerspective
      ? sliceSphere(
          index === 0 ? 0 : distance / GROWTH ** (count - index),
          distance / GROWTH ** (count - index - 1),
          spread,
        )
      : { ahead: camera.focus, radius: spread * 2 ** index };
    const radius = sphere.radius * RIM;
    const texelSize = (2 * radius) / resolution;
    const centre = vec3d.addScaled(camera.eye, camera.forward, sphere.ahead);
    for (const axis of [right, up]) {
      const along = vec3d.dot(centre, axis) + vec3d.dot(camera.origin, axis);
      vec3d.addScaled(centre, axis, Math.round(along / texelSize) * texelSize - along, centre);
    }
    // Casters stand between the sphere and the sun, and under a low sun, far from it.
    const projection = mat4d.ortho(-radius, radius, -radius, radius, -radius - distance, radius);
    const view = mat4d.lookAt(centre, vec3d.add(centre, sunward), up);
    return { viewProjection: mat4d.multiply(projection, view), texelSize };
  });
}

/** Rounded up in steps, so that it seldom changes as a camera moves in and out. */
function automaticDistance({ focus }: ResolvedCamera): number {
  return 1.5 ** Math.ceil(Math.log(Math.max(focus * 4, 30)) / Math.log(1.5));
}

/** @param spread The view's half diagonal, one metre ahead. */
function sliceSphere(near: number, far: number, spread: number): { ahead: number; radius: number } {
  const ahead = Math.min(((near + far) / 2) * (1 + spread * spread), far);
  return { ahead, radius: Math.hypot(far - ahead, far * spread) };
}
