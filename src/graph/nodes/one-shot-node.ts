import { INERTIAL } from '../curves.js';
import type { Reference } from '../graph.js';
import { playUnplayedClip } from '../runtime/unplayed-clip.js';
import { REST_REQUEST } from '../runtime/clip-instance.js';
import { PHASE_TOLERANCE } from '../runtime/clip-time.js';
import { TIME_EPSILON, type EvaluationContext } from '../runtime/evaluation-context.js';
import { overlaysOf } from '../runtime/overlay-entries.js';
import type { NodeObserver } from '../runtime/node-observer.js';
import type { Playback } from '../runtime/playback.js';
import { nextRandom } from '../runtime/random.js';
import type { StateField } from '../runtime/state-layout.js';
import { curvePiece, MIN_FADE } from './fade-curve.js';
import { Fader, FADER_SIZE, faderFields } from './fader.js';
import {
  INERTIAL_LEVEL_SIZE,
  inertialLevel,
  inertialLevelFields,
  resetInertialLevel,
  reverseInertialLevel,
} from './inertial-level.js';
import { Node, type PassThrough, type SeekTarget } from './node.js';
import type { Overlay } from './overlay.js';
import { PLAYED_CLIP, type PlayedClipNode } from './played-clip-node.js';

const STATE = {
  stage: 0,
  /** 0 to 1 along the fade curve. While the shot waits to restart, the seconds left. */
  level: 1,
  inertia: 2,
  fader: 2 + INERTIAL_LEVEL_SIZE,
} as const;

export const ONE_SHOT_SIZE = STATE.fader + FADER_SIZE;

/**
 * The shot shows from `playing` on. `ending` is the fade-out at the shot's own end, and `cancelled` is a fade-out that
 * was asked for. Snapshots store these names.
 */
const STAGE = { idle: 0, waiting: 1, playing: 2, ending: 3, cancelled: 4 } as const;
const STAGES = Object.keys(STAGE);

export function oneShotFields(at: number, curves: readonly string[]): StateField[] {
  return [
    { name: 'stage', at: at + STATE.stage, choices: STAGES },
    { name: 'level', at: at + STATE.level, moves: true },
    ...inertialLevelFields(at + STATE.inertia),
    ...faderFields(at + STATE.fader, curves),
  ];
}

/** False if the library has lost a fired clip. The rest pose would then show in its place. */
export function canFire({ clips }: EvaluationContext, clip: number): boolean {
  return clip === REST_REQUEST || clips.instance(clip).sources !== undefined;
}

export interface OneShotSettings {
  /** The offset of the node's state. */
  readonly at: number;
  /** Seconds. */
  readonly fadeIn: number;
  readonly fadeOut: number;
  /** Index into `curves`. */
  readonly curve: number;
  readonly curves: readonly Float64Array[];
  readonly overlay: Overlay;
  /** Present if the shot plays in an additive layer. */
  readonly reference: Reference | undefined;
  readonly pausesBase: boolean;
  /** Seconds, or -1 for no restart. Up to `randomDelay` seconds are added. */
  readonly restartDelay: number;
  readonly randomDelay: number;
}

/**
 * Plays its main input. When fired, it fades a shot in over that and out again. The shot is either the graph's own, or
 * the clip that `fire` was given.
 */
export class OneShotNode extends Node {
  observer: NodeObserver | undefined = undefined;
  private readonly at: number;
  /** The graph's own shot, and then the fired clip. */
  private readonly shots: readonly Node[];
  /** The offset of the fired clip's `PLAYED_CLIP`. Its request is `REST_REQUEST` unless that clip is the shot. */
  private readonly firedAt: number;
  /** Fades from one playing of the shot to the next, when the node is fired while the shot shows. */
  private readonly fader: Fader;

  constructor(
    private readonly main: Node,
    ownShot: Node,
    firedClip: PlayedClipNode,
    readonly settings: OneShotSettings,
  ) {
    super([main, ownShot, firedClip]);
    this.at = settings.at;
    this.shots = [ownShot, firedClip];
    this.firedAt = firedClip.start;
    this.fader = new Fader(settings.at + STATE.fader, this.shots, settings.curves);
  }

  isShowing({ state }: EvaluationContext, base: number): boolean {
    return state[base + this.at + STATE.stage] >= STAGE.playing;
  }

  /** @param clip The index of a `ClipRequest`, or `REST_REQUEST` for the graph's own shot. */
  fire(context: EvaluationContext, base: number, clip: number, speed: number): void {
    const { state } = context;
    const { fadeIn, curve } = this.settings;
    const at = base + this.at;
    if (this.isShowing(context, base)) {
      this.leaveShot(context, base, false);
      this.fader.fadeOut(context, base, this.shotIndex(context, base), { fade: fadeIn, curve }, false);
      if (state[at + STATE.stage] !== STAGE.playing) this.reverse(context, at, true);
    } else state[at + STATE.level] = 0;
    state[at + STATE.stage] = STAGE.playing;
    if (fadeIn < MIN_FADE) state[at + STATE.level] = 1;
    state[base + this.firedAt + PLAYED_CLIP.clip] = clip;
    state[base + this.firedAt + PLAYED_CLIP.speed] = speed;
    this.shot(context, base).reset(context, base);
  }

  fadeOut(context: EvaluationContext, base: number): void {
    if (context.state[base + this.at + STATE.stage] === STAGE.playing)
      this.reverse(context, base + this.at, false);
    if (this.isShowing(context, base)) context.state[base + this.at + STATE.stage] = STAGE.cancelled;
    else this.clear(context, base);
  }

  abort(context: EvaluationContext, base: number): void {
    if (this.isShowing(context, base)) this.leaveShot(context, base, false);
    this.clear(context, base);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    if (context.state[base + this.at + STATE.stage] !== STAGE.idle) this.updateStage(context, base, playback);
    if (this.isShowing(context, base)) this.evaluateBoth(context, base, playback);
    else this.main.evaluate(context, base, playback);
  }

  override passThrough(input: number): PassThrough | undefined {
    return input === 0 ? { values: [[this.at + STATE.stage, STAGE.idle]] } : undefined;
  }

  override reset(context: EvaluationContext, base: number): void {
    this.clear(context, base);
    super.reset(context, base);
  }

  override seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    this.main.seek(context, base, playback, target);
  }

  override cycleSeconds(context: EvaluationContext, base: number, interval: number): number {
    return this.main.cycleSeconds(context, base, interval);
  }

  private shotIndex({ state }: EvaluationContext, base: number): number {
    return state[base + this.firedAt + PLAYED_CLIP.clip] === REST_REQUEST ? 0 : 1;
  }

  private shot(context: EvaluationContext, base: number): Node {
    return this.shots[this.shotIndex(context, base)];
  }

  private leaveShot(context: EvaluationContext, base: number, isAtEnd: boolean): void {
    if (base === 0) this.observer?.leaving(context, this, isAtEnd);
    this.shot(context, base).leave(context, base);
  }

  private clear(context: EvaluationContext, base: number): void {
    context.state[base + this.firedAt + PLAYED_CLIP.clip] = REST_REQUEST;
    context.state[base + this.at + STATE.stage] = STAGE.idle;
    context.state[base + this.at + STATE.level] = 0;
    resetInertialLevel(context.state, base + this.at + STATE.inertia);
    this.fader.reset(context, base);
  }

  /** Call when the level changes direction. Only an inertial fade then starts anew. */
  private reverse({ state }: EvaluationContext, at: number, rises: boolean): void {
    const { fadeIn, fadeOut, curve } = this.settings;
    if (curve !== INERTIAL) return;
    const level = state[at + STATE.level];
    state[at + STATE.level] = rises
      ? reverseInertialLevel(state, at + STATE.inertia, 1 - level, fadeOut, fadeIn)
      : 1 - reverseInertialLevel(state, at + STATE.inertia, level, fadeIn, fadeOut);
  }

  private evaluateBoth(context: EvaluationContext, base: number, playback: Playback): void {
    const { overlay, fadeIn, fadeOut, curves, curve, pausesBase } = this.settings;
    const at = base + this.at;
    const stage = context.state[at + STATE.stage];
    const level = context.state[at + STATE.level];
    let levelRate = -Math.abs(playback.rate) / fadeOut;
    if (stage === STAGE.playing)
      levelRate = level < 1 ? Math.abs(playback.rate) / Math.max(fadeIn, MIN_FADE) : 0;
    const isFading = stage !== STAGE.playing || level < 1;
    const { value, slope, secondsLeft, easing } =
      curve === INERTIAL && isFading
        ? inertialLevel(
            context.state,
            at + STATE.inertia,
            level,
            stage === STAGE.playing,
            Math.abs(levelRate),
          )
        : curvePiece(curves[curve], level, levelRate);
    context.addBoundedRamp(at + STATE.level, levelRate);
    context.expireIn(secondsLeft);

    const split = overlay.split(context, playback, value, slope, easing);
    if (isFading && !overlay.isAdditive) split.base.isFading = split.top.isFading = true;
    if (overlay.hidesBase && stage === STAGE.playing) {
      split.base.firesEvents = false;
      if (pausesBase && level === 1) split.base.rate = 0;
    }
    this.main.evaluate(context, base, split.base);

    if (overlay.isAdditive) split.top.layer = overlaysOf(context).addLayer();
    split.top.firesEvents &&= stage !== STAGE.cancelled;
    this.fader.evaluateOutgoing(context, base, split.top);
    this.shot(context, base).evaluate(context, base, split.top);
  }

  /** Moves through the stages that are due: from playing to ending, from there to idle or waiting, and on to playing. */
  private updateStage(context: EvaluationContext, base: number, playback: Playback): void {
    const { state } = context;
    const { fadeOut, restartDelay, randomDelay } = this.settings;
    const stageAt = base + this.at + STATE.stage;
    const levelAt = base + this.at + STATE.level;
    const pace = Math.abs(playback.rate);

    if (!canFire(context, state[base + this.firedAt + PLAYED_CLIP.clip])) return this.abort(context, base);
    if (state[stageAt] === STAGE.playing && state[levelAt] >= 1 - PHASE_TOLERANCE) {
      state[levelAt] = 1;
      resetInertialLevel(state, base + this.at + STATE.inertia);
      context.isPlayheadRead = true;
      const playhead = this.shot(context, base).playhead(context, base, playback);
      const wait = playhead.loops || pace === 0 ? Infinity : playhead.remaining - fadeOut / pace;
      if (wait > TIME_EPSILON) context.expireIn(wait);
      else {
        state[stageAt] = STAGE.ending;
        playUnplayedClip(context, playback, playhead);
      }
    }
    if (state[stageAt] > STAGE.playing && (state[levelAt] <= PHASE_TOLERANCE || fadeOut < MIN_FADE)) {
      const isAtEnd = state[stageAt] === STAGE.ending;
      this.leaveShot(context, base, isAtEnd);
      if (!isAtEnd || restartDelay < 0) return this.clear(context, base);
      resetInertialLevel(state, base + this.at + STATE.inertia);
      this.fader.reset(context, base);
      state[stageAt] = STAGE.waiting;
      state[levelAt] = restartDelay + randomDelay * nextRandom(state);
    }
    if (state[stageAt] !== STAGE.waiting || !playback.isLive) return;
    // A snapshot may come from a graph in which the shot did restart.
    if (restartDelay < 0) this.clear(context, base);
    else if (state[levelAt] <= TIME_EPSILON) {
      const firedAt = base + this.firedAt;
      this.fire(context, base, state[firedAt + PLAYED_CLIP.clip], state[firedAt + PLAYED_CLIP.speed]);
      context.needsAnotherPass = true;
    } else {
      context.addBoundedRamp(levelAt, -pace);
      context.expireIn(state[levelAt] / pace);
    }
  }
}
