// TSL nodes that read a character's curve, colour or variant by its name.

// A named import that an old release lacks would be a SyntaxError, before the version could be checked.
import * as TSL from 'three/tsl';
import type * as THREE from 'three/webgpu';
import { invalidArgument } from '../common/check.js';
import { suggest } from '../common/suggest.js';
import { drawingsByMaterial, lookup, recordInEitherStage } from './nodes.js';

const { float, uint, uniform, vec3 } = TSL;

const MISSING = -1;

/** Crowds number their names differently and may share a material, so the index is a uniform that each draw sets. */
function byName<T extends THREE.Node>(
  kind: 'Curve' | 'Color' | 'Variant',
  table: 'curves' | 'colors' | 'variants',
  fallback: { type: string; wgsl: string; node: () => T },
): (name: string) => T {
  const read = lookup(
    `fn phalanxRead${kind}(record: u32, index: i32) -> ${fallback.type} {
      if (index < 0) { return ${fallback.wgsl}; }
      return phalanx${kind}(record, u32(index));
    }`,
    fallback.node,
  );
  return (name) => {
    const operation = `character${kind}`;
    if (typeof name !== 'string') throw invalidArgument(operation, 'the name', 'some text', name);
    const warned = new WeakSet<object>();
    const index = uniform(MISSING, 'int').onObjectUpdate(({ object }) => {
      const names = drawingsByMaterial.get((object as THREE.Mesh).material as THREE.Material)?.[table];
      if (names && !names.has(name) && !warned.has(names)) {
        warned.add(names);
        console.warn(
          `${operation}: the crowd's drawing.${table} has no "${name}". ${suggest(name, [...names.keys()])}`,
        );
      }
      return names?.get(name) ?? MISSING;
    });
    return read(recordInEitherStage, index);
  };
}

/**
 * The character's blended value of a curve, in either shader stage. It is 0, with a warning, in a crowd without that curve.
 *
 * @example
 * material.emissiveNode = color('red').mul(characterCurve('flash'));
 */
export const characterCurve: (name: string) => THREE.Node<'float'> = /* @__PURE__ */ byName(
  'Curve',
  'curves',
  { type: 'f32', wgsl: '0.0', node: () => float(0) },
);

/** The character's choice for one of its wardrobe's colours, in linear rgb. It is white, with a warning, in a crowd without that colour. */
export const characterColor: (name: string) => THREE.Node<'vec3'> = /* @__PURE__ */ byName(
  'Color',
  'colors',
  { type: 'vec3f', wgsl: 'vec3f(1.0)', node: () => vec3(1) },
);

/** The index of the texture that the character has chosen among a wardrobe's variants. It is 0, with a warning, in a crowd without them. */
export const characterVariant: (name: string) => THREE.Node<'uint'> = /* @__PURE__ */ byName(
  'Variant',
  'variants',
  { type: 'u32', wgsl: '0u', node: () => uint(0) },
);
