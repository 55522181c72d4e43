import { mat4d } from 'wgpu-matrix';
import { matrixAt, modelMatrices } from '../assets/pose.js';
import { PhalanxError } from '../common/errors.js';
import { RowTable } from '../common/row-table.js';
import type { Controller } from '../control/controller.js';
import { LINK } from '../gpu/attach/layout.js';
import type { CrowdGpu, LinkPlan } from '../gpu/crowd-gpu.js';
import { TRANSFORM } from '../blend-list/layout.js';
import type { Crowd } from './crowd.js';

/** Where an attached character hangs. */
export interface Hook {
  readonly carrier: Attachments;
  readonly slot: number;
  readonly joint: number;
  /** Applied in the joint's space. */
  readonly scale: number;
}

/** The farthest offset, and the largest scale, of anything that one crowd has hung on one joint of another. */
interface Load {
  offset: number;
  scale: number;
}

let lastCrowdId = 0;

/** Which characters of one crowd hang on others or are hidden, and which characters hang on its own. */
export class Attachments implements LinkPlan {
  readonly crowdId = ++lastCrowdId;
  readonly table = new RowTable(LINK.words);
  readonly pinnedJoints = new Set<number>();
  hiddenCount = 0;
  isDestroyed = false;
  /** The crowds that carry some of this one's characters, by their ids. */
  private readonly carriers = new Map<
    number,
    { crowd: Attachments; count: number; loads: Map<number, Load> }
  >();
  /** For each crowd that this one carries: its slots, by the slot that carries them. */
  private readonly carried = new Map<Attachments, Map<number, Set<number>>>();
  private restScales: number[] | undefined;
  private isMeasuringReach = false;

  constructor(
    readonly controller: Controller,
    readonly gpu: () => CrowdGpu | undefined,
    readonly owner: Crowd,
  ) {
    controller.watchSlots({ despawned: (slot) => this.forget(slot) });
  }

  carrierGpus(): CrowdGpu[] {
    return [...this.carriers.values()].flatMap(({ crowd }) => crowd.gpu() ?? []);
  }

  /** How many crowds stand, one on another, under this one. Those with fewer are posed first. */
  get depth(): number {
    return Math.max(-1, ...Array.from(this.carriers.values(), ({ crowd }) => crowd.depth)) + 1;
  }

  /** Whether the GPU has yet to hear of some link, here or in a crowd that carries this one. */
  get hasChanges(): boolean {
    return this.table.changedCount > 0 || [...this.carriers.values()].some(({ crowd }) => crowd.hasChanges);
  }

  /** A joint's scale at rest, in model space. */
  restScale(joint: number): number {
    const { parents, rest, names } = this.controller.character.skeleton;
    if (!this.restScales) {
      const matrices = modelMatrices(parents, rest);
      this.restScales = names.map(
        (_, each) => Math.cbrt(Math.abs(mat4d.determinant(matrixAt(matrices, each)))) || 1,
      );
    }
    return this.restScales[joint];
  }

  checkCarrier(carrier: Attachments): void {
    if (carrier === this) {
      throw new PhalanxError(
        'invalid-argument',
        'attach: a crowd cannot carry its own characters. Make a second crowd of the same character: they share their clips.',
      );
    }
    if (carrier.hangsOn(this)) {
      const [own, other] = [this, carrier].map(({ controller }) => controller.character.name);
      throw new PhalanxError(
        'invalid-argument',
        `attach: the crowd of ${other} already hangs on the crowd of ${own}, and crowds cannot carry each other.`,
      );
    }
  }

  attach(slot: number, { carrier, slot: carrierSlot, joint, scale }: Hook): void {
    this.detach(slot);
    const entry = this.carriers.get(carrier.crowdId) ?? {
      crowd: carrier,
      count: 0,
      loads: new Map<number, Load>(),
    };
    this.carriers.set(carrier.crowdId, entry);
    entry.count++;
    if (!entry.loads.has(joint)) entry.loads.set(joint, { offset: 0, scale: 0 });
    const bySlot = carrier.carried.get(this) ?? new Map<number, Set<number>>();
    carrier.carried.set(this, bySlot);
    bySlot.set(carrierSlot, (bySlot.get(carrierSlot) ?? new Set<number>()).add(slot));
    carrier.pinnedJoints.add(joint);

    const at = this.table.edit(slot);
    this.table.u32.set([carrier.crowdId, carrierSlot, joint], at + LINK.carrier);
    this.table.f32.set([scale, scale * carrier.restScale(joint)], at + LINK.scale);
  }

  detach(slot: number): void {
    const hook = this.hook(slot);
    if (!hook) return;
    const { carrier } = hook;
    const bySlot = carrier.carried.get(this) as Map<number, Set<number>>;
    const siblings = bySlot.get(hook.slot) as Set<number>;
    siblings.delete(slot);
    if (siblings.size === 0) bySlot.delete(hook.slot);
    const entry = this.carriers.get(carrier.crowdId);
    if (entry && --entry.count === 0) {
      this.carriers.delete(carrier.crowdId);
      carrier.carried.delete(this);
    }
    this.table.u32[this.table.edit(slot) + LINK.carrier] = 0;
  }

  hook(slot: number): Hook | undefined {
    const { u32, f32 } = this.table;
    const at = slot * LINK.words;
    const carrier = slot < this.table.capacity ? this.carriers.get(u32[at + LINK.carrier])?.crowd : undefined;
    return (
      carrier && {
        carrier,
        slot: u32[at + LINK.character],
        joint: u32[at + LINK.joint],
        scale: f32[at + LINK.scale],
      }
    );
  }

  /** What hangs directly on one character. */
  carriedBy(slot: number): { crowd: Attachments; slot: number }[] {
    return [...this.carried].flatMap(([crowd, bySlot]) =>
      Array.from(bySlot.get(slot) ?? [], (each) => ({ crowd, slot: each })),
    );
  }

  /** Visits all that hangs on this crowd's characters, in the order of `carriedBy`. */
  forEachCarried(visit: (crowd: Attachments, slot: number, hook: Hook) => void): void {
    for (const [crowd, bySlot] of this.carried)
      for (const slots of bySlot.values())
        for (const slot of slots) visit(crowd, slot, crowd.hook(slot) as Hook);
  }

  isHidden(slot: number): boolean {
    return slot < this.table.capacity && this.table.u32[slot * LINK.words + LINK.isHidden] !== 0;
  }

  setHidden(slot: number, isHidden: boolean): void {
    if (isHidden === this.isHidden(slot)) return;
    const at = this.table.edit(slot);
    this.table.u32[at + LINK.isHidden] = Number(isHidden);
    this.hiddenCount += isHidden ? 1 : -1;
  }

  /** Notes how far the attached characters that changed now stand from their joints. Call before their rows are uploaded. */
  measureLoads(): void {
    if (this.carriers.size === 0) return;
    const { transforms, slotCount } = this.controller.source;
    for (const table of [transforms, this.table]) {
      for (let slot = Math.min(table.changedBelow, slotCount) - 1; slot >= 0; slot--) this.measureLoad(slot);
      for (let i = 0; i < table.changedCount; i++) this.measureLoad(table.changedRows[i]);
    }
  }

  carriedReach(): number {
    // A rider that follows this crowd's pose asks for this crowd's bounds in turn. It needs only the bodies'.
    if (this.isMeasuringReach) return 0;
    this.isMeasuringReach = true;
    try {
      return this.measureReach();
    } finally {
      this.isMeasuringReach = false;
    }
  }

  /** For a crowd that is being destroyed: lets go of its carriers, and despawns what it carries. */
  destroy(): void {
    this.isDestroyed = true;
    for (const { crowd } of this.carriers.values()) crowd.carried.delete(this);
    this.carriers.clear();
    for (const bySlot of [...this.carried.values()])
      for (const slot of [...bySlot.keys()]) this.despawnCarried(slot);
  }

  private hangsOn(other: Attachments): boolean {
    return [...this.carriers.values()].some(({ crowd }) => crowd === other || crowd.hangsOn(other));
  }

  private measureReach(): number {
    const jointScales = this.gpu()?.rig.jointScales ?? [];
    let reach = 0;
    for (const crowd of this.carried.keys()) {
      const radius = crowd.gpu()?.boundsRadius ?? 0;
      for (const [joint, { offset, scale }] of crowd.carriers.get(this.crowdId)?.loads ?? []) {
        reach = Math.max(reach, (offset + scale * radius) * jointScales[joint]);
      }
    }
    return reach;
  }

  private measureLoad(slot: number): void {
    const at = slot * LINK.words;
    const load = this.carriers
      .get(this.table.u32[at + LINK.carrier])
      ?.loads.get(this.table.u32[at + LINK.joint]);
    if (!load) return;
    const { f32 } = this.controller.source.transforms;
    const position = slot * TRANSFORM.words + TRANSFORM.position;
    const scale = this.table.f32[at + LINK.scale];
    load.offset = Math.max(
      load.offset,
      Math.sqrt(f32[position] ** 2 + f32[position + 1] ** 2 + f32[position + 2] ** 2) * scale,
    );
    load.scale = Math.max(load.scale, Math.abs(f32[slot * TRANSFORM.words + TRANSFORM.scale]) * scale);
  }

  private forget(slot: number): void {
    this.detach(slot);
    this.setHidden(slot, false);
    if (this.carried.size > 0) this.despawnCarried(slot);
  }

  private despawnCarried(slot: number): void {
    for (const { crowd, slot: carried } of this.carriedBy(slot).reverse())
      crowd.controller.despawn(crowd.controller.idOf(carried));
  }
}
