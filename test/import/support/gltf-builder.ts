// Writes glTF by hand, so that a test can break the rules as exporters do.
const COMPONENT_TYPES = new Map([
  [Int8Array, 5120],
  [Uint8Array, 5121],
  [Int16Array, 5122],
  [Uint16Array, 5123],
  [Uint32Array, 5125],
  [Float32Array, 5126],
]);
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];
export const PNG = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 0, 0, 0);

export const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
export const encode = (text) => new TextEncoder().encode(text);
export const translation = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
export const turn = (axis, degrees) => {
  const half = (degrees * Math.PI) / 360;
  return [...axis.map((value) => value * Math.sin(half)), Math.cos(half)];
};

export function toGlb(json, binary) {
  const text = encode(JSON.stringify(json));
  const textLength = Math.ceil(text.length / 4) * 4;
  const glb = new Uint8Array(28 + textLength + binary.length).fill(0x20);
  glb.set(bytesOf(Uint32Array.of(0x46546c67, 2, glb.length, textLength, 0x4e4f534a)));
  glb.set(text, 20);
  glb.set(bytesOf(Uint32Array.of(binary.length, 0x004e4942)), 20 + textLength);
  glb.set(binary, 28 + textLength);
  return glb;
}

export class GltfBuilder {
  json = { asset: { version: '2.0' } };
  binary = new Uint8Array();

  add(list, item) {
    return (this.json[list] ??= []).push(item) - 1;
  }

  view(array, extra = {}) {
    const byteOffset = this.binary.length;
    const grown = new Uint8Array(byteOffset + Math.ceil(array.byteLength / 4) * 4);
    grown.set(this.binary);
    grown.set(bytesOf(array), byteOffset);
    this.binary = grown;
    return this.add('bufferViews', { buffer: 0, byteOffset, byteLength: array.byteLength, ...extra });
  }

  /** A plain list is stored as floats. */
  accessor(type, values, extra = {}) {
    const array = Array.isArray(values) ? Float32Array.from(values) : values;
    const componentType = COMPONENT_TYPES.get(array.constructor);
    return this.add('accessors', {
      bufferView: this.view(array),
      componentType,
      count: array.length / WIDTHS[type],
      type,
      ...extra,
    });
  }

  /** One triangle, unless `attributes` has positions. */
  mesh({ attributes = {}, ...primitive } = {}, extra = {}) {
    const POSITION = attributes.POSITION ?? this.accessor('VEC3', TRIANGLE);
    return this.add('meshes', {
      primitives: [{ attributes: { ...attributes, POSITION }, ...primitive }],
      ...extra,
    });
  }

  /** A triangle whose vertices follow a skin's joint 0, joint 1 and both. */
  skinnedMesh(attributes = {}, primitive = {}) {
    const JOINTS_0 = this.accessor('VEC4', Uint8Array.of(0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0));
    const WEIGHTS_0 = this.accessor('VEC4', [1, 0, 0, 0, 1, 0, 0, 0, 0.25, 0.75, 0, 0]);
    return this.mesh({ attributes: { JOINTS_0, WEIGHTS_0, ...attributes }, ...primitive });
  }

  /** Each channel is [node, path, times, values, interpolation]. */
  animation(name, channels) {
    const types = { rotation: 'VEC4', weights: 'SCALAR' };
    return this.add('animations', {
      name,
      channels: channels.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
      samplers: channels.map(([, path, times, values, interpolation]) => ({
        input: this.accessor('SCALAR', times),
        output: this.accessor(
          types[path] ?? 'VEC3',
          values,
          Array.isArray(values) ? {} : { normalized: true },
        ),
        interpolation,
      })),
    });
  }

  /** With a scene of every root node, unless there is one. */
  finish(uri) {
    const children = new Set(this.json.nodes?.flatMap((node) => node.children ?? []));
    const roots = [...(this.json.nodes ?? []).keys()].filter((node) => !children.has(node));
    return { scenes: [{ nodes: roots }], buffers: [{ byteLength: this.binary.length, uri }], ...this.json };
  }

  glb() {
    return toGlb(this.finish(), this.binary);
  }

  /** The buffer is at `uri`, or embedded. */
  gltf(uri = `data:application/octet-stream;base64,${btoa(String.fromCharCode(...this.binary))}`) {
    return encode(JSON.stringify(this.finish(uri)));
  }
}

/** Nodes 0 and 1 are the joints of a skin, which node 2 wears. Its clip bends the arm. */
export function arm() {
  const gltf = new GltfBuilder();
  gltf.add('nodes', { name: 'shoulder', children: [1] });
  gltf.add('nodes', { name: 'elbow', translation: [1, 0, 0] });
  const inverseBindMatrices = gltf.accessor('MAT4', [...translation(0, 0, 0), ...translation(-1, 0, 0)]);
  gltf.add('skins', { joints: [0, 1], inverseBindMatrices });
  gltf.add('nodes', { name: 'sleeve', mesh: gltf.skinnedMesh(), skin: 0 });
  gltf.animation('bend', [[1, 'rotation', [0, 1], [0, 0, 0, 1, ...turn([0, 0, 1], 90)]]]);
  return gltf;
}

export const primitiveOf = (gltf, mesh = 0) => gltf.json.meshes[mesh].primitives[0];
