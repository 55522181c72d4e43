import { FLAG, type StateField } from '../state-layout.js';
import { KNOT, type Walk } from '../walk.js';

const STATE = { value: 0, isPrimed: 1 } as const;

/** Doubles of state that a smoothed amount takes. */
export const SMOOTHING_SIZE = 2;

export function smoothingFields(at: number): StateField[] {
  return [
    { name: 'value', at: at + STATE.value, moves: true },
    { name: 'isPrimed', at: at + STATE.isPrimed, choices: FLAG },
  ];
}

/** Within this share of its range, a smoothed amount goes straight to its target. */
const NEAR_SHARE = 0.002;

export interface AmountOptions {
  /** The parameter's address, or -1 for a constant. */
  readonly parameter: number;
  readonly constant: number;
  /** Seconds; 0 for none. */
  readonly smoothing: number;
  /** The offset of its state, if it is smoothed. */
  readonly at: number;
  /** How far it varies. */
  readonly range: number;
}

/** A number that a node reads: a constant, a parameter, or a parameter that it follows with a lag. */
export class Amount {
  /** After `read` or `follow`. */
  value = 0.5;
  /** After `follow`: its value `knot` seconds on. */
  next = 0.5;
  readonly knot: number;
  private readonly options: AmountOptions;
  private readonly gain: number;

  constructor(options: AmountOptions) {
    this.options = options;
    this.knot = Math.max(Math.min(KNOT, options.smoothing / 4), KNOT / 8);
    this.gain = 1 - Math.exp(-this.knot / options.smoothing);
  }

  reset(walk: Walk, base: number): void {
    const { smoothing, at } = this.options;
    if (smoothing > 0) walk.state[base + at + STATE.value] = walk.state[base + at + STATE.isPrimed] = 0;
  }

  read(walk: Walk, base: number): void {
    const { parameter, constant, smoothing, at } = this.options;
    const { state } = walk;
    if (smoothing > 0 && state[base + at + STATE.isPrimed] === 1) this.value = state[base + at + STATE.value];
    else this.value = parameter < 0 ? constant : state[parameter];
  }

  /** Like `read`, and sets a lagging value moving. It starts on its target. */
  follow(walk: Walk, base: number): void {
    this.read(walk, base);
    this.next = this.value;
    const { parameter, smoothing, at, range } = this.options;
    if (smoothing === 0 || walk.isDry) return;
    const target = walk.state[parameter];
    const gap = target - this.value;
    if (Math.abs(gap) <= range * 1e-9 + Math.abs(target) * 1e-12) this.value = this.next = target;
    else {
      this.next = Math.abs(gap) < range * NEAR_SHARE ? target : this.value + gap * this.gain;
      walk.run(-(base + at + STATE.value), (this.next - this.value) / this.knot);
      walk.dueIn(this.knot);
    }
    walk.state[base + at + STATE.value] = this.value;
    walk.state[base + at + STATE.isPrimed] = 1;
  }
}
