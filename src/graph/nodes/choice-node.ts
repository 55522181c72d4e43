import type { Curves } from '../graph-curves.js';
import type { EvaluationContext, StateHolder } from '../runtime/evaluation-context.js';
import { Playback } from '../runtime/playback.js';
import type { StateField, StateGroup } from '../runtime/state-layout.js';
import { Fader, FADER_SIZE, faderFields } from './fader.js';
import { Node, type SeekTarget } from './node.js';

/** Doubles of state: the current input, then the fader's state. */
export const CHOICE_SIZE = 1 + FADER_SIZE;

export interface ChoiceOptions {
  /** The offset of the node's state. */
  readonly at: number;
  /** By input. A 'kept' input keeps its state while another is current. The others share one range of the state. */
  readonly groups: readonly (StateGroup & { node: Node })[];
  readonly curves: Curves;
}

export function choiceFields({ at, groups, curves }: ChoiceOptions): StateField[] {
  return [{ name: 'current', at, role: 'current', choices: groups }, ...faderFields(at + 1, curves.names)];
}

/** A node with one current input, which cross-fades when the current input changes. */
export abstract class ChoiceNode extends Node {
  protected readonly at: number;
  protected readonly fader: Fader;
  protected readonly inputPlayback = new Playback();
  private readonly kept: readonly Node[];

  constructor({ at, groups, curves }: ChoiceOptions) {
    super(groups.map(({ node }) => node));
    this.at = at;
    this.kept = this.inputs.filter((_, input) => groups[input].lifetime === 'kept');
    this.fader = new Fader(at + 1, this.inputs, curves.tables);
  }

  /** The index of the current input. */
  current({ state }: StateHolder, base: number): number {
    return state[base + this.at] | 0;
  }

  override leave(context: EvaluationContext, base: number): void {
    this.inputs[this.current(context, base)].leave(context, base);
  }

  override seek(context: EvaluationContext, base: number, playback: Playback, target: SeekTarget): void {
    this.inputs[this.current(context, base)].seek(context, base, playback, target);
  }

  protected resetTo(context: EvaluationContext, base: number, input: number): void {
    this.fader.reset(context, base);
    for (const kept of this.kept) if (kept !== this.inputs[input]) kept.reset(context, base);
    this.inputs[input].reset(context, base);
    context.state[base + this.at] = input;
  }
}
