import { materialColor, vec4 } from 'three/tsl';
import type * as THREE from 'three/webgpu';
import type { CrowdDrawing } from '../index.js';
import { deformNode } from './deform.js';
import { defineOwn, memoizeWrapper, withPosition, type NodeWrapper } from './material-proxy.js';
import { characterTint, drawingsByMaterial } from './nodes.js';
import type { NodeKey, ShadedMaterial, ShadingNodes } from './shading-nodes.js';

type Nodes = Partial<Record<'colorNode', THREE.Node | null>>;
type NormalScales = Partial<Record<'normalScale' | 'clearcoatNormalScale', THREE.Vector2>>;

const SHADED_NODES: NodeKey[] = [
  'emissiveNode',
  'opacityNode',
  'maskNode',
  'maskShadowNode',
  'normalNode',
  'contextNode',
];

let deformed: NodeWrapper | undefined;
const tinted = memoizeWrapper((node) =>
  vec4((node ?? materialColor) as THREE.Node<'vec4'>).mul(characterTint),
);

/**
 * A proxy that has all of the given material's properties but the nodes that a crowd changes.
 * The original is unchanged, so other meshes can go on using it, and every later change to it shows on the crowd.
 *
 * @param flipsGreen Whether to invert the green channel of normal maps.
 */
export function crowdMaterial(
  source: THREE.Material,
  drawing: CrowdDrawing,
  flipsGreen: boolean,
  shading: ShadingNodes | undefined,
): THREE.Material {
  const own = source as THREE.Material & Nodes & NormalScales;
  // The contract's WGSL is the same for every crowd.
  const { wgsl, previousWgsl } = drawing;
  deformed ??= memoizeWrapper((node) =>
    deformNode({ wgsl, previousWgsl }, node as THREE.Node<'vec3'> | null),
  );
  const proxy = withPosition(source, deformed);
  const define = (key: string, descriptor: PropertyDescriptor): void => defineOwn(proxy, key, descriptor);
  const shaded = shading && followShading(source, shading);
  define('colorNode', { get: () => tinted(shaded?.().colorNode ?? own.colorNode ?? null) });
  if (shaded) {
    for (const key of SHADED_NODES)
      define(key, { get: () => shaded()[key] ?? Reflect.get(source, key) ?? null });
    define('map', { get: () => (shading.replacesMap(source) ? null : (Reflect.get(source, 'map') ?? null)) });
    // r186 leaves a classic material's nodes out of its cache key, and would give all shadings one shader.
    define('customProgramCacheKey', {
      value: () => `${source.customProgramCacheKey.call(proxy)} ${shaded().colorNode?.id}`,
    });
  }
  for (const key of ['normalScale', 'clearcoatNormalScale'] as const) {
    const flipped = flipsGreen ? own[key]?.clone() : undefined;
    if (flipped) define(key, { get: () => flipped.set(own[key]?.x ?? 1, -(own[key]?.y ?? 1)) });
  }
  drawingsByMaterial.set(proxy, drawing);
  return proxy;
}

/** Returns a function that gives the shaded nodes, and makes them again only when what they depend on has changed. */
function followShading(own: ShadedMaterial, shading: ShadingNodes): () => ReturnType<ShadingNodes['apply']> {
  const read = (): unknown[] => [
    own.colorNode,
    ...SHADED_NODES.map((key) => own[key]),
    ...[own.map, own.alphaMap, own.emissiveMap, own.transparent].map(Boolean),
  ];
  let last = { inputs: read(), nodes: shading.apply(own) };
  return () => {
    const inputs = read();
    if (inputs.some((input, at) => input !== last.inputs[at])) last = { inputs, nodes: shading.apply(own) };
    return last.nodes;
  };
}
