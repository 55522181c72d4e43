// The entry to the code of still characters, which is downloaded at a crowd's first `freeze`, and with ragdolls.
import { cached } from '../common/cached.js';
import type { PhalanxError } from '../common/errors.js';
import { grown } from '../common/grow.js';
import type { RowTable } from '../common/row-table.js';
import { HOLDER, type Holder } from '../control/time/time-holds.js';
import type { Crowd } from '../crowd/crowd.js';
import type { StillPart } from '../crowd/poser.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { readFade } from '../modifiers/stack/influence.js';
import type { StackEntry } from '../modifiers/stack/stack.js';
import { PinnedSlots } from './pinned-slots.js';
import { StillGpu } from './still-gpu.js';
import { compileStillKernels } from './still-shaders.js';

/** For how long a still character is posed before its record is kept, in a crowd whose modifiers have state. */
const SETTLE_SECONDS = 1;

/** Beside the `HOLDER` bits. */
const SUSPENDED = 0x80;

const byCrowd = new WeakMap<Crowd, KeptRecords>();
const fadeWords = new Uint32Array(4);
const fade = new Float64Array(4);

/**
 * Which characters of a crowd are still. Each gets a palette slot of its own and is posed into it once. From then on a
 * pose writes only its header.
 *
 * The GPU notices by itself when a blend list changes. This class watches the other inputs of a pose: morph overrides,
 * and each character's modifier inputs.
 */
export class KeptRecords implements StillPart {
  /** Resolves once the kernels have been compiled for the present device. */
  ready: Promise<void> | undefined = undefined;
  /** By slot: `HOLDER` bits, and `SUSPENDED`. */
  private holders = new Uint8Array(0);
  private readonly slots = new PinnedSlots((slot) => this.settleSecondsOf(slot));
  private readonly modifiers: readonly StackEntry[];
  private readonly hasState: boolean;
  /** The GPU side for which the kernels are compiled, or being compiled. */
  private gpu: CrowdGpu | undefined = undefined;
  private stillGpu: StillGpu | undefined = undefined;

  private constructor(private readonly crowd: Crowd) {
    const { controller, poser, stack } = crowd;
    const { holds } = controller.timeCommands;
    this.modifiers = stack?.entries ?? [];
    this.hasState = this.modifiers.some(({ program }) => program.stateStride > 0);
    holds.onFreeze = (slot, isFrozen) => this.setBit(slot, HOLDER.freeze, isFrozen);
    for (const slot of controller.ids.liveSlots()) if (holds.has(slot, 'freeze')) this.keep(slot, 'freeze');
    controller.watchSlots({ despawned: (slot) => this.setBit(slot, 0xff, false) });
    poser.still = this;
    if (poser.gpu) this.build(poser.gpu);
  }

  /** The kernels are compiled in the background. Until then, still characters are posed like any other. */
  static of(crowd: Crowd): KeptRecords {
    return cached(byCrowd, crowd, () => new KeptRecords(crowd));
  }

  /** The record is kept while anyone holds it. A despawn ends every hold. */
  keep(slot: number, holder: Holder): void {
    this.setBit(slot, HOLDER[holder], true);
  }

  release(slot: number, holder: Holder): void {
    this.setBit(slot, HOLDER[holder], false);
  }

  /** For a character whose joints something moves in every pose, such as a frozen one that falls. No hold counts meanwhile. */
  suspend(slot: number, isSuspended: boolean): void {
    this.setBit(slot, SUSPENDED, isSuspended);
  }

  /** Has the character posed again. */
  invalidate(slot: number): void {
    this.slots.invalidate(slot);
  }

  upload(gpu: CrowdGpu): void {
    if (gpu !== this.gpu) this.build(gpu);
    if (this.slots.end > 0) {
      this.invalidateChanged(gpu.data.morphOverrides);
      for (const { rows } of this.modifiers) {
        rows.expire();
        this.invalidateChanged(rows.table);
      }
    }
    this.stillGpu?.upload(this.crowd.controller.count);
  }

  private setBit(slot: number, bit: number, isSet: boolean): void {
    const old = slot < this.holders.length ? this.holders[slot] : 0;
    const bits = isSet ? old | bit : old & ~bit;
    if (bits === old) return;
    this.holders = grown(this.holders, slot + 1);
    this.holders[slot] = bits;
    if (bits === 0 || bits & SUSPENDED) this.slots.remove(slot);
    // Freezing a sleeping ragdoll, or unfreezing one, leaves its pose as it is.
    else if (bit !== HOLDER.freeze || old === 0) this.slots.add(slot);
  }

  private build(gpu: CrowdGpu): void {
    const { poser } = this.crowd;
    this.gpu = gpu;
    this.stillGpu = undefined;
    const hasRootModifiers = this.modifiers.some(({ program }) => program.setup.isRoot);
    poser.loading = this.ready = compileStillKernels(gpu.context, hasRootModifiers).then(
      (kernels) => {
        if (gpu === poser.gpu) this.stillGpu = gpu.pinned = new StillGpu(gpu, this.slots, kernels);
      },
      (error: PhalanxError) => (gpu === poser.gpu ? gpu.context.memory.onError?.(error) : undefined),
    );
  }

  private invalidateChanged({ changedBelow, changedRows, changedCount }: RowTable): void {
    for (let slot = 0; slot < changedBelow; slot++) this.slots.invalidate(slot);
    for (let i = 0; i < changedCount; i++) this.slots.invalidate(changedRows[i]);
  }

  /** Until its modifiers' influences have faded, and then its springs have come to rest. */
  private settleSecondsOf(slot: number): number {
    let fading = 0;
    for (const { rows } of this.modifiers) {
      readFade(rows.read(slot, 0, fadeWords), this.crowd.time, fade, 0);
      fading = Math.max(fading, fade[2] - fade[3]);
    }
    return fading + (this.hasState ? SETTLE_SECONDS : 0);
  }
}
