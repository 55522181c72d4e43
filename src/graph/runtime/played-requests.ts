// Finds the clips that commands have put into a character's state, in a graph.
import { BLOCK, QUEUED } from './character-state.js';
import type { EvaluationContext } from './evaluation-context.js';
import type { StateGroup, StateLayout } from './state-layout.js';

/** Visits each field with the role 'clip' that has a value: in the live states, their fading copies and the queue. */
export function forEachPlayedRequest(
  { groups }: StateLayout,
  context: EvaluationContext,
  visit: (request: number) => void,
): void {
  const { state } = context;
  const visitGroup = ({ parts }: StateGroup, base: number): void => {
    for (const { fields, inputs = [] } of parts) {
      let current: StateGroup | undefined;
      for (const { role, at } of fields) {
        if (role === 'clip') visit(state[base + at]);
        if (role === 'current') current = inputs[state[base + at]];
        if (role === 'fade')
          for (const block of context.blocksOf(state[base + at]))
            visitBlock(inputs[state[block + BLOCK.input]], block);
      }
      for (const input of inputs) {
        if (input.lifetime === 'queued')
          for (const block of context.blocksOf(QUEUED)) visitBlock(input, block);
        else if (input.lifetime === 'kept' || input === current) visitGroup(input, base);
      }
    }
  };
  const visitBlock = (group: StateGroup, block: number): void =>
    visitGroup(group, block + BLOCK.size - (group.node?.start ?? 0));
  visitGroup(groups[0], 0);
}
