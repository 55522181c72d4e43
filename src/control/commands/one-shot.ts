import type { LoopMode } from '../../assets/clip.js';
import { checkNumber, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import type { Ids } from '../../common/ids.js';
import type { OneShotNode } from '../../graph/nodes/one-shot-node.js';
import type { ClipEnd } from '../../graph/runtime/clip-end-promises.js';
import { REST_REQUEST } from '../../graph/runtime/clip-instance.js';
import { isCurrent, type CommandTarget } from '../../graph/runtime/program.js';
import { checkNoSurplus, isFromForEach } from './check-no-surplus.js';
import { checkSigned } from './checks.js';
import {
  checkRoomForDelays,
  DELAY_OPTIONS,
  Delays,
  optionsAmong,
  type CommandDelayOptions,
} from './delay-options.js';
import { shotSubject } from './end-subjects.js';
import type { EndSubject } from './graph-ends.js';
import type { HandleParts } from './handle-parts.js';
import { toClipRequest, type QueueOptions } from './play-options.js';

/** All but the delays say how `clip` plays, and need one. */
export interface FireOptions
  extends
    CommandDelayOptions,
    Pick<QueueOptions, 'speed' | 'speedSpread' | 'section' | 'velocity' | 'rootMotion'> {
  /** Any clip of the character's library, to play in place of the graph's own shot. */
  clip?: string;
  /** Default 'none'. */
  loop?: LoopMode;
}

const CLIP_OPTIONS = ['loop', 'speed', 'speedSpread', 'section', 'velocity', 'rootMotion'] as const;
const FIRE_OPTIONS = [...DELAY_OPTIONS, 'clip', ...CLIP_OPTIONS];

/** The options of `fire(ids, options)` or `fire(ids, clip, options)`, with their names checked. */
function fireOptions(given: readonly unknown[]): FireOptions {
  // A map's key may be a string, but it is no clip's name. A list of numbers is a misplaced `delay`.
  if (isFromForEach(given) && (typeof given[0] !== 'string' || given[1] instanceof Map)) return {};
  const [clip] = given;
  if ('tracks' in Object(clip) || 'type' in Object(clip))
    throw invalidArgument('fire', 'the clip', "a clip's name", clip);
  const hasClip = typeof clip === 'string';
  const remedy =
    "It takes one clip's name and options such as { delay }. " +
    "The graph's oneShot node gives the fades, and its shot can be a randomChoice.";
  const last = hasClip || (clip === undefined && given.length > 1) ? given.slice(1) : given;
  const options = optionsAmong<FireOptions>('fire', last, FIRE_OPTIONS, remedy);
  if (hasClip && options.clip !== undefined)
    throw new PhalanxError('invalid-argument', 'fire: the clip is given twice. Leave out the option `clip`.');
  if (hasClip) return { ...options, clip };
  const idle = options.clip === undefined && CLIP_OPTIONS.find((name) => options[name] !== undefined);
  if (!idle) return options;
  throw new PhalanxError(
    'invalid-argument',
    `fire: \`${idle}\` has no effect without a clip. Name a clip, or give the option to the shot in the graph.`,
  );
}

/** A `oneShot` node, for every character of a crowd. */
export class OneShot {
  private readonly subject: EndSubject;

  /** @internal */
  constructor(
    private readonly parts: HandleParts,
    private readonly target: CommandTarget<OneShotNode>,
  ) {
    this.subject = shotSubject(parts.program, target);
  }

  /**
   * Plays the shot from its start. If it is showing, the new shot fades in over the old. Every delayed fire takes
   * place, unless `fadeOut` or `abort` cancels it.
   *
   * @example crowd.oneShot('cheer').fire(ids, { randomDelay: 0.5 });
   */
  fire(ids: Ids, options?: FireOptions): void;
  /**
   * Plays any clip as the shot, with the node's fades, mask and mode.
   *
   * @example crowd.oneShot('action').fire(id, 'Throw', { speed: 1.2 });
   */
  fire(ids: Ids, clip: string, options?: Omit<FireOptions, 'clip'>): void;
  fire(ids: Ids, ...given: unknown[]): void {
    const { target } = this;
    const { editor, program, playedClips } = this.parts;
    const options = fireOptions(given);
    const speed = checkSigned('fire', 'speed', options.speed ?? 1);
    const spread = checkNumber('fire', 'speedSpread', options.speedSpread ?? 0, 0, 1);
    const clip = this.clipRequest(options);
    const slots =
      clip === REST_REQUEST
        ? editor.ids.slotsOf(ids, 'fire')
        : playedClips.slotsThatCanPlay(ids, 'fire', clip);
    const delays = new Delays('fire', options, slots.length);
    if (delays.isAny) checkRoomForDelays(editor, slots);
    editor.editSlots(target, slots, (context, index) => {
      const { state } = context;
      const ownSpeed = spread > 0 ? speed * (1 + spread * (2 * target.random.next(state) - 1)) : speed;
      const seconds = delays.draw(index, target.random, state);
      if (seconds > 0) program.root.delayed.addFire(context, target, clip, ownSpeed, seconds);
      else target.node.fire(context, 0, clip, ownSpeed);
      state[program.lastFiredAt] = target.key;
    });
  }

  /** Begins the fade-out now, and cancels any restart and any delayed fire. */
  fadeOut(ids: Ids): void;
  fadeOut(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('fadeOut', surplus, "It takes only ids: the graph's oneShot node gives the fade.");
    this.end('fadeOut', ids);
  }

  /** Cuts the shot off with no fade, and cancels any restart and any delayed fire. */
  abort(ids: Ids): void;
  abort(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('abort', surplus, 'It takes only ids. For a fade, use fadeOut().');
    this.end('abort', ids);
  }

  /** True from the start of the shot until its fade-out is over. */
  isActive(id: number): boolean {
    const { editor } = this.parts;
    const context = editor.view(editor.ids.slotOf(id, 'isActive'));
    return isCurrent(this.target, context.state) && this.target.node.isShowing(context, 0);
  }

  /** Resolves when the shot is over, after any delayed fire. It is 'interrupted' if it did not reach its own end. */
  finished(id: number): Promise<ClipEnd> {
    return this.parts.ends.promiseFor(this.parts.editor.ids.slotOf(id, 'finished'), this.subject);
  }

  private end(operation: 'fadeOut' | 'abort', ids: Ids): void {
    this.parts.editor.editNode(this.target, ids, operation, (context) => {
      this.target.node[operation](context, 0);
      this.parts.program.root.delayed.cancel(context, this.target);
    });
  }

  private clipRequest(options: FireOptions): number {
    if (options.clip === undefined) return REST_REQUEST;
    const { playedClips } = this.parts;
    const request = toClipRequest('fire', options.clip, { ...options, loop: options.loop ?? 'none' });
    playedClips.beginCall();
    return playedClips.indexOf({ ...request, reference: this.target.node.settings.reference });
  }
}
