import type { CarrierPage } from '../attach/attachment-passes.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import { ROSTER_ENTRY_WORDS } from '../pose/culler.js';
import { GrowingBuffer } from '../buffers/growing-buffer.js';
import { LINK } from '../attach/layout.js';
import type { PalettePage } from '../pose/palette-page.js';
import type { PassRecorder } from '../pass-recorder.js';
import { FRAME_WGSL } from '../shader-library.js';
import { UniformBlock } from '../buffers/uniform-block.js';

/** Gathers the records of chosen characters in a palette page of its own, to be read back. */
export class Peeker {
  readonly page: PalettePage;
  private readonly frame: UniformBlock;
  private readonly roster: GrowingBuffer;
  /** Its own, since two paths may lead to the same carrier within one submission. */
  private readonly carrierPeekers = new Map<CrowdGpu, Peeker>();

  constructor(private readonly gpu: CrowdGpu) {
    const { memory } = gpu.context;
    this.page = gpu.createPalettePage(0);
    this.frame = new UniformBlock(memory, FRAME_WGSL, 'Frame');
    this.roster = new GrowingBuffer(memory, 'peek roster');
  }

  /** The most characters in one call. */
  get mostSlots(): number {
    const most = (gpu: CrowdGpu): number =>
      Math.min(gpu.slotsPerPage, ...gpu.plan.links.carrierGpus().map(most));
    return most(this.gpu);
  }

  /**
   * Fills `page`, in the order of `slots`; -1 leaves a gap. Submit before the next call. Where nothing was
   * culled the records are copies of the very ones that are drawn. Otherwise they are posed now, in full detail.
   *
   * @param mayCopy False where this will be submitted before the last pose is.
   */
  encode(passes: PassRecorder, slots: ArrayLike<number>, mayCopy = true): void {
    const { gpu, page } = this;
    const entries = new Uint32Array(slots.length * ROSTER_ENTRY_WORDS);
    for (let i = 0; i < slots.length; i++) entries[i * ROSTER_ENTRY_WORDS] = slots[i] + 1;
    this.roster.reserve(entries.byteLength);
    gpu.context.memory.write(this.roster.buffer, 0, entries);
    this.frame.copy(gpu.frame).set({ isPeek: 1, dt: 0, mostPosed: slots.length }).upload();
    page.reserve(slots.length, 0);

    const shared = { frame: this.frame.buffer, roster: this.roster.buffer };
    for (let index = 0; index < gpu.characters.count; index++) {
      gpu.kernels.peekRoster.dispatch(
        passes.pass('peek'),
        { ...shared, ...gpu.characters.bindings(index) },
        slots.length,
      );
    }
    if (mayCopy && gpu.isPaletteComplete)
      gpu.copyLastPose(passes.pass('peek'), shared, page, page.records.buffer);
    else gpu.posePage(passes, shared, page, this.peekCarriers(passes, slots, mayCopy), true);
  }

  destroy(): void {
    for (const part of [this.page, this.frame, this.roster, ...this.carrierPeekers.values()]) part.destroy();
  }

  private peekCarriers(passes: PassRecorder, slots: ArrayLike<number>, mayCopy: boolean): CarrierPage[] {
    const { links } = this.gpu.plan;
    const carriers = links.carrierGpus();
    for (const [carrier, peeker] of this.carrierPeekers) {
      if (!carriers.includes(carrier) && this.carrierPeekers.delete(carrier)) peeker.destroy();
    }
    return carriers.map((carrier) => {
      const peeker = this.carrierPeekers.get(carrier) ?? new Peeker(carrier);
      this.carrierPeekers.set(carrier, peeker);
      const word = (slot: number, field: number): number => links.table.u32[slot * LINK.words + field];
      const theirs = Array.from(slots, (slot) =>
        word(slot, LINK.carrier) === carrier.plan.links.crowdId ? word(slot, LINK.character) : -1,
      );
      peeker.encode(passes, theirs, mayCopy);
      return { carrier, page: peeker.page, frame: peeker.frame.buffer };
    });
  }
}
