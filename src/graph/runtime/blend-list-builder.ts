import {
  ALIVE,
  BLEND_ENTRY,
  BLEND_LIST,
  DRIVERS,
  EASING_WORDS,
  gaitRankOf,
  NO_MASK,
  sampleCode,
} from '../../blend-list/layout.js';
import type { RowTable } from '../../common/row-table.js';
import type { ClipInstance } from './clip-instance.js';
import type { Easing } from './easing.js';
import type { OverlayEntries } from './overlay-entries.js';
import type { LinearWeight, Playback } from './playback.js';
import { ReusedList, UNSET_DOUBLE } from './reused.js';

/** Seconds. An entry is judged by the larger of its weight now and its weight this much later. */
const LOOK_AHEAD = 0.1;
const MAX_FLOAT = 1e30;
export const LEFT_OUT = -1;
export const NO_ANCHOR = -1;

/** A sample or a mask entry. The fields are those of `BLEND_ENTRY`. */
export class BlendEntry implements LinearWeight {
  /** Undefined for a mask entry. */
  instance: ClipInstance | undefined = undefined;
  /** A sample's clip id, or a mask entry's mask id. */
  id = 0;
  kind = 0;
  /** `NO_MASK`, or a `maskSide` of an earlier entry of the builder. */
  mask = NO_MASK;
  layer = 0;
  time = UNSET_DOUBLE;
  rate = UNSET_DOUBLE;
  weight = UNSET_DOUBLE;
  slope = UNSET_DOUBLE;
  easing: Easing | undefined = undefined;
  drivers = 0;
  /** `NO_ANCHOR`, or from 0 to `DRIVERS.lastAnchor`. */
  anchor = NO_ANCHOR;
  /** The entry's index in the written list, or `LEFT_OUT`. */
  index = 0;
}

/** Turns a written entry's weight into a cubic. */
function writeEasing(
  { index, slope, easing }: BlendEntry,
  { u32, f32 }: RowTable,
  row: number,
  easingsAt: number,
): void {
  if (easing === undefined || !(Math.hypot(slope, ...easing) < MAX_FLOAT)) return;
  const at = row + BLEND_LIST.words + index * BLEND_ENTRY.words;
  u32[at + BLEND_ENTRY.drivers] |= DRIVERS.isEased;
  f32[at + BLEND_ENTRY.slope] = slope + easing[0];
  f32[easingsAt + index * EASING_WORDS] = easing[1];
  f32[easingsAt + index * EASING_WORDS + 1] = easing[2];
}

/** In: the samples and mask entries of one evaluation. Out: a row of the GPU's blend lists, cut to the maximum length. */
export class BlendListBuilder {
  readonly entries = new ReusedList(() => new BlendEntry());
  /** Made by the first node that adds a mask entry or an additive layer. */
  overlays: OverlayEntries | undefined = undefined;

  constructor(private readonly maxEntries: number) {}

  clear(): void {
    this.entries.count = 0;
    this.overlays?.clear();
  }

  /** The caller sets the entry's `time` and `rate`. */
  addSample(instance: ClipInstance, playback: Playback): BlendEntry {
    const entry = this.entries.add();
    entry.instance = instance;
    entry.id = instance.clipId;
    entry.kind = instance.kind;
    entry.mask = playback.mask;
    entry.layer = playback.layer;
    entry.weight = playback.weight;
    entry.slope = playback.slope;
    entry.easing = playback.easing;
    entry.anchor = NO_ANCHOR;
    entry.index = entry.drivers = 0;
    return entry;
  }

  /** Writes a slot's row. Returns how many samples had to be left out. */
  write(blendLists: RowTable, slot: number, stamp: number): number {
    let dropped = 0;
    let length = this.assignIndices();
    for (; length > this.maxEntries; length = this.assignIndices(), dropped++) this.dropLightest();
    this.overlays?.rankLayers();

    const { items, count } = this.entries;
    const entriesEnd = BLEND_LIST.words + length * BLEND_ENTRY.words;
    const isEased = dropped === 0 && this.needsEasing() && this.hasRoomForEasing(length);
    const words = entriesEnd + (isEased ? length * EASING_WORDS : 0);
    blendLists.widen(words);
    const row = slot * blendLists.stride;
    blendLists.u32[row + BLEND_LIST.count] = length | ALIVE;
    blendLists.u32[row + BLEND_LIST.stamp] = stamp;
    for (let i = 0; i < count; i++) {
      if (items[i].index === LEFT_OUT) continue;
      this.writeEntry(items[i], blendLists, row);
      if (isEased) writeEasing(items[i], blendLists, row, row + entriesEnd);
    }
    blendLists.touch(slot, words);
    return dropped;
  }

  private needsEasing(): boolean {
    const { items, count } = this.entries;
    for (let i = 0; i < count; i++) if (items[i].easing !== undefined) return true;
    return false;
  }

  /** A row is never longer than `maxEntries` entries. In a list too full for its easings, the weights stay straight. */
  private hasRoomForEasing(length: number): boolean {
    return length * (BLEND_ENTRY.words + EASING_WORDS) <= this.maxEntries * BLEND_ENTRY.words;
  }

  private writeEntry(entry: BlendEntry, { u32, f32 }: RowTable, row: number): void {
    const { time, rate, weight, slope } = entry;
    const at = row + BLEND_LIST.words + entry.index * BLEND_ENTRY.words;
    const mask = this.overlays?.maskOf(entry) ?? NO_MASK;
    u32[at + BLEND_ENTRY.code] = sampleCode(entry.id, entry.kind, mask, this.overlays?.layerOf(entry) ?? 0);
    u32[at + BLEND_ENTRY.drivers] =
      entry.anchor === NO_ANCHOR || entry.drivers !== 0
        ? entry.drivers
        : DRIVERS.isAnchored | (entry.anchor << DRIVERS.withheldShift);
    f32[at + BLEND_ENTRY.time] = time;
    f32[at + BLEND_ENTRY.rate] = rate;
    f32[at + BLEND_ENTRY.weight] = weight;
    f32[at + BLEND_ENTRY.slope] = slope;
    if (Math.abs(time) + Math.abs(rate) + Math.abs(weight) + Math.abs(slope) < MAX_FLOAT) return;
    for (let word = at + BLEND_ENTRY.time; word <= at + BLEND_ENTRY.slope; word++)
      f32[word] = Math.max(Math.min(f32[word], MAX_FLOAT), -MAX_FLOAT);
  }

  /** Numbers the entries that are not left out, and returns their count. */
  private assignIndices(): number {
    const { items, count } = this.entries;
    this.overlays?.pruneMasks();
    let length = 0;
    for (let i = 0; i < count; i++) if (items[i].index !== LEFT_OUT) items[i].index = length++;
    return length;
  }

  private importance({ weight, slope, mask }: BlendEntry): number {
    const importance = Math.max(Math.abs(weight), Math.abs(weight + slope * LOOK_AHEAD));
    return this.overlays?.weightInside(importance, mask, LOOK_AHEAD) ?? importance;
  }

  /** The dropped sample's weight goes to the samples of the same mask and layer, so that those keep their totals. */
  private dropLightest(): void {
    const { items, count } = this.entries;
    const samples = items.slice(0, count).filter(({ index, instance }) => instance && index !== LEFT_OUT);
    // A node's gait entries all have the node's whole weight. The later ones are seldom used, and the last that is kept
    // takes their shares.
    const worth = (entry: BlendEntry): number => this.importance(entry) / (gaitRankOf(entry.drivers) || 1);
    const lightest = samples.reduce((a, b) => (worth(b) > worth(a) ? a : b));
    lightest.index = LEFT_OUT;
    if (gaitRankOf(lightest.drivers) > 1) return;
    const peers = samples.filter(
      (entry) => entry !== lightest && entry.mask === lightest.mask && entry.layer === lightest.layer,
    );
    const total = peers.reduce((sum, peer) => sum + this.importance(peer), 0);
    for (const peer of total > 0 ? peers : []) {
      const share = this.importance(peer) / total;
      peer.weight += lightest.weight * share;
      peer.slope += lightest.slope * share;
    }
  }
}
