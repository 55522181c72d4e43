import type { StateField, StateGroup } from '../state-layout.js';
import type { Walk } from '../walk.js';
import { FADER_SIZE, Fader, faderFields } from './fader.js';
import { Node } from './node.js';

/** Doubles of state: the current input, then the fader's. */
export const CHOICE_SIZE = 1 + FADER_SIZE;

export interface ChoiceOptions {
  readonly at: number;
  readonly inputs: readonly Node[];
  /** By input. */
  readonly groups: readonly StateGroup[];
  /** Inputs that keep their state while another is current. The others share one place. */
  readonly kept: readonly Node[];
  readonly curves: readonly Float64Array[];
}

export function choiceFields({ at, groups }: ChoiceOptions, curves: readonly string[]): StateField[] {
  return [{ name: 'current', at, role: 'current', choices: groups }, ...faderFields(at + 1, curves)];
}

/** A node with one current input, which fades when that changes. */
export abstract class ChoiceNode extends Node {
  protected readonly at: number;
  protected readonly fader: Fader;
  private readonly kept: readonly Node[];

  constructor({ at, inputs, kept, curves }: ChoiceOptions) {
    super(inputs);
    this.at = at;
    this.kept = kept;
    this.fader = new Fader(at + 1, inputs, curves);
  }

  current(walk: Walk, base: number): number {
    return walk.state[base + this.at] | 0;
  }

  override leave(walk: Walk, base: number): void {
    this.inputs[this.current(walk, base)].leave(walk, base);
  }

  override seek(walk: Walk, base: number): void {
    this.inputs[this.current(walk, base)].seek(walk, base);
  }

  protected resetTo(walk: Walk, base: number, input: number): void {
    this.fader.reset(walk, base);
    for (let i = 0; i < this.kept.length; i++)
      if (this.kept[i] !== this.inputs[input]) this.kept[i].reset(walk, base);
    this.inputs[input].reset(walk, base);
    walk.state[base + this.at] = input;
  }
}
