import type { CrowdGpu } from '../crowd-gpu.js';
import type { Bindings } from '../passes/kernel.js';
import { PagedRows } from '../buffers/paged-buffer.js';
import type { PalettePage } from '../pose/palette-page.js';

const ANCHOR_BYTES = 8;

/** A posed palette page of a crowd that carries some of this one's characters. */
export interface CarrierPage {
  readonly carrier: CrowdGpu;
  readonly page: PalettePage;
  /** The carrier's `Frame`, as that page was posed with it. */
  readonly frame: GPUBuffer;
}

/** Makes one crowd's attached characters follow the joints of others, which are posed first. */
export class Carriers {
  private readonly anchors: PagedRows;

  constructor(private readonly gpu: CrowdGpu) {
    this.anchors = new PagedRows(gpu.context.memory, 'anchors', gpu.characters.pageRows);
  }

  /** Hands each attached character its carrier's visibility. */
  classify(pass: GPUComputePassEncoder, carrier: CrowdGpu): void {
    const { characters, frame, kernels } = this.gpu;
    this.anchors.reserve(characters.slotCount, ANCHOR_BYTES);
    for (let theirs = 0; theirs < carrier.characters.count; theirs++) {
      const { characterPage: carrierPage, sightings: carrierSightings } = carrier.characters.bindings(theirs);
      const shared = {
        frame: frame.buffer,
        carrierFrame: carrier.frame.buffer,
        carrierPage,
        carrierSightings,
      };
      for (let ours = 0; ours < characters.count; ours++) {
        const bindings = { ...shared, ...characters.bindings(ours), anchors: this.anchors.buffer(ours) };
        kernels.attachClassify.dispatch(pass, bindings, characters.rows(ours));
      }
    }
  }

  /** Moves the placed characters of one job onto the joints that carry them. */
  place(
    pass: GPUComputePassEncoder,
    job: Bindings,
    characterPage: number,
    slots: number,
    { carrier, page, frame }: CarrierPage,
  ): void {
    const theirs = {
      carrierFrame: frame,
      carrierPage: page.uniform.buffer,
      carrierPalette: page.records.buffer,
      rig: carrier.rig.buffer,
    };
    this.gpu.kernels.attachPlace.dispatch(
      pass,
      { ...job, ...theirs, anchors: this.anchors.buffer(characterPage) },
      slots,
    );
  }

  destroy(): void {
    this.anchors.destroy();
  }
}
