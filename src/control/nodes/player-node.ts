// The whole graph of a crowd that has none: one clip at a time, with fades and a queue.
import { REST_REQUEST } from '../clips/clip-bank.js';
import type { Take } from '../clips/take.js';
import { BLOCK, DISCARDED, HEAD, QUEUED } from '../record-layout.js';
import { characterPart, FLAG, SIGNED_RANGE, StateLayout, type StateField } from '../state-layout.js';
import { ARRIVAL, type Voices } from '../voices.js';
import { INSTANT, type Walk } from '../walk.js';
import { CLOCK_STATE, ClipNode, clockFields } from './clip-node.js';
import { Fader, FADER_SIZE, faderFields } from './fader.js';
import { Node } from './node.js';

/** A playing clip's state and a queued clip's block both start so. */
export const CUE = { request: 0, speed: 1 } as const;
const CLIP_CLOCK = 2;
/** A queued clip's block goes on so. A fade or a time of -1 is the default. */
const QUEUED_CUE = { fade: 2, curve: 3, time: 4, size: 5 } as const;

const IS_PAUSED = HEAD.size;
const FADER = IS_PAUSED + 1;
/** Where the playing clip's state lies. */
export const PLAYING = FADER + FADER_SIZE;
export const PLAYER_STATE_SIZE = PLAYING + CLIP_CLOCK + CLOCK_STATE.size;

export const MAX_QUEUED = 64;

/** A clip to play, and how. */
export interface Cue {
  request: number;
  speed: number;
  /** Seconds, or -1 for the crowd's default. */
  fade: number;
  curve: number;
  /** Seconds, or -1 to start at the edge. */
  time: number;
}

export interface PlayerHost {
  defaultFade(from: string, to: string): number;
  clipEnded(slot: number, how: 'finished' | 'interrupted'): void;
}

class PlayedClip extends ClipNode {
  constructor(voices: Voices) {
    super(voices, PLAYING + CLIP_CLOCK, REST_REQUEST, 1, -1);
    this.start = PLAYING;
    this.end = PLAYER_STATE_SIZE;
  }

  override take(walk: Walk, base: number): Take {
    this.speed = walk.state[base + PLAYING + CUE.speed];
    return walk.take(walk.state[base + PLAYING + CUE.request] | 0);
  }
}

export class PlayerNode extends Node {
  private readonly clip: PlayedClip;
  private readonly fader: Fader;
  private readonly fade = { fade: 0.5, curve: 0 };
  private readonly dequeued: Cue = { request: 0, speed: 0.5, fade: 0.5, curve: 0, time: 0.5 };

  constructor(
    voices: Voices,
    private readonly curves: readonly Float64Array[],
    private readonly host: PlayerHost,
  ) {
    const clip = new PlayedClip(voices);
    super([clip]);
    this.clip = clip;
    this.fader = new Fader(FADER, this.inputs, curves, BLOCK.size + CUE.request);
  }

  /** @param curves The name of each curve. */
  describeState(curves: readonly string[]): StateLayout {
    const layout = new StateLayout();
    const root = layout.addRoot();
    const playing = layout.addGroup({ name: 'playing', statePath: '', lifetime: 'kept', node: this.clip });
    const queued = layout.addGroup({ name: 'queued', statePath: '', lifetime: 'queued' });
    const cueFields = (at: number): StateField[] => [
      { name: 'clip', at: at + CUE.request, role: 'clip' },
      { name: 'speed', at: at + CUE.speed, range: SIGNED_RANGE },
    ];
    const ownFields = [{ name: 'isPaused', at: IS_PAUSED, choices: FLAG }, ...faderFields(FADER, curves)];
    const queuedFields: StateField[] = [
      ...cueFields(0),
      { name: 'fadeSeconds', at: QUEUED_CUE.fade, range: SIGNED_RANGE },
      { name: 'fadeCurve', at: QUEUED_CUE.curve, choices: curves },
      { name: 'time', at: QUEUED_CUE.time, range: SIGNED_RANGE },
    ];
    root.parts.push(characterPart(), {
      kind: 'player',
      name: '',
      fields: ownFields,
      inputs: [playing, queued],
    });
    playing.parts.push({
      kind: 'clock',
      name: '',
      fields: [...cueFields(PLAYING), ...clockFields(PLAYING + CLIP_CLOCK)],
    });
    queued.parts.push({ kind: 'clock', name: '', fields: queuedFields });
    return layout;
  }

  take(walk: Walk): Take {
    return this.clip.take(walk, 0);
  }

  isPaused(walk: Walk): boolean {
    return walk.state[IS_PAUSED] === 1;
  }

  setPaused(walk: Walk, isPaused: boolean): void {
    walk.state[IS_PAUSED] = isPaused ? 1 : 0;
  }

  /** Also fills the playhead. */
  hasEnded(walk: Walk): boolean {
    this.clip.locate(walk, 0);
    return !walk.playhead.loops && walk.playhead.remaining <= INSTANT;
  }

  /** A clip that is already playing goes on, with the cue's speed and loop mode, unless `restarts`. */
  playNow(walk: Walk, cue: Cue, restarts: boolean): void {
    const { state } = walk;
    this.clearQueue(walk);
    state[IS_PAUSED] = 0;
    const [old, next] = [this.take(walk), walk.take(cue.request)];
    const isSame = old.name === next.name && old.start === next.start && old.length === next.length;
    if (isSame && !restarts && cue.time < 0) {
      const oldSpeed = state[PLAYING + CUE.speed];
      state[PLAYING + CUE.speed] = cue.speed;
      if (next.sources === undefined || !this.hasEnded(walk)) {
        state[PLAYING + CUE.request] = cue.request;
        if (next.kind !== old.kind)
          state[PLAYING + CLIP_CLOCK] = (walk.playhead.seconds - next.start) / next.period || 0;
        return;
      }
      state[PLAYING + CUE.speed] = oldSpeed;
    }
    this.host.clipEnded(walk.slot, 'interrupted');
    this.switchTo(walk, cue);
  }

  /** Returns the number of clips that wait. */
  queueLength(walk: Walk): number {
    let length = 0;
    for (let block = walk.nextBlock(QUEUED); block >= 0; block = walk.nextBlock(QUEUED, block)) length++;
    return length;
  }

  enqueue(walk: Walk, cue: Cue): void {
    const isIdle = this.queueLength(walk) === 0 && this.hasEnded(walk) && !walk.playhead.unplayed;
    if (isIdle) return this.playNow(walk, cue, true);
    const block = walk.addBlock(QUEUED, QUEUED_CUE.size);
    if (block >= 0)
      walk.state.set([cue.request, cue.speed, cue.fade, cue.curve, cue.time], block + BLOCK.size);
  }

  override reset(walk: Walk): void {
    walk.state[IS_PAUSED] = 0;
    walk.state[PLAYING + CUE.request] = REST_REQUEST;
    walk.state[PLAYING + CUE.speed] = 1;
    this.fader.reset(walk, 0);
    this.clip.reset(walk, 0);
  }

  play(walk: Walk): void {
    if (this.isPaused(walk)) walk.rate = 0;
    if (walk.isLive) this.moveOn(walk);
    for (let block = walk.nextBlock(QUEUED); block >= 0; block = walk.nextBlock(QUEUED, block))
      walk.state[block + BLOCK.isKept] = 1;
    this.fader.playOutgoing(walk, 0);
    this.clip.play(walk, 0);
  }

  private moveOn(walk: Walk): void {
    const { state, playhead } = walk;
    const block = walk.nextBlock(QUEUED);
    this.clip.locate(walk, 0);
    if (playhead.loops && block < 0) return;
    if (playhead.remaining > INSTANT) {
      walk.dueIn(playhead.remaining);
      walk.isEnding = block >= 0;
      return;
    }
    // A clip that its library has lost is answered by the rest pose.
    this.host.clipEnded(walk.slot, this.take(walk).sources ? 'finished' : 'interrupted');
    if (block < 0 || walk.rate === 0) return;
    // A clip that ends where it starts is played once first, so that it is announced.
    const isUnplayed = state[PLAYING + CLIP_CLOCK + CLOCK_STATE.arrival] === ARRIVAL.started;
    if (isUnplayed || walk.repeatFor !== undefined) return walk.dueIn(0);
    const { dequeued } = this;
    const at = block + BLOCK.size;
    dequeued.request = state[at + CUE.request] | 0;
    dequeued.speed = state[at + CUE.speed];
    dequeued.fade = state[at + QUEUED_CUE.fade];
    dequeued.curve = state[at + QUEUED_CUE.curve] | 0;
    dequeued.time = state[at + QUEUED_CUE.time];
    state[block + BLOCK.owner] = DISCARDED;
    this.switchTo(walk, dequeued);
    this.moveOn(walk);
  }

  private switchTo(walk: Walk, cue: Cue): void {
    const { fade } = this;
    const from = this.take(walk).name;
    const isAtRest = from === '' && !this.fader.isFading(walk, 0);
    if (cue.fade >= 0) fade.fade = cue.fade;
    else fade.fade = isAtRest ? 0 : this.host.defaultFade(from, walk.take(cue.request).name);
    fade.curve = cue.curve;
    this.fader.fadeOut(walk, 0, 0, fade, false);
    walk.state[PLAYING + CUE.request] = cue.request;
    walk.state[PLAYING + CUE.speed] = cue.speed;
    this.clip.reset(walk, 0);
    if (cue.time < 0) return;
    walk.seekTo = cue.time;
    walk.seeksPhase = false;
    this.clip.seek(walk, 0);
  }

  private clearQueue(walk: Walk): void {
    for (let block = walk.nextBlock(QUEUED); block >= 0; block = walk.nextBlock(QUEUED, block))
      walk.state[block + BLOCK.owner] = DISCARDED;
  }
}
