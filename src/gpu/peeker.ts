import type { CrowdGpu } from './crowd-gpu.js';
import { ROSTER_ENTRY_WORDS } from './culler.js';
import { GrowingBuffer } from './growing-buffer.js';
import type { PalettePage } from './palette-page.js';
import type { PassRecorder } from './pass-recorder.js';
import { FRAME_WGSL } from './shader-library.js';
import { UniformBlock } from './uniform-block.js';

/** Gathers the records of chosen characters in a palette page of its own, to be read back. */
export class Peeker {
  readonly page: PalettePage;
  private readonly frame: UniformBlock;
  private readonly roster: GrowingBuffer;

  constructor(private readonly gpu: CrowdGpu) {
    const { memory } = gpu.context;
    this.page = gpu.createPalettePage(0);
    this.frame = new UniformBlock(memory, FRAME_WGSL, 'Frame');
    this.roster = new GrowingBuffer(memory, 'peek roster');
  }

  /**
   * Fills `page`, in the order of `slots`, which must fit in it. Submit before the next call. Where nothing was
   * culled the records are copies of the very ones that are drawn. Otherwise they are posed now, in full detail.
   */
  encode(passes: PassRecorder, slots: ArrayLike<number>): void {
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
    if (gpu.isPaletteComplete) gpu.copyLastPose(passes.pass('peek'), shared, page, page.records.buffer);
    else gpu.posePage(passes, shared, page, true);
  }

  destroy(): void {
    for (const part of [this.page, this.frame, this.roster]) part.destroy();
  }
}
