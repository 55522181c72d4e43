import type { Ids } from '../../common/ids.js';
import type { Node } from '../../graph/nodes/node.js';
import type { Addressed } from '../../graph/runtime/program.js';
import type { StateEditor } from './state-editor.js';
import { TimeCommands } from './time-commands.js';

/** A `timeSeek` node, for every character of a crowd. */
export class TimeSeek {
  private readonly commands: TimeCommands;

  /** @internal */
  constructor(editor: StateEditor, target: Addressed<Node>) {
    this.commands = new TimeCommands(editor, target.node);
  }

  /** Like `crowd.seek`, but only for the clips under this node. */
  seek(ids: Ids, seconds: number | ArrayLike<number>): void {
    this.commands.seek(ids, seconds);
  }
}
