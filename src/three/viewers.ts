// The cameras that a three.js frame draws with, as the pose scheduler wants them.
import { Matrix4, Vector3 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { cubeAround, type Frustum } from '../adapter-support/frustum.js';
import type { Viewer } from '../adapter-support/pose-scheduler.js';
import { matchDepthRange } from './internals.js';

type Caster = THREE.Object3D & { shadow?: THREE.LightShadow | null; distance?: number };

/** SunLight's shadow has several cameras, and fits them to the scene's camera. */
interface Shadow {
  updateMatrices(light: THREE.Object3D, camera: THREE.Camera): void;
  getViewportCount(): number;
  getCamera(index: number): THREE.Camera;
}

/** CSMShadowNode, which has a light for each cascade once it has been used. */
interface Cascades {
  lights?: Caster[];
  updateBefore(): void;
}

const viewProjection = new Matrix4();

export function cameraViewer(camera: THREE.Camera, isShadow: boolean): Viewer {
  const frustum = (): Frustum | undefined => {
    if ('isArrayCamera' in camera) return undefined;
    // The renderer does this only once it draws with the camera.
    if (!camera.parent && camera.matrixWorldAutoUpdate) camera.updateMatrixWorld();
    return viewProjection.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).elements;
  };
  return { key: camera, isShadow, frustum };
}

/** The camera, or each camera of an ArrayCamera. */
export function cameraViewers(camera: THREE.Camera): Viewer[] {
  return ((camera as THREE.ArrayCamera).cameras ?? [camera]).map((each) => cameraViewer(each, false));
}

/** Aims every shadow camera of the scene now, just as the renderer is about to. */
export function shadowViewers(scene: THREE.Object3D, camera: THREE.Camera): Viewer[] {
  const lights: Caster[] = [];
  scene.traverseVisible((node) => {
    if ((node as THREE.Light).isLight && node.castShadow && node.layers.test(camera.layers))
      lights.push(node);
  });
  return lights.flatMap((light) => viewersOfLight(light, camera));
}

function viewersOfLight(light: Caster, camera: THREE.Camera): Viewer[] {
  const { shadow } = light;
  // A map that has not been drawn yet will be, whatever its flags say.
  if (!shadow || !(shadow.autoUpdate || shadow.needsUpdate || !shadow.map)) return [];
  if (shadow.shadowNode) {
    const cascades = shadow.shadowNode as unknown as Cascades;
    if (!('cascades' in cascades) || !cascades.lights?.length) return [];
    cascades.updateBefore();
    return cascades.lights.flatMap((cascade) => viewersOfLight(cascade, camera));
  }
  if ('isPointLight' in light) {
    const centre = new Vector3().setFromMatrixPosition(light.matrixWorld).toArray();
    const reach = light.distance || (shadow.camera as THREE.PerspectiveCamera).far;
    return [{ key: shadow, isShadow: true, frustum: () => cubeAround(centre, reach) }];
  }
  matchDepthRange(shadow.camera, camera);
  const maps = shadow as unknown as Shadow;
  maps.updateMatrices(light, camera);
  return Array.from({ length: maps.getViewportCount() }, (_, map) => cameraViewer(maps.getCamera(map), true));
}
