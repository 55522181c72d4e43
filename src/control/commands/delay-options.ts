import { checkOptions } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { HEAD, QUEUED } from '../../graph/runtime/character-state.js';
import type { RandomSequence } from '../../graph/runtime/random-sequence.js';
import { checkNoSurplus, isFromForEach } from './check-no-surplus.js';
import { checkSeconds } from './checks.js';
import type { StateEditor } from './state-editor.js';

/** Puts a command off. A delay passes in the character's own time, as a fade does, so `setSpeed` scales it. */
export interface CommandDelayOptions {
  /** Seconds: one value for all the ids, or one for each. Default 0. */
  delay?: number | ArrayLike<number>;
  /** Each character adds a random time of up to this many seconds to `delay`. Default 0. */
  randomDelay?: number;
}

export const DELAY_OPTIONS = ['delay', 'randomDelay'];

/** Of one character. They share the room for blocks with its fades. */
const MAX_DELAYED_COMMANDS = 64;

/** For a `fire`. Travels need no check, since they replace each other. */
export function checkRoomForDelays({ evaluator, ids }: StateEditor, slots: Uint32Array): void {
  // An id that is listed several times gets a command for each.
  const sorted = slots.slice().sort();
  for (let i = 0, repeats = 0; i < sorted.length; i++) {
    const slot = sorted[i];
    repeats = i > 0 && slot === sorted[i - 1] ? repeats + 1 : 0;
    const hasBlocks = evaluator.read(slot, HEAD.length) !== evaluator.program.stateSize;
    const waiting = hasBlocks ? evaluator.loadStored(slot).blocksOf(QUEUED).length : 0;
    if (waiting + repeats < MAX_DELAYED_COMMANDS) continue;
    throw new PhalanxError(
      'limit-exceeded',
      `fire: character ${ids.idBySlot[slot]} would have over ${MAX_DELAYED_COMMANDS} delayed commands. ` +
        'Fire less often, or with shorter delays.',
    );
  }
}

/** A command's checked delays. */
export class Delays {
  private readonly delay: number | ArrayLike<number>;
  private readonly randomDelay: number;
  /** Whether any character may get a delay. */
  readonly isAny: boolean;

  /** @param count Of the command's ids. */
  constructor(operation: string, { delay = 0, randomDelay = 0 }: CommandDelayOptions, count: number) {
    if (typeof delay !== 'object' || delay === null || typeof delay.length !== 'number')
      checkSeconds(operation, 'delay', delay as number);
    else if (delay.length === count)
      for (let i = 0; i < count; i++) checkSeconds(operation, 'delay', delay[i]);
    else {
      throw new PhalanxError(
        'invalid-argument',
        `${operation}: delay must be one number, or one for each of the ${count} ids, not a list of ${delay.length}. ` +
          'For a random range, give its start as `delay` and its length as `randomDelay`.',
      );
    }
    this.delay = delay;
    this.randomDelay = checkSeconds(operation, 'randomDelay', randomDelay);
    this.isAny = delay !== 0 || randomDelay > 0;
  }

  /** Whether the character at this position in the ids has a delay. It draws nothing. */
  has(index: number): boolean {
    return this.randomDelay > 0 || this.fixed(index) > 0;
  }

  /** The seconds for the character at this position in the ids. */
  draw(index: number, random: RandomSequence, state: Float64Array): number {
    return this.fixed(index) + (this.randomDelay > 0 ? this.randomDelay * random.next(state) : 0);
  }

  private fixed(index: number): number {
    return typeof this.delay === 'number' ? this.delay : this.delay[index];
  }
}

/**
 * The options among a command's last arguments, with their names checked. What `forEach` adds is let through.
 *
 * @param remedy Where another setting belongs.
 */
export function optionsAmong<Options extends CommandDelayOptions>(
  operation: string,
  last: readonly unknown[],
  known: readonly string[],
  remedy: string,
): Partial<Options> {
  if (isFromForEach(last)) return {};
  const hasOptions = typeof last[0] === 'object' && last[0] !== null && !('length' in last[0]);
  checkNoSurplus(operation, hasOptions ? last.slice(1) : last, remedy);
  if (!hasOptions) return {};
  const options = last[0] as Partial<Options>;
  const fade = Object.keys(options).find((key) => key.startsWith('fade'));
  if (fade) throw new PhalanxError('invalid-argument', `${operation}: unknown option "${fade}". ${remedy}`);
  checkOptions(operation, options, known);
  return options;
}
