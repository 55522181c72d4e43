import type { Batch } from '../geometry/index.js';

/** character.wgsl's `Vertex`. */
export const VERTEX_LAYOUT: GPUVertexBufferLayout = {
  arrayStride: 76,
  attributes: [
    { shaderLocation: 0, offset: 0, format: 'float32x3' },
    { shaderLocation: 1, offset: 12, format: 'float32x3' },
    { shaderLocation: 2, offset: 24, format: 'float32x2' },
    { shaderLocation: 3, offset: 32, format: 'float32x4' },
    { shaderLocation: 4, offset: 48, format: 'uint32x2' },
    { shaderLocation: 5, offset: 56, format: 'uint32' },
    { shaderLocation: 6, offset: 60, format: 'uint16x4' },
    { shaderLocation: 7, offset: 68, format: 'unorm16x4' },
  ],
};

export function interleave(batch: Batch): Float32Array<ArrayBuffer> {
  const { arrayStride, attributes } = VERTEX_LAYOUT;
  const count = batch.parts.length;
  const floats = new Float32Array((count * arrayStride) / 4);
  const words = new Uint32Array(floats.buffer);
  const halves = new Uint16Array(floats.buffer);
  const colors =
    batch.colors?.map((value) => Math.min(Math.max(value, 0), 1) * 0xffff + 0.5) ??
    new Uint16Array(count * 4).fill(0xffff);
  const columns = [
    [floats, batch.positions],
    [floats, batch.normals],
    [floats, batch.uvs],
    [floats, batch.weights],
    [words, batch.morphRanges],
    [words, batch.parts],
    [halves, batch.joints],
    [halves, colors],
  ] as const;
  [...attributes].forEach(({ offset }, column) => {
    const [into, values] = columns[column];
    if (!values) return;
    const width = values.length / count;
    for (let vertex = 0; vertex < count; vertex++) {
      const at = (vertex * arrayStride + offset) / into.BYTES_PER_ELEMENT;
      for (let i = 0; i < width; i++) into[at + i] = values[vertex * width + i];
    }
  });
  return floats;
}
