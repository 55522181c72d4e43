import { SOCKET_BYTES, SOCKET_SOURCE } from '../attach/layout.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import type { Bindings } from '../passes/bindings.js';
import type { Pass } from '../passes/pass.js';
import { copyDrawnRecords, poseSkeletons, writeHeaders } from '../pose/pose-steps.js';
import { PoseTarget, VISIBLE_CHARACTER_WORDS } from '../pose/pose-target.js';
import { FRAME_WGSL } from '../shader-library.js';

/** A slot that leaves a gap in the palette. */
const NOBODY = -1;

/** The readback pose of a parent crowd, and the list of the sockets that it writes. */
interface ParentPose {
  readonly pose: ReadbackPose;
  readonly socketSources: GrowingBuffer;
}

/**
 * In: a short list of characters, visible or not. Out: their records, in full detail, in a palette of its own.
 * It runs the same kernels as the pose that is drawn, but changes no state.
 */
export class ReadbackPose {
  private readonly target: PoseTarget;
  private readonly sockets: GrowingBuffer;
  /** Its own, since two chains of attachments may lead to the same crowd within one submission. */
  private readonly parents = new Map<CrowdGpu, ParentPose>();

  constructor(readonly gpu: CrowdGpu) {
    const { memory, uniforms } = gpu.context;
    this.target = new PoseTarget(gpu, uniforms.create(FRAME_WGSL, 'Frame'), true);
    this.sockets = new GrowingBuffer(memory, 'readback sockets');
  }

  /** After `encode`: the records, in the order of its `slots`. */
  get records(): GrowingBuffer {
    return this.target.pages[0].records;
  }

  /** The passes that must run before `encode`. */
  get inputPasses(): Pass[] {
    return withAncestors(this.gpu).flatMap((gpu) => gpu.inputPasses);
  }

  /** The most characters in one call of `encode`. */
  get maxSlots(): number {
    return Math.min(...withAncestors(this.gpu).map((gpu) => gpu.slotsPerPage));
  }

  /**
   * Submit before the next call. If the last pose left nothing out, the records are copies of the very ones that are
   * drawn. Otherwise the characters are posed now.
   */
  encode(commands: Commands, slots: ArrayLike<number>): void {
    const { gpu, target } = this;
    target.reserve(slots.length);
    const entries = new Uint32Array(slots.length * VISIBLE_CHARACTER_WORDS);
    for (let i = 0; i < slots.length; i++) entries[i * VISIBLE_CHARACTER_WORDS] = slots[i] + 1;
    gpu.context.memory.write(target.visibleList.buffer, 0, entries);
    target.frame.copy(gpu.frame).set({ isReadback: 1, dt: 0, maxPosed: slots.length });
    target.dispatch(commands, 'readback', gpu.kernels.findRecords);

    if (gpu.isPaletteComplete) return copyDrawnRecords(commands, gpu, target);
    writeHeaders(commands, gpu, target, [this.writeSockets(commands, slots)]);
    gpu.stack?.encode(commands, target);
    poseSkeletons(commands, gpu, target);
  }

  destroy(): void {
    for (const part of [this.target, this.sockets]) part.destroy();
    for (const parent of this.parents.keys()) this.forgetParent(parent);
  }

  /** Poses the parents of `slots`, and gives character i the socket i. Returns the sockets' bindings. */
  private writeSockets(commands: Commands, slots: ArrayLike<number>): Bindings {
    const { attachments } = this.gpu.data;
    const parentGpus = attachments.parentGpus();
    for (const parent of this.parents.keys()) if (!parentGpus.includes(parent)) this.forgetParent(parent);
    const [page] = this.target.pages;
    const bindings = { sockets: this.sockets, socketPage: page.uniform };
    if (parentGpus.length === 0) return bindings;

    this.sockets.reserve(page.capacity * SOCKET_BYTES);
    const links = Array.from(slots, (slot) => (slot === NOBODY ? undefined : attachments.parentOf(slot)));
    for (const parent of new Set(links.map((link) => link?.gpu))) {
      if (!parent?.isUploaded) continue;
      const { pose, socketSources } = this.parentPose(parent);
      const parentSlots = links.map((link) => (link?.gpu === parent ? link.slot : NOBODY));
      pose.encode(commands, parentSlots);

      const sources = new Uint32Array(slots.length * SOCKET_SOURCE.words);
      links.forEach((link, socket) => {
        if (link?.gpu !== parent) return;
        sources[socket * SOCKET_SOURCE.words + SOCKET_SOURCE.socket] = socket + 1;
        sources[socket * SOCKET_SOURCE.words + SOCKET_SOURCE.joint] = link.joint;
      });
      socketSources.reserve(sources.byteLength);
      parent.context.memory.write(socketSources.buffer, 0, sources);
      const [batch] = pose.target.batches;
      commands.dispatch('readback', parent.kernels.writeSockets, slots.length, batch.bindings, {
        ...bindings,
        socketSources,
      });
    }
    return bindings;
  }

  private parentPose(parent: CrowdGpu): ParentPose {
    const found = this.parents.get(parent) ?? {
      pose: new ReadbackPose(parent),
      socketSources: new GrowingBuffer(parent.context.memory, 'readback socket sources'),
    };
    this.parents.set(parent, found);
    return found;
  }

  private forgetParent(parent: CrowdGpu): void {
    const found = this.parents.get(parent);
    found?.pose.destroy();
    found?.socketSources.destroy();
    this.parents.delete(parent);
  }
}

/** A crowd, its parents' crowds, and so on. */
export function withAncestors(gpu: CrowdGpu): CrowdGpu[] {
  const crowds = new Set([gpu]);
  for (const crowd of crowds) for (const parent of crowd.data.attachments.parentGpus()) crowds.add(parent);
  return [...crowds];
}
