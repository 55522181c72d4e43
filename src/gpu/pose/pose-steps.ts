// The steps that fill a palette from its visible list. The pose that is drawn and a readback pose share them.
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { joinBindings, type Bindings } from '../passes/bindings.js';
import type { Kernel } from '../passes/kernel.js';
import type { PoseTarget } from './pose-target.js';
import type { RigBuffer } from './rig-buffer.js';

/**
 * In: world transforms, appearances and sockets. Out: each record's header, and the draw lists.
 * `stats.gpuMs` reports it as 'place'.
 */
export function writeHeaders(
  commands: Commands,
  gpu: CrowdGpu,
  target: PoseTarget,
  socketPages: readonly Bindings[],
): void {
  target.dispatch(commands, 'place', gpu.kernels.recordHeader);
  if (gpu.data.attachments.hasParents) gpu.attachments.inheritTransforms(commands, target, socketPages);
}

/** In: blend lists, and the joints that modifiers have posed. Out: the other skinning matrices, and the morph weights and curves unless the stack has blended them. */
export function poseSkeletons(commands: Commands, gpu: CrowdGpu, target: PoseTarget): void {
  const { kernels, data } = gpu;
  if (gpu.kernelChoice.isSplit) target.dispatch(commands, 'pose', kernels.plainPose);
  target.dispatch(commands, 'pose', poseKernel(gpu, gpu.rig));
  gpu.stack?.encodeAfterPose?.(commands, target);
  if (gpu.hasMorphOverrides && kernels.morphOverrides && !data.stack?.blendsWeights)
    target.dispatch(commands, 'pose', kernels.morphOverrides);
}

/** The fastest kernel that can pose any of the crowd's blend lists. Run alone, it needs a `frame.splitsBlending` of 0. */
export function poseKernel({ kernels, kernelChoice }: CrowdGpu, rig: RigBuffer): Kernel {
  return kernelChoice.hasGeneralLists || rig.stretches ? kernels.pose : kernels.plainPose;
}

/** Fills a readback's target with the records that its characters have in the drawn palette. */
export function copyDrawnRecords(commands: Commands, gpu: CrowdGpu, target: PoseTarget): void {
  const [page] = target.pages;
  const destination = joinBindings(target.bindings, page.asDestination);
  for (const source of gpu.target.pages)
    commands.dispatch('readback', gpu.kernels.copyLastRecords, page.slotCount, destination, source.asSource);
}

/** Before the palette is overwritten: keeps each visible character's last record, for motion vectors. */
export function keepPreviousPose(commands: Commands, { kernels, target }: CrowdGpu): void {
  for (const page of target.pages) {
    if (!page.asPreviousDestination) continue;
    const destination = joinBindings(target.bindings, page.asPreviousDestination);
    for (const source of target.pages)
      commands.dispatch(
        'previous pose',
        kernels.copyLastRecords,
        page.slotCount,
        destination,
        source.asSource,
      );
  }
}

/** After the pose: a character that was not in the last pose takes its present record as its previous one. */
export function fillPreviousPose(commands: Commands, { kernels, target }: CrowdGpu): void {
  for (const page of target.pages) {
    if (!page.asPreviousDestination) continue;
    const destination = joinBindings(target.bindings, page.asPreviousDestination);
    commands.dispatch('previous pose', kernels.copyNewRecords, page.slotCount, destination, page.asSource);
  }
}
