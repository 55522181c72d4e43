import { BLEND_ENTRY, BLEND_LIST } from '../../blend-list/layout.js';
import type { RowTable } from '../../common/row-table.js';
import { ActiveInputs, MAX_ACTIVE } from '../../graph/nodes/active-inputs.js';
import { SMOOTHING_STATE, type Amount } from '../../graph/nodes/amount.js';
import { CLIP_STATE, type ClipNode } from '../../graph/nodes/clip-node.js';
import { CLOCK, limitRate } from '../../graph/nodes/clock-state.js';
import { HANDOVER } from '../../graph/nodes/event-handover.js';
import { SYNC_STATE } from '../../graph/nodes/sync-group.js';
import { SyncedClipNode, type SyncNode } from '../../graph/nodes/sync-nodes.js';
import { NO_ANCHOR } from '../../graph/runtime/blend-list-builder.js';
import type { ClipResolver } from '../../graph/runtime/clip-instance.js';
import { ARRIVAL, shiftPastStart } from '../../graph/runtime/clip-time.js';
import type { Controller } from '../controller.js';
import { BATCH_SIZE, type Batch } from './batch.js';
import { BlendClip, SYNCED } from './blend-clip.js';
import type { Route } from './routes.js';

/** An `Amount` for each row: its value now, and one interval later. */
class AmountColumn {
  readonly values = new Float64Array(BATCH_SIZE);
  readonly nextValues: Float64Array;

  constructor(private readonly amount: Amount) {
    this.values.fill(amount.options.constant);
    this.nextValues = amount.options.smoothing > 0 ? new Float64Array(BATCH_SIZE) : this.values;
  }

  advance(batch: Batch): void {
    const { amount, values, nextValues } = this;
    const { state, heads, count } = batch;
    const { interval } = amount;
    const { parameter, smoothing, at } = amount.options;
    if (parameter < 0) return;
    for (let row = 0; row < count; row++) {
      const head = heads[row];
      const value = (values[row] = amount.valueIn(state, head, head));
      if (smoothing === 0) continue;
      const next = (nextValues[row] = amount.approach(state, head, head, value));
      if (next === value) continue;
      batch.addRamp(row, -(at + SMOOTHING_STATE.value), (next - value) / interval);
      batch.expireIn(row, interval);
    }
  }
}

/**
 * In: a batch on one route. Out: each character's active clips with their weights, phases and rates, and its ramps.
 *
 * It covers loops in a character whose time runs forward, and refuses everything else. Whatever it writes to a state before
 * it refuses, a full evaluation writes too.
 */
export class BlendPasses {
  readonly active: ActiveInputs;
  /** By input. */
  readonly clips: BlendClip[] = [];
  private readonly x: AmountColumn;
  private readonly y: AmountColumn;
  /** By row: the rate that reaches the blend, and the clock of its sync group. */
  private readonly playbackRates = new Float64Array(BATCH_SIZE);
  private readonly groupPhases = new Float64Array(BATCH_SIZE);
  private readonly groupRates = new Float64Array(BATCH_SIZE);
  private readonly intervals = new Float64Array(BATCH_SIZE);

  constructor(
    private readonly route: Route,
    private readonly batch: Batch,
    private readonly controller: Controller,
    private readonly blendLists: RowTable,
  ) {
    const { space, x, y } = route.blend;
    this.active = new ActiveInputs(space, BATCH_SIZE);
    this.x = new AmountColumn(x);
    this.y = new AmountColumn(y);
  }

  /** Call after `useClips`. */
  run(clipSet: ClipResolver): void {
    const { sync } = this.route;
    this.x.advance(this.batch);
    this.y.advance(this.batch);
    this.weigh();
    if (sync) this.runGroup(sync);
    if (this.x.nextValues !== this.x.values || this.y.nextValues !== this.y.values) this.addSlopes();
    this.timeClips();
    if (sync) this.handOver(sync, clipSet);
  }

  /** Returns false if the blend must be evaluated in full with these clips. */
  useClips(clipSet: ClipResolver): boolean {
    const nodes = this.route.blend.inputs as readonly (ClipNode | SyncedClipNode)[];
    for (let input = 0; input < nodes.length; input++) {
      const instance = clipSet.instance(nodes[input].request);
      if (this.clips[input]?.instance !== instance) this.clips[input] = new BlendClip(nodes[input], instance);
    }
    return this.clips.every(({ isPlain }) => isPlain);
  }

  private weigh(): void {
    const { route, active, playbackRates } = this;
    const { state, heads, count } = this.batch;
    const xs = this.x.values;
    const ys = this.y.values;
    for (let row = 0; row < count; row++) {
      active.weigh(row, xs[row], ys[row]);
      playbackRates[row] = route.rate(state, heads[row]);
    }
  }

  private addSlopes(): void {
    const { active, x, y } = this;
    const { interval } = this.route.blend.x;
    for (let row = 0; row < this.batch.count; row++) {
      if (x.nextValues[row] !== x.values[row] || y.nextValues[row] !== y.values[row])
        active.addSlopes(row, x.nextValues[row], y.nextValues[row], interval);
    }
  }

  private runGroup({ group, at }: SyncNode): void {
    const { batch, clips, playbackRates, groupPhases, groupRates, intervals } = this;
    const { state, heads, isRefused, count } = batch;
    const { inputs, weights, counts } = this.active;
    const hasMarkers = group.markers !== undefined;
    for (let row = 0; row < count; row++) {
      const clock = heads[row] + at;
      const stored = state[clock + CLOCK.phase];
      const phase = (groupPhases[row] = stored + state[clock + SYNC_STATE.cycles]);
      const interval = hasMarkers ? (intervals[row] = group.intervalAt(phase, false)) : 0;
      let sum = 0;
      let total = 0;
      for (let cell = row * MAX_ACTIVE, end = cell + counts[row]; cell < end; cell++) {
        const clip = clips[inputs[cell]];
        const cycle = clip.hasMarkers
          ? (clip.node as SyncedClipNode).cycleOf(clip.instance, interval)
          : clip.cycle;
        sum += weights[cell] * cycle;
        if (cycle > 0) total += weights[cell];
      }
      const rate = (groupRates[row] = limitRate(playbackRates[row] / (sum / total)));
      if (!(rate > 0 && stored >= 0 && state[clock + CLOCK.arrival] === ARRIVAL.played)) isRefused[row] = 1;
      batch.addRamp(row, at + CLOCK.phase, rate);
      if (hasMarkers) batch.expireIn(row, group.secondsToMarker(phase, interval, rate));
    }
  }

  private timeClips(): void {
    const { clips, groupPhases, groupRates } = this;
    const { phases, rates, isRefused, count } = this.batch;
    const { inputs, counts } = this.active;
    const room = (this.blendLists.stride - BLEND_LIST.words) / BLEND_ENTRY.words;
    for (let row = 0; row < count; row++) {
      if (counts[row] > room) isRefused[row] = 1;
      for (let cell = row * MAX_ACTIVE, end = cell + counts[row]; cell < end; cell++) {
        const clip = clips[inputs[cell]];
        if (clip.clockAt !== SYNCED) this.runOwnClock(clip, row, cell);
        else if (clip.hasMarkers) this.followMarkers(clip, row, cell);
        else {
          const phase = (clip.speed < 0 ? 1 - groupPhases[row] : groupPhases[row]) + clip.lead;
          phases[cell] = phase - Math.floor(phase);
          rates[cell] = clip.direction * groupRates[row];
        }
        // Played backward, phase 0 stands for the end of the loop.
        if (clip.direction < 0 && phases[cell] === 0) isRefused[row] = 1;
      }
    }
  }

  private followMarkers({ node, instance }: BlendClip, row: number, cell: number): void {
    const { group } = node as SyncedClipNode;
    group.phase = this.groupPhases[row];
    group.rate = this.groupRates[row];
    group.interval = this.intervals[row];
    const { phase, rate } = (node as SyncedClipNode).readTime(instance);
    this.batch.phases[cell] = phase - Math.floor(phase);
    this.batch.rates[cell] = rate;
  }

  private runOwnClock({ clockAt, speed, instance: { period } }: BlendClip, row: number, cell: number): void {
    const { batch } = this;
    const { state } = batch;
    const clock = batch.heads[row] + clockAt;
    const playbackRate = this.playbackRates[row];
    const phase = state[clock + CLOCK.phase];
    const rate = period > 0 ? limitRate((playbackRate * speed) / period) : 0;
    // A clock that stands still, as a pose does, keeps the events at its phase waiting.
    const isSteady =
      playbackRate > 0 &&
      state[clock + CLIP_STATE.anchor] === NO_ANCHOR &&
      state[clock + CLOCK.arrival] === (rate === 0 ? ARRIVAL.sought : ARRIVAL.played) &&
      (rate === 0 ? speed >= 0 : shiftPastStart(phase, Number(speed < 0), speed < 0) === phase);
    if (!isSteady) batch.isRefused[row] = 1;
    if (rate !== 0) batch.addRamp(row, clockAt + CLOCK.phase, rate);
    batch.phases[cell] = phase - Math.floor(phase);
    batch.rates[cell] = rate;
  }

  /** Refuses a character whose new heaviest clip has an event to fire or to skip. */
  private handOver({ group, at }: SyncNode, clipSet: ClipResolver): void {
    const { clips } = this;
    const { state, heads, rates, isRefused, count } = this.batch;
    const { inputs, dominant } = this.active;
    const [handover] = group.handovers;
    const hasLeader = this.controller.evaluator.context.clipEvents === 'dominant';
    for (let row = 0; row < count; row++) {
      if (isRefused[row] === 1) continue;
      const leader =
        hasLeader && rates[dominant[row]] !== 0
          ? (clips[inputs[dominant[row]]].node as SyncedClipNode).number
          : 0;
      const stored = heads[row] + at + handover.offset;
      if (state[stored + HANDOVER.leader] === leader && state[stored + HANDOVER.firedKeys] === 0) continue;
      group.at = heads[row] + at;
      group.phase = this.groupPhases[row];
      group.rate = this.groupRates[row];
      if (leader === 0) handover.clear(state, group.at);
      else if (!handover.leadIfInStep(state, clipSet, leader)) isRefused[row] = 1;
    }
  }
}
