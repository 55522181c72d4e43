import * as v from 'valibot';
import type { Accessors } from '../accessors.js';
import { componentType, index, optional } from '../schema.js';

const ENTRIES_PER_RANGE = 16_384;

const inBufferView = { bufferView: index, byteOffset: optional(index, 0) };
const SPARSE = v.object({
  count: index,
  indices: v.object({ ...inBufferView, componentType }),
  values: v.object(inBufferView),
});

/** Replaces the elements of `out` that a sparse accessor lists. */
export function applySparse(
  accessors: Accessors,
  at: number,
  out: Float32Array | Uint32Array,
): Promise<void> {
  const { json } = accessors;
  const { sparse: stated, componentType } = json.get('accessors', at);
  const sparse = json.parse(SPARSE, stated, `accessors[${at}].sparse`);
  const [count, width] = [accessors.count(at), accessors.width(at)];
  const indices = accessors.elements(at, sparse.indices, sparse.count, 1, 0).values;
  const { values } = accessors.elements(at, { ...sparse.values, componentType }, sparse.count, width, 0);
  return json.job.inRanges(sparse.count, ENTRIES_PER_RANGE, (start, end) => {
    for (let entry = start; entry < end; entry++) {
      const element = indices[entry];
      if (!(element >= 0 && element < count))
        throw json.job.damaged(`accessors[${at}] has a sparse index past its end`);
      for (let i = 0; i < width; i++) out[element * width + i] = values[entry * width + i];
    }
  });
}
