// In: an array as it lies in a binary FBX file, perhaps deflated. Out: its numbers.
import { quote, type LoadJob } from '../load-job.js';
import { inflateZlib, type FBXProperty } from './babylon.js';

export interface PackedArray {
  /** The letter of its items' type. */
  readonly type: string;
  readonly length: number;
  readonly isDeflated: boolean;
  readonly isLittleEndian: boolean;
  readonly data: Uint8Array;
}

export const ARRAY_ITEM_BYTES: ReadonlyMap<string, number> = new Map(
  Object.entries({ b: 1, c: 1, i: 4, f: 4, d: 8, l: 8 }),
);

/** No deflate stream expands by more. */
const MAX_DEFLATE_RATIO = 1032;
/** A file has thousands of small arrays, and to start a DecompressionStream takes longer than to inflate one. */
const MAX_BYTES_WITHOUT_STREAM = 16_384;
/** A browser inflates all that is written to a stream in one go. */
const BYTES_PER_WRITE = 16_384;
const ITEMS_PER_RANGE = 65_536;

/** `name` is the record's, for messages. */
export async function unpackArray(job: LoadJob, name: string, packed: PackedArray): Promise<FBXProperty> {
  const { type, length, isDeflated, data } = packed;
  const itemBytes = ARRAY_ITEM_BYTES.get(type)!;
  const byteLength = length * itemBytes;
  const fits = isDeflated ? byteLength <= data.length * MAX_DEFLATE_RATIO : byteLength === data.length;
  const bytes = !fits ? undefined : isDeflated ? await inflate(job, data, byteLength) : new Uint8Array(data);
  if (!bytes)
    throw job.damaged(`the array ${quote(name)} does not hold the ${length} numbers that it claims`);
  if (!packed.isLittleEndian) {
    await job.inRanges(length, ITEMS_PER_RANGE, (start, end) => {
      for (let item = start; item < end; item++)
        bytes.subarray(item * itemBytes, (item + 1) * itemBytes).reverse();
    });
  }
  if (type === 'i') return { type: 'int32[]', value: new Int32Array(bytes.buffer) };
  if (type === 'f') return { type: 'float32[]', value: new Float32Array(bytes.buffer) };
  if (itemBytes === 1) return { type: 'boolean[]', value: bytes };
  const value = new Float64Array(bytes.buffer);
  if (type === 'd') return { type: 'float64[]', value };
  const halves = new Int32Array(bytes.buffer);
  await job.inRanges(length, ITEMS_PER_RANGE, (start, end) => {
    for (let item = start; item < end; item++)
      value[item] = halves[item * 2 + 1] * 2 ** 32 + (halves[item * 2] >>> 0);
  });
  return { type: 'int64[]', value };
}

/** Undefined unless the data is a whole zlib stream of exactly `byteLength` bytes. */
async function inflate(job: LoadJob, data: Uint8Array, byteLength: number): Promise<Uint8Array | undefined> {
  if (Math.max(byteLength, data.length) > MAX_BYTES_WITHOUT_STREAM)
    return inflateInSlices(job, data, byteLength);
  try {
    return inflateZlib(data, byteLength);
  } catch {
    return undefined;
  }
}

async function inflateInSlices(
  job: LoadJob,
  data: Uint8Array,
  byteLength: number,
): Promise<Uint8Array | undefined> {
  let written = 0;
  const source = new ReadableStream<BufferSource>({
    pull(controller) {
      if (written >= data.length) controller.close();
      else controller.enqueue(new Uint8Array(data.subarray(written, (written += BYTES_PER_WRITE))));
    },
  });
  const reader = source.pipeThrough(new DecompressionStream('deflate')).getReader();
  const bytes = new Uint8Array(byteLength);
  try {
    for (let filled = 0; ;) {
      const chunk = await reader.read().catch(() => undefined);
      if (chunk?.done) return filled === byteLength ? bytes : undefined;
      if (!chunk || filled + chunk.value.length > byteLength) return undefined;
      bytes.set(chunk.value, filled);
      filled += chunk.value.length;
      await job.pause();
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}
