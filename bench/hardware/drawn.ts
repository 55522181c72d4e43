// Reads what a renderer would draw, through the drawing contract alone.
import type { Crowd } from 'phalanx-gpu';

export interface DrawnCharacter {
  /** The index in `drawing.pages`. */
  readonly page: number;
  /** World space: the first vertex of each mesh, in this pose and in the previous palette. */
  readonly points: number[][];
  readonly previousPoints: number[][];
  readonly tint: number[];
  readonly userData: number[];
  /** By mesh. */
  readonly hidden: boolean[];
  /** Of the crowd's first curve, colour and variant set, where it has them. */
  readonly curve: number;
  readonly color: number[];
  readonly variant: number;
}

/** Vec4s before a character's points. */
const HEAD = 4;

const vec = (type: string, values: ArrayLike<number>, length: number): string =>
  `${type}(${Array.from({ length }, (_, i) => values[i] ?? 0).join(', ')})`;

function shader({ drawing, character }: Crowd): string {
  const { meshes } = drawing.vertexData();
  const points = character.meshes.map((mesh, index) => {
    const vertex = `PhalanxVertex(${vec('vec3f', mesh.positions, 3)}, vec3f(0, 1, 0))`;
    const skin = `${vec('vec4u', meshes[index].joints, 4)}, ${vec('vec4f', mesh.weights, 4)}`;
    const point = (prefix: string): string => {
      const morphed = `${prefix}Morph(record, ${vec('vec2u', meshes[index].morphRanges, 2)}, ${vertex})`;
      return `${prefix}Place(record, vec3f(), ${prefix}Skin(record, ${skin}, ${morphed})).position`;
    };
    return `
      results[at + ${HEAD + index * 2}] = vec4f(${point('phalanx')}, f32(phalanxIsHidden(record, ${drawing.parts.indexOf(mesh.name)})));
      results[at + ${HEAD + index * 2 + 1}] = vec4f(${point('phalanxPrevious')}, 0);`;
  });
  const first = (name: string, type: string, [index]: Iterable<number>): string =>
    `${type}(${index === undefined ? '' : `${name}(record, ${index})`})`;
  return `${drawing.wgsl}${drawing.previousWgsl}
    @group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
    @group(0) @binding(1) var<storage, read> phalanxPreviousPalette: array<vec4f>;
    @group(0) @binding(2) var<storage, read> phalanxMorphs: array<vec4f>;
    @group(0) @binding(3) var<storage, read> lists: array<u32>;
    // The list's countAt and recordsAt, and its page.
    @group(0) @binding(4) var<storage, read> list: array<u32>;
    @group(0) @binding(5) var<storage, read_write> results: array<vec4f>;

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
      if (id.x >= lists[list[0]]) { return; }
      let record = lists[list[1] + id.x];
      let at = phalanxSlot(record) * ${HEAD + points.length * 2};
      // The first number counts the lists that have the character.
      results[at] = vec4f(results[at].x + 1, f32(list[2]), ${first('phalanxCurve', 'f32', drawing.curves.values())}, 0);
      results[at + 1] = phalanxTint(record);
      results[at + 2] = phalanxUserData(record);
      results[at + 3] = vec4f(
        ${first('phalanxColor', 'vec3f', drawing.colors.values())},
        ${first('phalanxVariant', 'f32', drawing.variants.values())},
      );
      ${points.join('')}
    }`;
}

const pipelines = new WeakMap<GPUDevice, Map<string, GPUComputePipeline>>();

function pipelineFor(device: GPUDevice, code: string): GPUComputePipeline {
  const known = pipelines.get(device) ?? new Map<string, GPUComputePipeline>();
  pipelines.set(device, known);
  if (!known.has(code)) {
    const module = device.createShaderModule({ code });
    known.set(code, device.createComputePipeline({ layout: 'auto', compute: { module } }));
  }
  return known.get(code) as GPUComputePipeline;
}

/** For each id, what the first view's lists draw of it, or undefined. It throws if a character is in two lists. */
export async function readDrawn(
  crowd: Crowd,
  ids: ArrayLike<number>,
): Promise<(DrawnCharacter | undefined)[]> {
  const { drawing, character } = crowd;
  const { device } = crowd.engine;
  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const buffers: GPUBuffer[] = [];
  const create = (size: number, usage: number): GPUBuffer =>
    buffers[buffers.push(device.createBuffer({ size: Math.max(size, 16), usage })) - 1];
  const filled = (data: Float32Array | Uint32Array): GPUBuffer => {
    const buffer = create(data.byteLength, STORAGE | COPY_DST);
    device.queue.writeBuffer(buffer, 0, data.slice());
    return buffer;
  };
  const slots = Array.from(ids, (id) => crowd.slot(id));
  const width = (HEAD + character.meshes.length * 2) * 4;
  const size = (crowd.ids().reduce((end, id) => Math.max(end, crowd.slot(id)), 0) + 1) * width * 4;
  const [results, staging] = [create(size, STORAGE | COPY_SRC), create(size, MAP_READ | COPY_DST)];
  const morphs = filled(drawing.vertexData().morphs);
  const pipeline = pipelineFor(device, shader(crowd));

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  drawing.pages.forEach(({ palette, previousPalette = palette, lists, maxInstances }, page) => {
    for (let level = 0; level < drawing.levelCount && maxInstances > 0; level++) {
      const { countAt, recordsAt } = drawing.list(page, 0, level);
      const list = filled(Uint32Array.of(countAt, recordsAt, page));
      const bound = [palette, previousPalette, morphs, lists, list, results];
      const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
      pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(Math.ceil(maxInstances / 64));
    }
  });
  pass.end();
  encoder.copyBufferToBuffer(results, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const floats = new Float32Array(staging.getMappedRange().slice(0));
  for (const buffer of buffers) buffer.destroy();

  return slots.map((slot) => {
    const vector = (index: number, length = 4): number[] =>
      Array.from(floats.subarray(slot * width + index * 4, slot * width + index * 4 + length));
    const [listCount, page, curve] = vector(0);
    if (listCount === 0) return undefined;
    if (listCount > 1) throw new Error(`The character in slot ${slot} is in ${listCount} lists of one view.`);
    return {
      page,
      points: character.meshes.map((_, mesh) => vector(HEAD + mesh * 2, 3)),
      previousPoints: character.meshes.map((_, mesh) => vector(HEAD + mesh * 2 + 1, 3)),
      tint: vector(1),
      userData: vector(2),
      hidden: character.meshes.map((_, mesh) => vector(HEAD + mesh * 2)[3] === 1),
      curve,
      color: vector(3, 3),
      variant: vector(3)[3],
    };
  });
}
