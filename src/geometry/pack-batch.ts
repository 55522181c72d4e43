// In: a batch. Out: its two vertex buffers, and the WGSL that reads them.
import { forPreviousPose } from '../adapter-support/contract-wgsl.js';
import {
  FINE_SKINNING_WGSL,
  isFineSkin,
  packAttributes,
  unpacked,
  type PackedAttribute,
  type PackedAttributes,
} from '../adapter-support/packed-attributes.js';
import { invalidArgument } from '../common/check.js';
import type { Batch } from './batch.js';

/** The content of a vertex buffer. Its layout differs from batch to batch. */
export interface PackedVertices {
  readonly data: Uint32Array<ArrayBuffer>;
  /** For the `buffers` of a pipeline's vertex stage. */
  readonly layout: GPUVertexBufferLayout;
}

/** A batch as the bundled renderers draw it. Batches with equal `wgsl` can share a pipeline. */
export interface PackedBatch {
  /** For `PhalanxShape`: all that decides where a vertex is. A shadow or depth pass needs no more. */
  readonly shape: PackedVertices;
  /** For `PhalanxSurface`: the normal, the uv and the colour. */
  readonly surface: PackedVertices;
  readonly indices: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
  readonly indexFormat: GPUIndexFormat;
  /**
   * WGSL to add to `drawing.wgsl`. It declares those structs, `phalanxDeform`, `phalanxUv`, `phalanxVertexColor` and
   * `phalanxNormalBend`.
   */
  readonly wgsl: string;
  /** WGSL to add to `drawing.previousWgsl`. It declares `phalanxPreviousDeform`. */
  readonly previousWgsl: string;
}

/** A member of a WGSL struct. It is left out if the batch lacks the attribute. */
type Member = readonly [name: string, type: string, attribute: PackedAttribute | undefined];

const FIRST_SURFACE_LOCATION = 8;

/**
 * Packs a batch's vertices into the fewest bytes that show no loss, and picks the cheapest way to morph and skin them.
 *
 * @example
 * const { shape, surface, wgsl } = packBatch(batch);
 * const module = device.createShaderModule({ code: crowd.drawing.wgsl + wgsl + myShader });
 * const vertex = { module, buffers: [shape.layout, surface.layout] };
 */
export function packBatch(batch: Batch): PackedBatch {
  if (!batch?.parts || !batch.positions)
    throw invalidArgument('packBatch', 'batch', 'one of geometry.batches, from acquireGeometry', batch);
  const count = batch.parts.length;
  const packed = packAttributes(batch);
  const shape = interleave(count, 'PhalanxShape', 0, [
    ['position', 'vec3f', packed.position],
    ['part', 'u32', unpacked(batch.parts, 1)],
    ['joints', 'vec4u', packed.joints],
    ['weights', 'vec4f', packed.weights],
    ['morphRange', 'vec2u', packed.morphRange],
  ]);
  const zeros = { values: new Int16Array(count * 4), size: 3, stride: 4, normalized: true };
  const bend = batch.normalBend ? unpacked(new Float32Array(count).fill(batch.normalBend), 1) : undefined;
  const surface = interleave(count, 'PhalanxSurface', FIRST_SURFACE_LOCATION, [
    ['normal', 'vec3f', packed.normal ?? zeros],
    ['uv', 'vec2f', packed.uv],
    ['color', 'vec4f', packed.color],
    ['normalBend', 'f32', bend],
  ]);
  const deform = deformWgsl(packed);
  return {
    shape: shape.vertices,
    surface: surface.vertices,
    indices: padToWords(packed.indices),
    indexFormat: packed.indices instanceof Uint16Array ? 'uint16' : 'uint32',
    wgsl: shape.wgsl + surface.wgsl + deform + surfaceWgsl(packed, bend !== undefined),
    previousWgsl: forPreviousPose(deform),
  };
}

function deformWgsl({ skin, weights, morphRange }: PackedAttributes): string {
  return `${isFineSkin(skin) ? FINE_SKINNING_WGSL : ''}fn phalanxDeform(record: u32, shape: PhalanxShape, normal: vec3f) -> PhalanxVertex {
  let bound = PhalanxVertex(shape.position, normal);
  let morphed = ${morphRange ? 'phalanxMorph(record, shape.morphRange, bound)' : 'bound'};
  return ${skin}(record, shape.joints, ${weights ? 'shape.weights' : 'vec4f(1, 0, 0, 0)'}, morphed);
}
`;
}

function surfaceWgsl({ uv, color }: PackedAttributes, hasBend: boolean): string {
  return `fn phalanxUv(surface: PhalanxSurface) -> vec2f { return ${uv ? 'surface.uv' : 'vec2f(0)'}; }
fn phalanxVertexColor(surface: PhalanxSurface) -> vec4f { return ${color ? 'surface.color' : 'vec4f(1)'}; }
fn phalanxNormalBend(surface: PhalanxSurface) -> f32 { return ${hasBend ? 'surface.normalBend' : '0'}; }
`;
}

/** The struct's comments name the formats, so that equal WGSL means an equal layout. */
function interleave(
  count: number,
  struct: string,
  firstLocation: number,
  members: readonly Member[],
): { vertices: PackedVertices; wgsl: string } {
  const width = members.reduce(
    (sum, [, , attribute]) => sum + (attribute ? wordsPerVertex(attribute) : 0),
    0,
  );
  const data = new Uint32Array(count * width);
  const attributes: GPUVertexAttribute[] = [];
  let declarations = '';
  let column = 0;
  for (const [name, type, attribute] of members) {
    if (!attribute) continue;
    const [shaderLocation, format] = [firstLocation + attributes.length, formatOf(attribute)];
    attributes.push({ shaderLocation, format, offset: column * 4 });
    declarations += `  @location(${shaderLocation}) ${name}: ${type}, // ${format}\n`;
    const size = wordsPerVertex(attribute);
    const words = new Uint32Array(attribute.values.buffer, attribute.values.byteOffset, count * size);
    for (let vertex = 0; vertex < count; vertex++) {
      for (let word = 0; word < size; word++)
        data[vertex * width + column + word] = words[vertex * size + word];
    }
    column += size;
  }
  return {
    vertices: { data, layout: { arrayStride: width * 4, attributes } },
    wgsl: `struct ${struct} {\n${declarations}}\n`,
  };
}

function wordsPerVertex({ values, stride }: PackedAttribute): number {
  return (stride * values.BYTES_PER_ELEMENT) / 4;
}

function formatOf({ values, stride, normalized }: PackedAttribute): GPUVertexFormat {
  const integer = (values instanceof Int16Array ? 's' : 'u') + (normalized ? 'norm' : 'int');
  const scalar = (values instanceof Float32Array ? 'float' : integer) + values.BYTES_PER_ELEMENT * 8;
  return (stride > 1 ? `${scalar}x${stride}` : scalar) as GPUVertexFormat;
}

/** `writeBuffer` takes only whole words. An index that completes no triangle draws nothing. */
function padToWords(indices: PackedBatch['indices']): PackedBatch['indices'] {
  if (indices.byteLength % 4 === 0) return indices;
  const padded = new Uint16Array(indices.length + 1);
  padded.set(indices);
  return padded;
}
