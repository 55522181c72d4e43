// Everything that the adapter needs of three.js and that three.js does not promise.
import { IndirectStorageBufferAttribute, REVISION, StorageBufferAttribute } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { PhalanxError } from '../common/errors.js';

const OLDEST_REVISION = 188;

interface Backend {
  readonly isWebGPUBackend?: boolean;
  readonly device?: GPUDevice;
  get(object: object): { buffer?: GPUBuffer };
  delete(object: object): void;
  destroyAttribute(attribute: object): void;
}

const attributesByBuffer = new WeakMap<GPUBuffer, StorageBufferAttribute>();
const lentAttributes = new WeakSet<object>();
const guardedBackends = new WeakSet<Backend>();

export function deviceOf(operation: string, renderer: THREE.Renderer): GPUDevice {
  const backend = renderer.backend as unknown as Backend;
  if (backend.isWebGPUBackend !== true) {
    throw new PhalanxError(
      'unsupported',
      `${operation}: the renderer is drawing with WebGL, and a crowd needs WebGPU. Leave out forceWebGL, and use ` +
        'a browser that has WebGPU, on a page served over HTTPS or from localhost.',
    );
  }
  const hasParts = [backend.get, backend.delete, backend.destroyAttribute].every(Boolean);
  if (parseInt(REVISION) < OLDEST_REVISION || !hasParts || !backend.device) {
    throw new PhalanxError(
      'unsupported',
      `${operation}: three.js r${REVISION} cannot be given GPU buffers in the way that r${OLDEST_REVISION} can. ` +
        `Install three@0.${OLDEST_REVISION}.`,
    );
  }
  return backend.device;
}

/** An attribute through which the renderer reads one of our buffers, with no copy. It never destroys the buffer. */
export function lend(
  renderer: THREE.Renderer,
  buffer: GPUBuffer,
  isIndirect = false,
): StorageBufferAttribute {
  const backend = renderer.backend as unknown as Backend;
  if (!guardedBackends.has(backend)) {
    guardedBackends.add(backend);
    const destroy = backend.destroyAttribute.bind(backend);
    backend.destroyAttribute = (attribute) =>
      lentAttributes.has(attribute) ? backend.delete(attribute) : destroy(attribute);
  }
  let attribute = attributesByBuffer.get(buffer);
  if (!attribute) {
    attribute = new (isIndirect ? IndirectStorageBufferAttribute : StorageBufferAttribute)(
      new Uint32Array(4),
      4,
    );
    attributesByBuffer.set(buffer, attribute);
    lentAttributes.add(attribute);
  }
  backend.get(attribute).buffer = buffer;
  return attribute;
}

/** Gives a shadow's camera the depth range that the renderer will give it on first use. */
export function matchDepthRange(
  shadowCamera: THREE.Camera,
  { coordinateSystem, reversedDepth }: THREE.Camera,
): void {
  if (shadowCamera.coordinateSystem === coordinateSystem && shadowCamera.reversedDepth === reversedDepth)
    return;
  Object.assign(shadowCamera, { coordinateSystem, _reversedDepth: reversedDepth });
  (shadowCamera as THREE.PerspectiveCamera).updateProjectionMatrix();
}

/** Whether the shader being built will write motion vectors. */
export function needsPreviousPose(builder: THREE.NodeBuilder): boolean {
  return (builder as unknown as { needsPreviousData(): boolean }).needsPreviousData();
}

/** Where a material keeps the renderers that wait for its disposal. */
export const MATERIAL_LISTENERS = '_listeners';
