// The mask entries and additive layers of a blend list. Only graphs have any, so this is downloaded with them.
import { ENTRY_KIND, isInside, maskIndex, maskSide, NO_MASK } from '../../blend-list/layout.js';
import { LEFT_OUT, NO_ANCHOR, type BlendEntry } from './blend-list-builder.js';
import type { Easing } from './easing.js';
import type { EvaluationContext } from './evaluation-context.js';
import type { LinearWeight } from './playback.js';
import type { ReusedList } from './reused.js';

const MAX_LAYER = 63;

export function overlaysOf({ blendList }: EvaluationContext): OverlayEntries {
  return (blendList.overlays ??= new OverlayEntries(blendList.entries));
}

export class OverlayEntries {
  private hasMasks = false;
  private layerCount = 0;
  /** By layer: its number in the written list. */
  private readonly layerRanks: number[] = [];

  /** @param entries Those of a `BlendListBuilder`, with its samples. */
  constructor(private readonly entries: ReusedList<BlendEntry>) {}

  clear(): void {
    this.layerCount = 0;
    this.hasMasks = false;
  }

  /** Returns the number of a new additive layer. Layers are applied in the order in which they are added. */
  addLayer(): number {
    return ++this.layerCount;
  }

  /**
   * Adds a mask entry, and returns its index for `maskSide`.
   *
   * @param parent `NO_MASK`, or the side of another mask entry in which this one is nested.
   */
  addMask(id: number, parent: number, amount: number, slope: number, easing?: Easing): number {
    const entry = this.entries.add();
    this.hasMasks = true;
    entry.instance = undefined;
    entry.id = id;
    entry.kind = ENTRY_KIND.mask;
    entry.mask = parent;
    entry.layer = entry.drivers = entry.time = entry.rate = 0;
    entry.weight = amount;
    entry.slope = slope;
    entry.easing = easing;
    entry.anchor = NO_ANCHOR;
    return this.entries.count - 1;
  }

  /** Leaves out the mask entries that no sample depends on. */
  pruneMasks(): void {
    if (!this.hasMasks) return;
    const { items, count } = this.entries;
    for (let i = 0; i < count; i++) if (items[i].kind === ENTRY_KIND.mask) items[i].index = LEFT_OUT;
    for (let i = count - 1; i >= 0; i--)
      if (items[i].index !== LEFT_OUT && items[i].mask !== NO_MASK) this.maskEntry(items[i].mask).index = 0;
  }

  /** Layers keep their order, but only the layers in use get a number. */
  rankLayers(): void {
    const { layerRanks, layerCount } = this;
    if (layerCount === 0) return;
    const { items, count } = this.entries;
    for (let layer = 0; layer <= layerCount; layer++) layerRanks[layer] = 0;
    for (let i = 0; i < count; i++) if (items[i].index !== LEFT_OUT) layerRanks[items[i].layer] = 1;
    layerRanks[0] = 0;
    for (let layer = 1; layer <= layerCount; layer++) layerRanks[layer] += layerRanks[layer - 1];
  }

  /** An entry's mask side, as the written list numbers it. */
  maskOf({ mask }: BlendEntry): number {
    return mask === NO_MASK ? NO_MASK : maskSide(this.maskEntry(mask).index, isInside(mask));
  }

  /** An entry's layer, as the written list numbers it. */
  layerOf({ layer }: BlendEntry): number {
    return layer > 0 ? Math.min(this.layerRanks[layer], MAX_LAYER) : 0;
  }

  /** A weight, times the amount of each mask entry that it is inside. An amount that rises counts as of `lookAhead` seconds later. */
  weightInside(weight: number, firstSide: number, lookAhead: number): number {
    for (let side = firstSide; side !== NO_MASK; side = this.maskEntry(side).mask) {
      const { weight: amount, slope } = this.maskEntry(side);
      if (isInside(side)) weight *= Math.min(Math.max(amount, amount + (slope * lookAhead || 0)), 1);
    }
    return weight;
  }

  /**
   * Scales a clip's weight by what a chain of mask entries leaves of it on one joint. Without a joint, it is the one on
   * which the clip has the most weight.
   */
  applyMasks(context: EvaluationContext, clip: LinearWeight, firstSide: number, joint?: number): void {
    for (let side = firstSide; side !== NO_MASK; side = this.maskEntry(side).mask) {
      const { id, weight: amount, slope } = this.maskEntry(side);
      const jointWeight = joint === undefined ? Number(isInside(side)) : context.masks[id][joint];
      if (isInside(side)) context.scaleWeight(clip, jointWeight * amount, jointWeight * slope);
      else context.scaleWeight(clip, 1 - jointWeight * amount, -jointWeight * slope);
    }
  }

  private maskEntry(side: number): BlendEntry {
    return this.entries.items[maskIndex(side)];
  }
}
