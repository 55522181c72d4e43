import type { Impulse } from './solver/impulses.js';

type WithoutRow<Each> = Each extends unknown ? Omit<Each, 'awakeRow'> : never;

/** An impulse for a ragdoll that may have no awake row yet. */
export type Push = WithoutRow<Impulse>;

export const NOT_AWAKE = -1;

/** What the CPU knows of one character that is a ragdoll, wholly or in part. Other characters have no such record. */
export class Doll {
  /** Its row in the solver's state, or `NOT_AWAKE`. */
  awakeRow = NOT_AWAKE;
  /** A bit for each body that is simulated while it is awake. */
  dynamicBodies = 0;
  /** From 0 to 1: how firmly those bodies are driven toward the animation. */
  strength = 0;
  /** While it stands: those of `dynamicBodies` that are limp. The others flinch, until the stamp `flinchEnd`. */
  limpBodies = 0;
  flinchEnd = 0;
  /** While it stands: limp bodies that are fading back to the animation, from a stamp on. */
  recovery: { readonly bodies: number; readonly stamp: number; readonly seconds: number } | undefined =
    undefined;
  isAsleep = false;
  /** Whether it is asleep, and the CPU has the pose in which it lies. */
  isPoseFinal = false;
  /** It then counts as down and asleep too, since the solver has no part in it. */
  isGettingUp = false;
  /** Of its last command. A report with a lower one cannot put it to sleep. */
  serial = 0;
  /** The serial with which it last began. A report with a lower one is of an earlier fall. */
  firstSerial = 0;
  /** They wait for the next update. */
  readonly pushes: Push[] = [];
  /** The pushes that no report shows yet, each with the serial of its command. A snapshot and a new start repeat them. */
  unreported: { readonly serial: number; readonly push: Push }[] = [];

  constructor(
    readonly slot: number,
    readonly poseRow: number,
  ) {}

  /** Whether its whole body has left the animation. It is then down until it gets up, awake or asleep. */
  get isDown(): boolean {
    return (this.dynamicBodies & 1) !== 0;
  }

  /** Whether the solver needs its animated pose in each update. */
  get followsAnimation(): boolean {
    return !this.isDown || this.strength > 0;
  }
}
