import { invalidArgument } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import { GRAPH_LIMITS } from '../../graph/limits.js';
import type { ParameterInfo } from '../../graph/parameters.js';
import { HEAD, TRIGGER } from '../../graph/runtime/character-state.js';
import {
  checkRoomForDelays,
  DELAY_OPTIONS,
  Delays,
  optionsAmong,
  type CommandDelayOptions,
} from './delay-options.js';
import type { HandleParts } from './handle-parts.js';
import type { StateEditor } from './state-editor.js';

/** One of a graph's parameters, for every character of a crowd. Keeping the handle saves looking up the name. */
export class Parameter {
  readonly name: string;
  readonly kind: 'number' | 'boolean' | 'trigger';
  private readonly editor: StateEditor;
  private readonly offset: number;
  private readonly operation: string;

  /** @internal */
  constructor(
    private readonly parts: HandleParts,
    private readonly info: ParameterInfo,
  ) {
    this.editor = parts.editor;
    this.name = info.name;
    this.kind = info.kind;
    this.offset = HEAD.size + info.index;
    this.operation = `parameter "${info.name}"`;
  }

  /**
   * Setting the value that it already has costs next to nothing.
   *
   * @param values One for all, or one per id. True is 1 and false is 0; a boolean takes nothing else.
   */
  set(ids: Ids, values: number | boolean | ArrayLike<number> | ArrayLike<boolean>): void {
    const { editor, offset } = this;
    const slots = editor.ids.slotsOf(ids, this.operation);
    const count = slots.length;
    if (typeof values !== 'object' || values === null) {
      if (!this.accepts(values)) throw this.refusal('the value', values);
      for (let i = 0; i < count; i++) editor.setNumber(slots[i], offset, +values);
      return;
    }
    if (values.length !== count)
      throw invalidArgument(this.operation, 'the values', `${count}, one per id`, values);
    for (let i = 0; i < count; i++) if (!this.accepts(values[i])) throw this.refusal(`value ${i}`, values[i]);
    for (let i = 0; i < count; i++) editor.setNumber(slots[i], offset, +values[i]);
  }

  /** The value last set, before any smoothing. For a boolean or a trigger, 0 or 1. */
  get(id: number): number {
    const { ids, evaluator, clock } = this.editor;
    const slot = ids.slotOf(id, this.operation);
    const value = evaluator.read(slot, this.offset);
    if (this.kind !== 'trigger' || value !== TRIGGER.lapsing) return value;
    return evaluator.read(slot, HEAD.evaluatedAt) < clock.now ? 0 : 1;
  }

  /**
   * Fires a trigger. It is used up by the transition that it sets off, and lapses when time moves on if there is
   * none, unless a transition is waiting to use it at the end of its state.
   *
   * @example crowd.parameter('jump').fire(ids, { randomDelay: 0.4 });
   */
  fire(ids: Ids, options?: CommandDelayOptions): void;
  fire(ids: Ids, ...last: unknown[]): void {
    const options = optionsAmong(
      'fire',
      last,
      DELAY_OPTIONS,
      'Its options are delays: a trigger carries no value.',
    );
    if (this.kind !== 'trigger')
      throw invalidArgument(this.operation, 'a parameter that is fired', 'a trigger', this.kind);
    const { editor, program } = this.parts;
    const slots = editor.ids.slotsOf(ids, this.operation);
    const delays = new Delays('fire', options, slots.length);
    if (!delays.isAny) return this.set(ids, true);
    checkRoomForDelays(editor, slots);
    const random = program.triggerRandom.get(this.name)!;
    editor.edit(slots, (context, index) => {
      const seconds = delays.draw(index, random, context.state);
      if (seconds > 0) program.root.delayed.addTrigger(context, this.info, seconds);
      else context.state[this.offset] = TRIGGER.fired;
    });
  }

  private accepts(value: unknown): boolean {
    if (typeof value !== 'number') return typeof value === 'boolean';
    return this.kind === 'number' ? Math.abs(value) <= GRAPH_LIMITS.number : value === 0 || value === 1;
  }

  private refusal(what: string, value: unknown): Error {
    const expected =
      this.kind === 'number' ? `a finite number within ±${GRAPH_LIMITS.number}` : 'true or false';
    return invalidArgument(this.operation, what, expected, value);
  }
}
