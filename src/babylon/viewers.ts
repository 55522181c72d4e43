// The cameras and shadow maps that a Babylon.js frame draws with, as the pose scheduler wants them.
import type { Camera } from '@babylonjs/core/Cameras/camera.js';
import type { CascadedShadowGenerator } from '@babylonjs/core/Lights/Shadows/cascadedShadowGenerator.js';
import type { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import type { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import type { AbstractMesh } from '@babylonjs/core/Meshes/abstractMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { cubeAround, widened, type Frustum } from '../adapter-support/frustum.js';
import type { Viewer } from '../adapter-support/pose-scheduler.js';
import { fitCascades } from './internals.js';

/** A sun's shadow may clamp depth, so that casters count from beyond its near plane. */
const SUN_DEPTH = 1000;
/** A shadow's volume follows its casters, which may still move before it is drawn. */
const SHADOW_MARGIN = 1.1;

/** A render pass's last viewer, and the version of the matrix that it was made from. */
interface LastViewer {
  readonly viewer: Viewer;
  readonly updateFlag: number;
}

const viewersByScene = new WeakMap<Scene, Map<number, LastViewer>>();

function fixed(key: object, isShadow: boolean, frustum: Frustum): Viewer {
  return { key, isShadow, frustum: () => frustum };
}

function shadowFrustum(matrix: Matrix): Frustum {
  const { m } = matrix;
  const isParallel = m[3] === 0 && m[7] === 0 && m[11] === 0;
  return widened(m, 1, isParallel ? SUN_DEPTH : 1);
}

/** Whatever the scene is drawing with at this moment. */
export function currentViewer(scene: Scene, isShadow: boolean): Viewer {
  const byPass = viewersByScene.get(scene) ?? new Map<number, LastViewer>();
  viewersByScene.set(scene, byPass);
  const pass = scene.getEngine().currentRenderPassId;
  const matrix = scene.getTransformMatrix();
  const last = byPass.get(pass);
  if (last?.updateFlag === matrix.updateFlag && last.viewer.isShadow === isShadow) return last.viewer;
  const viewer = fixed(
    last?.viewer.key ?? {},
    isShadow,
    isShadow ? shadowFrustum(matrix) : Array.from(matrix.m),
  );
  byPass.set(pass, { viewer, updateFlag: matrix.updateFlag });
  return viewer;
}

export function activeCameras(scene: Scene): Camera[] {
  const cameras = scene.activeCameras?.length ? scene.activeCameras : [scene.activeCamera];
  return cameras.flatMap((camera) => (camera?.rigCameras.length ? camera.rigCameras : (camera ?? [])));
}

export function cameraViewer(camera: Camera): Viewer {
  return fixed(camera, false, camera.getViewMatrix().multiply(camera.getProjectionMatrix()).m);
}

/** The generators that draw any of these meshes. */
export function shadowGenerators(scene: Scene, isCaster: (mesh: AbstractMesh) => boolean): ShadowGenerator[] {
  const lights = scene.lights.filter(
    (light) => scene.shadowsEnabled && light.shadowEnabled && light.isEnabled(),
  );
  const generators = lights.flatMap((light) => [...(light.getShadowGenerators()?.values() ?? [])]);
  return generators.filter((generator) => {
    const map = generator.getShadowMap();
    return map && (map.renderList ?? scene.meshes).some(isCaster);
  }) as ShadowGenerator[];
}

export function shadowViewers(generator: ShadowGenerator | CascadedShadowGenerator): Viewer[] {
  const light = generator.getLight();
  if (light.needCube()) {
    const reach = light.shadowMaxZ ?? light.getScene().activeCamera?.maxZ ?? 0;
    const centre = light.computeTransformedInformation() ? light.transformedPosition : light.position;
    return [fixed(generator, true, cubeAround(centre.asArray(), reach * SHADOW_MARGIN))];
  }
  let matrices: Matrix[];
  if ('numCascades' in generator) {
    fitCascades(generator);
    matrices = Array.from(
      { length: generator.numCascades },
      (_, at) => generator.getCascadeTransformMatrix(at) as Matrix,
    );
  } else matrices = [generator.getTransformMatrix()];
  return matrices.map((matrix) => fixed(generator, true, widened(shadowFrustum(matrix), SHADOW_MARGIN, 2)));
}
