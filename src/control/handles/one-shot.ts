import type { Ids } from '../../common/ids.js';
import { checkNoSurplus } from '../checks.js';
import type { OneShotNode } from '../nodes/one-shot-node.js';
import type { Addressed } from '../program.js';
import type { Simulation } from '../simulation.js';
import type { Walk } from '../walk.js';
import { command, isReached } from './command.js';

const fire = (node: OneShotNode, walk: Walk): void => node.fire(walk, 0);
const fadeOut = (node: OneShotNode, walk: Walk): void => node.fadeOut(walk, 0);
const abort = (node: OneShotNode, walk: Walk): void => node.abort(walk, 0);

/** A `oneShot` node, for every character of a crowd. */
export class OneShot {
  /** @internal */
  constructor(
    private readonly simulation: Simulation,
    private readonly target: Addressed<OneShotNode>,
  ) {}

  /** Plays the shot from its start. If it is showing, the new one fades in over the old. */
  fire(ids: Ids): void;
  fire(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus(
      'fire',
      surplus,
      "It takes only ids: the graph's oneShot node gives the clip and the fades.",
    );
    command(this.simulation, this.target, ids, 'fire', fire);
  }

  /** Begins the fade-out now, and calls off any restart. */
  fadeOut(ids: Ids): void;
  fadeOut(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('fadeOut', surplus, "It takes only ids: the graph's oneShot node gives the fade.");
    command(this.simulation, this.target, ids, 'fadeOut', fadeOut);
  }

  /** Cuts the shot off with no fade, and calls off any restart. */
  abort(ids: Ids): void;
  abort(ids: Ids, ...surplus: unknown[]): void {
    checkNoSurplus('abort', surplus, 'It takes only ids. For a fade, use fadeOut().');
    command(this.simulation, this.target, ids, 'abort', abort);
  }

  /** True from `fire` until the fade-out is over. */
  isActive(id: number): boolean {
    const walk = this.simulation.view(this.simulation.slotOf(id, 'isActive'));
    return isReached(walk, this.target) && this.target.node.isShowing(walk, 0);
  }
}
