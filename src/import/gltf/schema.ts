// The parts of glTF's JSON that are read. An invalid cosmetic value gets its default. An invalid structural value
// is an error.
import * as v from 'valibot';

export const index = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const finite = v.pipe(
  v.number(),
  v.check((value) => Number.isFinite(Math.fround(value)), 'Expected a finite number'),
);
export const numbers = (length: number): v.GenericSchema<number[]> =>
  v.pipe(v.array(finite), v.length(length));

/** Absent or null is `fallback`. Any other value must fit. */
export function optional<T, D extends T | undefined = undefined>(
  schema: v.GenericSchema<unknown, T>,
  fallback?: D,
): v.GenericSchema<unknown, T | D> {
  return v.pipe(
    v.optional(v.nullable(schema), null),
    v.transform((value) => value ?? (fallback as D)),
  );
}

/** Anything that does not fit is `fallback`. */
export function lenient<T, D extends T | undefined = undefined>(
  schema: v.GenericSchema<unknown, T>,
  fallback?: D,
): v.GenericSchema<unknown, T | D> {
  return v.fallback(schema as v.GenericSchema<unknown, T | D>, () => fallback as D);
}

/** An object whose every field has a fallback, and which may itself be missing. */
export function section<E extends v.ObjectEntries>(
  entries: E,
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<E, undefined>>> {
  const schema = v.object(entries);
  return v.fallback(schema, v.parse(schema, {}));
}

export const name = lenient(v.string(), '');
/** For a value that the code which reads it checks. */
const unchecked = optional(v.unknown());
export const flag = lenient(v.boolean(), false);
export const fraction = (fallback: number): v.GenericSchema<unknown, number> =>
  lenient(v.pipe(finite, v.toMinValue(0), v.toMaxValue(1)), fallback);

export const COMPONENTS_PER_TYPE = {
  SCALAR: 1,
  VEC2: 2,
  VEC3: 3,
  VEC4: 4,
  MAT2: 4,
  MAT3: 9,
  MAT4: 16,
} as const;
export const componentType = v.picklist([5120, 5121, 5122, 5123, 5124, 5125, 5126, 5130]);
const attributes = v.record(v.string(), index);
const targetNames = section({ targetNames: lenient(v.array(name), []) });

const fallbackBuffer = section({ fallback: flag });

const primitive = v.object({
  attributes: optional(attributes, {} as Record<string, number>),
  indices: optional(index),
  material: lenient(index),
  mode: optional(v.pipe(index, v.maxValue(6)), 4),
  targets: optional(v.array(attributes), []),
  extras: targetNames,
  extensions: optional(
    v.object({ KHR_draco_mesh_compression: optional(v.object({ bufferView: index, attributes })) }),
  ),
});

// textures.ts checks the references to textures.
const material = section({
  name,
  pbrMetallicRoughness: section({
    baseColorFactor: lenient(numbers(4), [1, 1, 1, 1]),
    baseColorTexture: unchecked,
    metallicFactor: fraction(1),
    roughnessFactor: fraction(1),
    metallicRoughnessTexture: unchecked,
  }),
  normalTexture: unchecked,
  emissiveFactor: lenient(numbers(3), [0, 0, 0]),
  emissiveTexture: unchecked,
  alphaMode: lenient(v.picklist(['OPAQUE', 'MASK', 'BLEND']), 'OPAQUE'),
  alphaCutoff: fraction(0.5),
  doubleSided: flag,
  extensions: section({
    KHR_materials_unlit: lenient(v.object({})),
    VRMC_materials_mtoon: lenient(v.object({})),
    KHR_materials_emissive_strength: section({ emissiveStrength: lenient(finite, 1) }),
    KHR_materials_pbrSpecularGlossiness: lenient(
      v.object({
        diffuseFactor: lenient(numbers(4), [1, 1, 1, 1]),
        diffuseTexture: unchecked,
        glossinessFactor: fraction(1),
      }),
    ),
  }),
});

export const channel = v.object({
  sampler: index,
  target: v.object({
    node: optional(index),
    path: v.string(),
    extensions: section({ KHR_animation_pointer: section({ pointer: name }) }),
  }),
});

export const animationSampler = v.object({
  input: index,
  output: index,
  interpolation: optional(v.string(), 'LINEAR'),
});

/** One entry of each top-level list, except those that textures.ts reads. */
export const ITEMS = {
  buffers: v.object({
    uri: optional(v.string()),
    byteLength: lenient(index, 0),
    extensions: section({ EXT_meshopt_compression: fallbackBuffer, KHR_meshopt_compression: fallbackBuffer }),
  }),
  bufferViews: v.object({
    buffer: index,
    byteOffset: optional(index, 0),
    byteLength: index,
    byteStride: optional(index, 0),
    // meshopt.ts checks these.
    extensions: optional(
      v.object({
        EXT_meshopt_compression: unchecked,
        KHR_meshopt_compression: unchecked,
      }),
    ),
  }),
  accessors: v.object({
    bufferView: optional(index),
    byteOffset: optional(index, 0),
    componentType,
    normalized: flag,
    count: index,
    type: v.picklist(Object.keys(COMPONENTS_PER_TYPE) as (keyof typeof COMPONENTS_PER_TYPE)[]),
    // uncommon/sparse.ts checks this.
    sparse: unchecked,
  }),
  scenes: v.object({ name, nodes: optional(v.array(index), []) }),
  nodes: v.object({
    name,
    children: optional(v.array(index), []),
    translation: optional(numbers(3), [0, 0, 0]),
    rotation: optional(numbers(4), [0, 0, 0, 1]),
    scale: optional(numbers(3), [1, 1, 1]),
    matrix: optional(numbers(16)),
    mesh: optional(index),
    skin: optional(index),
    camera: lenient(index),
    weights: lenient(v.array(finite)),
    extensions: section({
      KHR_lights_punctual: lenient(v.object({})),
      KHR_node_visibility: section({ visible: lenient(v.boolean(), true) }),
    }),
  }),
  skins: v.object({ name, joints: v.array(index), inverseBindMatrices: optional(index) }),
  meshes: v.object({
    name,
    primitives: optional(v.array(primitive), []),
    weights: lenient(v.array(finite), []),
    extras: targetNames,
  }),
  materials: material,
  // Their entries are checked one by one, between pauses.
  animations: v.object({
    name,
    channels: optional(v.array(v.unknown()), []),
    samplers: optional(v.array(v.unknown()), []),
  }),
};

export type ListName = keyof typeof ITEMS;
export type Item<L extends ListName> = v.InferOutput<(typeof ITEMS)[L]>;
export type Primitive = v.InferOutput<typeof primitive>;
export type ComponentType = v.InferOutput<typeof componentType>;

export const header = v.object({
  asset: section({ version: name, minVersion: name }),
  scene: lenient(index),
  extensionsUsed: lenient(v.array(name), []),
  extensionsRequired: lenient(v.array(name), []),
});
