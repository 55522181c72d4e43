// What ties an engine's crowds together, in its snapshot: `attach`, `drive`, and `setVisible`, which reaches what is attached.
// Rows are in the order in which the links are listed, since that decides the order of despawns and so the next ids.
import { PhalanxError } from '../common/errors.js';
import { cached } from '../common/cached.js';
import { damaged, mismatch } from '../control/snapshot/container.js';
import { Resets } from '../control/snapshot/resets.js';
import { isIndex, type Table, type Tables, type TableWriter } from '../control/snapshot/tables.js';
import type { Crowd } from './crowd.js';
import type { EngineReset } from './engine-snapshot.js';

/** A crowd is an index into the snapshot's. A joint or a modifier is an index into the table's choices. */
const HIDDEN = { name: 'hidden', fields: ['crowd', 'id'] };
const ATTACHED = {
  name: 'attached',
  fields: ['crowd', 'id', 'carrierCrowd', 'carrierId', 'joint', 'keepScale'],
};
const DRIVING = {
  name: 'driving',
  fields: ['crowd', 'id', 'drivenCrowd', 'drivenId', 'modifier', 'rotation'],
};
/** The fields of all three. */
const enum LINK {
  crowd = 0,
  id = 1,
  otherCrowd = 2,
  otherId = 3,
  choice = 4,
  option = 5,
}

/** A row of `attached` or `driving`, for a crowd that the engine has. */
interface Link {
  readonly crowd: Crowd;
  readonly id: number;
  /** Undefined if that crowd is gone. */
  readonly other: Crowd | undefined;
  readonly otherId: number;
  /** The joint or the modifier, or the other crowd if that is gone. */
  readonly name: string;
  readonly option: boolean;
  /** Whether the other crowd still has that joint or modifier. */
  readonly isPossible: boolean;
}

export interface SavedLinks {
  readonly hidden: readonly { readonly crowd: Crowd; readonly id: number }[];
  readonly attached: readonly Link[];
  readonly driving: readonly Link[];
}

export function writeLinks(crowds: readonly Crowd[], out: TableWriter): void {
  const crowdIndexes = new Map(crowds.map(({ attachments }, index) => [attachments, index]));
  const choices = new Map<string, number>();
  const choose = (name: string): number => cached(choices, name, () => choices.size);
  crowds.forEach(({ attachments, controller }, index) => {
    for (const slot of attachments.hiddenCount > 0 ? controller.ids.liveSlots() : [])
      if (attachments.isHidden(slot)) out.append([index, controller.idOf(slot)]);
  });
  out.endTable(HIDDEN);
  crowds.forEach((parents, index) => {
    const { names } = parents.character.skeleton;
    parents.attachments.hierarchy?.forEachChild((child, slot, socket) => {
      out.append([crowdIndexes.get(child) as number, child.controller.idOf(slot)]);
      out.append([index, parents.controller.idOf(socket.slot)]);
      out.append([choose(names[socket.joint]), Number(socket.scale !== 1)]);
    });
  });
  out.endTable({ ...ATTACHED, choices: [...choices.keys()] });
  choices.clear();
  crowds.forEach(({ poser, controller }, index) =>
    poser.drivers?.forEach((slot, { crowd: driven, id, modifier, drivesRotation }) => {
      out.append([index, controller.idOf(slot)]);
      out.append([crowdIndexes.get(driven) as number, id]);
      out.append([choose(modifier.name), Number(drivesRotation)]);
    }),
  );
  out.endTable({ ...DRIVING, choices: [...choices.keys()] });
}

/** Whether a call gets through its checks. */
function isAccepted(call: () => void): boolean {
  try {
    call();
    return true;
  } catch (error) {
    if (error instanceof PhalanxError) return false;
    throw error;
  }
}

/**
 * Unless `adapts`, a link to a joint or a modifier that is gone is refused.
 *
 * @param crowds The engine's crowd for each of the snapshot's, which `labels` name.
 */
export function checkLinks(
  tables: Tables,
  crowds: readonly (Crowd | undefined)[],
  labels: readonly string[],
  adapts: boolean,
): SavedLinks {
  const crowdIndex = (table: Table, row: number, field: number): number => {
    if (isIndex(table.get(row, field), crowds.length)) return table.get(row, field);
    throw damaged(`its table "${table.info.name}" names a crowd that it lacks`);
  };
  const readRows = <Row>(table: Table, read: (row: number, crowd: Crowd, id: number) => Row): Row[] =>
    Array.from({ length: table.rows }).flatMap((_, row) => {
      const crowd = crowds[crowdIndex(table, row, LINK.crowd)];
      return crowd ? [read(row, crowd, table.get(row, LINK.id))] : [];
    });
  const readLinks = (
    table: Table,
    what: string,
    attempt: (other: Crowd, name: string, option: boolean) => void,
  ): Link[] => {
    const possible = new Map<string, boolean>();
    return readRows(table, (row, crowd, id) => {
      const index = crowdIndex(table, row, LINK.otherCrowd);
      const other = crowds[index];
      const name = other ? (table.info.choices?.[table.get(row, LINK.choice)] ?? '') : labels[index];
      const option = table.get(row, LINK.option) !== 0;
      const isPossible =
        other !== undefined &&
        cached(possible, `${index} ${option} ${name}`, () => isAccepted(() => attempt(other, name, option)));
      if (isPossible || adapts)
        return { crowd, id, other, otherId: table.get(row, LINK.otherId), name, option, isPossible };
      throw mismatch(
        `the snapshot links to the ${what} "${name}", which "${labels[index]}" lacks. Pass { adapt: true }.`,
      );
    });
  };
  return {
    hidden: readRows(tables.get(HIDDEN), (_, crowd, id) => ({ crowd, id })),
    attached: readLinks(tables.get(ATTACHED), 'joint', (other, name) =>
      other.character.skeleton.joint(name, 'restore'),
    ),
    // With no ids, these calls check that the modifier has such targets, and change nothing.
    driving: readLinks(tables.get(DRIVING), 'modifier', (other, name, drivesRotation) => {
      other.modifier(name).setTarget([], [0, 0, 0]);
      if (drivesRotation) other.modifier(name).setRotation([], [0, 0, 0, 1]);
    }),
  };
}

export function clearLinks({ controller, attachments, poser }: Crowd): void {
  poser.drivers?.stopAll();
  if (attachments.table.capacity === 0) return;
  for (const slot of controller.ids.liveSlots()) {
    attachments.hierarchy?.detach(slot);
    attachments.setHidden(slot, false);
  }
}

/** Call once every crowd has its characters. A link between characters that are not there is passed over. */
export function restoreLinks({ hidden, attached, driving }: SavedLinks): EngineReset[] {
  const resets = new Map<Crowd, Resets>();
  const report = (kind: 'attach' | 'drive', { crowd, name, id }: Link): void =>
    cached(resets, crowd, () => new Resets()).add(kind, name, id);
  for (const { crowd, id } of hidden) if (crowd.has(id)) crowd.setVisible(id, false);
  for (const link of driving) {
    const { crowd, id, other, otherId, name, option: drivesRotation } = link;
    if (!link.isPossible) report('drive', link);
    // Not `drive`, which would pose the driver at once. The targets are in the snapshot.
    else if (crowd.has(id) && other?.has(otherId))
      other.stack?.driversOf(crowd.poser).resume(crowd.slot(id), {
        crowd: other.attachments,
        id: otherId,
        modifier: other.modifier(name),
        drivesRotation,
      });
  }
  for (const { crowd, id, other, otherId, name, option: keepScale, isPossible } of attached) {
    if (!other) continue;
    const joint = isPossible ? name : other.character.skeleton.names[0];
    isAccepted(() => crowd.attach(id, other, otherId, joint, { keepScale }));
  }
  // A child whose joint is gone is left at its parent's first joint. A child whose parent's crowd is gone is despawned.
  for (const link of attached.filter(({ isPossible }) => !isPossible)) {
    report('attach', link);
    if (link.crowd.has(link.id)) link.crowd[link.other ? 'detach' : 'despawn'](link.id);
  }
  return [...resets].flatMap(([crowd, { list }]) => list.map((reset) => ({ ...reset, crowd })));
}
