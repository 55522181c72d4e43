import type { EvaluationContext } from '../runtime/evaluation-context.js';
import type { NodeObserver } from '../runtime/node-observer.js';
import type { Playback } from '../runtime/playback.js';
import type { DelayedCommands } from './delayed-commands.js';
import { Node, type PassThrough } from './node.js';

/** Lies above a graph's top node, and does what concerns the character as a whole. */
export class RootNode extends Node {
  observer: NodeObserver | undefined = undefined;

  constructor(
    private readonly input: Node,
    readonly delayed: DelayedCommands,
  ) {
    super([input]);
  }

  evaluate(context: EvaluationContext, base: number, playback: Playback): void {
    const { observer, input } = this;
    observer?.beginPass(context);
    this.delayed.evaluate(context, playback);
    input.evaluate(context, base, playback);
    observer?.played(context, this, input, playback);
    observer?.endPass(context);
  }

  /** A delayed command is a block, and `Reweigher` leaves out the characters that the observer watches. */
  override passThrough(): PassThrough {
    return {};
  }
}
