// Decodes buffer views that use EXT_ or KHR_meshopt_compression. This module and the decoder are loaded on demand.
import { MeshoptDecoder } from 'meshoptimizer/decoder';
import * as v from 'valibot';
import type { LoadJob } from '../load-job.js';
import type { BufferViews } from './buffer-views.js';
import type { GltfJson } from './gltf-json.js';
import { index, optional } from './schema.js';

/** The extension's object, in a buffer view. */
const compressedView = v.object({
  buffer: index,
  byteOffset: optional(index, 0),
  byteLength: index,
  byteStride: index,
  count: index,
  mode: v.picklist(['ATTRIBUTES', 'TRIANGLES', 'INDICES']),
  filter: optional(v.picklist(['NONE', 'OCTAHEDRAL', 'QUATERNION', 'EXPONENTIAL', 'COLOR']), 'NONE'),
});

/** Resolves once the decoder's WebAssembly has been compiled. */
export const ready = MeshoptDecoder.ready;

export function decodeView(
  json: GltfJson,
  views: BufferViews,
  viewIndex: number,
  extension: `${'EXT' | 'KHR'}_meshopt_compression`,
): Uint8Array {
  const stated = json.get('bufferViews', viewIndex).extensions?.[extension];
  const view = json.parse(compressedView, stated, `bufferViews[${viewIndex}].extensions.${extension}`);
  return decompress(json.job, viewIndex, view, views.range(viewIndex, view));
}

/** @param viewIndex The buffer view's, for messages. */
function decompress(
  job: LoadJob,
  viewIndex: number,
  view: v.InferOutput<typeof compressedView>,
  source: Uint8Array,
): Uint8Array {
  const { count, byteStride, mode, filter } = view;
  // The decoder trusts these, and would write outside its buffers.
  const strides =
    mode !== 'ATTRIBUTES'
      ? [2, 4]
      : filter === 'QUATERNION'
        ? [8]
        : /OCT|COLOR/.test(filter)
          ? [4, 8]
          : undefined;
  const fitsStride =
    strides?.includes(byteStride) ?? (byteStride % 4 === 0 && byteStride > 0 && byteStride <= 256);
  const fitsMode = mode === 'ATTRIBUTES' || (filter === 'NONE' && (mode === 'INDICES' || count % 3 === 0));
  if (!fitsStride || !fitsMode)
    throw job.damaged(`the meshopt settings of bufferViews[${viewIndex}] do not go together`);
  job.spend('bytes of decoded data', count * byteStride);
  const bytes = new Uint8Array(count * byteStride);
  try {
    MeshoptDecoder.decodeGltfBuffer(bytes, count, byteStride, source, mode, filter);
  } catch (cause) {
    throw job.damaged(`the meshopt data of bufferViews[${viewIndex}] cannot be decoded`, cause);
  }
  return bytes;
}
