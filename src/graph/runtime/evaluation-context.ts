import { grown } from '../../common/grow.js';
import { BlendListBuilder } from './blend-list-builder.js';
import { ACTIVITY, BLOCK, DISCARDED, HEAD, RAMP } from './character-state.js';
import type { ClipResolver } from './clip-instance.js';
import { PlayingClip } from './clip-time.js';
import { easingOfProduct, type Easing } from './easing.js';
import type { EventKind, EventSink } from './event-kind.js';
import { Playback, type LinearWeight } from './playback.js';
import { ReusedList, UNSET_DOUBLE } from './reused.js';

/** Seconds. Whatever is this near its end has ended. */
export const TIME_EPSILON = 1e-7;

/** Seconds. The GPU extrapolates weights linearly, so a graph whose weights follow a curve is evaluated this often. */
export const CURVE_INTERVAL = 1 / 30;

/** Doubles that one character's blocks may take, at least. */
const MIN_BLOCK_ROOM = 4096;

const NO_BLOCKS: readonly number[] = [];

/** Which clips of a blend fire their events. */
export type ClipEvents = 'dominant' | 'all' | 'none';

export interface EvaluationMode {
  /** A dry run only brings states up to date. It fires no clip's events, and starts no smoothing. */
  readonly isDry: boolean;
  /**
   * Set to repeat an evaluation from a snapshot: the seconds for which that evaluation held. No transition is taken,
   * since the saved state is the result of those transitions.
   */
  readonly repeatFor: number | undefined;
}

/** For a method that needs only the state, which may then be the stored states, with a character's start as `base`. */
export type StateHolder = Pick<EvaluationContext, 'state'>;

export const NORMAL_RUN: EvaluationMode = { isDry: false, repeatFor: undefined };
export const DRY_RUN: EvaluationMode = { isDry: true, repeatFor: undefined };

/**
 * What the nodes share while they evaluate one character. A crowd has one context, which it loads with each character
 * in turn.
 *
 * In: the character's state. Out: the state after any transitions, a blend list, the clips that fire events or move
 * the character, the ramps that carry the state forward, and the time for which all of these hold.
 */
export class EvaluationContext {
  /** See character-state.ts. */
  readonly state: Float64Array;
  slot = 0;
  id = 0;
  clips: ClipResolver = undefined!;
  mode = NORMAL_RUN;
  /** How the graph's root is played. */
  readonly rootPlayback = new Playback();

  readonly blendList: BlendListBuilder;
  readonly eventSources = new ReusedList(() => new PlayingClip());
  readonly motionSources = new ReusedList(() => new PlayingClip());
  /** `RAMP` rows, up to `rampsEnd`. */
  ramps = new Float64Array(0);
  rampsEnd = 0;
  /** Seconds. */
  validFor = UNSET_DOUBLE;

  /** Whether some weight is the product of two that change, and so is not linear. */
  isCurved = false;
  /** Whether some node has acted on an input's playhead in this pass. */
  isPlayheadRead = false;
  /** Whether such a node must look again, so that the graph needs another pass. */
  needsAnotherPass = false;
  /** The offsets of the triggers that the state machines above the present node have used. */
  readonly usedTriggers: number[] = [];
  /** Seconds over which a curved weight is replaced by a straight line. */
  private curveInterval = CURVE_INTERVAL;

  /**
   * @param stateSize Doubles in a state without blocks.
   * @param masks By mask id: a weight per joint.
   */
  constructor(
    readonly stateSize: number,
    readonly masks: readonly Float32Array[],
    readonly clipEvents: ClipEvents,
    maxBlendEntries: number,
    private readonly events: EventSink,
  ) {
    this.state = new Float64Array(stateSize + Math.max(MIN_BLOCK_ROOM, 16 * stateSize));
    this.blendList = new BlendListBuilder(maxBlendEntries);
  }

  /** Doubles in the state, blocks included. */
  get stateLength(): number {
    return this.state[HEAD.length] | 0;
  }

  /** Empties the outputs, for a pass through the graph or a command to a node. */
  begin(mode: EvaluationMode, curveInterval = CURVE_INTERVAL): void {
    const { state, rootPlayback } = this;
    this.mode = mode;
    this.curveInterval = curveInterval;
    rootPlayback.weight = 1;
    rootPlayback.slope = 0;
    rootPlayback.isLive = state[HEAD.activity] === ACTIVITY.active;
    rootPlayback.rate = rootPlayback.isLive ? state[HEAD.speed] : 0;
    this.blendList.clear();
    this.eventSources.count = this.motionSources.count = this.rampsEnd = 0;
    this.isCurved = this.isPlayheadRead = this.needsAnotherPass = false;
    this.validFor = mode.repeatFor ?? Infinity;
  }

  /** Multiplies a weight by a factor that also changes linearly. */
  scaleWeight(target: LinearWeight, factor: number, factorSlope: number, factorEasing?: Easing): void {
    const { weight, slope, easing } = target;
    const bend = slope * factorSlope;
    if (bend !== 0) this.isCurved = true;
    target.weight = weight * factor;
    target.slope = slope * factor + weight * factorSlope + bend * this.curveInterval;
    if (easing === undefined && factorEasing === undefined) return;
    target.easing = easingOfProduct(
      { weight, slope, easing },
      { weight: factor, slope: factorSlope, easing: factorEasing },
      target.slope,
      this.curveInterval,
    );
  }

  /** Schedules the next evaluation within this many seconds. */
  expireIn(seconds: number): void {
    if (seconds < this.validFor) this.validFor = seconds;
  }

  /** Adds a ramp: `state[at]` changes by `rate` a second until the next evaluation. */
  addRamp(at: number, rate: number): void {
    if (rate === 0) return;
    if (this.rampsEnd + RAMP.size > this.ramps.length)
      this.ramps = grown(this.ramps, this.rampsEnd + RAMP.size);
    this.ramps[this.rampsEnd + RAMP.at] = at;
    this.ramps[this.rampsEnd + RAMP.rate] = rate;
    this.rampsEnd += RAMP.size;
  }

  /** Like `addRamp`, for a number that must stop when this evaluation expires, even if the next one comes late. */
  addBoundedRamp(at: number, rate: number): void {
    this.addRamp(-at, rate);
  }

  /** Raises an event at the time of the state. */
  raise(kind: EventKind, weight: number): void {
    this.events.add(kind, this.id, this.state[HEAD.evaluatedAt], weight);
  }

  /** Appends a block with a blank header, and returns its offset, or -1 if there is no room. */
  addBlock(owner: number, contentLength: number): number {
    const { state, stateLength: block } = this;
    const length = BLOCK.size + contentLength;
    if (block + length > state.length) return -1;
    for (let i = 0; i < BLOCK.size; i++) state[block + i] = 0;
    state[block + BLOCK.length] = length;
    state[block + BLOCK.owner] = owner;
    state[HEAD.length] += length;
    return block;
  }

  /** The offsets of one owner's blocks, oldest first. */
  blocksOf(owner: number): readonly number[] {
    const { state, stateSize, stateLength } = this;
    if (owner === DISCARDED || stateLength === stateSize) return NO_BLOCKS;
    const blocks = [];
    for (let block = stateSize; block < stateLength; block += state[block + BLOCK.length] | 0)
      if (state[block + BLOCK.owner] === owner) blocks.push(block);
    return blocks;
  }
}
