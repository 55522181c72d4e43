// In: a LOD mesh. Out: its BufferGeometry, from which a shader can tell how to skin it.
import {
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Sphere,
  Vector3,
} from 'three/webgpu';
import type { LodMesh } from '../adapter-support/lod-meshes.js';
import {
  SKIN_FUNCTIONS,
  type PackedAttribute,
  type SkinFunction,
} from '../adapter-support/packed-attributes.js';
import { ATTRIBUTE } from './nodes.js';

export function toGeometry(mesh: LodMesh): BufferGeometry {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(mesh.indices, 1));
  const { position, normal, uv, color } = mesh;
  const attributes = {
    position,
    normal,
    uv,
    color,
    [ATTRIBUTE.joints]: mesh.joints,
    [ATTRIBUTE.weights]: mesh.weights,
    [ATTRIBUTE.morphRange]: mesh.morphRange,
    [ATTRIBUTE.partAndLevel]: mesh.partAndLevel,
  };
  for (const [name, attribute] of Object.entries(attributes)) {
    if (attribute) geometry.setAttribute(name, toAttribute(attribute));
  }
  // No shader reads this one. three.js tells shaders apart by the names of a geometry's attributes.
  geometry.setAttribute(mesh.skin, geometry.getAttribute(ATTRIBUTE.joints));
  geometry.boundingSphere = new Sphere(new Vector3(), Infinity);
  return geometry;
}

export function skinFunctionOf(geometry: BufferGeometry): SkinFunction {
  return SKIN_FUNCTIONS.find((name) => geometry.hasAttribute(name)) ?? 'phalanxSkin';
}

/** three.js widens small integers to 32 bits, unless they are interleaved. */
function toAttribute({
  values,
  size,
  stride,
  normalized,
}: PackedAttribute): BufferAttribute | InterleavedBufferAttribute {
  if (values.BYTES_PER_ELEMENT === 4) return new BufferAttribute(values, size);
  return new InterleavedBufferAttribute(new InterleavedBuffer(values, stride), size, 0, normalized);
}
