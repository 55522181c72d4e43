import { createEngine } from 'phalanx-gpu';
import { acquireGeometry, createBatchDraws, packBatch } from 'phalanx-gpu/geometry';
import { expect, test } from 'vitest';
import manual from '../../docs/custom-rendering.md?raw';
import { createTarget, puppet, readTexture, square, toPicture } from '../render/studio.js';
import { useEngine } from '../support/engine.js';
import releasedShader from './shader-0.1.wgsl?raw';

const gpu = useEngine();

/** Sees x and y from -2 to 2, as `toPicture` expects. */
const viewProjection = [0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, -0.1, 0, 0, 0, 0.5, 1];

/** Entry points beside the released `main`: one that draws the previous pose, and one that colours by slot. */
const TEST_ENTRY_POINTS = `
struct Attributes {
  @builtin(instance_index) instance: u32,
  @location(0) position: vec3f, @location(1) normal: vec3f,
  @location(2) joints: vec4u, @location(3) weights: vec4f, @location(4) morphRange: vec2u,
}
@vertex fn previous(in: Attributes) -> @builtin(position) vec4f {
  let record = lists[draw.recordsAt + in.instance];
  let vertex = PhalanxVertex(in.position, in.normal);
  return draw.viewProjection * vec4f(previousPosition(record, in.morphRange, in.joints, in.weights, vertex), 1);
}
@vertex fn atSlot(in: Attributes) -> @builtin(position) vec4f {
  let slot = phalanxSlot(lists[draw.recordsAt + in.instance]);
  return draw.viewProjection * vec4f(in.position + vec3f(f32(slot), 0, 0), 1);
}
@fragment fn white() -> @location(0) vec4f { return vec4f(1); }`;

function bufferOf(data, usage) {
  const buffer = gpu.device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  gpu.device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/** Draws the last pose of a crowd of one mesh as the manual says. */
async function drawByHand({ drawing, character }, entryPoint, level = 0) {
  const { device } = gpu;
  const [mesh] = character.meshes;
  const { meshes, morphs } = drawing.vertexData();
  const attributes = [
    [mesh.positions, 'float32x3', 12],
    [mesh.normals, 'float32x3', 12],
    [meshes[0].joints, 'uint16x4', 8],
    [mesh.weights, 'float32x4', 16],
    [meshes[0].morphRanges, 'uint32x2', 8],
  ];
  const code = [releasedShader, TEST_ENTRY_POINTS, drawing.wgsl, drawing.previousWgsl].join('\n');
  const module = device.createShaderModule({ code });
  const layout = device.createBindGroupLayout({
    entries: [0, 1, 2, 3, 4].map((binding) => ({
      binding,
      visibility: GPUShaderStage.VERTEX,
      buffer: { type: binding === 3 ? 'uniform' : 'read-only-storage' },
    })),
  });
  const buffers = attributes.map(([, format, arrayStride], shaderLocation) => ({
    arrayStride,
    attributes: [{ format, offset: 0, shaderLocation }],
  }));
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    vertex: { module, entryPoint, buffers },
    fragment: { module, targets: [{ format: 'rgba8unorm' }] },
  });

  const [page] = drawing.pages;
  const { countAt, recordsAt } = drawing.list(0, 0, level);
  const uniform = Float32Array.of(...viewProjection, 0, 0, 0, 0);
  new Uint32Array(uniform.buffer)[19] = recordsAt;
  const bound = [
    page.palette,
    bufferOf(morphs, GPUBufferUsage.STORAGE),
    page.lists,
    bufferOf(uniform, GPUBufferUsage.UNIFORM),
    page.previousPalette ?? page.palette,
  ];
  const indirect = bufferOf(Uint32Array.of(mesh.indices.length, 0, 0, 0, 0), GPUBufferUsage.INDIRECT);
  const target = createTarget(device);
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(page.lists, countAt * 4, indirect, 4, 4);
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }],
  });
  pass.setPipeline(pipeline);
  const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  attributes.forEach(([data], at) => pass.setVertexBuffer(at, bufferOf(data, GPUBufferUsage.VERTEX)));
  pass.setIndexBuffer(bufferOf(mesh.indices, GPUBufferUsage.INDEX), 'uint32');
  pass.drawIndexedIndirect(indirect, 0);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return toPicture(await readTexture(device, target));
}

/** Asks for squares of 8 by 8 pixels at these points, and nothing else. */
function expectSquares(picture, ...centres) {
  expect(picture.covered).toBe(64 * centres.length);
  for (const [x, y] of centres)
    expect([picture.at(x - 0.2, y)[3], picture.at(x + 0.2, y)[3]]).toEqual([255, 255]);
}

const smallSquare = (options) => puppet(square({ half: 0.25, ...options }));

test("the manual's shaders compile with the crowd's code", async () => {
  const crowd = await gpu.crowd({ character: puppet(square()) });
  const { drawing } = crowd;
  const lease = await acquireGeometry(crowd);
  const draws = createBatchDraws(crowd, lease);
  const packed = packBatch(lease.geometry.batches[0]);
  const blocks = [...manual.matchAll(/```wgsl\n(.*?)```/gs)].map((match) => match[1]);
  expect(blocks).toHaveLength(4);
  const module = gpu.device.createShaderModule({
    code: [...blocks, drawing.wgsl, drawing.previousWgsl, draws.wgsl, packed.wgsl, packed.previousWgsl].join(
      '\n',
    ),
  });
  expect((await module.getCompilationInfo()).messages.map(({ message }) => message)).toEqual([]);
});

test('the released shader draws this pose and the previous one, morphed, skinned and placed', async () => {
  const morphTargets = [{ morph: 'bulge', positions: [0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0] }];
  const crowd = await gpu.crowd({ character: smallSquare({ morphTargets }), animationLod: false });
  const id = crowd.spawn({ position: [-1, -1, 0] });
  crowd.spawn({ position: [50, 0, 0] });
  crowd.play(id, 'slide');
  crowd.drawing.keepPreviousPose();
  gpu.engine.update(0.5, { views: [{ viewProjection }] });
  crowd.setMorph(id, 'bulge', 1);
  gpu.engine.update(1, { views: [{ viewProjection }] });
  expectSquares(await drawByHand(crowd, 'main'), [0.5, 0]);
  expectSquares(await drawByHand(crowd, 'previous'), [-0.5, -1]);
});

test('phalanxSlot is crowd.slot', async () => {
  const crowd = await gpu.crowd({ character: smallSquare() });
  const [first, second] = [crowd.spawn(), crowd.spawn()];
  crowd.despawn(first);
  gpu.engine.update(0);
  expectSquares(await drawByHand(crowd, 'atSlot'), [crowd.slot(second), 0]);
});

test.each(['minScreenSize', 'leastScreenSize'])('%s sorts characters into mesh levels', async (name) => {
  const crowd = await gpu.crowd({ character: smallSquare() });
  crowd.spawn({ position: [1, 0, 0] });
  crowd.spawn({ position: [-1, 0, 0], scale: 0.5 });
  crowd.drawing.setLevels([
    { [name]: (0.75 * crowd.drawing.size) / 4, triangles: 2 },
    { [name]: 0, triangles: 2 },
  ]);
  gpu.engine.update(0, { views: [{ viewProjection }] });
  expectSquares(await drawByHand(crowd, 'main', 0), [1, 0]);
  expect(crowd.drawing.pages).toMatchObject([{ maxInstances: 2, mostInstances: 2 }]);
  expect(() => crowd.drawing.setLevels([{ [name]: -1, triangles: 2 }])).toThrow(`${name} of level 0`);
});

test('a level with both names for its size, or that is no object, is refused', async () => {
  const { drawing } = await gpu.crowd({ character: smallSquare() });
  expect(() => drawing.setLevels([{ minScreenSize: 0, leastScreenSize: 0, triangles: 2 }])).toThrow(
    /both minScreenSize and leastScreenSize/,
  );
  expect(() => drawing.setLevels([null])).toThrow(/setLevels: level 0 must be an object/);
});

test('the revision changes when a pose goes out of date, and only then', async () => {
  const engine = await createEngine({ device: gpu.device });
  const crowd = await engine.createCrowd({ character: smallSquare() });
  const id = crowd.spawn();
  crowd.drawing.deferPosing();
  const changes = async (action) => {
    engine.pose();
    const { revision } = crowd.drawing;
    await action();
    return crowd.drawing.revision !== revision;
  };
  expect(await changes(() => engine.advance(0.1))).toBe(true);
  expect(await changes(() => engine.update(0))).toBe(true);
  expect(await changes(() => engine.pose())).toBe(true);
  expect(await changes(() => engine.recover(gpu.device))).toBe(true);
  expect(await changes(() => crowd.readJoints(id))).toBe(false);
  expect(crowd.drawing.isDestroyed).toBe(false);
  engine.destroy();
  expect(crowd.drawing).toMatchObject({ isDestroyed: true, device: undefined, pages: [] });
});

test('isAttached is true between attach and detach', async () => {
  const [parents, props] = [
    await gpu.crowd({ character: smallSquare() }),
    await gpu.crowd({ character: smallSquare() }),
  ];
  const [parent, prop] = [parents.spawn(), props.spawn()];
  props.attach(prop, parents, parent, 'body');
  expect([parents.drawing.isAttached(parent), props.drawing.isAttached(prop)]).toEqual([false, true]);
  props.detach(prop);
  expect(props.drawing.isAttached(prop)).toBe(false);
  props.despawn(prop);
  expect(() => props.drawing.isAttached(prop)).toThrow(/^isAttached: /);
});
