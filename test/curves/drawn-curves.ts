// Reads curves from the palette as a renderer would, through `phalanxCurve`.
import { readFloats } from '../support/read-floats.js';

const reader = ({ wgsl, previousWgsl }) => /* wgsl */ `
  ${wgsl}
  ${previousWgsl}
  @group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
  @group(0) @binding(1) var<storage, read> phalanxPreviousPalette: array<vec4f>;
  @group(0) @binding(2) var<storage, read> lists: array<u32>;
  // Where the list's count is, where its records are, and then the curves' indexes.
  @group(0) @binding(3) var<storage, read> request: array<u32>;
  // Per character: its slot plus 1, and each curve's present and previous value.
  @group(0) @binding(4) var<storage, read_write> results: array<f32>;
  @group(1) @binding(0) var<storage, read> phalanxMorphs: array<vec4f>;

  @compute @workgroup_size(1)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= lists[request[0]]) { return; }
    let record = lists[request[1] + id.x];
    let count = arrayLength(&request) - 2;
    let at = id.x * (1 + count * 2);
    results[at] = f32(phalanxSlot(record) + 1);
    for (var i = 0u; i < count; i++) {
      results[at + 1 + i * 2] = phalanxCurve(record, request[2 + i]);
      results[at + 2 + i * 2] = phalanxPreviousCurve(record, request[2 + i]);
    }
  }`;

const pipelines = new WeakMap();

/** For each id, its curves by name in the last pose, or undefined if it is not drawn. */
export async function drawnCurves(crowd, ids, { isPrevious = false } = {}) {
  const { drawing } = crowd;
  const { device } = drawing;
  if (!pipelines.has(device)) {
    const module = device.createShaderModule({ code: reader(drawing) });
    pipelines.set(device, device.createComputePipeline({ layout: 'auto', compute: { module } }));
  }
  const pipeline = pipelines.get(device);
  const names = [...drawing.curves.keys()];
  const width = 1 + names.length * 2;
  const bySlot = new Map();
  for (const [index, page] of drawing.pages.entries()) {
    const { countAt, recordsAt } = drawing.list(index);
    const words = Uint32Array.of(countAt, recordsAt, ...drawing.curves.values());
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
    const request = device.createBuffer({ size: words.byteLength, usage });
    device.queue.writeBuffer(request, 0, words);
    const inputs = [page.palette, page.previousPalette ?? page.palette, page.lists, request];
    const floats = await readFloats(device, pipeline, inputs, page.maxInstances, page.maxInstances * width);
    for (let at = 0; at < floats.length; at += width) {
      const values = names.map((name, i) => [name, floats[at + 1 + i * 2 + Number(isPrevious)]]);
      bySlot.set(floats[at] - 1, Object.fromEntries(values));
    }
    request.destroy();
  }
  const of = (id) => bySlot.get(crowd.slot(id));
  return typeof ids === 'number' ? of(ids) : Array.from(ids, of);
}

/** The same from `crowd.curve`. */
export const cpuCurves = (crowd, id) =>
  Object.fromEntries([...crowd.drawing.curves.keys()].map((name) => [name, crowd.curve(id, name)]));
