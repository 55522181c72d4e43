import { materialColor, vec4 } from 'three/tsl';
import { MathUtils } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import type { Library } from '../hosts/library.js';
import { deformNode } from './deform.js';
import { MATERIAL_LISTENERS } from './internals.js';
import { characterTint } from './nodes.js';

type Nodes = Partial<Record<'positionNode' | 'castShadowPositionNode' | 'colorNode', THREE.Node | null>>;
type NormalScales = Partial<Record<'normalScale' | 'clearcoatNormalScale', THREE.Vector2>>;

/** Keeps what it makes, so that equal materials get equal nodes and three.js builds one shader for them. */
function remembering(
  make: (node: THREE.Node | null, library: Library) => THREE.Node,
): (node: THREE.Node | null | undefined, library: Library) => THREE.Node {
  const made = new WeakMap<object, THREE.Node>();
  return (node, library) => {
    if (!made.has(node ?? made)) made.set(node ?? made, make(node ?? null, library));
    return made.get(node ?? made) as THREE.Node;
  };
}

const deformed = remembering((node, library) => deformNode(library, node as THREE.Node<'vec3'> | null));
const tinted = remembering((node) => vec4((node ?? materialColor) as THREE.Node<'vec4'>).mul(characterTint));

/**
 * A stand-in that is the given material in all but its position and colour nodes. The original is left as it is,
 * so other meshes can go on using it, and every later change to it shows on the crowd.
 *
 * @param flipsGreen Whether to read normal maps the other way up.
 */
export function crowdMaterial(source: THREE.Material, library: Library, flipsGreen: boolean): THREE.Material {
  const own = source as THREE.Material & Nodes & NormalScales;
  const standIn: THREE.Material = Object.create(source);
  const define = (key: string, descriptor: PropertyDescriptor): void =>
    void Object.defineProperty(standIn, key, { ...descriptor, enumerable: true, configurable: true });

  // three.js tells materials apart by their own properties, so inheriting them is not enough.
  for (const key of Object.keys(source)) {
    define(key, { get: () => Reflect.get(source, key), set: (value) => Reflect.set(source, key, value) });
  }
  define(MATERIAL_LISTENERS, { value: undefined, writable: true });
  define('uuid', { value: MathUtils.generateUUID() });
  define('positionNode', { get: () => deformed(own.positionNode, library) });
  define('castShadowPositionNode', {
    get: () => (own.castShadowPositionNode ? deformed(own.castShadowPositionNode, library) : null),
  });
  define('colorNode', { get: () => tinted(own.colorNode, library) });
  for (const key of ['normalScale', 'clearcoatNormalScale'] as const) {
    const flipped = flipsGreen ? own[key]?.clone() : undefined;
    if (flipped) define(key, { get: () => flipped.set(own[key]?.x ?? 1, -(own[key]?.y ?? 1)) });
  }
  return standIn;
}
