// The samples and gates of one plan, before they are fitted into a blend list. See blend list/layout.ts.
import type { RowTable } from '../common/row-table.js';
import {
  ALIVE,
  maskSide,
  NO_MASK,
  BLEND_LIST,
  sampleCode,
  BLEND_ENTRY,
  ENTRY_KIND,
} from '../blend-list/layout.js';
import type { Take } from './clips/take.js';

/** Seconds. A weight is judged by the larger of its value now and this much later. */
const LOOK_AHEAD = 0.1;
const LARGEST_FLOAT = 1e30;

export class Step {
  /** Undefined for a gate. */
  take: Take | undefined = undefined;
  /** A sample's clip, or a gate's mask. */
  id = 0;
  kind = 0;
  /** `NO_GATE`, or a `gateSide` of a step in this list. */
  gate = NO_MASK;
  layer = 0;
  // Fractions, so that the fields hold doubles from the start.
  time = 0.5;
  rate = 0.5;
  weight = 0.5;
  slope = 0.5;
  /** Its index in the blend list, or -1 if it is left out. */
  place = 0;
}

export function gateOf(side: number): number {
  return (side >> 1) - 1;
}

export function isInside(side: number): boolean {
  return (side & 1) === 1;
}

export class StepList {
  readonly steps: Step[] = [];
  count = 0;
  hasGates = false;
  private readonly layerRanks: number[] = [];

  constructor(private readonly mostSteps: number) {}

  /** The caller fills it in. */
  add(): Step {
    if (this.count === this.steps.length) this.steps.push(new Step());
    const step = this.steps[this.count++];
    step.place = 0;
    return step;
  }

  /** Writes a slot's steps and their count. Returns how many samples had to be left out. */
  write(blendLists: RowTable, slot: number, layerCount: number): number {
    const { steps, count } = this;
    let dropped = 0;
    let length = this.number();
    for (; length > this.mostSteps; length = this.number(), dropped++) this.dropLightest();
    if (layerCount > 0) this.rankLayers(layerCount);

    blendLists.widen(BLEND_LIST.words + length * BLEND_ENTRY.words);
    const { u32, f32 } = blendLists;
    const row = slot * blendLists.stride;
    u32[row + BLEND_LIST.count] = length | ALIVE;
    for (let i = 0; i < count; i++) {
      const step = steps[i];
      if (step.place < 0) continue;
      const at = row + BLEND_LIST.words + step.place * BLEND_ENTRY.words;
      const gate =
        step.gate === NO_MASK ? NO_MASK : maskSide(steps[gateOf(step.gate)].place, isInside(step.gate));
      const layer = layerCount > 0 ? Math.min(this.layerRanks[step.layer], 63) : 0;
      u32[at + BLEND_ENTRY.code] = sampleCode(step.id, step.kind, gate, layer);
      const { time, rate, weight, slope } = step;
      f32[at + BLEND_ENTRY.time] = time;
      f32[at + BLEND_ENTRY.rate] = rate;
      f32[at + BLEND_ENTRY.weight] = weight;
      f32[at + BLEND_ENTRY.slope] = slope;
      if (Math.abs(time) + Math.abs(rate) + Math.abs(weight) + Math.abs(slope) < LARGEST_FLOAT) continue;
      for (let word = at + BLEND_ENTRY.time; word <= at + BLEND_ENTRY.slope; word++)
        f32[word] = Math.max(Math.min(f32[word], LARGEST_FLOAT), -LARGEST_FLOAT);
    }
    blendLists.touch(slot, BLEND_LIST.words + length * BLEND_ENTRY.words);
    return dropped;
  }

  /** Layers keep their order, but only those in use take a number. */
  private rankLayers(layerCount: number): void {
    const { steps, count, layerRanks } = this;
    for (let layer = 0; layer <= layerCount; layer++) layerRanks[layer] = 0;
    for (let i = 0; i < count; i++) if (steps[i].place >= 0) layerRanks[steps[i].layer] = 1;
    layerRanks[0] = 0;
    for (let layer = 1; layer <= layerCount; layer++) layerRanks[layer] += layerRanks[layer - 1];
  }

  /** Leaves out the gates that nothing stands on, gives the rest their places, and returns how many there are. */
  private number(): number {
    const { steps, count } = this;
    for (let i = 0; this.hasGates && i < count; i++)
      if (steps[i].kind === ENTRY_KIND.mask) steps[i].place = -1;
    for (let i = count - 1; this.hasGates && i >= 0; i--)
      if (steps[i].place >= 0 && steps[i].gate !== NO_MASK) steps[gateOf(steps[i].gate)].place = 0;
    let length = 0;
    for (let i = 0; i < count; i++) if (steps[i].place >= 0) steps[i].place = length++;
    return length;
  }

  private importance(step: Step): number {
    const own = Math.max(Math.abs(step.weight), Math.abs(step.weight + step.slope * LOOK_AHEAD));
    let importance = own;
    for (let side = step.gate; side !== NO_MASK; side = this.steps[gateOf(side)].gate) {
      const gate = this.steps[gateOf(side)];
      if (isInside(side))
        importance *= Math.min(Math.max(gate.weight, gate.weight + gate.slope * LOOK_AHEAD), 1);
    }
    return importance;
  }

  private arePeers(a: Step, b: Step): boolean {
    return a !== b && b.place >= 0 && b.take !== undefined && a.gate === b.gate && a.layer === b.layer;
  }

  /** Its peers, which blend with it joint for joint, share its weight, so that masks and layers keep theirs. */
  private dropLightest(): void {
    const { steps, count } = this;
    let lightest = steps[0];
    let least = Infinity;
    for (let i = 0; i < count; i++) {
      if (steps[i].place < 0 || steps[i].take === undefined) continue;
      const importance = this.importance(steps[i]);
      if (importance > least) continue;
      lightest = steps[i];
      least = importance;
    }
    lightest.place = -1;
    let total = 0;
    for (let i = 0; i < count; i++) if (this.arePeers(lightest, steps[i])) total += this.importance(steps[i]);
    for (let i = 0; total > 0 && i < count; i++) {
      if (!this.arePeers(lightest, steps[i])) continue;
      const share = this.importance(steps[i]) / total;
      steps[i].weight += lightest.weight * share;
      steps[i].slope += lightest.slope * share;
    }
  }
}
