import { GrowingBuffer, grownCapacity } from '../gpu/buffers/growing-buffer.js';
import { UploadedTable } from '../gpu/buffers/uploaded-table.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { joinBindings, type Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { PinnedRecords } from '../gpu/pose/pinned-records.js';
import type { PoseTarget } from '../gpu/pose/pose-target.js';
import type { PinnedSlots } from './pinned-slots.js';
import type { StillKernels } from './still-shaders.js';

/** The size of the shaders' `PinState`. */
const PIN_STATE_BYTES = 16;
/** As many as one dispatch and one binding hold. */
const MAX_PINS = 2 ** 21;

/** The buffers and kernels that keep one crowd's still records on one device. While no slot is pinned, it does no work. */
export class StillGpu implements PinnedRecords {
  private readonly pins: UploadedTable;
  private readonly states: GrowingBuffer;
  private readonly bindings: Bindings;
  private stateCapacity = 0;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly slots: PinnedSlots,
    private readonly kernels: StillKernels,
  ) {
    const { context, store, target } = gpu;
    store.addUploaded({ label: 'pinned slots', binding: 'pinnedSlots' }, slots.byCharacter);
    this.pins = new UploadedTable(context, 'pins', slots.pins, MAX_PINS);
    this.states = new GrowingBuffer(context.memory, 'pin states', true);
    this.bindings = {
      pins: this.pins.page(0),
      pinStates: this.states,
      visibleList: target.visibleList,
    };
  }

  get hasPins(): boolean {
    return this.slots.end > 0;
  }

  get pinCount(): number {
    return this.slots.count;
  }

  /** Call before the crowd's own upload, which sends each character's pin. */
  upload(liveCount: number): void {
    const { slots, gpu } = this;
    const maxPosed = Math.min(liveCount, gpu.data.settings.maxVisible);
    // Without views, `maxInstances` is the exact length of a draw list. Only the GPU knows whom a budget leaves out.
    const mustBeDense = gpu.context.views.count === 0 && maxPosed < liveCount;
    slots.update(mustBeDense ? 0 : Math.min(gpu.data.settings.maxVisible, MAX_PINS), maxPosed);
    this.pins.update(slots.end);
    this.stateCapacity = grownCapacity(this.stateCapacity, slots.end);
    this.states.reserve(this.stateCapacity * PIN_STATE_BYTES);
  }

  preparePose(maxPosed: number, liveCount: number): number {
    const { end, count } = this.slots;
    const { frame, data } = this.gpu;
    frame.set({ pinnedSlotCount: end, keepsPrevious: Number(data.settings.keepsPrevious) });
    return end + Math.min(maxPosed, liveCount - count);
  }

  encode(commands: Commands): void {
    const { store, target, slotsPerPage } = this.gpu;
    for (const page of target.pages) page.gapCount = 0;
    for (const pin of this.slots.gaps) target.pages[Math.floor(pin / slotsPerPage)].gapCount++;
    for (const page of store.pages)
      commands.dispatch('cull', this.kernels.keepRecords, this.slots.end, page.bindings, this.bindings);
  }

  copyTo(commands: Commands, target: PoseTarget): void {
    const { gpu, kernels } = this;
    for (const source of gpu.target.pages.slice(0, Math.ceil(this.slots.end / gpu.slotsPerPage))) {
      const bindings = joinBindings(joinBindings(this.bindings, target.bindings), source.asSource);
      target.dispatch(commands, 'readback', kernels.copyKeptRecords, bindings);
    }
  }

  release(): void {
    this.stateCapacity = 0;
    for (const part of [this.pins, this.states]) part.release();
  }

  destroy(): void {
    for (const part of [this.pins, this.states]) part.destroy();
  }
}
