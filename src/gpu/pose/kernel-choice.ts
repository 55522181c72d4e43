import { BlendListCounts, canOnlyBePlain } from '../../blend-list/plain-lists.js';
import type { PoseSource } from '../../blend-list/pose-source.js';

/** Fewer plain lists than this are not worth a dispatch of their own. */
const MIN_PLAIN_LISTS = 256;

/** Chooses between the two variants of a kernel that blends: the one for plain blend lists, and the general one. */
export class KernelChoice {
  hasGeneralLists = false;
  /** Whether both variants run, each for the characters with its kind of list. */
  isSplit = false;
  private readonly counts = new BlendListCounts();

  /**
   * Call before the changed blend lists are uploaded.
   *
   * @param stretches See `RigData`. Only the general pose kernel stretches joints.
   */
  update(source: PoseSource, stretches: boolean): void {
    const { counts } = this;
    if (!canOnlyBePlain(source)) counts.update(source.blendLists);
    this.hasGeneralLists = counts.general > 0;
    this.isSplit = this.hasGeneralLists && counts.plain >= MIN_PLAIN_LISTS && !stretches;
  }
}
