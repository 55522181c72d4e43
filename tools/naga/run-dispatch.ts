// Runs a recorded dispatch again, on whatever WebGPU the runtime has.
import { blankComments } from '../../src/wgsl/comments.js';
import { splitBuffers, type Dispatch, type Kernel } from './recording.js';

const DECLARATION = /@group\((\d+)\)\s*@binding\((\d+)\)\s*var<([^>]+)>\s*(\w+)/g;

export interface Declaration {
  readonly group: number;
  readonly binding: number;
  readonly type: GPUBufferBindingType;
  readonly name: string;
}

export function declarationsOf({ code }: Kernel): Declaration[] {
  return [...blankComments(code).matchAll(DECLARATION)].map(([, group, binding, space, name]) => ({
    group: Number(group),
    binding: Number(binding),
    type: space.includes('uniform') ? 'uniform' : space.includes('write') ? 'storage' : 'read-only-storage',
    name,
  }));
}

/** The layout is that of the dispatch's bind groups, which may hold buffers that the kernel never reads. */
export function createPipeline(device: GPUDevice, { kernel, groups }: Dispatch): GPUComputePipeline {
  const { code, entryPoint, constants } = kernel;
  const declarations = declarationsOf(kernel);
  const bindGroupLayouts = groups.map((bindings, index) =>
    device.createBindGroupLayout({
      entries: declarations
        .filter(({ group, binding }) => group === index && bindings.some((each) => each.binding === binding))
        .map(({ binding, type }) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
    }),
  );
  return device.createComputePipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    compute: { module: device.createShaderModule({ code }), entryPoint, constants },
  });
}

/** Returns what the recording calls `after`. */
export async function runDispatch(
  device: GPUDevice,
  pipeline: GPUComputePipeline,
  dispatch: Dispatch,
): Promise<Uint8Array> {
  const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const buffers = splitBuffers(dispatch, dispatch.before).map((bytes) => {
    const usage = STORAGE | UNIFORM | INDIRECT | COPY_SRC | COPY_DST;
    const buffer = device.createBuffer({ size: bytes.length, usage });
    device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  });

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  dispatch.groups.forEach((bindings, index) => {
    const entries = bindings.map(({ binding, buffer, offset, size }) => ({
      binding,
      resource: { buffer: buffers[buffer], offset, size },
    }));
    pass.setBindGroup(index, device.createBindGroup({ layout: pipeline.getBindGroupLayout(index), entries }));
  });
  const { workgroups } = dispatch;
  if (Array.isArray(workgroups)) pass.dispatchWorkgroups(...workgroups);
  else pass.dispatchWorkgroupsIndirect(buffers[workgroups.buffer], workgroups.offset);
  pass.end();

  const staging = device.createBuffer({ size: dispatch.before.length, usage: MAP_READ | COPY_DST });
  let offset = 0;
  for (const buffer of buffers) {
    encoder.copyBufferToBuffer(buffer, 0, staging, offset, buffer.size);
    offset += buffer.size;
  }
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const after = new Uint8Array(staging.getMappedRange().slice(0));
  for (const buffer of [staging, ...buffers]) buffer.destroy();
  return after;
}
