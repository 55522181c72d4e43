import { checkBoolean, checkNumber, checkOptions, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { Ids } from '../../common/ids.js';
import {
  ANY_CLIP,
  DEFAULT_CURVE,
  hasEnded,
  PLAYER,
  type PlayerNode,
  type PlayRequest,
} from '../../graph/nodes/player-node.js';
import { QUEUED } from '../../graph/runtime/character-state.js';
import type { ClipEnd } from '../../graph/runtime/clip-end-promises.js';
import { REST_REQUEST } from '../../graph/runtime/clip-instance.js';
import type { ClipBank } from '../clips/clip-bank.js';
import type { PlayedClips } from '../clips/played-clips.js';
import { checkSeconds, checkSigned } from './checks.js';
import {
  curveIndex,
  FADE_OPTIONS,
  PLAY_OPTIONS,
  QUEUE_OPTIONS,
  toClipRequest,
  type FadeOptions,
  type PlayOptions,
  type QueueOptions,
} from './play-options.js';
import type { StateEditor } from './state-editor.js';

export interface Playing {
  readonly clip: string;
  /** Seconds into the clip. */
  readonly time: number;
  readonly hasEnded: boolean;
  readonly isPaused: boolean;
  /** How many clips wait in the queue. */
  readonly queued: number;
}

const MAX_QUEUED = 64;

/** The commands of a crowd without a graph. See `Crowd` for their meaning. */
export class Player {
  constructor(
    private readonly editor: StateEditor,
    readonly node: PlayerNode,
    private readonly bank: ClipBank,
    private readonly clips: PlayedClips,
  ) {}

  play(ids: Ids, clip: string, options: PlayOptions): void {
    const request = this.playRequest('play', clip ?? '', options, PLAY_OPTIONS);
    const slots = this.clips.slotsThatCanPlay(ids, 'play', request.clip);
    this.editor.edit(slots, (context) => this.node.play(context, request, options.restart === true));
  }

  queue(ids: Ids, clip: string, options: QueueOptions): void {
    const request = this.playRequest('queue', clip ?? '', options, QUEUE_OPTIONS);
    const slots = this.clips.slotsThatCanPlay(ids, 'queue', request.clip);
    if (slots.some((slot) => this.editor.evaluator.loadStored(slot).blocksOf(QUEUED).length >= MAX_QUEUED))
      throw new PhalanxError(
        'limit-exceeded',
        `queue: ${MAX_QUEUED} clips are already waiting. play() empties the queue.`,
      );
    this.editor.edit(slots, (context) => this.node.enqueue(context, request));
  }

  stop(ids: Ids, options: FadeOptions): void {
    const request = this.playRequest('stop', undefined, options, FADE_OPTIONS);
    const slots = this.editor.ids.slotsOf(ids, 'stop');
    this.editor.edit(slots, (context) => this.node.play(context, request, false));
  }

  setPaused(ids: Ids, isPaused: boolean): void {
    const slots = this.editor.ids.slotsOf(ids, isPaused ? 'pause' : 'resume');
    this.editor.edit(slots, ({ state }) => (state[PLAYER.isPaused] = Number(isPaused)));
  }

  setFade(from: string, to: string, seconds: number, options: Pick<FadeOptions, 'curve'>): void {
    checkSeconds('setFade', 'the time', seconds);
    checkOptions('setFade', options, ['curve']);
    const curve = curveIndex('setFade', options.curve);
    for (const name of [from, to])
      if (name !== ANY_CLIP && !this.bank.hasClip(name)) this.bank.library.get(name, 'setFade');
    this.node.setFade(from, to, { fade: seconds, curve });
  }

  playing(id: number): Playing | null {
    const context = this.editor.view(this.editor.ids.slotOf(id, 'playing'));
    const { name, sources } = this.node.clip.instance(context, 0);
    if (!sources) return null;
    const playhead = this.node.clipPlayhead(context);
    return {
      clip: name,
      time: playhead.seconds,
      hasEnded: hasEnded(playhead),
      isPaused: context.state[PLAYER.isPaused] === 1,
      queued: context.blocksOf(QUEUED).length,
    };
  }

  finished(id: number): Promise<ClipEnd> {
    const { ids, evaluator, clock } = this.editor;
    const slot = ids.slotOf(id, 'finished');
    const playhead = this.node.clipPlayhead(evaluator.load(slot, clock.now));
    return hasEnded(playhead) ? Promise.resolve('finished') : this.node.clipEnds.promiseFor(slot);
  }

  /** Checks a command's options. Without a name, the request is for the rest pose. */
  private playRequest(
    operation: string,
    name: string | undefined,
    options: PlayOptions,
    known: readonly string[],
  ): PlayRequest {
    this.clips.beginCall();
    checkOptions(operation, options, known);
    const { fade, speed = 1, time, restart = false, randomStart = false, speedSpread = 0 } = options;
    checkBoolean(operation, 'restart', restart);
    if (checkBoolean(operation, 'randomStart', randomStart) && time !== undefined)
      throw invalidArgument(operation, 'time', 'left out with randomStart', time);
    return {
      randomStart,
      speedSpread: checkNumber(operation, 'speedSpread', speedSpread, 0, 1),
      speed: checkSigned(operation, 'speed', speed),
      fade: fade === undefined ? -1 : checkSeconds(operation, 'fade', fade),
      curve: options.curve === undefined ? DEFAULT_CURVE : curveIndex(operation, options.curve),
      time: time === undefined ? -1 : checkSeconds(operation, 'time', time),
      clip: name === undefined ? REST_REQUEST : this.clips.indexOf(toClipRequest(operation, name, options)),
    };
  }
}
