import { cached } from '../../common/cached.js';
import { CURVE_NAMES, NAMED_CURVES } from '../curves.js';
import { BLOCK, DISCARDED, HEAD, QUEUED } from '../runtime/character-state.js';
import { ClipEndPromises } from '../runtime/clip-end-promises.js';
import { REST_REQUEST } from '../runtime/clip-instance.js';
import { ARRIVAL, type Playhead } from '../runtime/clip-time.js';
import { TIME_EPSILON, type EvaluationContext } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import { nextRandom, randomOf } from '../runtime/random.js';
import type { ClipNode } from './clip-node.js';
import { CLOCK } from './clock-state.js';
import { CUT, type Fade } from './fade-curve.js';
import { Fader, FADER_SIZE } from './fader.js';
import { Node } from './node.js';
import { PLAYED_CLIP, PlayedClipNode } from './played-clip-node.js';

/** What `play`, `queue` or `stop` asks for. */
export interface PlayRequest {
  /** The index of a `ClipRequest`. */
  readonly clip: number;
  readonly speed: number;
  /** Seconds, or -1 for the crowd's default. */
  readonly fade: number;
  /** An index into `CURVE_NAMES`, or `DEFAULT_CURVE`. */
  readonly curve: number;
  /** Seconds into the clip, or -1 to start at its beginning, or backward at its end. */
  readonly time: number;
  readonly randomStart?: boolean;
  readonly speedSpread?: number;
}

/** A `PlayRequest` in a queued clip's block. The state of the playing clip starts with the same two fields. */
export const enum PLAY_REQUEST {
  clip = 0,
  speed = 1,
  fade = 2,
  curve = 3,
  time = 4,
  size = 5,
}

const FADER_AT = HEAD.size + 1;
const CLIP_AT = FADER_AT + FADER_SIZE;

/** The player is always the root, so these are offsets in the whole state. A fading copy runs from `clip` to `size`. */
export const PLAYER = {
  isPaused: HEAD.size,
  fader: FADER_AT,
  clip: CLIP_AT,
  speed: CLIP_AT + PLAYED_CLIP.speed,
  clock: CLIP_AT + PLAYED_CLIP.clock,
  size: CLIP_AT + PLAYED_CLIP.size,
} as const;

/** Stands for the curve that `setFade` gives. */
export const DEFAULT_CURVE = CURVE_NAMES.length;

/** Matches every clip in `setFade`. */
export const ANY_CLIP = '*';

/** The seed is read but not advanced, so a clip that is played again in every frame keeps its pace. */
function speedOf({ state }: EvaluationContext, { speed, speedSpread = 0 }: PlayRequest): number {
  return speed + speed * speedSpread * (2 * randomOf(~state[HEAD.seed]) - 1);
}

/** Call before `speedOf`, since a random start advances the seed. */
function timeOf({ state, clips }: EvaluationContext, request: PlayRequest): number {
  const { start, period } = clips.instance(request.clip);
  return request.randomStart ? start + period * nextRandom(state) : request.time;
}

/** The only node of a crowd without a graph. It plays one clip at a time, with fades and a queue. */
export class PlayerNode extends Node {
  readonly clip: ClipNode;
  readonly clipEnds = new ClipEndPromises();
  /** By the clip that is left, then by the clip that is started. */
  private readonly defaultFades = new Map<string, Map<string, Fade>>();
  private readonly fader: Fader;
  private readonly clipPlayback = new Playback();

  constructor() {
    super([new PlayedClipNode(PLAYER.clip)]);
    this.clip = this.inputs[0] as ClipNode;
    this.fader = new Fader(PLAYER.fader, this.inputs, NAMED_CURVES, BLOCK.size + PLAY_REQUEST.clip);
  }

  setFade(from: string, to: string, fade: Fade): void {
    cached(this.defaultFades, from, () => new Map<string, Fade>()).set(to, fade);
  }

  /** Visits the index of each clip request that a character plays, fades out or has queued. */
  forEachRequest({ state, stateLength }: EvaluationContext, visit: (request: number) => void): void {
    visit(state[PLAYER.clip]);
    for (let block = PLAYER.size; block < stateLength; block += state[block + BLOCK.length])
      visit(state[block + BLOCK.size + PLAY_REQUEST.clip]);
  }

  /** The playhead of the present clip, as if it were not paused. */
  clipPlayhead(context: EvaluationContext): Playhead {
    return this.clip.playhead(context, 0, context.rootPlayback);
  }

  /** Unless `restarts`, a clip that is already playing continues, with the request's speed and loop mode. */
  play(context: EvaluationContext, request: PlayRequest, restarts: boolean): void {
    for (const block of context.blocksOf(QUEUED)) context.state[block + BLOCK.owner] = DISCARDED;
    context.state[PLAYER.isPaused] = 0;
    if (!restarts && request.time < 0 && this.tryToContinue(context, request)) return;
    this.clipEnds.resolve(context.slot, 'interrupted');
    this.switchTo(context, request);
  }

  enqueue(context: EvaluationContext, request: PlayRequest): void {
    if (context.blocksOf(QUEUED).length === 0) {
      const playhead = this.clipPlayhead(context);
      if (hasEnded(playhead) && !playhead.unplayed) return this.play(context, request, true);
    }
    const { clip, fade, curve } = request;
    const time = timeOf(context, request);
    const block = context.addBlock(QUEUED, PLAY_REQUEST.size);
    if (block >= 0)
      context.state.set([clip, speedOf(context, request), fade, curve, time], block + BLOCK.size);
  }

  evaluate(context: EvaluationContext, _: number, playback: Playback): void {
    const current = this.clipPlayback.copy(playback);
    if (context.state[PLAYER.isPaused] === 1) current.rate = 0;
    if (current.isLive) current.isEnding = this.advanceQueue(context, current);
    for (const block of context.blocksOf(QUEUED)) context.state[block + BLOCK.isVisited] = 1;
    this.fader.evaluateOutgoing(context, 0, current);
    this.clip.evaluate(context, 0, current);
  }

  override reset(context: EvaluationContext): void {
    context.state[PLAYER.isPaused] = 0;
    context.state[PLAYER.clip] = REST_REQUEST;
    context.state[PLAYER.speed] = 1;
    this.fader.reset(context, 0);
    this.clip.reset(context, 0);
  }

  /** Returns false if the request is for another clip or section, or if the clip has ended in the requested direction. */
  private tryToContinue(context: EvaluationContext, request: PlayRequest): boolean {
    const { state } = context;
    const old = this.clip.instance(context, 0);
    const next = context.clips.instance(request.clip);
    if (old.name !== next.name || old.start !== next.start || old.length !== next.length) return false;
    const oldSpeed = state[PLAYER.speed];
    state[PLAYER.speed] = speedOf(context, request);
    if (next.sources !== undefined) {
      const playhead = this.clipPlayhead(context);
      if (hasEnded(playhead)) {
        state[PLAYER.speed] = oldSpeed;
        return false;
      }
      if (next.kind !== old.kind)
        state[PLAYER.clock + CLOCK.phase] = (playhead.seconds - next.start) / next.period || 0;
    }
    state[PLAYER.clip] = request.clip;
    return true;
  }

  /** Starts the queued clips that are due. Returns whether another clip waits for the end of the present one. */
  private advanceQueue(context: EvaluationContext, playback: Playback): boolean {
    const { state } = context;
    const block = context.blocksOf(QUEUED).at(0);
    const { loops, remaining } = this.clip.playhead(context, 0, playback);
    if (loops && block === undefined) return false;
    if (remaining > TIME_EPSILON) {
      context.expireIn(remaining);
      return block !== undefined;
    }
    // A clip that its library has lost is answered by the rest pose.
    this.clipEnds.resolve(context.slot, this.clip.instance(context, 0).sources ? 'finished' : 'interrupted');
    if (block === undefined || playback.rate === 0) return false;
    // A clip that ends where it starts is evaluated once first, so that its events fire.
    if (state[PLAYER.clock + CLOCK.arrival] === ARRIVAL.started || context.mode.repeatFor !== undefined) {
      context.expireIn(0);
      return false;
    }
    const [clip, speed, fade, curve, time] = state.subarray(block + BLOCK.size);
    state[block + BLOCK.owner] = DISCARDED;
    this.switchTo(context, { clip, speed, fade, curve, time });
    return this.advanceQueue(context, playback);
  }

  private switchTo(context: EvaluationContext, request: PlayRequest): void {
    this.fader.fadeOut(context, 0, 0, this.fadeFor(context, request), false);
    context.state[PLAYER.clip] = request.clip;
    const time = timeOf(context, request);
    context.state[PLAYER.speed] = speedOf(context, request);
    this.clip.reset(context, 0);
    if (time >= 0) this.clip.seek(context, 0, context.rootPlayback, { unit: 'seconds', value: time });
  }

  /** The request's own seconds and curve, or else those of the default that matches. */
  private fadeFor(context: EvaluationContext, { clip, fade, curve }: PlayRequest): Fade {
    const from = this.clip.instance(context, 0).name;
    const to = context.clips.instance(clip).name;
    const own = this.defaultFades.get(from);
    const any = this.defaultFades.get(ANY_CLIP);
    const match = own?.get(to) ?? any?.get(to) ?? own?.get(ANY_CLIP) ?? any?.get(ANY_CLIP) ?? CUT;
    const isAtRest = from === '' && !this.fader.isFading(context, 0);
    return {
      fade: fade >= 0 ? fade : isAtRest ? 0 : match.fade,
      curve: curve === DEFAULT_CURVE ? match.curve : curve,
    };
  }
}

export function hasEnded({ loops, remaining }: Playhead): boolean {
  return !loops && remaining <= TIME_EPSILON;
}
