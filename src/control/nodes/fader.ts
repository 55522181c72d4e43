// Cross-fades between a node's inputs. The input that is left goes on playing from a copy of its state, so
// the same input can restart at once, and a fade that is interrupted goes on from the pose on screen.
import { GRAPH_LIMITS } from '../../graph/limits.js';
import { BLOCK, DISCARDED, HEAD } from '../record-layout.js';
import type { StateField } from '../state-layout.js';
import { PHASE_TOLERANCE } from '../voices.js';
import type { Walk } from '../walk.js';
import type { Node } from './node.js';

const STATE = {
  /** The owner of its blocks, or `DISCARDED` while nothing fades. */
  fade: 0,
  /** 0 to 1. */
  progress: 1,
  seconds: 2,
  curve: 3,
} as const;

export const FADER_SIZE = 4;

/** @param curves The name of each curve. */
export function faderFields(at: number, curves: readonly string[]): StateField[] {
  return [
    { name: 'fade', at: at + STATE.fade, role: 'fade' },
    { name: 'fadeProgress', at: at + STATE.progress, moves: true, range: [0, 2] },
    { name: 'fadeSeconds', at: at + STATE.seconds, range: [0, GRAPH_LIMITS.number] },
    { name: 'fadeCurve', at: at + STATE.curve, choices: curves },
  ];
}

/** Past this many inputs fading out at once, the lightest hands its weight to another. */
const MAX_FADING = 8;
const MIN_SHARE = 1e-6;
/** Seconds. A shorter fade is a cut. */
export const SHORTEST_FADE = 1e-5;

export interface Fade {
  /** Seconds. */
  readonly fade: number;
  /** Index into the curves. */
  readonly curve: number;
}

/** A point on a fade curve, on the straight piece that lies ahead of it. */
export class CurvePoint {
  /** Input: 0 to 1, and its change per second. */
  progress = 0.5;
  rate = 0.5;
  /** Output. */
  value = 0.5;
  slope = 0.5;
  /** Seconds until the piece ends. */
  secondsLeft = 0.5;

  evaluate(curve: Float64Array): void {
    const { rate } = this;
    const pieces = curve.length - 1;
    const place = Math.min(Math.max(this.progress, 0), 1) * pieces;
    const ahead = Math.floor(place + (rate < 0 ? -PHASE_TOLERANCE : PHASE_TOLERANCE));
    const piece = Math.min(Math.max(ahead, 0), pieces - 1) | 0;
    const rise = curve[piece + 1] - curve[piece];
    this.value = curve[piece] + rise * (place - piece);
    this.slope = rise * pieces * rate;
    this.secondsLeft = Math.abs((piece + (rate < 0 ? 0 : 1) - place) / (pieces * rate));
    if (rate === 0) this.secondsLeft = Infinity;
  }
}

export class Fader {
  private readonly point = new CurvePoint();

  /** @param identity The offset in a block of the number that says what it plays. */
  constructor(
    private readonly at: number,
    private readonly inputs: readonly Node[],
    private readonly curves: readonly Float64Array[],
    private readonly identity: number = BLOCK.input,
  ) {}

  reset(walk: Walk, base: number): void {
    const at = base + this.at;
    for (let i = 0; i < FADER_SIZE; i++) walk.state[at + i] = 0;
  }

  isFading(walk: Walk, base: number): boolean {
    const at = base + this.at;
    return walk.state[at + STATE.fade] !== DISCARDED && walk.state[at + STATE.progress] < 1 - PHASE_TOLERANCE;
  }

  /**
   * Begins to fade out all that shows. The caller then makes another input current, or restarts this one.
   *
   * @param playsOut Whether the current input's events go on firing, as it was not cut short.
   */
  fadeOut(walk: Walk, base: number, current: number, fade: Fade, playsOut: boolean): void {
    if (fade.fade < SHORTEST_FADE) return this.reset(walk, base);
    const { state } = walk;
    const at = base + this.at;
    const old = this.isFading(walk, base) ? state[at + STATE.fade] | 0 : DISCARDED;
    const owner = (state[HEAD.fades] = (state[HEAD.fades] % 2 ** 29) + 1) | 0;
    this.evaluate(walk, at);
    let currentShare = 1;
    for (let block = walk.nextBlock(old); block >= 0; block = walk.nextBlock(old, block)) {
      currentShare -= state[block + BLOCK.share] *= 1 - this.point.value;
      state[block + BLOCK.owner] = state[block + BLOCK.share] > MIN_SHARE ? owner : DISCARDED;
    }
    const { start, end } = this.inputs[current];
    const block = currentShare > MIN_SHARE ? walk.addBlock(owner, end - start) : -1;
    if (block >= 0) {
      state[block + BLOCK.input] = current;
      state[block + BLOCK.share] = currentShare;
      state[block + BLOCK.isAudible] = playsOut ? 1 : 0;
      for (let i = start; i < end; i++) state[block + BLOCK.size + i - start] = state[base + i];
    }
    this.thin(walk, owner);
    state[at + STATE.fade] = owner;
    state[at + STATE.progress] = 0;
    state[at + STATE.seconds] = fade.fade;
    state[at + STATE.curve] = fade.curve;
  }

  /** After `fadeOut`: if the input is still fading out, it goes on as the current one, from its weight. */
  takeBack(walk: Walk, base: number, input: number): void {
    const { state } = walk;
    const owner = state[base + this.at + STATE.fade] | 0;
    let latest = -1;
    for (let block = walk.nextBlock(owner); block >= 0; block = walk.nextBlock(owner, block))
      if (state[block + BLOCK.input] === input) latest = block;
    if (latest < 0) return;
    const { start, end } = this.inputs[input];
    state.copyWithin(base + start, latest + BLOCK.size, latest + BLOCK.size + end - start);
    state[latest + BLOCK.owner] = DISCARDED;
  }

  /** Plays what is fading out, and leaves in the walk the weight that is left for the current input. */
  playOutgoing(walk: Walk, base: number): void {
    if (!this.isFading(walk, base)) return;
    const { state, weight, slope, isAudible, isLive, isEnding } = walk;
    const at = base + this.at;
    const owner = state[at + STATE.fade] | 0;
    this.evaluate(walk, at);
    const left = 1 - this.point.value;
    const leftSlope = -this.point.slope;
    walk.run(-(at + STATE.progress), this.point.rate);
    walk.dueIn(this.point.secondsLeft);
    walk.isLive = walk.isEnding = false;
    let total = 0;
    for (let block = walk.nextBlock(owner); block >= 0; block = walk.nextBlock(owner, block)) {
      if (state[block + BLOCK.isKept] === 1) continue;
      state[block + BLOCK.isKept] = 1;
      const share = state[block + BLOCK.share];
      const input = this.inputs[state[block + BLOCK.input] | 0];
      total += share;
      walk.share(weight, slope, share * left, share * leftSlope);
      walk.isAudible = isAudible && state[block + BLOCK.isAudible] === 1;
      input.play(walk, block + BLOCK.size - input.start);
    }
    walk.isAudible = isAudible;
    walk.isLive = isLive;
    walk.isEnding = isEnding;
    walk.share(weight, slope, Math.max(1 - total * left, 0), -total * leftSlope);
  }

  private evaluate(walk: Walk, at: number): void {
    const { state } = walk;
    this.point.progress = state[at + STATE.progress];
    this.point.rate = Math.abs(walk.rate) / (state[at + STATE.seconds] || 1);
    this.point.evaluate(this.curves[state[at + STATE.curve] | 0]);
  }

  /** Drops the lightest if there are too many, and makes the shares sum to 1. */
  private thin(walk: Walk, owner: number): void {
    const { state } = walk;
    let count = 0;
    let total = 0;
    let lightest = -1;
    for (let block = walk.nextBlock(owner); block >= 0; block = walk.nextBlock(owner, block), count++) {
      total += state[block + BLOCK.share];
      if (lightest < 0 || state[block + BLOCK.share] < state[lightest + BLOCK.share]) lightest = block;
    }
    if (count > MAX_FADING) {
      state[lightest + BLOCK.owner] = DISCARDED;
      state[this.heirOf(walk, owner, lightest) + BLOCK.share] += state[lightest + BLOCK.share];
    }
    for (let block = walk.nextBlock(owner); block >= 0; block = walk.nextBlock(owner, block))
      state[block + BLOCK.share] /= total;
  }

  /**
   * The block nearest in age that plays the same, or else just the nearest. If all shared the weight, the oldest
   * would gain as much as it loses, and under a stream of interruptions would never fade.
   */
  private heirOf(walk: Walk, owner: number, dropped: number): number {
    const { state } = walk;
    let older = 0;
    for (
      let block = walk.nextBlock(owner);
      block >= 0 && block < dropped;
      block = walk.nextBlock(owner, block)
    )
      older++;
    let heir = -1;
    let least = Infinity;
    for (let block = walk.nextBlock(owner), i = 0; block >= 0; block = walk.nextBlock(owner, block), i++) {
      const isAlike = state[block + this.identity] === state[dropped + this.identity];
      const distance = (i < older ? older - i : i + 1 - older) + (isAlike ? 0 : state.length);
      if (distance > least) continue;
      heir = block;
      least = distance;
    }
    return heir;
  }
}
