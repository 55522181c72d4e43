// Everything that the adapter needs of three.js and that three.js does not promise.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as THREE from 'three/webgpu';
import { checkVersion, missingFeature, type RendererVersions } from '../adapter-support/versions.js';
import { PhalanxError } from '../common/errors.js';

const VERSIONS: RendererVersions = {
  name: 'three.js',
  installed: `r${THREE.REVISION}`,
  oldest: 'r186',
  range: 'three@>=0.186.0',
};
const BACKEND_PARTS = ['device', 'get', 'delete', 'destroyAttribute'] as const;

interface Backend {
  readonly isWebGPUBackend?: boolean;
  readonly device?: GPUDevice;
  get(object: object): { buffer?: GPUBuffer };
  delete(object: object): void;
  destroyAttribute(attribute: object): void;
}

const attributesByBuffer = new WeakMap<GPUBuffer, THREE.StorageBufferAttribute>();
const wrappers = new WeakSet<object>();
const guardedBackends = new WeakSet<Backend>();

/** Throws 'unsupported' unless the adapter can draw with the installed three.js. */
export function checkThree(operation: string): void {
  checkVersion(operation, VERSIONS);
  if (!('needsPreviousData' in THREE.NodeBuilder.prototype))
    throw missingFeature(operation, VERSIONS, 'NodeBuilder.needsPreviousData');
}

/** Builds TSL nodes while the adapter is being imported. If three.js cannot, the error names its version. */
export function buildOnImport<T>(build: () => T): T {
  try {
    return build();
  } catch (cause) {
    checkVersion('phalanx-gpu/three', VERSIONS);
    throw missingFeature('phalanx-gpu/three', VERSIONS, `a part of TSL (${cause})`, { cause });
  }
}

export function deviceOf(operation: string, renderer: THREE.Renderer): GPUDevice {
  const backend = renderer.backend as unknown as Backend;
  if (backend.isWebGPUBackend !== true) {
    throw new PhalanxError(
      'unsupported',
      `${operation}: the renderer is drawing with WebGL, and a crowd needs WebGPU. Leave out forceWebGL, and use ` +
        'a browser that has WebGPU, on a page served over HTTPS or from localhost.',
    );
  }
  const missing = BACKEND_PARTS.find((part) => !backend[part]);
  if (missing) throw missingFeature(operation, VERSIONS, `renderer.backend.${missing}`);
  return backend.device as GPUDevice;
}

/** Undefined until one of the renderer's shaders has used the attribute. */
export function bufferOf(
  operation: string,
  renderer: THREE.Renderer,
  attribute: object,
): GPUBuffer | undefined {
  deviceOf(operation, renderer);
  return (renderer.backend as unknown as Backend).get(attribute).buffer;
}

/** An attribute through which the renderer reads one of our buffers, with no copy. The renderer never destroys the buffer. */
export function wrapBuffer(
  renderer: THREE.Renderer,
  buffer: GPUBuffer,
  isIndirect = false,
): THREE.StorageBufferAttribute {
  const backend = renderer.backend as unknown as Backend;
  if (!guardedBackends.has(backend)) {
    guardedBackends.add(backend);
    const destroy = backend.destroyAttribute.bind(backend);
    backend.destroyAttribute = (attribute) =>
      wrappers.has(attribute) ? backend.delete(attribute) : destroy(attribute);
  }
  let attribute = attributesByBuffer.get(buffer);
  if (!attribute) {
    attribute = new (isIndirect ? THREE.IndirectStorageBufferAttribute : THREE.StorageBufferAttribute)(
      new Uint32Array(4),
      4,
    );
    attributesByBuffer.set(buffer, attribute);
    wrappers.add(attribute);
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

/**
 * Whether a material is the one with which an `OutlineNode` draws its selected objects. Before r187 that material has
 * no position node, and cannot draw a crowd.
 */
export function isOutlineMask(material: THREE.Material): boolean {
  return (
    material.name === 'OutlineNode.prepareMask' && Boolean((material as THREE.NodeMaterial).positionNode)
  );
}

/** Whether the shader being built is for a shadow that depends on nothing but the vertices' positions. */
export function isSolidShadow({ material }: THREE.NodeBuilder): boolean {
  const { isShadowPassMaterial, colorNode, depthNode } = material as THREE.NodeMaterial & {
    isShadowPassMaterial?: boolean;
  };
  // The shadow pass's own colour is a constant. A material that cuts out replaces it.
  return isShadowPassMaterial === true && !depthNode && isConstant(colorNode);
}

/** TSL may wrap a constant in a variable. */
function isConstant(node: object | null): boolean {
  if (node === null || 'isConstNode' in node) return true;
  return 'isVarNode' in node && isConstant((node as unknown as { node: object }).node);
}

/** Where a material keeps its event listeners, among them the renderers that wait for its disposal. */
export const MATERIAL_LISTENERS = '_listeners';
