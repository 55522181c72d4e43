import type { Node } from '../nodes/node.js';
import type { EvaluationContext } from './evaluation-context.js';
import type { Playback } from './playback.js';

/**
 * Follows what a character's graph plays, without changing it. The root, the machines and the one-shots report to it.
 * Fading copies do not.
 */
export interface NodeObserver {
  /** False if the observer has no use for this character's reports. */
  watches(slot: number): boolean;
  /** A pass through the graph begins, or has ended. */
  beginPass(context: EvaluationContext): void;
  endPass(context: EvaluationContext): void;
  /** The root or a machine has evaluated its current input. */
  played(context: EvaluationContext, node: Node, input: Node, playback: Playback): void;
  /** A machine is about to leave its state, or a one-shot its shot. */
  leaving(context: EvaluationContext, node: Node, isAtEnd: boolean): void;
}
