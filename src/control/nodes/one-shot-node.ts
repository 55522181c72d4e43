import { HEAD } from '../record-layout.js';
import type { StateField } from '../state-layout.js';
import { PHASE_TOLERANCE, type Voices } from '../voices.js';
import { INSTANT, type Walk } from '../walk.js';
import { CurvePoint, Fader, FADER_SIZE, faderFields, SHORTEST_FADE, type Fade } from './fader.js';
import type { Overlay } from './layer-nodes.js';
import { Node } from './node.js';

const STATE = {
  stage: 0,
  /** 0 to 1 along the curve; while waiting to restart, the seconds left. */
  level: 1,
  fader: 2,
} as const;

export const ONE_SHOT_SIZE = STATE.fader + FADER_SIZE;

/** From `playing` on, the shot shows. `ending` is its own fade-out, and `cancelled` one that was asked for. */
const STAGE = { idle: 0, waiting: 1, playing: 2, ending: 3, cancelled: 4 } as const;
const STAGES = Object.keys(STAGE);

export function oneShotFields(at: number, curves: readonly string[]): StateField[] {
  return [
    { name: 'stage', at: at + STATE.stage, choices: STAGES },
    { name: 'level', at: at + STATE.level, moves: true },
    ...faderFields(at + STATE.fader, curves),
  ];
}

export interface OneShotSettings {
  readonly at: number;
  readonly fadeIn: number;
  readonly fadeOut: number;
  readonly curve: number;
  readonly curves: readonly Float64Array[];
  readonly overlay: Overlay;
  readonly pausesBase: boolean;
  /** Seconds, or -1 for no restart. */
  readonly restartDelay: number;
  readonly randomDelay: number;
}

/** From 0 up to 1, out of the character's own sequence. */
function nextRandom(state: Float64Array): number {
  const seed = (state[HEAD.seed] = (state[HEAD.seed] + 0x9e3779b9) >>> 0);
  const bits = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
  return (Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
}

export class OneShotNode extends Node {
  private readonly at: number;
  private readonly shot: Node;
  /** Fades from one playing of the shot to the next, when it is fired again. */
  private readonly fader: Fader;
  private readonly refire: Fade;
  private readonly point = new CurvePoint();

  constructor(
    private readonly voices: Voices,
    base: Node,
    shot: Node,
    private readonly settings: OneShotSettings,
  ) {
    super([base, shot]);
    this.at = settings.at;
    this.shot = shot;
    this.fader = new Fader(settings.at + STATE.fader, [shot], settings.curves);
    this.refire = { fade: settings.fadeIn, curve: settings.curve };
  }

  isShowing(walk: Walk, base: number): boolean {
    return walk.state[base + this.at + STATE.stage] >= STAGE.playing;
  }

  fire(walk: Walk, base: number): void {
    const { state } = walk;
    const at = base + this.at;
    if (this.isShowing(walk, base)) {
      this.shot.leave(walk, base);
      this.fader.fadeOut(walk, base, 0, this.refire, false);
    } else state[at + STATE.level] = 0;
    state[at + STATE.stage] = STAGE.playing;
    if (this.settings.fadeIn < SHORTEST_FADE) state[at + STATE.level] = 1;
    this.shot.reset(walk, base);
  }

  fadeOut(walk: Walk, base: number): void {
    if (this.isShowing(walk, base)) walk.state[base + this.at + STATE.stage] = STAGE.cancelled;
    else this.abort(walk, base);
  }

  abort(walk: Walk, base: number): void {
    if (this.isShowing(walk, base)) this.shot.leave(walk, base);
    this.clear(walk, base);
  }

  override reset(walk: Walk, base: number): void {
    this.clear(walk, base);
    super.reset(walk, base);
  }

  play(walk: Walk, base: number): void {
    const at = base + this.at;
    if (walk.state[at + STATE.stage] !== STAGE.idle) this.moveOn(walk, base);
    if (!this.isShowing(walk, base)) return this.inputs[0].play(walk, base);

    const { state, rate, isAudible } = walk;
    const { overlay, fadeIn, fadeOut, curves, curve, pausesBase } = this.settings;
    const { point } = this;
    const stage = state[at + STATE.stage];
    point.progress = state[at + STATE.level];
    if (stage !== STAGE.playing) point.rate = -Math.abs(rate) / fadeOut;
    else point.rate = point.progress < 1 ? Math.abs(rate) / Math.max(fadeIn, SHORTEST_FADE) : 0;
    point.evaluate(curves[curve]);
    walk.run(-(at + STATE.level), point.rate);
    walk.dueIn(point.secondsLeft);
    overlay.amount = point.value;
    overlay.slope = point.slope;

    overlay.begin(walk);
    overlay.enterBase(walk);
    const isBaseHidden = overlay.covers && stage === STAGE.playing;
    walk.isAudible = isAudible && !isBaseHidden;
    if (pausesBase && isBaseHidden && point.progress === 1) walk.rate = 0;
    this.inputs[0].play(walk, base);
    walk.rate = rate;

    overlay.enterOverlay(walk);
    walk.isAudible = isAudible && stage !== STAGE.cancelled;
    this.fader.playOutgoing(walk, base);
    this.shot.play(walk, base);
    walk.isAudible = isAudible;
    overlay.end(walk);
  }

  override seek(walk: Walk, base: number): void {
    this.inputs[0].seek(walk, base);
  }

  override measureCycle(walk: Walk, base: number): void {
    this.inputs[0].measureCycle(walk, base);
  }

  private clear(walk: Walk, base: number): void {
    walk.state[base + this.at + STATE.stage] = STAGE.idle;
    walk.state[base + this.at + STATE.level] = 0;
    this.fader.reset(walk, base);
  }

  private moveOn(walk: Walk, base: number): void {
    const { state, playhead } = walk;
    const { fadeOut, restartDelay, randomDelay } = this.settings;
    const stage = base + this.at + STATE.stage;
    const level = base + this.at + STATE.level;
    const pace = Math.abs(walk.rate);

    if (state[stage] === STAGE.playing && state[level] >= 1 - PHASE_TOLERANCE) {
      state[level] = 1;
      walk.isPlayheadRead = true;
      this.shot.locate(walk, base);
      const wait = playhead.loops || pace === 0 ? Infinity : playhead.remaining - fadeOut / pace;
      if (wait > INSTANT) walk.dueIn(wait);
      else {
        state[stage] = STAGE.ending;
        this.voices.announceUnplayed(walk);
      }
    }
    if (state[stage] > STAGE.playing && (state[level] <= PHASE_TOLERANCE || fadeOut < SHORTEST_FADE)) {
      const restarts = state[stage] === STAGE.ending && restartDelay >= 0;
      this.abort(walk, base);
      if (!restarts) return;
      state[stage] = STAGE.waiting;
      state[level] = restartDelay + randomDelay * nextRandom(state);
    }
    if (state[stage] !== STAGE.waiting || !walk.isLive) return;
    // A snapshot may come from a graph in which it still restarted.
    if (restartDelay < 0) this.clear(walk, base);
    else if (state[level] <= INSTANT) {
      this.fire(walk, base);
      walk.isUnsettled = true;
    } else {
      walk.run(-level, -pace);
      walk.dueIn(state[level] / pace);
    }
  }
}
