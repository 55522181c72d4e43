import type { Ids } from '../../common/ids.js';
import type { Node } from '../nodes/node.js';
import type { Addressed } from '../program.js';
import type { Simulation } from '../simulation.js';
import { seekNode } from './command.js';

/** A `timeSeek` node, for every character of a crowd. */
export class TimeSeek {
  /** @internal */
  constructor(
    private readonly simulation: Simulation,
    private readonly target: Addressed<Node>,
  ) {}

  /** Like `crowd.seek`, for the clips under this node alone. */
  seek(ids: Ids, seconds: number | ArrayLike<number>): void {
    seekNode(this.simulation, this.target.node, ids, seconds);
  }
}
