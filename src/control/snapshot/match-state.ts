// In: the state schemas of a snapshot and of a crowd. Out: which saved part and group each of the crowd's continues.
import type { SavedPart, StateSchema } from './state-schema.js';

export interface StateMatch {
  /** From the saved parts to the crowd's. */
  readonly parts: ReadonlyMap<SavedPart, SavedPart>;
  /** From the saved groups to the crowd's, by index. */
  readonly groups: ReadonlyMap<number, number>;
}

/** Kinds of node that commands address by a name, which is unique in a graph. */
const ADDRESSED = ['stateMachine', 'transition', 'oneShot'];
/** Kinds of part that still mean the same under another name, such as the clock of a state whose clip was replaced. */
const RENAMABLE = ['clock', 'discrete', 'stateMachine'];

/** Pairs up what is not yet paired. Each item gets one partner at most. */
class Pairs<Item> {
  readonly ownBySaved = new Map<Item, Item>();
  private readonly taken = new Set<Item>();

  unpaired(saved: readonly Item[], own: readonly Item[]): [Item[], Item[]] {
    return [saved.filter((item) => !this.ownBySaved.has(item)), own.filter((item) => !this.taken.has(item))];
  }

  add(saved: Item, own: Item): void {
    this.ownBySaved.set(saved, own);
    this.taken.add(own);
  }

  /** Pairs items with equal keys, in their order. An item without a key is left alone. */
  addByKey(
    saved: readonly Item[],
    own: readonly Item[],
    savedKey: (item: Item) => string | undefined,
    ownKey = savedKey,
  ): void {
    const [savedLeft, ownLeft] = this.unpaired(saved, own);
    const ownByKey = new Map<string | undefined, Item[]>();
    for (const item of ownLeft.reverse())
      if (!ownByKey.get(ownKey(item))?.push(item)) ownByKey.set(ownKey(item), [item]);
    ownByKey.delete(undefined);
    for (const item of savedLeft) {
      const partner = ownByKey.get(savedKey(item))?.pop();
      if (partner !== undefined) this.add(item, partner);
    }
  }
}

const key = (...texts: (string | undefined)[]): string => JSON.stringify(texts);

/** A node's smoothing belongs to its parameter as well. */
function idKey({ id, kind, name }: SavedPart): string | undefined {
  return id && key(id, kind, kind === 'smoothing' ? name : '');
}

function addressKey({ kind, name }: SavedPart): string | undefined {
  return name !== '' && ADDRESSED.includes(kind) ? key(kind, name) : undefined;
}

/** Pairs the parts of two groups: by name, and then what is left if there is only one way to read it. */
function pairParts(pairs: Pairs<SavedPart>, saved: readonly SavedPart[], own: readonly SavedPart[]): void {
  pairs.addByKey(saved, own, ({ kind, name, path }) => key(kind, name, path));
  pairs.addByKey(saved, own, ({ kind, name }) => key(kind, name));
  for (const kind of RENAMABLE) {
    const [savedLeft, ownLeft] = pairs
      .unpaired(saved, own)
      .map((parts) => parts.filter((part) => part.kind === kind));
    if (savedLeft.length === 1 && ownLeft.length === 1) pairs.add(savedLeft[0], ownLeft[0]);
  }
  pairs.addByKey(saved, own, ({ kind, path }) => (kind === 'clock' ? path : undefined));
}

/**
 * An id counts for most, then the name by which commands address a node, wherever in the graph either has moved. Other
 * parts are paired within their state. In one and the same graph, ids are ignored: they may have been changed freely.
 */
export function matchState(saved: StateSchema, own: StateSchema): StateMatch {
  const usesIds = saved.graph !== own.graph;
  const parts = new Pairs<SavedPart>();
  const groups = new Pairs<number>();
  const [savedParts, ownParts] = [saved, own].map((schema) => schema.groups.flatMap((group) => group.parts));
  if (usesIds) parts.addByKey(savedParts, ownParts, idKey);
  parts.addByKey(savedParts, ownParts, addressKey);

  const pairInputs = (savedPart: SavedPart, ownPart: SavedPart): void => {
    for (const field of usesIds ? (['id', 'name'] as const) : (['name'] as const)) {
      const [savedKey, ownKey] = [saved, own].map((schema) => (group: number) => schema.groups[group][field]);
      groups.addByKey(savedPart.inputs ?? [], ownPart.inputs ?? [], savedKey, ownKey);
    }
  };
  groups.add(0, 0);
  parts.ownBySaved.forEach((ownPart, savedPart) => pairInputs(savedPart, ownPart));
  // The map grows while it is iterated: paired groups lead to paired parts, and those to their inputs.
  for (const [savedGroup, ownGroup] of groups.ownBySaved) {
    const [savedLeft, ownLeft] = parts.unpaired(saved.groups[savedGroup].parts, own.groups[ownGroup].parts);
    pairParts(parts, savedLeft, ownLeft);
    for (const part of savedLeft) {
      const partner = parts.ownBySaved.get(part);
      if (partner) pairInputs(part, partner);
    }
  }
  return { parts: parts.ownBySaved, groups: groups.ownBySaved };
}
