// The GPU passes of one pose, for all crowds. Each pass names the passes that it comes after, and `orderPasses` makes
// one list of them, in which the crowds share compute passes and pipelines.
import type { CrowdGpu } from './crowd-gpu.js';
import type { Commands } from './passes/commands.js';
import { encodePasses, type Pass } from './passes/pass.js';
import { clearCounters } from './pose/culler.js';
import { fillPreviousPose, keepPreviousPose, poseSkeletons, writeHeaders } from './pose/pose-steps.js';

type Step = (commands: Commands, gpu: CrowdGpu) => void;

/** Records the pose of the given crowds, which are uploaded and prepared. */
export function encodePose(commands: Commands, crowds: readonly CrowdGpu[]): void {
  // World transforms and leaders' poses. A leader's pose reads state that the leader's own crowd is about to change.
  const inputs: Pass = { name: 'inputs', after: crowds.flatMap((gpu) => gpu.inputPasses), encode() {} };

  const lastPasses = new Map<CrowdGpu, Pass>();
  const passesOf = (gpu: CrowdGpu): Pass => {
    const known = lastPasses.get(gpu);
    if (known) return known;
    const parents = gpu.data.attachments.parentGpus().filter((parent) => parent.isUploaded);
    let last = new CrowdPass('cull', gpu, [inputs, ...parents.map(passesOf)], cull);
    last = new CrowdPass('headers', gpu, [last], headers);
    if (gpu.stack) last = new CrowdPass('modifiers', gpu, [last], modifiers);
    last = new CrowdPass('pose', gpu, [last], pose);
    if (gpu.data.attachments.socketSourceCount > 0) last = new CrowdPass('sockets', gpu, [last], sockets);
    lastPasses.set(gpu, last);
    return last;
  };
  if (crowds.length > 0) clearCounters(commands, crowds);
  encodePasses(commands, crowds.map(passesOf));
}

/** Out: the visible list. */
function cull(commands: Commands, gpu: CrowdGpu): void {
  if (gpu.data.attachments.hasParents) gpu.attachments.inheritVisibility(commands);
  gpu.culler.encode(commands);
}

/** Out: the world transform and the appearance of each visible character, and the draw lists. */
function headers(commands: Commands, gpu: CrowdGpu): void {
  keepPreviousPose(commands, gpu);
  writeHeaders(commands, gpu, gpu.target, gpu.context.sockets?.pages ?? []);
}

/** Blends the joints that modifiers use, then modifies them. Out: the skinning matrices of those joints. */
function modifiers(commands: Commands, gpu: CrowdGpu): void {
  gpu.stack?.encode(commands, gpu.target);
}

/** Blends all other joints. Out: the rest of the palette. */
function pose(commands: Commands, gpu: CrowdGpu): void {
  poseSkeletons(commands, gpu, gpu.target);
  fillPreviousPose(commands, gpu);
  if (gpu.culler.farLists) gpu.far?.encodeAfterPose(commands);
  // A readback may come before the user submits, so it cannot copy from a palette in the user's encoder.
  gpu.isPaletteComplete =
    gpu.posesEveryone &&
    !commands.isSubmittedByUser &&
    gpu.data.attachments.parentGpus().every((parent) => parent.isPaletteComplete);
}

/** Out: the sockets of the characters that are attached to this crowd's. */
function sockets(commands: Commands, gpu: CrowdGpu): void {
  gpu.attachments.writeSockets(commands);
}

/** One step for one crowd. If it throws, the error is reported, and the other passes go on. */
class CrowdPass implements Pass {
  constructor(
    readonly name: string,
    private readonly gpu: CrowdGpu,
    readonly after: readonly Pass[],
    private readonly step: Step,
  ) {}

  encode(commands: Commands): void {
    const { gpu } = this;
    gpu.guard.run(this.name, () => this.step(commands, gpu));
  }
}
