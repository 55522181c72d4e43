// The entry to the code of shared poses. `Poser.loadSharing` fetches it.
import type { Crowd } from '../crowd/crowd.js';
import type { SharingPart } from '../crowd/poser.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { MIN_SHARING_COUNT } from '../gpu/pose/far-field.js';
import { allowPacking } from './blend-list-table.js';
import { FarGpu } from './far-gpu.js';
import { OwnPoses } from './own-poses.js';
import { WarmUp } from './warm-up.js';

/** Gives a crowd a far field, on whichever device it has, once the crowd is large enough to gain from one. */
export class PoseSharing implements SharingPart {
  private readonly ownPoses: OwnPoses;
  private readonly warmUp = new WarmUp();

  constructor(private readonly crowd: Crowd) {
    this.ownPoses = new OwnPoses(crowd);
  }

  recheck(slot: number): void {
    this.ownPoses.recheck(slot);
  }

  async compile(): Promise<void> {
    const { poser, count } = this.crowd;
    if (poser.gpu) await this.warmUp.compileFor(poser.gpu, count);
  }

  upload(gpu: CrowdGpu): void {
    allowPacking(gpu);
    const { count } = this.crowd;
    this.warmUp.anticipate(gpu, count);
    if (count < MIN_SHARING_COUNT || gpu.data.settings.minOwnPoseSize === 0) return this.ownPoses.pause();
    this.ownPoses.update();
    gpu.far ??= new FarGpu(gpu, this.ownPoses);
  }
}
