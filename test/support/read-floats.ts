/**
 * Runs a pipeline whose workgroups are one invocation, and returns the floats that it wrote. `inputs` take the first
 * bindings of group 0, and the result takes the next.
 */
export async function readFloats(device, pipeline, inputs, invocations, floatCount) {
  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const size = floatCount * 4;
  const results = device.createBuffer({ size, usage: STORAGE | COPY_SRC });
  const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
  const entries = [...inputs, results].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(invocations);
  pass.end();
  encoder.copyBufferToBuffer(results, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const floats = [...new Float32Array(staging.getMappedRange())];
  for (const buffer of [results, staging]) buffer.destroy();
  return floats;
}
