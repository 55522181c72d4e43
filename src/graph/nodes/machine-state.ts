// The state of a `MachineNode`, which follows that of its `ChoiceNode`.
import { FLAG, type StateField, type StateGroup } from '../runtime/state-layout.js';
import { CHOICE_SIZE, choiceFields, type ChoiceOptions } from './choice-node.js';

export const MACHINE = {
  /** 1 from the current state's 'entered' event until its 'left' event. */
  isEntered: CHOICE_SIZE,
  /** 1 once a transition to 'end' has been taken. */
  isEnded: CHOICE_SIZE + 1,
  /** Where a `travel` leads: one more than an index into the destinations, or 0. */
  goal: CHOICE_SIZE + 2,
  urgency: CHOICE_SIZE + 3,
  size: CHOICE_SIZE + 4,
} as const;

/**
 * How soon the next transition may be taken: after the present fade, during the fade, or at once whatever the
 * transition waits for. Snapshots store these names.
 */
export const URGENCY = { patient: 0, interrupting: 1, forced: 2 } as const;
const URGENCIES = Object.keys(URGENCY);

/** A state of a machine, or of a machine that is nested in it. */
export interface Destination {
  readonly path: string;
  readonly state: number;
  /** Index into the destinations of the machine that is nested in `state`, or -1. */
  readonly inner: number;
  readonly group: StateGroup;
}

export function machineFields(choice: ChoiceOptions, destinations: readonly Destination[]): StateField[] {
  const { at } = choice;
  const goals = ['none', ...destinations.map(({ group }) => group)];
  return [
    ...choiceFields(choice),
    { name: 'isEntered', at: at + MACHINE.isEntered, choices: FLAG },
    { name: 'isEnded', at: at + MACHINE.isEnded, choices: FLAG },
    { name: 'goal', at: at + MACHINE.goal, role: 'goal', choices: goals },
    { name: 'urge', at: at + MACHINE.urgency, choices: URGENCIES },
  ];
}
