import { matrixAt, modelMatrices } from '../assets/pose.js';
import { TRANSFORM } from '../blend-list/layout.js';
import { cached } from '../common/cached.js';
import { PhalanxError } from '../common/errors.js';
import { IndexPool } from '../common/index-pool.js';
import { mat4d } from '../common/math/index.js';
import { RowTable } from '../common/row-table.js';
import { ATTACHMENT, SOCKET_SOURCE } from '../gpu/attach/layout.js';
import type { HierarchyData } from '../gpu/crowd-data.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Attachments } from './attachments.js';
import type { Crowd } from './crowd.js';

/** The joint of a parent character that a child is attached to. */
export interface Socket {
  readonly parent: Attachments;
  /** The parent character's slot. */
  readonly slot: number;
  readonly joint: number;
  /** Applied in the joint's space. */
  readonly scale: number;
}

/** All of one crowd's attachments to another crowd. */
interface ParentLink {
  readonly parent: Hierarchy;
  count: number;
  /** By joint: the largest offset and the largest scale of any child on it. They widen the parent's bounds. */
  readonly extents: Map<number, { offset: number; scale: number }>;
}

let lastCrowdId = 0;

/** One crowd's place among attached crowds: the parents of its characters, and their children. */
export class Hierarchy implements HierarchyData {
  readonly socketSources = new RowTable(SOCKET_SOURCE.words);
  private readonly crowdId = ++lastCrowdId;
  /** By the parent's `crowdId`. */
  private readonly parents = new Map<number, ParentLink>();
  /** For each crowd of children: their slots, by the slot of their parent. */
  private readonly children = new Map<Hierarchy, Map<number, Set<number>>>();
  private readonly sourceRows = new IndexPool();
  /** The rows of the engine's socket table. */
  private readonly sockets: IndexPool;
  private readonly table: RowTable;
  private restScales: number[] | undefined;
  private isMeasuringReach = false;

  private constructor(private readonly own: Attachments) {
    this.sockets = own.crowd.engine.frameLoop.sockets;
    this.table = own.table;
  }

  static of(crowd: Attachments): Hierarchy {
    return (crowd.hierarchy ??= new Hierarchy(crowd));
  }

  get hasParents(): boolean {
    return this.parents.size > 0;
  }

  get socketSourceCount(): number {
    return this.sourceRows.end;
  }

  get ancestorsHaveChanges(): boolean {
    return [...this.parents.values()].some(({ parent }) => parent.own.hasChanges);
  }

  parentGpus(): CrowdGpu[] {
    return this.hasParents ? [...this.parents.values()].flatMap(({ parent }) => parent.own.gpu ?? []) : [];
  }

  parentOf(slot: number): ReturnType<HierarchyData['parentOf']> {
    const socket = this.socketOf(slot);
    return socket && { gpu: socket.parent.gpu, slot: socket.slot, joint: socket.joint };
  }

  /** A joint's scale at rest, in model space. */
  restScale(joint: number): number {
    const { parents, rest, names } = this.own.crowd.character.skeleton;
    if (!this.restScales) {
      const matrices = modelMatrices(parents, rest);
      this.restScales = names.map(
        (_, each) => Math.cbrt(Math.abs(mat4d.determinant(matrixAt(matrices, each)))) || 1,
      );
    }
    return this.restScales[joint];
  }

  /** Throws if attaching to `parent` would make a circle of crowds. */
  checkParent(parent: Hierarchy): void {
    if (parent.descendsFrom(this)) {
      const [own, other] = [this, parent].map((each) => each.own.crowd.character.name);
      throw new PhalanxError(
        'invalid-argument',
        `attach: the crowd of ${other} is already attached to the crowd of ${own}, and crowds cannot carry each other.`,
      );
    }
  }

  attach(slot: number, parent: Hierarchy, parentSlot: number, joint: number, scale: number): void {
    const { transformCommands } = this.own.controller;
    // A simulation works in world space, and this transform is about to count from a joint.
    if (transformCommands.otherOwner?.owns(slot)) transformCommands.bringToPresent(slot);
    this.detach(slot);
    const link = cached(this.parents, parent.crowdId, () => ({ parent, count: 0, extents: new Map() }));
    link.count++;
    cached(link.extents, joint, () => ({ offset: 0, scale: 0 }));
    const byParentSlot = cached(parent.children, this, () => new Map<number, Set<number>>());
    cached(byParentSlot, parentSlot, () => new Set<number>()).add(slot);
    parent.own.socketJoints.add(joint);

    const socket = this.sockets.take() + 1;
    const source = parent.sourceRows.take();
    const sourceAt = parent.socketSources.edit(source);
    parent.socketSources.u32[sourceAt + SOCKET_SOURCE.socket] = socket;
    parent.socketSources.u32[sourceAt + SOCKET_SOURCE.character] = parentSlot;
    parent.socketSources.u32[sourceAt + SOCKET_SOURCE.joint] = joint;

    const at = this.table.edit(slot);
    const { u32, f32 } = this.table;
    u32[at + ATTACHMENT.socket] = socket;
    u32[at + ATTACHMENT.parentCrowd] = parent.crowdId;
    u32[at + ATTACHMENT.source] = source;
    f32[at + ATTACHMENT.scale] = scale;
    f32[at + ATTACHMENT.restScale] = scale * parent.restScale(joint);
  }

  detach(slot: number): void {
    const socket = this.socketOf(slot);
    if (!socket) return;
    const parent = Hierarchy.of(socket.parent);
    const byParentSlot = parent.children.get(this) as Map<number, Set<number>>;
    const siblings = byParentSlot.get(socket.slot) as Set<number>;
    siblings.delete(slot);
    if (siblings.size === 0) byParentSlot.delete(socket.slot);
    if (--(this.parents.get(parent.crowdId) as ParentLink).count === 0) {
      this.parents.delete(parent.crowdId);
      parent.children.delete(this);
    }

    const at = this.table.edit(slot);
    const { u32 } = this.table;
    const source = u32[at + ATTACHMENT.source];
    parent.socketSources.u32[parent.socketSources.edit(source) + SOCKET_SOURCE.socket] = 0;
    parent.sourceRows.giveBack(source);
    this.sockets.giveBack(u32[at + ATTACHMENT.socket] - 1);
    u32[at + ATTACHMENT.socket] = u32[at + ATTACHMENT.parentCrowd] = 0;
  }

  /** Undefined for a character that has no parent. */
  socketOf(slot: number): Socket | undefined {
    const { u32, f32 } = this.table;
    const at = slot * ATTACHMENT.words;
    const parent = this.linkOf(slot)?.parent;
    if (!parent) return undefined;
    const sourceAt = u32[at + ATTACHMENT.source] * SOCKET_SOURCE.words;
    return {
      parent: parent.own,
      slot: parent.socketSources.u32[sourceAt + SOCKET_SOURCE.character],
      joint: parent.socketSources.u32[sourceAt + SOCKET_SOURCE.joint],
      scale: f32[at + ATTACHMENT.scale],
    };
  }

  /** The characters that are attached directly to one character. */
  childrenOf(slot: number): { crowd: Crowd; id: number }[] {
    return [...this.children].flatMap(([{ own }, byParentSlot]) =>
      Array.from(byParentSlot.get(slot) ?? [], (child) => ({
        crowd: own.crowd,
        id: own.controller.idOf(child),
      })),
    );
  }

  /** Visits the children of all this crowd's characters, in the order of `childrenOf`. */
  forEachChild(visit: (child: Attachments, slot: number, socket: Socket) => void): void {
    for (const [child, byParentSlot] of this.children)
      for (const slots of byParentSlot.values())
        for (const slot of slots) visit(child.own, slot, child.socketOf(slot) as Socket);
  }

  /** Notes how far the attached characters that changed are from their sockets. Call before their rows are uploaded. */
  measureOffsets(): void {
    if (!this.hasParents) return;
    const { transforms, slotCount } = this.own.controller.source;
    for (const table of [transforms, this.table]) {
      for (let slot = Math.min(table.changedBelow, slotCount) - 1; slot >= 0; slot--)
        this.measureOffset(slot);
      for (let i = 0; i < table.changedCount; i++) this.measureOffset(table.changedRows[i]);
    }
  }

  childReach(): number {
    // A child that follows this crowd's pose asks for this crowd's bounds in turn. It needs only those of the bodies.
    if (this.children.size === 0 || this.isMeasuringReach) return 0;
    this.isMeasuringReach = true;
    try {
      return this.measureReach();
    } finally {
      this.isMeasuringReach = false;
    }
  }

  despawnChildren(slot: number): void {
    if (this.children.size === 0) return;
    for (const { crowd, id } of this.childrenOf(slot).reverse()) crowd.despawn(id);
  }

  /** For a crowd that is being destroyed: detaches its characters from their parents, and despawns their children. */
  destroy(): void {
    for (let slot = 0; slot < this.table.capacity && this.hasParents; slot++) this.detach(slot);
    for (const byParentSlot of [...this.children.values()])
      for (const slot of [...byParentSlot.keys()]) this.despawnChildren(slot);
  }

  private linkOf(slot: number): ParentLink | undefined {
    if (slot >= this.table.capacity) return undefined;
    return this.parents.get(this.table.u32[slot * ATTACHMENT.words + ATTACHMENT.parentCrowd]);
  }

  private descendsFrom(other: Hierarchy): boolean {
    return [...this.parents.values()].some(({ parent }) => parent === other || parent.descendsFrom(other));
  }

  private measureReach(): number {
    const jointScales = this.own.gpu?.rig.jointScales ?? [];
    let reach = 0;
    for (const child of this.children.keys()) {
      // A child's root modifiers run after its parent is culled, so the parent's bounds must allow for them.
      const { gpu } = child.own;
      const radius = (gpu?.boundsRadius ?? 0) + (gpu?.data.stack?.rootReach ?? 0);
      for (const [joint, { offset, scale }] of child.parents.get(this.crowdId)?.extents ?? [])
        reach = Math.max(reach, (offset + scale * radius) * jointScales[joint]);
    }
    return reach;
  }

  private measureOffset(slot: number): void {
    const socket = this.socketOf(slot);
    const extent = socket && this.linkOf(slot)?.extents.get(socket.joint);
    if (!extent) return;
    const { f32 } = this.own.controller.source.transforms;
    const at = slot * TRANSFORM.words;
    const position = at + TRANSFORM.position;
    const offset = Math.sqrt(f32[position] ** 2 + f32[position + 1] ** 2 + f32[position + 2] ** 2);
    extent.offset = Math.max(extent.offset, offset * socket.scale);
    extent.scale = Math.max(extent.scale, Math.abs(f32[at + TRANSFORM.scale]) * socket.scale);
  }
}
