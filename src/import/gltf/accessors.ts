import type { BufferViews } from './buffer-views.js';
import type { GltfJson } from './gltf-json.js';
import { COMPONENTS_PER_TYPE, type ComponentType, type Item } from './schema.js';

type Output = Float32Array | Uint32Array;

/** Each type's array, and the value that stands for 1 when it is normalised. */
export const COMPONENT_TYPES = {
  5120: { Array: Int8Array, one: 127 },
  5121: { Array: Uint8Array, one: 255 },
  5122: { Array: Int16Array, one: 32767 },
  5123: { Array: Uint16Array, one: 65535 },
  5124: { Array: Int32Array, one: 2 ** 31 - 1 },
  5125: { Array: Uint32Array, one: 2 ** 32 - 1 },
  5126: { Array: Float32Array, one: 1 },
  5130: { Array: Float64Array, one: 1 },
} as const;

export type Components = InstanceType<(typeof COMPONENT_TYPES)[ComponentType]['Array']>;

/** Elements in memory: the `i`th starts at `values[i * stride]`. */
interface Elements {
  readonly values: Components;
  readonly stride: number;
}

interface Source {
  readonly bufferView: number;
  readonly byteOffset: number;
  readonly componentType: ComponentType;
}

const ELEMENTS_PER_RANGE = 16_384;

/**
 * Decodes accessors into tight arrays of their own. Readers of one accessor share its array, so none may write to it.
 */
export class Accessors {
  private readonly floatArrays = new Map<number, Float32Array>();
  private readonly integerArrays = new Map<number, Uint32Array>();

  constructor(
    readonly json: GltfJson,
    readonly views: BufferViews,
    /** Elements that a decoder has made, by accessor. They replace the accessor's buffer view. */
    private readonly decoded: ReadonlyMap<number, Components> = new Map(),
  ) {}

  /** A reader for one compressed primitive. */
  withDecoded(decoded: ReadonlyMap<number, Components>): Accessors {
    return new Accessors(this.json, this.views, decoded);
  }

  /** The number of elements. */
  count(index: number): number {
    const decoded = this.decoded.get(index);
    return decoded ? Math.floor(decoded.length / this.width(index)) : this.json.get('accessors', index).count;
  }

  /** Numbers per element. */
  width(index: number): number {
    return COMPONENTS_PER_TYPE[this.json.get('accessors', index).type];
  }

  /** Normalised integers are scaled to floats, and NaN and infinity become 0. */
  async floats(index: number): Promise<Float32Array> {
    let values = this.floatArrays.get(index);
    if (values) return values;
    values = await this.read(index, Float32Array);
    this.floatArrays.set(index, values);
    const { componentType, normalized } = this.json.get('accessors', index);
    const { one } = COMPONENT_TYPES[componentType];
    if (normalized || one === 1) await this.clean(index, values, one);
    return values;
  }

  async integers(index: number): Promise<Uint32Array> {
    const values = this.integerArrays.get(index) ?? (await this.read(index, Uint32Array));
    this.integerArrays.set(index, values);
    return values;
  }

  private clean(index: number, values: Float32Array, one: number): Promise<void> {
    const { job } = this.json;
    return job.inRanges(values.length, ELEMENTS_PER_RANGE * 4, (start, end) => {
      let isBroken = false;
      for (let i = start; i < end; i++) {
        if (one !== 1) values[i] = Math.max(values[i] / one, -1);
        else if (!Number.isFinite(values[i])) [values[i], isBroken] = [0, true];
      }
      if (isBroken) job.warn(`accessors[${index}] holds NaN or infinity, which was read as 0.`);
    });
  }

  private async read<T extends Output>(index: number, OutputArray: new (length: number) => T): Promise<T> {
    const { job } = this.json;
    const accessor = this.json.get('accessors', index);
    const [count, width] = [this.count(index), this.width(index)];
    job.spend('bytes of decoded data', count * width * 4);
    const source = this.denseElements(index, accessor);
    const out = new OutputArray(count * width);
    if (source) {
      const { values, stride } = source;
      await job.inRanges(count, ELEMENTS_PER_RANGE, (start, end) => {
        if (stride === width) return out.set(values.subarray(start * width, end * width), start * width);
        for (let element = start; element < end; element++) {
          for (let i = 0; i < width; i++) out[element * width + i] = values[element * stride + i];
        }
      });
    }
    if (accessor.sparse !== undefined) await (await this.json.uncommon()).applySparse(this, index, out);
    return out;
  }

  private denseElements(index: number, accessor: Item<'accessors'>): Elements | undefined {
    const width = this.width(index);
    const decoded = this.decoded.get(index);
    if (decoded) return { values: decoded, stride: width };
    const { bufferView, count } = accessor;
    if (bufferView === undefined) return undefined;
    const { byteStride } = this.json.get('bufferViews', bufferView);
    return this.elements(index, { ...accessor, bufferView }, count, width, byteStride);
  }

  /** A `byteStride` of 0 means tightly packed. */
  elements(index: number, source: Source, count: number, width: number, byteStride: number): Elements {
    const { job } = this.json;
    const ComponentArray = COMPONENT_TYPES[source.componentType].Array;
    const size = ComponentArray.BYTES_PER_ELEMENT;
    const stride = byteStride === 0 ? width : byteStride / size;
    if (stride < width) throw job.damaged(`the elements of accessors[${index}] overlap`);
    const view = this.views.bytes(source.bufferView);
    const end = source.byteOffset + (count === 0 ? 0 : ((count - 1) * stride + width) * size);
    if (end > view.length) throw job.damaged(`accessors[${index}] runs past the end of its buffer view`);
    let bytes = view.subarray(source.byteOffset, end);
    const isAligned = Number.isInteger(stride) && bytes.byteOffset % size === 0;
    if (!isAligned) bytes = packTightly(bytes, count, width * size, stride * size);
    return {
      values: new ComponentArray(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / size),
      stride: isAligned ? stride : width,
    };
  }
}

/** A typed array can only view data that is aligned, which not every exporter or caller ensures. */
function packTightly(bytes: Uint8Array, count: number, elementBytes: number, byteStride: number): Uint8Array {
  if (byteStride === elementBytes) return new Uint8Array(bytes);
  const packed = new Uint8Array(count * elementBytes);
  for (let element = 0; element < count; element++) {
    for (let i = 0; i < elementBytes; i++)
      packed[element * elementBytes + i] = bytes[element * byteStride + i];
  }
  return packed;
}
