import { invalidArgument } from '../../common/check.js';
import type { Ids } from '../../common/ids.js';
import { checkSigned } from '../checks.js';
import type { Node } from '../nodes/node.js';
import type { Addressed } from '../program.js';
import type { Simulation } from '../simulation.js';
import type { Walk } from '../walk.js';

/** Runs a change on each character's state of one node. */
export function command<T extends Node>(
  simulation: Simulation,
  { node, guards }: Addressed<T>,
  ids: Ids,
  operation: string,
  change: (node: T, walk: Walk) => void,
): void {
  const count = simulation.select(ids, operation);
  for (let i = 0; i < count; i++) {
    const slot = simulation.selected[i];
    // A state that an earlier command is about to enter would reset the node, and lose this one.
    change(node, guards.length > 0 ? simulation.editSettled(slot) : simulation.edit(slot));
    simulation.save(slot);
  }
}

/** Whether every choice above the node leads to it. */
export function isReached(walk: Walk, { guards }: Addressed<Node>): boolean {
  return guards.every(([at, input]) => walk.state[at] === input);
}

/** Checks one number for all, or one for each of `count` characters. */
export function checkPerId(
  operation: string,
  what: string,
  values: number | ArrayLike<number>,
  count: number,
): void {
  if (typeof values !== 'object' || values === null) checkSigned(operation, what, values);
  else if (values.length !== count) throw invalidArgument(operation, what, `one number, or ${count}`, values);
  else for (let i = 0; i < count; i++) checkSigned(operation, what, values[i]);
}

export function seekNode(
  simulation: Simulation,
  node: Node,
  ids: Ids,
  seconds: number | ArrayLike<number>,
): void {
  const count = simulation.select(ids, 'seek');
  checkPerId('seek', 'the time', seconds, count);
  for (let i = 0; i < count; i++) {
    const slot = simulation.selected[i];
    const walk = simulation.editSettled(slot);
    walk.seekTo = typeof seconds === 'number' ? seconds : seconds[i];
    walk.seeksPhase = false;
    node.seek(walk, 0);
    simulation.save(slot);
  }
}
