import { createEngine } from 'phalanx-gpu';
import { mat4 } from 'wgpu-matrix';
import { runFrames } from '../shared/frames.js';
import { Gathering } from '../shared/gathering.js';
import { loadMannequin } from '../shared/mannequin.js';
import { element, fitCanvas, showNotice } from '../shared/page.js';

// `drawing.wgsl` is added to this. It reads the two buffers whose names start with "phalanx".
const SHADER = /* wgsl */ `
  struct Draw { viewProjection: mat4x4f, recordsAt: u32 }
  struct Fragment { @builtin(position) clip: vec4f, @location(0) normal: vec3f, @location(1) color: vec3f }

  @group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
  @group(0) @binding(1) var<storage, read> phalanxMorphs: array<vec4f>;
  @group(0) @binding(2) var<storage, read> lists: array<u32>;
  @group(0) @binding(3) var<uniform> draw: Draw;

  @vertex fn place(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) joints: vec4u,
    @location(3) weights: vec4f,
    @location(4) morphRange: vec2u,
  ) -> Fragment {
    let record = lists[draw.recordsAt + instance];
    var vertex = phalanxMorph(record, morphRange, PhalanxVertex(position, normal));
    vertex = phalanxSkin(record, joints, weights, vertex);
    vertex = phalanxPlace(record, vec3f(0), vertex);
    return Fragment(draw.viewProjection * vec4f(vertex.position, 1), vertex.normal, phalanxTint(record).rgb);
  }

  // Three bands of light, as in a cartoon.
  @fragment fn shade(fragment: Fragment) -> @location(0) vec4f {
    let light = dot(normalize(fragment.normal), normalize(vec3f(-1, 2, 2)));
    return vec4f(sqrt(fragment.color * (0.25 + ceil(max(light, 0) * 2) * 0.375)), 1);
  }`;

const ATTRIBUTES: { format: GPUVertexFormat; arrayStride: number }[] = [
  { format: 'float32x3', arrayStride: 12 },
  { format: 'float32x3', arrayStride: 12 },
  { format: 'uint16x4', arrayStride: 8 },
  { format: 'float32x4', arrayStride: 16 },
  { format: 'uint32x2', arrayStride: 8 },
];

const canvas = element<HTMLCanvasElement>('canvas');
const engine = await createEngine();
const character = await loadMannequin();
const crowd = await engine.createCrowd({ character });
const gathering = new Gathering(crowd);
gathering.resize(20);

const { device } = engine;
const { drawing } = crowd;
const context = canvas.getContext('webgpu') as GPUCanvasContext;
const format = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format });

const module = device.createShaderModule({ code: SHADER + drawing.wgsl });
const buffers = ATTRIBUTES.map(({ format, arrayStride }, shaderLocation) => ({
  arrayStride,
  attributes: [{ format, shaderLocation, offset: 0 }],
}));
const pipeline = await device.createRenderPipelineAsync({
  layout: 'auto',
  vertex: { module, buffers },
  fragment: { module, targets: [{ format }] },
  primitive: { cullMode: 'back' },
  depthStencil: { format: 'depth24plus', depthWriteEnabled: true, depthCompare: 'less' },
});

function upload(data: ArrayBufferView, usage: number): GPUBuffer {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: usage | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, data as ArrayBufferView<ArrayBuffer>);
  return buffer;
}

// Positions, normals and weights are the mesh's own. Joints and morph ranges point into Phalanx's buffers.
const vertexData = drawing.vertexData();
const morphs = upload(vertexData.morphs, GPUBufferUsage.STORAGE);
const meshes = character.meshes.map(({ positions, normals, weights, indices }, index) => {
  const { joints, morphRanges } = vertexData.meshes[index];
  return {
    vertices: [positions, normals!, joints, weights, morphRanges].map((data) =>
      upload(data, GPUBufferUsage.VERTEX),
    ),
    indices: upload(indices, GPUBufferUsage.INDEX),
  };
});

// A large crowd has several pages. Each needs its own uniform, and an indirect draw for each mesh.
type PageBuffers = { uniform: GPUBuffer; draws: GPUBuffer[] };
const pageBuffers: PageBuffers[] = [];
const createPageBuffers = (): PageBuffers => ({
  uniform: upload(new Float32Array(20), GPUBufferUsage.UNIFORM),
  draws: character.meshes.map(({ indices }) =>
    upload(Uint32Array.of(indices.length, 0, 0, 0, 0), GPUBufferUsage.INDIRECT),
  ),
});

let depth: GPUTexture | undefined;
function beginPass(encoder: GPUCommandEncoder): GPURenderPassEncoder {
  const color = context.getCurrentTexture();
  if (depth?.width !== color.width || depth?.height !== color.height) {
    depth?.destroy();
    depth = device.createTexture({
      size: [color.width, color.height],
      format: 'depth24plus',
      usage: GPUTextureUsage.RENDER_ATTACHMENT,
    });
  }
  return encoder.beginRenderPass({
    colorAttachments: [
      {
        view: color.createView(),
        clearValue: [0.13, 0.14, 0.17, 1],
        loadOp: 'clear',
        storeOp: 'store',
      },
    ],
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'discard',
    },
  });
}

let angle = 0;
showNotice();
await runFrames(engine, (dt) => {
  if (drawing.device !== device) throw new Error('The GPU device was lost. Reload the page.');
  fitCanvas(canvas, 2_000_000);
  angle += dt * 0.15;
  const viewProjection = mat4.multiply(
    mat4.perspective(0.7, canvas.width / canvas.height, 0.1, 100),
    mat4.lookAt([Math.sin(angle) * 10, 4, Math.cos(angle) * 10], [0, 0.6, 0], [0, 1, 0]),
  );

  const encoder = device.createCommandEncoder();
  gathering.update(dt);
  engine.update(dt, { views: [{ viewProjection }], encoder });

  // A pose may replace a page's buffers, so they are read after it. The GPU alone knows how many are in view.
  const pages = drawing.pages.map(({ palette, lists }, page) => {
    const { uniform, draws } = (pageBuffers[page] ??= createPageBuffers());
    const { countAt, recordsAt } = drawing.list(page);
    device.queue.writeBuffer(uniform, 0, viewProjection);
    device.queue.writeBuffer(uniform, 64, Uint32Array.of(recordsAt));
    for (const draw of draws) encoder.copyBufferToBuffer(lists, countAt * 4, draw, 4, 4);
    const entries = [palette, morphs, lists, uniform].map((buffer, binding) => ({
      binding,
      resource: { buffer },
    }));
    return {
      draws,
      group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    };
  });

  const pass = beginPass(encoder);
  pass.setPipeline(pipeline);
  for (const { draws, group } of pages) {
    pass.setBindGroup(0, group);
    meshes.forEach(({ vertices, indices }, mesh) => {
      vertices.forEach((buffer, slot) => pass.setVertexBuffer(slot, buffer));
      pass.setIndexBuffer(indices, 'uint32');
      pass.drawIndexedIndirect(draws[mesh], 0);
    });
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
});
