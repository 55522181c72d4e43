// Runs in Deno, whose WebGPU compiles with naga. Replays every recorded dispatch and compares the result with Dawn's.
import { readdirSync, readFileSync } from 'node:fs';
import process from 'node:process';
import { describeDifference, isFloatBuffer } from './compare.js';
import { comparePoseTables, POSE_TABLE_KERNELS } from './compare-pose-tables.js';
import { quantizes } from './compare-quantized.js';
import { RAGDOLL_TOLERANCE, withoutVelocities } from './compare-ragdolls.js';
import { uncheckedFiles } from './coverage.js';
import { RECORDINGS_FOLDER, splitBuffers, unpackDispatches, type Dispatch } from './recording.js';
import { createPipeline, declarationsOf, runDispatch } from './run-dispatch.js';

const adapter = await navigator.gpu.requestAdapter();
if (!adapter) throw new Error('Deno found no OpenGL adapter. It needs EGL and a Mesa driver.');
const device = await adapter.requestDevice();
const pipelines = new Map<string, GPUComputePipeline>();

/** A line for each buffer that naga's kernel leaves differently. */
async function replay(dispatch: Dispatch): Promise<string[]> {
  const { kernel, groups, test } = dispatch;
  const key = JSON.stringify(kernel);
  device.pushErrorScope('validation');
  const pipeline = pipelines.get(key) ?? createPipeline(device, dispatch);
  pipelines.set(key, pipeline);
  const [after, error] = await Promise.all([runDispatch(device, pipeline, dispatch), device.popErrorScope()]);
  if (error) return [`${kernel.label} in "${test}": ${error.message}`];

  const [dawn, naga] = [splitBuffers(dispatch, dispatch.after), splitBuffers(dispatch, after)];
  const buffers = declarationsOf(kernel).map(({ group, binding, type, name }) => ({
    type,
    name,
    index: groups[group]?.find((each) => each.binding === binding)?.buffer,
  }));
  if (POSE_TABLE_KERNELS.includes(kernel.label)) {
    const at = (wanted: string): number => buffers.findIndex(({ name }) => name === wanted);
    const { group, binding } = declarationsOf(kernel)[at('sharing')];
    const sharing = groups[group].find((each) => each.binding === binding)!;
    const table = buffers[at('poseTable')].index!;
    const difference = comparePoseTables(
      dawn[table],
      naga[table],
      dawn[sharing.buffer].slice(sharing.offset),
    );
    return difference ? [`${kernel.label} in "${test}": ${difference}`] : [];
  }
  const isRagdollStep = kernel.label === 'ragdolls';
  if (isRagdollStep) {
    const [states, model] = ['ragdollStates', 'ragdollModel'].map(
      (wanted) => buffers.find(({ name }) => name === wanted)!.index!,
    );
    for (const side of [dawn, naga]) side[states] = withoutVelocities(side[states], side[model]);
  }
  return buffers.flatMap(({ type, name, index }) => {
    if (type !== 'storage' || index === undefined) return [];
    const difference = describeDifference(
      dawn[index],
      naga[index],
      kernel.code.includes('atomic'),
      isFloatBuffer(kernel.code, name),
      quantizes(kernel.code) ? splitBuffers(dispatch, dispatch.before)[index] : undefined,
      isRagdollStep ? RAGDOLL_TOLERANCE : undefined,
    );
    return difference ? [`${kernel.label} in "${test}": ${name}: ${difference}`] : [];
  });
}

const failures: string[] = [];
const effectiveKernels = new Set<string>();
let count = 0;
for (const file of readdirSync(RECORDINGS_FOLDER)) {
  const dispatches = unpackDispatches(readFileSync(`${RECORDINGS_FOLDER}/${file}`));
  failures.push(...(await Promise.all(dispatches.map(replay))).flat());
  for (const { kernel, before, after } of dispatches)
    if (before.some((byte, at) => byte !== after[at])) effectiveKernels.add(kernel.code);
  count += dispatches.length;
}
failures.push(...uncheckedFiles([...effectiveKernels]));

for (const failure of failures) console.error(failure);
console.log(
  `${count} dispatches of ${pipelines.size} kernels on ${adapter.info.description}: ${failures.length} failures.`,
);
process.exit(failures.length > 0 ? 1 : 0);
