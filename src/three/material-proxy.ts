import { MathUtils } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import { invalidArgument } from '../common/check.js';
import { MATERIAL_LISTENERS } from './internals.js';

type PositionKey = 'positionNode' | 'castShadowPositionNode';

/** Makes a node from a material's own, which may be null. */
export type NodeWrapper = (own: THREE.Node | null) => THREE.Node;

export function checkMaterial(operation: string, material: THREE.Material): THREE.Material {
  if (material?.isMaterial === true && !('isShaderMaterial' in material)) return material;
  throw invalidArgument(operation, 'material', 'a three.js material other than a ShaderMaterial', material);
}

/** Caches the nodes, so that equal materials get the same node and three.js builds one shader for them. */
export function memoizeWrapper(wrap: NodeWrapper): NodeWrapper {
  const made = new WeakMap<object, THREE.Node>();
  return (own) => {
    if (!made.has(own ?? made)) made.set(own ?? made, wrap(own));
    return made.get(own ?? made) as THREE.Node;
  };
}

/**
 * A proxy that reads and writes all of a material's properties, but has its position nodes wrapped.
 * The original is unchanged, so other meshes can go on using it.
 *
 * @param wrap From `memoizeWrapper`.
 */
export function withPosition(source: THREE.Material, wrap: NodeWrapper): THREE.Material {
  const own = source as THREE.Material & Partial<Record<PositionKey, THREE.Node | null>>;
  const proxy: THREE.Material = Object.create(source);
  const forward = (key: string, get = (): unknown => Reflect.get(source, key)): void =>
    defineOwn(proxy, key, { get, set: (value) => Reflect.set(source, key, value) });

  // three.js tells materials apart by their own properties, so inheriting them is not enough.
  for (const key of Object.keys(source)) forward(key);
  defineOwn(proxy, MATERIAL_LISTENERS, { value: undefined, writable: true });
  defineOwn(proxy, 'uuid', { value: MathUtils.generateUUID() });
  const position = (): THREE.Node => wrap(own.positionNode ?? null);
  forward('positionNode', position);
  forward('castShadowPositionNode', () =>
    own.castShadowPositionNode ? wrap(own.castShadowPositionNode) : null,
  );
  // r186 leaves a classic material's nodes out of its cache key.
  defineOwn(proxy, 'customProgramCacheKey', {
    value: () => `${source.customProgramCacheKey.call(proxy)} ${position().id}`,
  });
  return proxy;
}

export function defineOwn(proxy: THREE.Material, key: string, descriptor: PropertyDescriptor): void {
  Object.defineProperty(proxy, key, { ...descriptor, enumerable: true, configurable: true });
}
