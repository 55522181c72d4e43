// One pass through the graph for one character: what the nodes read, and what they leave behind.
// Numbers go from node to node in fields, not as arguments or results, which the engine would box.
import { maskSide, NO_MASK, ENTRY_KIND } from '../blend-list/layout.js';
import type { ClipBank, ClipSet } from './clips/clip-bank.js';
import type { Take } from './clips/take.js';
import type { EventKind, EventLog } from './events/event-log.js';
import { grown } from './grow.js';
import { BLOCK, CLOCK, DISCARDED, HEAD } from './record-layout.js';
import { StepList } from './blend-list-builder.js';

/** Seconds. Whatever is this near its end has ended. */
export const INSTANT = 1e-7;

/** Seconds. The GPU's weights are straight lines in time, so curved ones are planned afresh this often. */
export const KNOT = 1 / 30;

/** Doubles that one character's blocks may take, at least. */
const MIN_BLOCK_ROOM = 4096;

/** Where a node's leading clip is. */
export class Playhead {
  /** Seconds into the clip. */
  seconds = 0.5;
  /** 0 to 1. */
  phase = 0.5;
  /** Crowd seconds until it ends, or until its cycle does. */
  remaining = 0.5;
  loops = false;
  /** The clip, if it has length 0 and has not been played yet, and the address of its clock's arrival. */
  unplayed: Take | undefined = undefined;
  arrivalAt = 0;
}

export class Walk {
  /** The character's head, parameters and node states, then its blocks. */
  readonly state: Float64Array;
  blocksEnd = 0;
  slot = 0;
  id = 0;
  clipSet: ClipSet;
  /** True leaves starts unannounced: the walk only brings states up to date. */
  isDry = false;
  /**
   * Set while a saved evaluation is repeated: the seconds for which that one held. No transition is taken, since the
   * saved state is what it left.
   */
  repeatFor: number | undefined = undefined;

  // What a node is handed. It may change `weight` and `slope`, and must put the others back.
  weight = 0.5;
  /** Change of weight per second. */
  slope = 0.5;
  /** Seconds of the node's time per second of the crowd's. */
  rate = 0.5;
  gate = NO_MASK;
  layer = 0;
  /** Whether it leads its blend, so that its events fire. */
  isAudible = true;
  /** False in what is fading out, and in an inactive character: no state machine moves on. */
  isLive = true;
  /** Whether it will be left just as its cycle ends. */
  isEnding = false;

  // Arguments and results of the nodes' other methods.
  readonly playhead = new Playhead();
  seekTo = 0.5;
  seeksPhase = false;
  /** Seconds that one cycle of a synced node would take alone; 0 if it has no say. */
  cycle = 0.5;

  // What the walk leaves.
  span = 0.5;
  readonly steps: StepList;
  clocks = new Float64Array(CLOCK.size * 16);
  clocksEnd = 0;
  layerCount = 0;
  /** The time over which products of slopes are straightened. */
  knot = KNOT;
  isCurved = false;
  /** Whether some node has acted on a playhead, and whether a node below it has changed course since. */
  isPlayheadRead = false;
  isUnsettled = false;
  /** Addresses of the triggers that the machines being visited have used. */
  readonly usedTriggers: number[] = [];

  constructor(
    readonly stateSize: number,
    mostSteps: number,
    private readonly bank: ClipBank,
    readonly log: EventLog,
  ) {
    this.state = new Float64Array(stateSize + Math.max(MIN_BLOCK_ROOM, 16 * stateSize));
    this.steps = new StepList(mostSteps);
    this.clipSet = bank.set(0);
  }

  begin(): void {
    const { state } = this;
    const isActive = state[HEAD.isActive] === 1;
    this.weight = 1;
    this.slope = 0;
    this.rate = isActive ? state[HEAD.speed] : 0;
    this.gate = NO_MASK;
    this.layer = this.layerCount = this.clocksEnd = this.steps.count = 0;
    this.isAudible = true;
    this.isLive = isActive;
    this.steps.hasGates = this.isEnding = this.isCurved = this.isPlayheadRead = this.isUnsettled = false;
    this.span = this.repeatFor ?? Infinity;
  }

  take(request: number): Take {
    return this.bank.takeOf(this.clipSet, request);
  }

  /** Hands on a share of a weight, where both change with time. */
  share(weight: number, slope: number, factor: number, factorSlope: number): void {
    const bend = slope * factorSlope;
    if (bend !== 0) this.isCurved = true;
    this.weight = weight * factor;
    this.slope = slope * factor + weight * factorSlope + bend * this.knot;
  }

  dueIn(seconds: number): void {
    if (seconds < this.span) this.span = seconds;
  }

  /** Has `state[at]` change by `rate` a second until the next plan. See `CLOCK` for a negative address. */
  run(at: number, rate: number): void {
    if (rate === 0) return;
    this.clocks[this.clocksEnd + CLOCK.rate] = rate;
    this.addClock(at);
  }

  /** Notes that a node has switched input, so that those above it look again. */
  changeCourse(): void {
    if (this.isPlayheadRead) this.isUnsettled = true;
  }

  /** Raises an event now, at full weight. */
  announce(kind: EventKind): void {
    this.log.nextTime = this.state[HEAD.plannedAt];
    this.log.nextWeight = 1;
    this.log.add(kind, this.id);
  }

  /** Adds a gate on the present side, with `weight` and `slope` as its amount. Returns its outside. */
  addGate(mask: number): number {
    const step = this.steps.add();
    this.steps.hasGates = true;
    step.take = undefined;
    step.id = mask;
    step.kind = ENTRY_KIND.mask;
    step.gate = this.gate;
    step.layer = 0;
    step.time = step.rate = 0;
    step.weight = this.weight;
    step.slope = this.slope;
    return maskSide(this.steps.count - 1, false);
  }

  /** Returns the new block's address, or -1 if there is no room. */
  addBlock(owner: number, contentLength: number): number {
    const { state } = this;
    const length = BLOCK.size + contentLength;
    const at = this.blocksEnd;
    if (at + length > state.length) return -1;
    this.blocksEnd += length;
    state[at + BLOCK.length] = length;
    state[at + BLOCK.owner] = owner;
    state[at + BLOCK.input] =
      state[at + BLOCK.share] =
      state[at + BLOCK.isAudible] =
      state[at + BLOCK.isKept] =
        0;
    return at;
  }

  /** The owner's first block, or its next after the one at `after`; -1 if there is none. */
  nextBlock(owner: number, after = -1): number {
    const { state } = this;
    if (owner === DISCARDED) return -1;
    let at = after < 0 ? this.stateSize : after + (state[after + BLOCK.length] | 0);
    for (; at < this.blocksEnd; at += state[at + BLOCK.length] | 0)
      if (state[at + BLOCK.owner] === owner) return at;
    return -1;
  }

  private addClock(at: number): void {
    this.clocks[this.clocksEnd + CLOCK.at] = at;
    this.clocksEnd += CLOCK.size;
    if (this.clocksEnd + CLOCK.size > this.clocks.length)
      this.clocks = grown(this.clocks, this.clocksEnd * 2);
  }
}
