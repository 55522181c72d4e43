import type { TransformOwner } from '../control/commands/transform-commands.js';
import type { Controller } from '../control/controller.js';

/** Tells a crowd's commands of something that may own some of its transforms, beside any that they know already. */
export function addTransformOwner({ transformCommands }: Controller, owner: TransformOwner): void {
  const known = transformCommands.otherOwner;
  transformCommands.otherOwner = known ? joinOwners(known, owner) : owner;
}

function joinOwners(first: TransformOwner, second: TransformOwner): TransformOwner {
  return {
    owns: (slot) => first.owns(slot) || second.owns(slot),
    read: (slot, rows, row) => (first.owns(slot) ? first : second).read(slot, rows, row),
    readPosition: (slot, out, at) => (first.owns(slot) ? first : second).readPosition(slot, out, at),
    beforePlacing(slots) {
      first.beforePlacing(slots);
      second.beforePlacing(slots);
    },
    release(slot) {
      first.release(slot);
      second.release(slot);
    },
  };
}
