import type { Ids } from '../../common/ids.js';
import type { OneShotNode } from '../../graph/nodes/one-shot-node.js';
import { isCurrent, type Addressed } from '../../graph/runtime/program.js';
import { checkNoSurplus } from './checks.js';
import type { StateEditor } from './state-editor.js';

/** A `oneShot` node, for every character of a crowd. */
export class OneShot {
  /** @internal */
  constructor(
    private readonly editor: StateEditor,
    private readonly target: Addressed<OneShotNode>,
  ) {}

  /** Plays the shot from its start. If it is showing, the new shot fades in over the old. */
  fire(ids: Ids): void;
  fire(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus(
      'fire',
      surplus,
      "It takes only ids: the graph's oneShot node gives the clip and the fades.",
    );
    this.editor.editNode(this.target, ids, 'fire', (context) => this.target.node.fire(context, 0));
  }

  /** Begins the fade-out now, and cancels any restart. */
  fadeOut(ids: Ids): void;
  fadeOut(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('fadeOut', surplus, "It takes only ids: the graph's oneShot node gives the fade.");
    this.editor.editNode(this.target, ids, 'fadeOut', (context) => this.target.node.fadeOut(context, 0));
  }

  /** Cuts the shot off with no fade, and cancels any restart. */
  abort(ids: Ids): void;
  abort(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('abort', surplus, 'It takes only ids. For a fade, use fadeOut().');
    this.editor.editNode(this.target, ids, 'abort', (context) => this.target.node.abort(context, 0));
  }

  /** True from `fire` until the fade-out is over. */
  isActive(id: number): boolean {
    const context = this.editor.view(this.editor.ids.slotOf(id, 'isActive'));
    return isCurrent(this.target, context.state) && this.target.node.isShowing(context, 0);
  }
}
