import { GrowingBuffer } from '../buffers/growing-buffer.js';
import type { HierarchyData } from '../crowd-data.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Bindings } from '../passes/bindings.js';
import type { Commands } from '../passes/commands.js';
import type { Kernel } from '../passes/kernel.js';
import type { PoseTarget } from '../pose/pose-target.js';
import { ReadbackPose } from '../readback/readback-pose.js';
import { SOCKET_BYTES, SOCKET_SOURCE } from './layout.js';

/** A slot that leaves a gap in the palette. */
const NOBODY = -1;

/** The readback pose of a parent crowd, and the list of the sockets that it writes. */
interface ParentPose {
  readonly pose: ReadbackPose;
  readonly socketSources: GrowingBuffer;
}

/** In: the characters of a readback pose. Out: their sockets, from readback poses of their parents. */
export class ParentPoses {
  private readonly sockets: GrowingBuffer;
  /** Its own, since two chains of attachments may lead to the same crowd within one submission. */
  private readonly parents = new Map<CrowdGpu, ParentPose>();

  /** @param kernel write-sockets.wgsl. */
  constructor(
    private readonly gpu: CrowdGpu,
    private readonly hierarchy: HierarchyData,
    private readonly target: PoseTarget,
    private readonly kernel: Kernel,
  ) {
    this.sockets = new GrowingBuffer(gpu.context.memory, 'readback sockets');
  }

  /** Poses the parents of `slots`, and gives character i the socket i. Returns the sockets' bindings. */
  writeSockets(commands: Commands, slots: ArrayLike<number>): Bindings {
    const parentGpus = this.gpu.data.attachments.parentGpus();
    for (const parent of this.parents.keys()) if (!parentGpus.includes(parent)) this.forgetParent(parent);
    const [page] = this.target.pages;
    const bindings = { sockets: this.sockets, socketPage: page.uniform };
    if (parentGpus.length === 0) return bindings;

    this.sockets.reserve(page.capacity * SOCKET_BYTES);
    const links = Array.from(slots, (slot) => (slot === NOBODY ? undefined : this.hierarchy.parentOf(slot)));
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
      commands.dispatch('readback', this.kernel, slots.length, batch.bindings, {
        ...bindings,
        socketSources,
      });
    }
    return bindings;
  }

  destroy(): void {
    this.sockets.destroy();
    for (const parent of this.parents.keys()) this.forgetParent(parent);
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
